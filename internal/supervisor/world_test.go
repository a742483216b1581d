package supervisor

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// fate is what becomes of a start.
type fate int

const (
	joins fate = iota
	exits
	hangs
)

// process is a simulated process.
type process struct {
	Process
	fate fate
	// It exists from born, and joins the match at ready.
	born, ready time.Time
	owner       int
	frozen      bool
	groups      map[string]int
}

func (g *process) healthy() bool { return g.fate == joins && !g.frozen }

// seat is one HC's name on the simulated host.
type seat struct {
	HC
	games  []*process
	launch Launch
	// fates are those of its next starts.
	fates []fate
	// The server lists a dead HC's owner until ghostUntil.
	ghost      int
	ghostUntil time.Time
	endError   string
	windows    []string
}

// world is a host, a game server and a real tracker around a machine, on a clock that moves by seconds.
type world struct {
	t        testing.TB
	config   Config
	machine  *Machine
	tracker  *delegation.Tracker
	settings registry.Settings
	seats    []*seat

	now   time.Time
	match string
	// loadTime gives the time from a start or a new match to a report, and launchTime is that to a launcher's game.
	loadTime                func() time.Duration
	launchTime              time.Duration
	serverDown, agentDown   bool
	relaysOnly, dropActions bool
	lastID                  int

	view   delegation.View
	facts  Facts
	events []registry.Event
	// acted lists each start and end with its second, and onAction sees each before it is done.
	acted    []string
	onAction func(Verb, *seat)
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func newWorld(t testing.TB, change func(*Config), names ...string) *world {
	w := &world{t: t, config: DefaultConfig(), now: epoch, match: "m1", lastID: 2, loadTime: func() time.Duration { return time.Minute }}
	for _, name := range names {
		w.config.HCs = append(w.config.HCs, HC{Name: name, Entry: Entry{Start: []string{"game", "-name=" + name}}})
	}
	if change != nil {
		change(&w.config)
	}
	for _, hc := range w.config.HCs {
		w.seats = append(w.seats, &seat{HC: hc})
	}
	w.machine = New(w.config, Memory{}, w.now)
	w.tracker = delegation.NewTracker(delegation.DefaultConfig(), "box", rand.New(rand.NewPCG(1, 1)), w.now)
	return w
}

// restartSupervisor keeps only what would be on disk.
func (w *world) restartSupervisor() {
	var memory Memory
	data, err := json.Marshal(w.machine.Memory())
	if err != nil || json.Unmarshal(data, &memory) != nil {
		w.t.Fatal("the memory cannot be stored:", err)
	}
	w.machine = New(w.config, memory, w.now)
	for _, s := range w.seats {
		s.launch = Launch{}
	}
}

func (w *world) set(change func(*registry.Settings)) {
	w.settings.Version++
	change(&w.settings)
	w.tracker.AdoptSettings(w.settings)
}

func (w *world) spawn(s *seat, fate fate, after time.Duration) *process {
	w.lastID++
	born := w.now.Add(after)
	g := &process{Process: Process{PID: 100 + w.lastID%7, Born: uint64(w.lastID)}, fate: fate, born: born, ready: born.Add(w.loadTime())}
	s.games = append(s.games, g)
	return g
}

func (w *world) kill(s *seat, g *process) {
	s.games = slices.DeleteFunc(s.games, func(other *process) bool { return other == g })
	if s.launch.Running {
		s.launch = Launch{Exited: true, Error: "game ended with exit status 3", Output: "no Steam"}
	}
	if g.owner != 0 {
		s.ghost, s.ghostUntil = g.owner, w.now.Add(100*time.Second)
		w.tracker.Hangup(delegation.Hangup{Match: w.match, Owner: g.owner, Sequence: w.now.Unix()})
	}
}

func (w *world) newMatch(id string) {
	w.match, w.serverDown = id, false
	for _, s := range w.seats {
		s.ghost = 0
		for _, g := range s.games {
			g.owner, g.ready = 0, w.now.Add(w.loadTime())
		}
	}
}

func (w *world) run(length time.Duration) {
	for end := w.now.Add(length); w.now.Before(end); {
		w.now = w.now.Add(time.Second)
		w.play()
		w.supervise()
	}
}

// play is one second of the games.
func (w *world) play() {
	var members []delegation.Member
	for _, s := range w.seats {
		for _, g := range slices.Clone(s.games) {
			if g.fate == exits && w.now.Sub(g.born) >= 10*time.Second {
				w.kill(s, g)
			} else if g.owner == 0 && g.healthy() && !w.serverDown && !w.now.Before(g.ready) {
				w.lastID++
				g.owner = w.lastID
			}
			if g.owner != 0 {
				members = append(members, delegation.Member{Owner: g.owner, Name: s.Name, Alive: true})
			}
		}
		if s.ghost != 0 && w.now.Before(s.ghostUntil) {
			members = append(members, delegation.Member{Owner: s.ghost, Name: s.Name, Alive: true})
		}
	}
	if w.agentDown {
		return
	}
	if !w.serverDown && w.now.Unix()%2 == 0 {
		if err := w.tracker.Roster(w.now, w.match, members); err != nil {
			w.t.Fatal(err)
		}
	}
	for _, s := range w.seats {
		for _, g := range s.games {
			if g.owner != 0 && g.healthy() && (!w.relaysOnly || !w.serverDown && w.now.Unix()%5 == 0) {
				w.report(g.owner, g.groups)
			}
		}
	}
	w.view = w.tracker.View(w.now)
	w.tracker.TakeEvents()
	w.tracker.PruneInputs()
}

func (w *world) report(owner int, groups map[string]int) {
	report := delegation.ReceivedReport{Match: w.match, Owner: owner, Report: registry.Report{Sequence: w.now.Unix(), FPS: 46, Groups: map[string]int{}}}
	if !w.relaysOnly {
		report.BeatTo = "box"
	}
	if groups != nil {
		report.Groups = groups
	}
	if _, err := w.tracker.Report(w.now, report); err != nil {
		w.t.Fatal(err)
	}
}

// supervise is one turn of the host's loop.
func (w *world) supervise() {
	if w.machine == nil {
		return
	}
	w.facts = Facts{Away: true, Hold: "the node does not answer"}
	if !w.agentDown {
		w.facts = FactsOf(w.now, w.view, w.settings, Overview{}, w.machine.Report())
	}
	local := map[string]Local{}
	for _, s := range w.seats {
		seen := Local{Scanned: true, Launch: s.launch, EndError: s.endError, Windows: s.windows}
		for _, g := range s.games {
			if !w.now.Before(g.born) {
				seen.Processes, seen.Age = append(seen.Processes, g.Process), w.now.Sub(g.born)
			}
		}
		local[s.Name] = seen
	}
	actions, events := w.machine.Step(w.now, w.facts, local)
	w.events = append(w.events, events...)
	for _, action := range actions {
		if !w.dropActions {
			w.do(action)
		}
	}
}

func (w *world) do(action Action) {
	s := w.seats[slices.IndexFunc(w.seats, func(s *seat) bool { return s.Name == action.Target.Name })]
	w.acted = append(w.acted, fmt.Sprintf("%s %s at %.0f", action.Verb, s.Name, w.now.Sub(epoch).Seconds()))
	if w.onAction != nil {
		w.onAction(action.Verb, s)
	}
	switch action.Verb {
	case Start:
		next := joins
		if len(s.fates) > 0 {
			next, s.fates = s.fates[0], s.fates[1:]
		}
		s.launch = Launch{Running: !s.HasLauncher(), Exited: s.HasLauncher()}
		w.spawn(s, next, w.launchTime)
	case End:
		if i := slices.IndexFunc(s.games, func(g *process) bool { return g.Process == action.Process }); i >= 0 && s.endError == "" {
			w.kill(s, s.games[i])
		}
	}
}

// expect checks what was done since it was last called, and the first HC's state.
func (w *world) expect(acted string, state HCState) {
	w.t.Helper()
	hc := w.machine.Report().HCs[0]
	if got := strings.Join(w.acted, ", "); got != acted || !strings.HasPrefix(string(hc.State)+": "+hc.Reason, string(state)) {
		w.t.Fatalf("at %v it has done %q, and is %s: %s\nwant %q, and %s", w.now.Sub(epoch), got, hc.State, hc.Reason, acted, state)
	}
	w.acted = nil
}

func (w *world) expectEvent(kind registry.EventKind, text string) {
	w.t.Helper()
	if !slices.ContainsFunc(w.events, func(e registry.Event) bool { return e.Kind == kind && e.Text == text }) {
		w.t.Fatalf("no event %s %q among %v", kind, text, w.events)
	}
}
