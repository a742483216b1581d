package groups

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/replica"
	"hcd/watchdog"
)

// Fleet is what a Monitor needs of its node's replica.
type Fleet interface {
	Status() replica.Status
	KnowsSettings() bool
	SetNote(topic string, value any)
	Notes(topic string) []replica.Note
}

// Store keeps episodes and worlds across restarts.
type Store interface {
	LoadStuck() ([]Episode, []World, error)
	SaveStuck(added, dropped []Episode, worlds []World) error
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
	status, now := m.fleet.Status(), m.now()
	m.mu.Lock()
	defer m.mu.Unlock()
	config := m.config
	config.Groups.Recover = m.recovers(config, status)
	t, err := m.machines.admit(&config, status.View, now, s)
	if errors.Is(err, delegation.ErrLimit) {
		m.counters.Refused++
	}
	if err != nil {
		return nil, err
	}
	began, toRecover := t.survey(&config, s, room)
	for _, g := range began {
		m.news.episodes = append(m.news.episodes, Episode{
			Found: now.UTC(), Node: status.Node, Match: s.Match, World: status.World,
			Group: g.ID, Position: g.Position, Vehicle: g.Vehicle,
		})
	}
	m.counters.Episodes += uint64(len(began))
	m.counters.Recoveries += uint64(len(toRecover))
	return toRecover, nil
}

func (m *Monitor) recovers(config watchdog.Config, status replica.Status) bool {
	return config.Groups.Recover && !m.Observing() && status.Phase != delegation.PhaseEnded
}

// Observing reports whether the fleet is, or may be, in observe mode, where hcd changes nothing in the game.
func (m *Monitor) Observing() bool {
	return !m.fleet.KnowsSettings() || m.fleet.Status().Settings.Observe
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
	status, config := m.fleet.Status(), m.Config()
	m.atlasMu.Lock()
	defer m.atlasMu.Unlock()
	m.collect()
	m.save()

	r := Report{Worlds: m.atlas.names(status.World), Unwatched: []string{}, Recover: m.recovers(config, status), Stuck: []Current{}}
	switch i := slices.IndexFunc(r.Worlds, func(name string) bool { return strings.EqualFold(name, world) }); {
	case i >= 0:
		world = r.Worlds[i]
	case world != "":
		r.Chart = Chart{World: World{Name: world, Towns: []Town{}}, Spots: []Spot{}}
		return r
	case status.Match != "":
		world = status.World
	default:
		world = m.atlas.latest()
	}
	r.Chart = m.atlas.chart(world, config.Groups.SpotRadius)
	if strings.EqualFold(world, status.World) {
		r.addCurrent(m.fleetMachines(status), status.View)
	}
	return r
}

func (r *Report) addCurrent(machines []Machine, view delegation.View) {
	surveyed := map[int]bool{}
	for _, machine := range machines {
		r.Watching, surveyed[machine.Owner] = true, true
		r.Groups += machine.Groups
		for _, group := range machine.Stuck {
			group.Place = r.place(group.Position)
			r.cover(group.Position)
			r.Stuck = append(r.Stuck, group)
		}
	}
	slices.SortFunc(r.Stuck, longestFirst)
	for _, hc := range append([]delegation.HC{{Owner: game.ServerOwner, Name: "server"}}, view.HCs...) {
		if view.Phase == delegation.PhaseRunning && !surveyed[hc.Owner] {
			r.Unwatched = append(r.Unwatched, hc.Name)
		}
	}
}

// Machines lists the fleet's machines that have a fresh survey.
func (m *Monitor) Machines() []Machine { return m.fleetMachines(m.fleet.Status()) }

// Summary returns a match's part of its report, or nil if no episode of it is kept.
func (m *Monitor) Summary(match string) *Summary {
	m.atlasMu.Lock()
	defer m.atlasMu.Unlock()
	m.collect()
	return m.atlas.summary(match, m.Config().Groups.SpotRadius)
}
