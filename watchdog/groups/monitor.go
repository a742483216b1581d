package groups

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/registry"
	"hcd/watchdog"
)

// Fleet is what a Monitor needs of its node.
type Fleet interface {
	// Outline is asked during a game's call, so it must not wait.
	Outline() delegation.Outline
	// SetNote tells the other nodes a value, in JSON, and Notes returns each node's latest on a topic.
	SetNote(topic string, value any)
	Notes(topic string) []registry.Note
}

// Monitor takes the surveys that reach one node, and knows the whole fleet's
// stuck groups and spots. It is safe for concurrent use.
type Monitor struct {
	fleet Fleet
	store Store
	now   func() time.Time
	log   *slog.Logger

	// mu is all that a game's call waits for, so nothing slow is done under it.
	mu       sync.Mutex
	config   watchdog.Config
	machines machines
	counters Counters
	news     news // since the last collect

	atlasMu  sync.Mutex // taken before mu
	atlas    atlas
	loaded   bool
	unsaved  news
	dropped  []Episode // from the atlas, and not yet from the store
	warnings rate.Sometimes
	sharing  sharing
}

type news struct {
	episodes []Episode
	worlds   []World
}

// Counters are one node's totals since it started.
type Counters struct {
	Episodes   uint64
	Recoveries uint64 // asked of a game, which may still leave the group alone
	Refused    uint64 // surveys that were past a limit
}

// NewMonitor returns a monitor that takes surveys at once. The config must be valid.
func NewMonitor(config watchdog.Config, fleet Fleet, store Store, now func() time.Time, log *slog.Logger) *Monitor {
	return &Monitor{config: config, fleet: fleet, store: store, now: now, log: log, warnings: rate.Sometimes{Interval: time.Hour}}
}

// SetConfig replaces the settings, which must be valid.
func (m *Monitor) SetConfig(config watchdog.Config) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.config = config
}

// Config returns the settings in force.
func (m *Monitor) Config() watchdog.Config {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.config
}

// Survey returns the groups to recover now, whose ids take at most room bytes of a reply.
// Its error wraps delegation.ErrMatch or delegation.ErrLimit.
func (m *Monitor) Survey(s Survey, room int) ([]string, error) {
	match := m.fleet.Outline()
	now := m.now()
	m.mu.Lock()
	defer m.mu.Unlock()
	config := m.config
	config.Groups.Recover = recovers(config, match)
	t, err := m.machines.admit(&config, match, now, s)
	if errors.Is(err, delegation.ErrLimit) {
		m.counters.Refused++
	}
	if err != nil {
		return nil, err
	}
	began, toRecover := t.survey(&config, s, room)
	for _, g := range began {
		m.news.episodes = append(m.news.episodes, Episode{
			Found: now.UTC(), Node: match.Node, Match: s.Match, World: match.World,
			Group: g.ID, Position: g.Position, Vehicle: g.Vehicle,
		})
	}
	m.counters.Episodes += uint64(len(began))
	m.counters.Recoveries += uint64(len(toRecover))
	return toRecover, nil
}

func recovers(config watchdog.Config, match delegation.Outline) bool {
	return config.Groups.Recover && match.MayAct && !match.Ended
}

// Describe takes a game's account of its world.
func (m *Monitor) Describe(w World) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.news.worlds = append(m.news.worlds, w)
}

// Counters returns this node's totals.
func (m *Monitor) Counters() Counters {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.counters
}

// Report is what is stuck on one world: now, and over all its matches.
type Report struct {
	Chart
	Worlds []string `json:"worlds"`
	// Watching is true if fresh surveys come from this world. Without them, an empty Stuck says nothing.
	Watching bool `json:"watching"`
	Groups   int  `json:"groups"` // in those surveys
	// Unwatched names the server and the HCs of a running match that have no fresh survey.
	Unwatched []string  `json:"unwatched"`
	Recover   bool      `json:"recover"`
	Stuck     []Current `json:"stuck"` // the longest first
}

// Report takes a world's name, or "" for the match's or else the latest.
// What it shows is on disk, if the disk works.
func (m *Monitor) Report(world string) Report {
	match := m.fleet.Outline()
	config := m.Config()
	m.atlasMu.Lock()
	defer m.atlasMu.Unlock()
	m.collect()
	m.save()

	r := Report{Worlds: m.atlas.names(match.World), Unwatched: []string{}, Recover: recovers(config, match), Stuck: []Current{}}
	switch i := slices.IndexFunc(r.Worlds, func(name string) bool { return strings.EqualFold(name, world) }); {
	case i >= 0:
		world = r.Worlds[i]
	case world != "":
		r.Chart = Chart{World: World{Name: world, Towns: []Town{}}, Spots: []Spot{}}
		return r
	case match.Match != "":
		world = match.World
	default:
		world = m.atlas.latest()
	}
	r.Chart = m.atlas.chart(world, config.Groups.SpotRadius)
	if strings.EqualFold(world, match.World) {
		r.addCurrent(m.fleetMachines(match), match)
	}
	return r
}

func (r *Report) addCurrent(machines []Machine, match delegation.Outline) {
	surveyed := map[int]bool{}
	for _, machine := range machines {
		r.Watching = true
		surveyed[machine.Owner] = true
		r.Groups += machine.Groups
		for _, group := range machine.Stuck {
			group.Place = r.place(group.Position)
			r.cover(group.Position)
			r.Stuck = append(r.Stuck, group)
		}
	}
	slices.SortFunc(r.Stuck, longestFirst)
	if match.Match == "" || match.Ended {
		return
	}
	for _, owner := range append([]int{game.ServerOwner}, slices.Sorted(maps.Keys(match.HCs))...) {
		if !surveyed[owner] {
			name, _ := nameOf(match, owner)
			r.Unwatched = append(r.Unwatched, name)
		}
	}
}

// Machines lists the fleet's machines that have a fresh survey.
func (m *Monitor) Machines() []Machine { return m.fleetMachines(m.fleet.Outline()) }

// Summary returns a match's part of its report, or nil if no episode of it is kept.
func (m *Monitor) Summary(match string) *Summary {
	m.atlasMu.Lock()
	defer m.atlasMu.Unlock()
	m.collect()
	return m.atlas.summary(match, m.Config().Groups.SpotRadius)
}
