// Package sqftest runs mission scripts in tests: a strict interpreter for the
// part of Arma 2 OA's SQF that hcd uses, over a mock of the game's machines.
//
// It refuses what the game refuses, and some things that the game lets pass in
// silence: an undefined variable, nil as an operand, a loop's variable after an
// inner loop, and, in hcd's own files, a local that is not private.
package sqftest

import (
	"io/fs"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// Frame is how long a frame lasts on every machine.
const Frame = 50 * time.Millisecond

const (
	framesPerTriggerTest = 10
	serverOwner          = 2
)

// Role is the kind of game that a machine runs.
type Role int

// The roles. A Host is a server with a player.
const (
	Server Role = iota
	HC
	Player
	Host
)

// World is one match. Every machine sees the same objects and groups at once.
type World struct {
	OnFrame func()                                           // runs first in each frame
	OnOrder func(unit *Object, command string, argument any) // sees each order to a unit
	OnError func(error)                                      // sees each script error; by default it ends the test
	Strings map[string]string                                // for localize
	// OnSend, if set, may delay a public variable by some seconds, or lose it. The value is Plain.
	OnSend  func(from *Machine, to int, name string, value any) (delay float64, lost bool)
	Loading bool // the mission has not begun: its time is 0, and no trigger is tested

	files    fs.FS
	random   *rand.Rand
	frame    int
	machines []*Machine
	groups   []*Group
	vehicles []*Object
}

// NewWorld returns an empty match whose mission folder is files, with lower-case paths.
func NewWorld(t testing.TB, files fs.FS, seed uint64) *World {
	w := &World{
		OnFrame: func() {},
		OnOrder: func(*Object, string, any) {},
		OnError: func(err error) { t.Fatal(err) },
		files:   files,
		random:  rand.New(rand.NewPCG(seed, 0)),
	}
	t.Cleanup(func() {
		for _, m := range slices.Clone(w.machines) {
			m.Crash()
		}
	})
	return w
}

// Time is the mission's time in seconds.
func (w *World) Time() float64 { return (time.Duration(w.frame) * Frame).Seconds() }

// Run plays for some seconds of mission time.
func (w *World) Run(seconds float64) {
	for range int(seconds/Frame.Seconds() + 0.5) {
		w.frame++
		w.OnFrame()
		for _, m := range w.machines {
			if !m.Frozen {
				m.runFrame()
			}
		}
	}
}

// Skip moves the mission's time on without playing a frame.
func (w *World) Skip(seconds float64) { w.frame += int(seconds / Frame.Seconds()) }

// Machine is one running game.
type Machine struct {
	Owner      int
	Unit       *Object                  // the player command's answer
	Extension  func(line string) string // nil if hcd's library is missing
	Released   bool                     // the library is the first release's, which has no post
	Frozen     bool                     // it runs no frame, and what is sent to it waits
	Budget     int                      // commands that scheduled scripts share in a frame; 0 starves them
	NoTriggers bool                     // triggers are never tested
	Commands   int                      // commands and assignments run so far
	Waits      int                      // calls to the extension that were not posted
	Log, Chat  []string

	world     *World
	role      Role
	joined    float64
	globals   map[string]any
	handlers  map[string]*code
	inbox     []message
	triggers  []*Object
	scripts   []*thread
	allowance int
}

// message is a public variable on its way.
type message struct {
	local
	from    *Machine
	arrival float64
}

// Join adds a machine. Its unit is nil on a dedicated server.
func (w *World) Join(role Role, owner int, unit *Object) *Machine {
	m := &Machine{
		Owner: owner, Unit: unit, Budget: 3000,
		world: w, role: role, joined: w.Time(), globals: map[string]any{}, handlers: map[string]*code{},
	}
	w.machines = append(w.machines, m)
	return m
}

// Crash stops the machine. Its objects stay as they are, and its delayed messages are lost.
func (m *Machine) Crash() {
	for _, other := range m.world.machines {
		other.inbox = slices.DeleteFunc(other.inbox, func(v message) bool { return v.from == m && v.arrival > m.world.Time() })
	}
	m.world.machines = slices.DeleteFunc(m.world.machines, func(other *Machine) bool { return other == m })
	for _, script := range m.scripts {
		script.stop()
	}
}

// Loops is how many scripts and triggers the machine is running.
func (m *Machine) Loops() int {
	loops := 0
	for _, script := range m.scripts {
		if !script.done {
			loops++
		}
	}
	return loops + len(slices.DeleteFunc(slices.Clone(m.triggers), (*Object).null))
}

// Call runs source at once, outside the scheduler, with the arguments as _this. The result is Plain.
func (m *Machine) Call(source string, arguments ...any) (result any) {
	m.report(func() { result = m.newThread().call(parse(source), local{"_this", Value(arguments)}) })
	return Plain(result)
}

// Spawn hands source to the scheduler, with the arguments as _this.
func (m *Machine) Spawn(source string, arguments ...any) {
	m.report(func() { m.spawn(parse(source), Value(arguments)) })
}

func (m *Machine) newThread() *thread { return &thread{Machine: m, at: &node{file: "test"}} }

func (m *Machine) report(run func()) {
	if err := try(run); err != nil {
		m.world.OnError(err)
	}
}

func try(run func()) (err error) {
	defer catch(&err)
	run()
	return nil
}

func (m *Machine) spawn(c *code, this any) *thread {
	t := m.newThread()
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		m.report(func() { t.call(c, local{"_this", this}) })
		t.done = true
	})
	m.scripts = append(m.scripts, t)
	return t
}

func (m *Machine) runFrame() {
	inbox := m.inbox
	m.inbox = nil
	for _, v := range inbox {
		if v.arrival > m.world.Time() {
			m.inbox = append(m.inbox, v)
			continue
		}
		m.globals[v.name] = v.value
		if handler := m.handlers[v.name]; handler != nil {
			m.report(func() { m.newThread().call(handler, local{"_this", &Array{[]any{v.name, v.value}}}) })
		}
	}

	if m.world.frame%framesPerTriggerTest == 0 && !m.NoTriggers && !m.world.Loading {
		for _, trigger := range m.triggers {
			if t := m.newThread(); !trigger.Deleted {
				m.report(func() { as[bool](t, t.call(trigger.condition)) })
			}
		}
	}

	// Scripts take turns: one that has run goes to the back of the queue.
	m.allowance = m.Budget
	for range len(m.scripts) {
		if m.allowance <= 0 {
			break
		}
		script := m.scripts[0]
		if !script.done && script.wake <= m.world.Time()+1e-6 {
			script.resume()
		}
		if m.scripts = m.scripts[1:]; !script.done {
			m.scripts = append(m.scripts, script)
		}
	}
}

func (t *thread) load(path string) string {
	source, err := fs.ReadFile(t.world.files, strings.ToLower(strings.ReplaceAll(path, `\`, "/")))
	if err != nil {
		t.fail("script %s not found", path)
	}
	return preprocess(path, string(source))
}

// send delivers a public variable in the next frame. A machine gets no event for its own.
func (t *thread) send(owner int, name string) any {
	name = strings.ToLower(name)
	delay, lost := 0.0, false
	if t.world.OnSend != nil {
		delay, lost = t.world.OnSend(t.Machine, owner, name, Plain(t.globals[name]))
	}
	for _, m := range t.world.machines {
		if m.Owner == owner && m != t.Machine && !lost {
			m.inbox = append(m.inbox, message{local{name, deepCopy(t.globals[name])}, t.Machine, t.world.Time() + delay})
		}
	}
	return nil
}

// callExtension plays hcd's library around m.Extension, which sees a post as a plain request.
func (t *thread) callExtension(line string) any {
	request, posted := strings.CutPrefix(line, "post ")
	switch {
	case line == "post?\n" && !t.Released:
		return "yes"
	case strings.Contains(line, "\n"):
		return ""
	case posted && t.Released:
		return t.fail("the released extension passes a post on, and the node then hangs up")
	case !posted:
		t.Waits++
		return t.Extension(line)
	case t.Extension(request) == "":
		return ""
	}
	return "ok"
}

func init() {
	nular("isServer", func(t *thread) any { return t.role == Server || t.role == Host })
	nular("isDedicated", func(t *thread) any { return t.role == Server })
	nular("hasInterface", func(t *thread) any { return t.role == Player || t.role == Host })
	nular("productVersion", func(*thread) any { return Value([]any{"ArmA 2 OA", "ArmA2OA", 164, 144629}) })
	nular("worldName", func(*thread) any { return "Chernarus" })
	nular("missionName", func(*thread) any { return "Stand-in" })
	nular("time", func(t *thread) any {
		if t.world.Loading {
			return float32(0)
		}
		return float32(t.world.Time())
	})
	// Each game was started at a time of its own.
	nular("diag_tickTime", func(t *thread) any { return float32(t.world.Time() - t.joined + float64(100*t.Owner)) })
	nular("diag_fps", func(*thread) any { return float32(time.Second / Frame) })

	unary("diag_log", func(t *thread, v any) any { t.Log = append(t.Log, str(v)); return nil })
	binary("groupChat", func(t *thread, _ *Object, s string) any { t.Chat = append(t.Chat, s); return nil })
	unary("localize", func(t *thread, key string) any { return t.world.Strings[key] })
	binary("callExtension", func(t *thread, name, line string) any {
		if name != "hcd" || t.Extension == nil {
			return ""
		}
		return t.callExtension(line)
	})

	unary("preprocessFileLineNumbers", func(t *thread, path string) any { return t.load(path) })
	binary("execVM", func(t *thread, this any, path string) any { return t.spawn(parse(t.load(path)), this) })
	binary("spawn", func(t *thread, this any, c *code) any { return t.spawn(c, this) })
	unary("scriptDone", func(_ *thread, script *thread) any { return script.done })
	unary("terminate", func(t *thread, script *thread) any {
		// A script that ends itself runs on until it next pauses.
		if script.done = true; script != t {
			script.stop()
		}
		return nil
	})
	unary("sleep uiSleep", func(t *thread, seconds float32) any { t.suspend(float64(seconds)); return nil })
	unary("waitUntil", func(t *thread, condition *code) any {
		for !as[bool](t, t.call(condition)) {
			t.suspend(0)
		}
		return nil
	})

	unary("publicVariableServer", func(t *thread, name string) any { return t.send(serverOwner, name) })
	binary("publicVariableClient", func(t *thread, owner float32, name string) any { return t.send(int(owner), name) })
	binary("addPublicVariableEventHandler", func(t *thread, name string, c *code) any {
		t.handlers[strings.ToLower(name)] = c
		return nil
	})

	unary("createTrigger", func(t *thread, a *Array) any {
		return &Object{Name: as[string](t, t.items(a, 2, 2)[0]), Owner: t.Owner}
	})
	binary("setTriggerStatements", func(t *thread, trigger *Object, a *Array) any {
		trigger.condition = parse(as[string](t, t.items(a, 3, 3)[0]))
		t.triggers = append(t.triggers, trigger)
		return nil
	})
}
