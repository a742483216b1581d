package watchdog

import (
	"maps"
	"strings"
	"time"
)

// Pass holds the audit counters of one pass.
type Pass struct {
	GroupUnits int `json:"group_units"` // the player included
	Watched    int `json:"watched"`
	Recovered  int `json:"recovered"`
}

// timer records where and since when a unit has stood. It is not moved along
// with the unit, so that a crawl adds up to movement.
type timer struct {
	since                 time.Duration
	position, destination Position
	cause                 finding // what started it
}

// A finding is what a pass makes of a watched unit. Its value is its public name.
type finding string

const (
	noDestination finding = "no-destination"
	arrived       finding = "near-destination"
	unseen        finding = "new"
	newOrder      finding = "new-order"
	moving        finding = "moving"
	standing      finding = "standing"
)

// examine judges a watched unit, and changes nothing. For one that is standing
// it also says from when on a pass will recover it.
func (s *session) examine(u Unit) (f finding, due time.Duration) {
	c := s.config
	if !c.IsDestination(u.Destination) {
		return noDestination, 0
	}
	patience := c.StuckTime
	if distance := u.Position.distance(u.Destination); distance <= c.MinDestinationDistance {
		// A close destination may be only a place in the formation, so the engine must agree that there is a move to finish.
		if distance <= c.MinCloseDestinationDistance || !u.under("MOVE") || u.Ready {
			return arrived, 0
		}
		patience = c.CloseStuckTime
	}
	switch t, timed := s.timers[u.ID]; {
	case !timed:
		return unseen, 0
	case u.Destination.distance(t.destination) > c.DestinationChange:
		return newOrder, 0
	case u.Position.distance(t.position) >= c.MinMovement:
		return moving, 0
	default:
		return standing, max(t.since+patience, s.cooldowns[u.ID])
	}
}

// pass looks at every unit once, and hands the stuck ones to recovery.
func (s *session) pass(out *draft) {
	s.nextPass = s.now + s.config.Tick
	maps.DeleteFunc(s.cooldowns, func(_ string, until time.Duration) bool { return until <= s.now })
	if s.player.gate() != open {
		s.timers = nil
		return
	}

	pass := Pass{GroupUnits: len(s.units) + 1}
	timers := make(map[string]timer, len(s.units)) // a unit that is not watched loses its timer
	for _, u := range s.units {
		if u.watchGate(s.player, s.config.LeaveAlone) != open {
			continue
		}
		pass.Watched++
		t, timed := s.timers[u.ID]
		f, due := s.examine(u)
		stuck := f == standing && s.now >= due && s.recoveries[u.ID] == nil
		if stuck {
			pass.Recovered++
			s.begin(u, modeAutomatic)
		}
		if stuck || f == unseen || f == newOrder || f == moving {
			t, timed = timer{s.now, u.Position, u.Destination, f}, true
		}
		if timed {
			timers[strings.Clone(u.ID)] = t // a clone, since the id may be a slice of a whole request
		}
	}
	s.timers, s.lastPass = timers, pass

	s.counters.Passes++
	s.counters.GroupUnits += uint64(pass.GroupUnits)
	s.counters.Watched += uint64(pass.Watched)
	s.counters.Recovered += uint64(pass.Recovered)
	out.notify("pass", pass)
}
