package sqftest

import (
	"slices"
	"time"

	"hcd/internal/game"
)

const framesPerTriggerTest = 10

// Role is the kind of game that a machine runs.
type Role int

// The roles. A Host is a server with a player.
const (
	Server Role = iota
	HC
	Player
	Host
)

// Machine is one running game.
type Machine struct {
	Owner      int
	Unit       *Object                  // the player command's answer
	Extension  func(line string) string // nil if hcd's library is missing
	Frozen     bool                     // it runs no frame, and what is sent to it waits
	Budget     int                      // commands that scheduled scripts share in a frame; 0 starves them
	Turn       float64                  // if set, a script runs only once in this many seconds, for a whole Budget at most
	NoTriggers bool                     // triggers are never tested
	Quirk      Quirk                    // if set, how this game differs from the command reference
	Commands   int                      // commands and assignments run so far
	Waits      int                      // calls to the extension that were not posted
	Log, Chat  []string
	Titles     []string

	world     *World
	role      Role
	joined    float64
	globals   map[string]any
	profile   map[string]any
	handlers  map[string]*code // of public variables, by name
	onConnect *code
	onLeave   *code
	events    events
	inbox     []message
	triggers  []*Object
	scripts   []*thread
	allowance int
}

// Join adds a machine. Its unit is nil on a dedicated server.
func (w *World) Join(role Role, owner int, unit *Object) *Machine {
	m := &Machine{
		Owner: owner, Unit: unit, Budget: 3000,
		world: w, role: role, joined: w.Time(),
		globals: map[string]any{}, profile: map[string]any{}, handlers: map[string]*code{},
	}
	for name, value := range w.published {
		m.globals[name] = deepCopy(value)
	}
	for _, other := range w.machines {
		other.announce(other.onConnect, m)
	}
	w.machines = append(w.machines, m)
	return m
}

// Crash stops the machine. Its objects stay as they are, and its delayed messages are lost.
func (m *Machine) Crash() {
	for _, other := range m.world.machines {
		other.inbox = slices.DeleteFunc(other.inbox, func(v message) bool { return v.from == m && v.arrival > m.world.Time() })
	}
	m.world.machines = filter(m.world.machines, func(other *Machine) bool { return other != m })
	for _, script := range m.scripts {
		script.stop()
	}
}

// Disconnect is the server learning that the machine has gone: its body dies, and its objects fall to the server.
func (m *Machine) Disconnect() {
	m.Crash()
	for _, other := range m.world.machines {
		other.announce(other.onLeave, m)
	}
	m.Unit.Human = false
	m.Unit.Dead = true
	m.Unit.Owner = game.ServerOwner
	for _, o := range slices.Concat(m.world.objects(), m.world.triggers) {
		if o.Owner == m.Owner {
			o.Owner = game.ServerOwner
		}
	}
}

// announce runs the handler for a machine that comes or goes, if there is one. Its _id is not the owner.
func (m *Machine) announce(handler *code, other *Machine) {
	if handler == nil || other.Unit == nil {
		return
	}
	m.runNow(func(t *thread) {
		t.call(handler,
			local{name: "_id", value: float32(1000 + other.Owner)},
			local{name: "_name", value: other.Unit.Name},
			local{name: "_uid", value: other.Unit.UID})
	})
}

// Loops is how many scripts and triggers the machine is running.
func (m *Machine) Loops() int {
	scripts := filter(m.scripts, func(script *thread) bool { return !script.done })
	return len(scripts) + len(filter(m.triggers, (*Object).exists))
}

// Call runs source at once, outside the scheduler, with the arguments as _this. The result is Plain.
func (m *Machine) Call(source string, arguments ...any) (result any) {
	m.runNow(func(t *thread) { result = Plain(t.call(t.compile(source), this(Value(arguments)))) })
	return result
}

// Spawn hands source to the scheduler, with the arguments as _this.
func (m *Machine) Spawn(source string, arguments ...any) {
	m.runNow(func(t *thread) { t.spawn(t.compile(source), Value(arguments)) })
}

func (m *Machine) newThread() *thread {
	return &thread{Machine: m, at: &node{place: place{file: "test"}}}
}

// runNow runs something outside the scheduler.
func (m *Machine) runNow(run func(*thread)) {
	t := m.newThread()
	t.report(func() { run(t) })
}

func (m *Machine) runFrame() {
	m.receive()
	m.raiseGroupEvents()
	if m.world.frame%framesPerTriggerTest == 0 && !m.NoTriggers && !m.world.Loading {
		for _, trigger := range m.triggers {
			if !trigger.Deleted && m.world.frame%max(1, trigger.interval) == 0 {
				m.runNow(func(t *thread) { t.holds(trigger.condition) })
			}
		}
	}
	m.runScripts()
}

func init() {
	nular("isServer", func(t *thread) any { return t.role == Server || t.role == Host })
	nular("isDedicated", func(t *thread) any { return t.role == Server })
	nular("hasInterface", func(t *thread) any { return t.role == Player || t.role == Host })
	// Each game was started at a time of its own.
	nular("diag_tickTime", func(t *thread) any { return float32(t.world.Time() - t.joined + float64(100*t.Owner)) })
	nular("diag_frameNo", func(t *thread) any { return float32(t.world.frame) })
	nular("diag_fps", func(*thread) any { return float32(time.Second / Frame) })

	unary("diag_log", func(t *thread, v any) any {
		logLimit.check(len(t.Log))
		t.Log = append(t.Log, str(v))
		return nil
	})
	binary("groupChat", func(t *thread, _ *Object, s string) any { t.Chat = append(t.Chat, s); return nil })
	unary("titleText", func(t *thread, a *Array) any {
		t.Titles = append(t.Titles, as[string](t, t.items(a, 2, 3)[0]))
		return nil
	})

	unary("onPlayerConnected", func(t *thread, handler *code) any { t.onConnect = handler; return nil })
	unary("onPlayerDisconnected", func(t *thread, handler *code) any { t.onLeave = handler; return nil })

	unary("createTrigger", func(t *thread, a *Array) any {
		trigger := &Object{Name: as[string](t, t.items(a, 2, 2)[0]), Owner: t.Owner}
		t.world.triggers = append(t.world.triggers, trigger)
		return trigger
	})
	binary("setTriggerStatements", func(t *thread, trigger *Object, a *Array) any {
		trigger.condition = t.compile(as[string](t, t.items(a, 3, 3)[0]))
		t.triggers = append(t.triggers, trigger)
		return nil
	})
}
