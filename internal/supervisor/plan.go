package supervisor

import (
	"time"

	"hcd/internal/game/steam"
)

const (
	// firstWarning is how long before a restart the scripts begin to warn the players.
	firstWarning = 15 * time.Minute
	// missedAfter is how far past its deadline a restart has been missed, so that its warnings no longer hold.
	missedAfter = 30 * time.Second
	// justEnded is how long after a match's end it is certain that no other is being played.
	justEnded = 2 * time.Minute
	// emptyFor is how long nobody must have played. It outlasts a query whose replies are lost.
	emptyFor = 5 * time.Second
	// longestSetBack is the most that a clock goes back while a time of restart_at still counts as served.
	longestSetBack = 24 * time.Hour
)

// plan is a restart that waits for a good moment. The zero value is none.
type plan struct {
	Cause    string    `json:"cause"`
	Deadline time.Time `json:"deadline"`
	// Since is when the players could first be warned.
	Since time.Time `json:"since"`
}

func (p plan) exists() bool { return !p.Deadline.IsZero() }

// add can only hurry a restart that is already planned.
func (p *plan) add(other plan) {
	if !p.exists() || other.Deadline.Before(p.Deadline) {
		*p = other
	}
}

// canBeRestarted holds outside a restart. One that is under way serves whatever falls due meanwhile.
func (s *server) canBeRestarted() bool { return s.hasProcess() && !s.Step.IsStep() }

func (m *Machine) followSchedule(s *server) {
	if s.Served.Sub(m.now) > longestSetBack { // the clock had a wrong date
		s.Served = m.now
	}
	slot := m.nextSlot(s)
	if slot.IsZero() || m.now.Before(slot) {
		return
	}
	s.Served = slot
	if s.canBeRestarted() && s.local.Age > m.now.Sub(slot) {
		cause := "a restart was planned for " + slot.Format("15:04")
		s.Plan.add(plan{Cause: cause, Deadline: slot.Add(s.config.RestartWithin), Since: slot.Add(-firstWarning)})
	}
}

func (m *Machine) takeOrder(s *server) {
	order := m.facts.Order
	if order.ID == "" || order.ID == s.Order {
		return
	}
	s.Order = order.ID
	switch {
	case order.Cancel:
		s.Plan = plan{}
	case s.Step == ServerBackingOff:
		s.NotBefore = time.Time{}
	case s.canBeRestarted() && s.local.Age > order.Age:
		s.Plan.add(plan{Cause: operatorAsked.reason, Deadline: m.now.Add(max(0, order.Within-order.Age)), Since: m.now})
	}
}

func (m *Machine) updatePlan(s *server) {
	m.followSchedule(s)
	m.takeOrder(s)
	// Nobody is warned during maintenance, or while the node or the supervisor is away, so the warnings begin anew.
	if s.Plan.exists() && (m.facts.Maintenance || m.now.Sub(s.Plan.Deadline) > missedAfter) {
		notice := min(m.now.Sub(s.Plan.Since), firstWarning)
		s.Plan.Deadline = later(s.Plan.Deadline, m.now.Add(notice))
	}
}

// nextSlot returns the time of restart_at that is next, or due. One whose wait would be long over is skipped.
func (m *Machine) nextSlot(s *server) time.Time {
	oldest := m.now.Add(-s.config.RestartWithin - firstWarning)
	return s.config.RestartAt.next(later(s.Served, oldest).In(m.now.Location()))
}

// restartCause says why the server is to be restarted at this moment, or "".
func (m *Machine) restartCause(s *server) string {
	switch {
	case m.facts.Away || m.facts.Maintenance:
		return ""
	case s.Plan.exists() && (!m.now.Before(s.Plan.Deadline) || m.matchHasEnded(s) || m.staysEmpty(s)):
		return s.Plan.Cause
	case s.config.RestartAfterMatch && s.Step == ServerRunning && m.matchHasEnded(s):
		return "the match has ended"
	}
	return ""
}

// staysEmpty does not go by one look, at which a reply may have been lost.
func (m *Machine) staysEmpty(s *server) bool { return s.timers.empty >= emptyFor }

// matchHasEnded does not rely on an old end alone, since the next mission may have no scripts.
func (m *Machine) matchHasEnded(s *server) bool {
	state := steam.Unknown
	if s.local.Answer != nil {
		state = s.local.Answer.State
	}
	if s.Signs.Scripted && m.facts.Ended {
		return m.facts.EndedAge < justEnded || state != steam.Playing && state != steam.Unknown
	}
	return state == steam.Debriefing
}
