package delegation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hcd/registry"
)

// match plays a game server and its HCs against one tracker.
type match struct {
	*Tracker
	t        *testing.T
	id       string
	now      time.Time
	sequence int64
	// These are what each HC reports each second, if it is in groups.
	groups   map[int]map[string]int
	fps, lag map[int]float64
	receipts map[int][]string
	events   []registry.Event
}

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func newTracker(config Config, node string, now time.Time) *Tracker {
	return NewTracker(config, node, rand.New(rand.NewPCG(1, 2)), now)
}

// play starts a match whose HCs have the given owners, and report.
func play(t *testing.T, owners ...int) *match { return playWith(t, DefaultConfig(), owners...) }

func playWith(t *testing.T, config Config, owners ...int) *match {
	m := &match{Tracker: newTracker(config, "alpha", start), t: t, id: "m1", now: start, groups: map[int]map[string]int{}, fps: map[int]float64{}}
	m.lag, m.receipts = map[int]float64{}, map[int][]string{}
	m.roster(listed(owners...)...)
	for _, owner := range owners {
		m.groups[owner] = map[string]int{}
		m.relay(owner)
	}
	return m
}

func listed(owners ...int) (members []Member) {
	for _, owner := range owners {
		members = append(members, Member{owner, fmt.Sprint("HC-", owner), true})
	}
	return members
}

func (m *match) roster(members ...Member) {
	m.t.Helper()
	if err := m.Roster(m.now, m.id, members); err != nil {
		m.t.Fatal(err)
	}
}

func (m *match) nextReport(owner int, beatTo string) ReceivedReport {
	m.sequence++
	fps, set := m.fps[owner]
	if !set {
		fps = 46
	}
	groups := map[string]int{}
	for group, units := range m.groups[owner] {
		groups[group] = units
	}
	return ReceivedReport{m.id, owner, beatTo, registry.Report{Sequence: m.sequence, FPS: fps, Lag: m.lag[owner], Groups: groups, Receipts: m.receipts[owner]}}
}

func (m *match) send(report ReceivedReport) (counted bool) {
	m.t.Helper()
	counted, err := m.Report(m.now, report)
	if err != nil {
		m.t.Fatal(err)
	}
	return counted
}

func (m *match) relay(owner int) { m.send(m.nextReport(owner, "")) }

// create gives an HC a new group, and reports it.
func (m *match) create(owner, units int) {
	m.groups[owner][fmt.Sprint("g", m.sequence)] = units
	m.relay(owner)
}

// wait lets seconds pass, with a relay from each reporting HC in each.
func (m *match) wait(seconds int) {
	for range seconds {
		m.now = m.now.Add(time.Second)
		m.Advance(m.now)
		for owner := range m.groups {
			m.relay(owner)
		}
	}
}

func (m *match) decide(kind string, sizes ...int) Decision {
	m.t.Helper()
	decision, _, err := m.Pick(m.now, Request{Match: m.id, Kind: kind, Sizes: sizes})
	if err != nil {
		m.t.Fatal(err)
	}
	return decision
}

func (m *match) wantPick(kind string, sizes []int, owners ...int) {
	m.t.Helper()
	if got := m.decide(kind, sizes...); got.Fallback != "" || !slices.Equal(got.Owners, owners) {
		m.t.Fatalf("%s %v: got %+v, want owners %v", kind, sizes, got, owners)
	}
}

// wantOnly checks that a large batch would go to just these HCs, and to each of them.
func (m *match) wantOnly(owners ...int) {
	m.t.Helper()
	decision, err := m.Peek(m.now, Request{Match: m.id, Kind: "static", Sizes: slices.Repeat([]int{100}, 32)})
	if got := slices.Compact(slices.Sorted(slices.Values(decision.Owners))); err != nil || !slices.Equal(got, owners) {
		m.t.Fatalf("work would go to %v (%v), want %v", got, err, owners)
	}
}

func (m *match) hc(owner int) HC {
	m.t.Helper()
	for _, hc := range m.View(m.now).HCs {
		if hc.Owner == owner {
			return hc
		}
	}
	m.t.Fatalf("no HC has owner %d", owner)
	return HC{}
}

func (m *match) wantState(owner int, state registry.HCState) {
	m.t.Helper()
	if hc := m.hc(owner); hc.State != state {
		m.t.Fatalf("after %v, HC %d is %s (%s), want %s", m.now.Sub(start), owner, hc.State, hc.Reason, state)
	}
}

func (m *match) wantLoad(owner, units, pending int) {
	m.t.Helper()
	if hc := m.hc(owner); hc.Units != units || hc.Pending != pending {
		m.t.Fatalf("HC %d has %d units and %d pending, want %d and %d", owner, hc.Units, hc.Pending, units, pending)
	}
}

func (m *match) eventsOf(kind registry.EventKind) []registry.Event {
	m.events = append(m.events, m.TakeEvents()...)
	return slices.DeleteFunc(slices.Clone(m.events), func(e registry.Event) bool { return e.Kind != kind })
}

func (m *match) set(settings registry.Settings) {
	settings.Version = m.Settings().Version + 1
	m.AdoptSettings(settings)
}

func (m *match) drain(names ...string) {
	drained := map[string]bool{}
	for _, name := range names {
		drained[name] = true
	}
	m.set(registry.Settings{Drained: drained})
}

// stall makes an empty HC swallow three picks. The others must hold more than three units.
func (m *match) stall(owner int) {
	m.t.Helper()
	for range 3 {
		m.wantPick("team", []int{1}, owner)
		m.wait(10)
	}
	m.wait(34)
	m.wantState(owner, registry.StateLive)
	m.wait(1)
	m.wantState(owner, registry.StateStalled)
}
