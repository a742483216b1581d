package groups

import (
	"errors"
	"log/slog"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"hcd/delegation"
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
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.survey(match, s, room)
}

// Post is Survey for a game that hears no reply. The groups to recover wait for TakeRecoveries.
func (m *Monitor) Post(s Survey) error {
	const mostWaiting = 1000
	match := m.fleet.Outline()
	m.mu.Lock()
	defer m.mu.Unlock()
	toRecover, err := m.survey(match, s, math.MaxInt)
	for _, group := range toRecover {
		m.machines.toRecover = latest(append(m.machines.toRecover, order{owner: s.Owner, group: group}), mostWaiting)
	}
	return err
}

// TakeRecoveries returns, by owner, as many of the groups that wait for recovery as fit in room bytes of a reply.
func (m *Monitor) TakeRecoveries(room int) map[int][]string {
	const ownerSize = len("[2147483647,[]],")
	m.mu.Lock()
	defer m.mu.Unlock()
	taken := map[int][]string{}
	for len(m.machines.toRecover) > 0 {
		next := m.machines.toRecover[0]
		room -= replySize(next.group)
		if taken[next.owner] == nil {
			room -= ownerSize
		}
		if room < 0 {
			break
		}
		taken[next.owner] = append(taken[next.owner], next.group)
		m.machines.toRecover = m.machines.toRecover[1:]
	}
	return taken
}

func (m *Monitor) survey(match delegation.Outline, s Survey, room int) ([]string, error) {
	now := m.now()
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
