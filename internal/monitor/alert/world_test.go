package alert

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/replica"
	"hcd/registry"
)

// pace is how a game runs. The zero value is a game that runs well.
type pace struct{ fpsLost, lag float64 }

var (
	crawling = pace{fpsLost: 42}
	lagging  = pace{lag: 40}
)

// world is a match on three nodes, played a second at a time. The game server calls bravo.
type world struct {
	t          *testing.T
	config     Config
	began, now time.Time
	tracker    *delegation.Tracker
	settings   registry.Settings

	match string
	// rival is the match of a second game server that calls too.
	rival   string
	roster  []delegation.Member
	facts   registry.Facts
	hcFacts map[int]registry.HCFacts
	paces   map[int]pace
	// mute holds the owners that do not report; quiet stops the game server, and so every relay.
	mute  map[int]bool
	quiet bool
	// rosterGap, if set, is the seconds between two rosters.
	rosterGap int64

	nodes    []cluster.Member
	noQuorum bool
	judges   map[string]*Judge
	events   []registry.Event
	sent     []Alert
}

func newWorld(t *testing.T, adjust ...func(*Config)) *world {
	w := &world{
		t: t, config: DefaultConfig(), now: time.Unix(2e9, 0), match: "m1",
		hcFacts: map[int]registry.HCFacts{}, paces: map[int]pace{}, mute: map[int]bool{}, judges: map[string]*Judge{},
	}
	for _, change := range adjust {
		change(&w.config)
	}
	w.tracker = w.newTracker()
	for _, name := range []string{"alpha", "bravo", "charlie"} {
		w.nodes = append(w.nodes, cluster.Member{Name: name, State: "alive", Voter: true, Alerts: true})
		w.restart(name)
	}
	w.join(4, "A")
	w.join(5, "B")
	w.play(10 * time.Second)
	w.began = w.now
	return w
}

func (w *world) newTracker() *delegation.Tracker {
	return delegation.NewTracker(delegation.DefaultConfig(), "bravo", rand.New(rand.NewPCG(1, 2)), w.now)
}

func expecting(hcs int) func(*Config) { return func(c *Config) { c.ExpectedHCs = hcs } }

func (w *world) join(owner int, name string) {
	w.roster = append(w.roster, delegation.Member{Owner: owner, Name: name, Alive: true})
}

func (w *world) drop(owner int) {
	w.roster = slices.DeleteFunc(w.roster, func(m delegation.Member) bool { return m.Owner == owner })
}

// drain drains these names, and no others.
func (w *world) drain(names ...string) {
	w.settings.Drained = map[string]bool{}
	for _, name := range names {
		w.settings.Drained[name] = true
	}
	w.commitSettings()
}

func (w *world) maintain(d time.Duration) {
	w.settings.MaintenanceUntil = w.now.Add(d)
	w.commitSettings()
}

func (w *world) commitSettings() {
	w.settings.Version++
	w.tracker.AdoptSettings(w.settings)
}

func (w *world) end() { w.tracker.End(w.now, w.match, "WEST") }

// begin starts another match, which has no HCs yet.
func (w *world) begin(match string) { w.match, w.roster, w.quiet = match, nil, false }

func (w *world) kill(node int) { w.nodes[node].State, w.nodes[node].Alerts = "failed", false }

// restart gives a node a new judge, which knows only the events.
func (w *world) restart(name string) {
	w.judges[name] = NewJudge(w.config, delegation.DefaultConfig())
	w.judges[name].Hear(w.now, w.events)
}

// outage stops hcd on every node for a while. The games go on.
func (w *world) outage(d time.Duration) {
	record := w.tracker.Record(w.now)
	w.now = w.now.Add(d)
	w.tracker = w.newTracker()
	w.tracker.AdoptSettings(w.settings)
	w.tracker.Restore(w.now, record)
	w.tracker.Resume()
	for _, node := range w.nodes {
		w.restart(node.Name)
	}
}

func (w *world) status() replica.Status {
	return replica.Status{View: w.tracker.View(w.now), Status: cluster.Status{Quorum: !w.noQuorum, Nodes: w.nodes}, Settings: w.settings}
}

func (w *world) raise(event registry.Event) {
	event.ID = uint64(len(w.events) + 1)
	w.events = append(w.events, event)
	for _, judge := range w.judges {
		judge.Hear(w.now, []registry.Event{event})
	}
}

func (w *world) play(d time.Duration) {
	for range d / time.Second {
		w.now = w.now.Add(time.Second)
		if !w.quiet {
			w.call()
		}
		status := w.status()
		for _, event := range w.tracker.TakeEvents() {
			w.raise(event)
		}
		before := len(w.sent)
		for _, node := range w.nodes {
			if status.Node = node.Name; node.State == "alive" {
				w.sent = append(w.sent, w.judges[node.Name].Review(w.now, status)...)
			}
		}
		for _, alert := range w.sent[before:] {
			w.raise(alert.Event())
		}
	}
}

// call is the game server's part: a roster, and every five seconds its own report and each HC's.
func (w *world) call() {
	if w.rival != "" {
		_ = w.tracker.Roster(w.now, w.rival, nil) // one of the two is refused
	}
	if w.now.Unix()%max(1, w.rosterGap) == 0 && w.tracker.Roster(w.now, w.match, w.roster) != nil {
		return
	}
	w.tracker.Describe(w.match, w.facts, w.hcFacts)
	if w.now.Unix()%5 == 0 {
		w.report(game.ServerOwner)
		for _, member := range w.roster {
			w.report(member.Owner)
		}
	}
}

func (w *world) report(owner int) {
	if w.mute[owner] {
		return
	}
	report := registry.Report{Sequence: w.now.Unix(), FPS: 46 - w.paces[owner].fpsLost, Lag: w.paces[owner].lag, Groups: map[string]int{"g": 8}}
	if _, err := w.tracker.Report(w.now, delegation.Report{Match: w.match, Owner: owner, Report: report}); err != nil {
		w.t.Fatal(err)
	}
}

func words(values ...any) string { return strings.Join(strings.Fields(fmt.Sprintln(values...)), " ") }

// after plays on, and checks the alerts that were sent meanwhile.
func (w *world) after(d time.Duration, want ...string) {
	w.t.Helper()
	w.began, w.sent = w.now, nil
	w.play(d)
	var got []string
	for _, alert := range w.sent {
		got = append(got, words(alert.Time.Sub(w.began), alert.Node+":", alert.Kind, alert.Resolves, alert.Name))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("sent %q, want %q", got, want)
	}
}

func (w *world) count(kind string) int {
	return len(slices.DeleteFunc(slices.Clone(w.sent), func(a Alert) bool { return a.Kind != kind }))
}

func (w *world) lastSaid(want string) {
	w.t.Helper()
	if len(w.sent) == 0 || w.sent[len(w.sent)-1].Text != want {
		w.t.Errorf("sent %+v, want the text %q last", w.sent, want)
	}
}

func (w *world) assess() Assessment {
	status := w.status()
	status.Node = "alpha"
	return w.judges["alpha"].Assess(w.now, status)
}

func (w *world) needsAttention(want ...string) {
	w.t.Helper()
	var got []string
	for _, incident := range w.assess().Incidents {
		got = append(got, words(incident.Kind, incident.Name))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("incidents %q, want %q", got, want)
	}
}
