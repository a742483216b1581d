package watchdog

import (
	"math"
	"slices"
	"strings"
	"time"
)

// Mode says who began a recovery: a pass, or the player.
type Mode string

// The modes, by their public names.
const (
	Automatic Mode = "automatic"
	Manual    Mode = "manual"
)

// Outcome says how a recovery ended.
type Outcome string

// The outcomes, by their public names.
const (
	Running   Outcome = "running" // it has not ended
	Recovered Outcome = "recovered"
	Failed    Outcome = "failed"
	Left      Outcome = "left" // the unit had to be left alone
	Replaced  Outcome = "replaced"
)

const reasonRewound = "time-stepped-back"

// Result is how far a recovery got.
type Result struct {
	Mode    Mode    `json:"mode"`
	Phase   int     `json:"phase"` // 1 to 3
	Outcome Outcome `json:"outcome"`
}

// Recovery is one attempt to free one unit.
type Recovery struct {
	Unit     string   `json:"unit"`
	Time     float64  `json:"time"`     // mission time at its start, in seconds
	Position Position `json:"position"` // where the unit stood
	Result
	Reason   string `json:"reason,omitempty"` // why the unit was left
	NonLocal bool   `json:"non_local"`        // orders may have had no effect
}

// Summary gives the outcome in words.
func (r Recovery) Summary() string {
	text := string(r.Outcome)
	if r.Reason != "" {
		text += " (" + r.Reason + ")"
	}
	if r.NonLocal {
		text += "; not local, so orders may have had no effect"
	}
	return text
}

// A step is what a recovery does when it is next due.
type step int

const (
	reset         step = iota // phase 1: FSM off
	move                      // FSM on, doMove
	checkPhase1               // then phase 2: doStop
	resetStopped              // FSM off
	moveShifted               // FSM on, doMove
	checkPhase2               // then phase 3: doFollow
	stopFollowing             // doStop
	moveBack                  // doMove
	checkPhase3
)

// recovery is a Recovery under way. Each unit has its own, and units that start
// together keep in step only because their times agree.
type recovery struct {
	Recovery
	destination Position
	drove       bool // it began at the wheel of a vehicle
	next        step
	due         time.Duration
	fsmOff      bool
	again       bool // Recover was used while holdsStopped: start over once the unit is released
	abandoned   bool // the session restarted: tidy up and end
}

func (r *recovery) ended() bool { return r.Outcome != Running }

// holdsStopped is true between our own doStop and the doMove that follows it.
// The unit's STOP is then ours, and only its death ends the recovery.
func (r *recovery) holdsStopped() bool {
	return r.next == resetStopped || r.next == moveShifted || r.next == moveBack
}

func (s *session) begin(u Unit, mode Mode) *recovery {
	r := &recovery{
		Recovery: Recovery{
			Unit:     strings.Clone(u.ID),
			Time:     s.now.Seconds(),
			Position: u.Position,
			Result:   Result{Mode: mode, Phase: 1, Outcome: Running},
			NonLocal: !u.whollyLocal(),
		},
		destination: u.Destination,
		drove:       !u.onFoot(),
		due:         s.now,
	}
	s.running = append(s.running, r)
	s.recoveries[r.Unit] = r
	return r
}

func (s *session) end(r *recovery, outcome Outcome, reason string, out *draft) {
	r.Outcome = outcome
	r.Reason = reason
	delete(s.recoveries, r.Unit)
	s.remember(r.Recovery)
	if outcome == Recovered || outcome == Failed {
		out.notify(string(outcome), r.Unit)
	}
}

// remember counts a recovery that has ended, and keeps it for diagnoses.
func (s *session) remember(r Recovery) {
	s.counters.Recoveries[r.Result]++
	s.history = append(s.history, r)
	s.history = slices.Delete(s.history, 0, max(0, len(s.history)-s.config.History))
}

// leave ends a recovery early, with the unit's FSM running.
func (s *session) leave(r *recovery, reason string, out *draft) {
	if r.fsmOff {
		out.give(restartFSM, r.Unit)
	}
	s.end(r, Left, reason, out)
}

// step decides whether a recovery that is due goes on, and takes it one step on if so.
func (s *session) step(r *recovery, out *draft, random func() float64) {
	u := Unit{}
	g := gateLeftGroup
	if i, listed := s.index[r.Unit]; listed {
		u = s.units[i]
		g = u.orderGate(s.player, s.config.LeaveAlone)
	}
	checking := r.next == checkPhase1 || r.next == checkPhase2 || r.next == checkPhase3
	held := r.holdsStopped()

	switch {
	case g == gateDead:
		s.end(r, Left, string(g), out)
	case r.abandoned:
		if held || r.next == stopFollowing && g == open {
			out.move(r.Unit, r.destination)
		}
		s.leave(r, reasonRewound, out)
	case held:
		s.act(r, u, out, random)
	case checking && (g == open || g.halts()) && s.freed(r, u):
		s.end(r, Recovered, "", out) // it moved by itself, whatever has halted it since
	case g != open:
		s.leave(r, string(g), out)
	case checking && r.next != checkPhase3 && s.config.IsDestination(u.Destination) &&
		u.Destination.distance(r.destination) > s.config.DestinationChange:
		s.leave(r, string(NewOrder), out)
	default:
		s.act(r, u, out, random)
	}

	if r.again && !r.holdsStopped() && !r.ended() {
		s.end(r, Replaced, "", out)
	}
	if r.again && r.ended() && g != gateDead && g != gateLeftGroup && g != gateUnreadable {
		// The pause lets the game take up our doMove, so that a STOP after it is the player's.
		u.Destination = r.destination
		s.begin(u, Manual).due += s.config.Phase1Reset
	}
}

// freed rounds to whole metres, as the mission does.
func (s *session) freed(r *recovery, u Unit) bool {
	return math.Round(u.Position.distance(r.Position)) >= s.config.RecoveredDistance
}

// act gives the orders of a recovery's next step.
func (s *session) act(r *recovery, u Unit, out *draft, random func() float64) {
	c := s.config
	var pause time.Duration
	switch r.next {
	case reset:
		if r.Mode == Automatic {
			s.cooldowns[r.Unit] = s.now + c.Cooldown
		}
		out.Started = append(out.Started, r.Recovery)
		out.give(resetAll, r.Unit)
		r.fsmOff = true
		pause = c.Phase1Reset
	case move:
		out.give(restartFSM, r.Unit)
		out.move(r.Unit, r.destination)
		r.fsmOff = false
		pause = c.Phase1Check
	case checkPhase1:
		out.give(stop, r.Unit)
		r.Phase = 2
		pause = c.Phase2Stop
	case resetStopped:
		out.give(resetMovement, r.Unit)
		r.fsmOff = true
		pause = c.Phase2Reset
	case moveShifted:
		out.give(restartFSM, r.Unit)
		out.move(r.Unit, c.shifted(r.destination, random))
		r.fsmOff = false
		pause = c.Phase2Check
	case checkPhase2:
		// doFollow upsets the formation, so it takes a player who asked, and a vehicle.
		if r.Mode != Manual || !r.drove || u.onFoot() || !u.whollyLocal() || !s.player.Alive {
			s.end(r, Failed, "", out)
			return
		}
		out.give(follow, r.Unit)
		r.Phase = 3
		pause = c.Phase3Follow
	case stopFollowing:
		out.give(stop, r.Unit)
		pause = c.Phase3Stop
	case moveBack:
		out.give(release, r.Unit)
		out.move(r.Unit, r.destination)
		pause = c.Phase3Check
	case checkPhase3:
		s.end(r, Failed, "", out)
		return
	}
	r.next++
	r.due = s.now + pause
}

// shifted returns a valid destination within Shift of a valid one, in x and in y.
func (c *Config) shifted(destination Position, random func() float64) Position {
	p := destination
	for axis := range 2 {
		low := max(p[axis]-c.Shift, 0)
		high := min(p[axis]+c.Shift, c.MaxCoordinate)
		tenths := math.Round((low + random()*(high-low)) * 10) // keeps the reply short
		p[axis] = min(max(tenths/10, low), high)
	}
	if !c.IsDestination(p) {
		return destination // it fell on the origin
	}
	return p
}
