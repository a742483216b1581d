package watchdog

import (
	"fmt"
	"slices"
	"time"
)

// session is the watchdog of one mission on one player's machine.
type session struct {
	config   *Config
	counters *Counters
	name     string
	from     Caller

	// The latest call.
	now      time.Duration // never falls, except in restart
	received time.Time
	wait     time.Duration // until the next, as its reply asked
	player   Player
	units    []Unit
	index    map[string]int // into units, by id

	nextPass  time.Duration
	lastPass  Pass
	timers    map[string]timer         // of the units that the last pass watched
	cooldowns map[string]time.Duration // when a unit may next be recovered automatically

	nextPress time.Duration // when Recover works again
	checked   int           // the count that a press has yet to announce
	checkedAt time.Duration

	running    []*recovery // oldest first
	recoveries map[string]*recovery
	history    []Recovery // oldest first
}

// restart begins the session afresh. Running recoveries stay just long enough
// to undo what they left half done.
func (s *session) restart(now time.Duration) {
	s.now = now
	s.nextPass = now + s.config.StartDelay + s.config.Tick
	s.lastPass = Pass{}
	s.timers = nil
	s.cooldowns = map[string]time.Duration{}
	s.nextPress = now
	s.checked = 0
	if s.recoveries == nil {
		s.recoveries = map[string]*recovery{}
	}
	for _, r := range s.running {
		r.due = now
		r.abandoned = true
		r.again = false
	}
}

func (s *session) over(now time.Time) bool {
	return now.Sub(s.received) > s.wait+s.config.SessionTimeout
}

func (s *session) rewound(to time.Duration) bool { return s.now-to >= s.config.Rewind }

func (s *session) watch(call Call) Reply {
	if s.rewound(call.Time) {
		s.restart(call.Time)
	}
	s.observe(call.View)

	out := newDraft(call.Room)
	if s.checked > 0 && s.now >= s.checkedAt {
		out.notify("checked", s.checked)
		s.checked = 0
	}
	// The press goes first, so that a pass in the same call starts nothing on top of it.
	if call.Pressed {
		s.press(out)
	}
	if s.now >= s.nextPass {
		s.pass(out)
	}
	s.advance(out, call.Random)

	reply := out.finish()
	if due := s.nextDue(); due > s.now {
		reply.Wait = due - call.Time
	}
	s.wait = reply.Wait
	return reply
}

// observe takes in a view, and marks the entries whose id cannot be answered to.
func (s *session) observe(view View) {
	s.now = max(s.now, view.Time)
	s.player = view.Player
	s.units = view.Units
	s.index = make(map[string]int, len(s.units))
	for i := range s.units {
		u := &s.units[i]
		switch _, taken := s.index[u.ID]; {
		case len(u.ID) > maxName:
			*u = Unit{Fault: fmt.Sprintf("its id is over %d bytes", maxName)}
		case u.ID != "" && !taken:
			s.index[u.ID] = i
		case u.Fault == "":
			u.Fault = "its id is empty or another unit's"
		}
	}
}

// advance takes each recovery that is due one step on, while the reply has
// room. The rest stay due, so they are judged on what the next call sees and no
// order is ever stale.
func (s *session) advance(out *draft, random func() float64) {
	for _, r := range s.running {
		if !r.ended() && r.due <= s.now && out.hasRoom(r.Unit) {
			s.step(r, out, random)
		}
	}
	s.running = slices.DeleteFunc(s.running, (*recovery).ended)
}

func (s *session) nextDue() time.Duration {
	due := s.nextPass
	if s.checked > 0 {
		due = min(due, s.checkedAt)
	}
	for _, r := range s.running {
		due = min(due, r.due)
	}
	return due
}

// press answers the Recover action.
func (s *session) press(out *draft) {
	switch {
	case !s.player.Alive:
		return
	case !s.player.Leader:
		out.notify("not-leader", "")
		return
	case s.now < s.nextPress:
		out.notify("cooldown", "")
		return
	}
	s.nextPress = s.now + s.config.ManualCooldown
	s.checked = 0
	s.checkedAt = s.now + s.config.Phase1Reset
	for _, u := range s.units {
		if u.squadGate(s.player) == open {
			s.checked++
			s.recoverByHand(u, out)
		}
	}
	if s.checked == 0 {
		out.notify("no-units", "")
	}
}

func (s *session) recoverByHand(u Unit, out *draft) {
	old := s.recoveries[u.ID]
	if old != nil && old.holdsStopped() {
		old.again = true
		return
	}
	if old != nil && old.next == stopFollowing && !u.under("MOVE") {
		u.Destination = old.destination // with no new order, the game reports only our own doFollow
	}
	if u.orderGate(s.player, s.config.LeaveAlone) != open || !s.config.IsDestination(u.Destination) ||
		u.Position.distance(u.Destination) <= s.config.ManualMinDestinationDistance {
		return
	}
	if old != nil {
		s.end(old, Replaced, "", out)
	}
	r := s.begin(u, Manual)
	r.fsmOff = old != nil && old.fsmOff
}
