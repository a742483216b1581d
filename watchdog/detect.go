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
	cause                 State // what started it
}

// State is what the watchdog makes of a unit. Its value is its public name.
type State string

// A pass finds a watched unit in one of the first six states.
const (
	NoDestination   State = "no-destination"
	NearDestination State = "near-destination"
	Unseen          State = "new"
	NewOrder        State = "new-order"
	Moving          State = "moving"
	Standing        State = "standing"
	Gated           State = "gated"
	Recovering      State = "recovering"
)

// examine judges a watched unit, and changes nothing. For one that is standing
// it also says from when on a pass will recover it.
func (s *session) examine(u Unit) (state State, due time.Duration) {
	c := s.config
	if !c.IsDestination(u.Destination) {
		return NoDestination, 0
	}
	patience := c.StuckTime
	if distance := u.Position.distance(u.Destination); distance <= c.MinDestinationDistance {
		// A close destination may be only a place in the formation, so the engine must agree that there is a move to finish.
		if distance <= c.MinCloseDestinationDistance || !u.under("MOVE") || u.Ready {
			return NearDestination, 0
		}
		patience = c.CloseStuckTime
	}
	switch t, timed := s.timers[u.ID]; {
	case !timed:
		return Unseen, 0
	case u.Destination.distance(t.destination) > c.DestinationChange:
		return NewOrder, 0
	case u.Position.distance(t.position) >= c.MinMovement:
		return Moving, 0
	default:
		return Standing, max(t.since+patience, s.cooldowns[u.ID])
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
		state, due := s.examine(u)
		stuck := state == Standing && s.now >= due && s.recoveries[u.ID] == nil
		if stuck {
			pass.Recovered++
			s.begin(u, Automatic)
		}
		if stuck || state == Unseen || state == NewOrder || state == Moving {
			t = timer{since: s.now, position: u.Position, destination: u.Destination, cause: state}
			timed = true
		}
		if timed {
			timers[strings.Clone(u.ID)] = t // a clone, since the id may be a slice of a whole request
		}
	}
	s.timers = timers
	s.lastPass = pass
	s.counters.addPasses(1, pass)
	out.notify("pass", pass)
}
