package health_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/supervisor"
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
	config     health.Config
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
	reports   int64

	nodes    []cluster.Member
	noQuorum bool
	agents   map[string]*agent
	events   []registry.Event
	overview supervisor.Overview

	// sent holds what the webhook took.
	sent        []notify.Alert
	webhookDown bool
	// subscriber, if set, follows bravo.
	subscriber health.Subscriber
}

// agent is what one run of a node holds in memory.
type agent struct {
	judge  health.Judge
	outbox notify.Outbox
	// heard counts the events that it has had.
	heard int
}

func newWorld(t *testing.T, adjust ...func(*health.Config)) *world {
	w := &world{
		t: t, config: health.DefaultConfig(), now: time.Unix(2e9, 0), match: "m1",
		hcFacts: map[int]registry.HCFacts{}, paces: map[int]pace{}, mute: map[int]bool{}, agents: map[string]*agent{},
	}
	w.config.Webhook = "http://hooks.test"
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

// onOneBox leaves only the game server's node.
func (w *world) onOneBox() *world {
	w.nodes = w.nodes[1:2]
	return w
}

func (w *world) newTracker() *delegation.Tracker {
	return delegation.NewTracker(delegation.DefaultConfig(), "bravo", rand.New(rand.NewPCG(1, 2)), w.now)
}

func expecting(hcs int) func(*health.Config) { return func(c *health.Config) { c.ExpectedHCs = hcs } }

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
		w.say(registry.EventKind(registry.ActionDrain), name)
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
func (w *world) begin(match string) {
	w.match = match
	w.roster = nil
	w.quiet = false
}

func (w *world) kill(node int) {
	w.nodes[node].State = cluster.StateFailed
	w.nodes[node].Alerts = false
}

// restart gives a node a new judge, which knows only the events.
func (w *world) restart(name string) {
	w.agents[name] = &agent{judge: health.Judge{Config: w.config, Rules: delegation.DefaultConfig()}, outbox: notify.Outbox{Config: w.config}}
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

func (w *world) raise(events ...registry.Event) {
	for _, event := range events {
		event.ID = uint64(len(w.events) + 1)
		event.Source = "world"
		event.Number = event.ID
		w.events = append(w.events, event)
	}
}

// say raises an event as a supervisor or an operator would.
func (w *world) say(kind registry.EventKind, name string) {
	w.raise(registry.Event{Time: w.now, Kind: kind, Match: w.match, Name: name, Text: name + ": " + string(kind)})
}

func (w *world) play(d time.Duration) {
	for range d / time.Second {
		w.now = w.now.Add(time.Second)
		if !w.quiet {
			w.call()
		}
		for _, node := range w.nodes {
			if node.State == "alive" {
				w.review(node.Name)
			}
		}
	}
}

// review is one second of a node.
func (w *world) review(name string) health.Snapshot {
	a := w.agents[name]
	seen := health.Observation{
		Now: w.now, View: w.tracker.View(w.now), Settings: w.settings, Overview: w.overview,
		Status: cluster.Status{Node: name, Quorum: !w.noQuorum, Nodes: w.nodes},
	}
	w.raise(w.tracker.TakeEvents()...)
	news := w.events[a.heard:]
	a.heard = len(w.events)
	snapshot, incidents := a.judge.Review(seen, news)
	_, alerts := a.outbox.Review(snapshot, news)
	w.raise(slices.Concat(incidents, alerts)...)
	if w.subscriber != nil && name == "bravo" {
		w.subscriber(snapshot, news)
	}
	for alert, found := a.outbox.Next(w.now); found; alert, found = a.outbox.Next(w.now) {
		if w.webhookDown {
			a.outbox.Failed(w.now, alert, errors.New("it cannot be reached"))
			continue
		}
		w.sent = append(w.sent, alert)
		w.raise(a.outbox.Delivered(w.now, alert))
	}
	return snapshot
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
	w.reports++
	report := registry.Report{Sequence: w.reports, FPS: 46 - w.paces[owner].fpsLost, Lag: w.paces[owner].lag, Groups: map[string]int{fmt.Sprint("g", owner): 8}}
	if _, err := w.tracker.Report(w.now, delegation.ReceivedReport{Match: w.match, Owner: owner, Report: report}); err != nil {
		w.t.Fatal(err)
	}
}

func words(values ...any) string { return strings.Join(strings.Fields(fmt.Sprintln(values...)), " ") }

// after plays on, and checks the alerts that were sent meanwhile.
func (w *world) after(d time.Duration, want ...string) {
	w.t.Helper()
	w.began = w.now
	w.sent = nil
	w.play(d)
	var got []string
	for _, alert := range w.sent {
		got = append(got, words(alert.Time.Sub(w.began), alert.Node+":", alert.Kind, alert.Resolves, alert.Name))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("sent %q, want %q", got, want)
	}
}

func (w *world) count(kind health.Kind) int {
	return len(slices.DeleteFunc(slices.Clone(w.sent), func(a notify.Alert) bool { return a.Kind != kind }))
}

func (w *world) lastSaid(want string) {
	w.t.Helper()
	if len(w.sent) == 0 || w.sent[len(w.sent)-1].Text != want {
		w.t.Errorf("sent %+v, want the text %q last", w.sent, want)
	}
}

func (w *world) assess() health.Snapshot { return w.review(w.nodes[0].Name) }

func (w *world) summaryIs(level health.Level, text string) {
	w.t.Helper()
	if got := w.assess().Summary; got != (health.Summary{Level: level, Text: text}) {
		w.t.Errorf("the summary is %+v, want %s: %s", got, level, text)
	}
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
