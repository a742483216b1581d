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
)

// plan is a restart that waits for a good moment. The zero value is none.
type plan struct {
	Cause    string    `json:"cause"`
	Deadline time.Time `json:"deadline"`
	// Notice is how long the players are warned anew if the deadline has been missed.
	Notice time.Duration `json:"notice"`
}

func (p plan) exists() bool { return !p.Deadline.IsZero() }

// add can only hurry a restart that is already planned.
func (p *plan) add(other plan) {
	if !p.exists() || other.Deadline.Before(p.Deadline) {
		*p = other
	}
}

func (m *Machine) updatePlan(s *server) {
	restartable := s.hasProcess() && !s.Step.IsStep()
	if slot := m.nextSlot(s); !slot.IsZero() && !m.now.Before(slot) {
		s.Served = slot
		if restartable && s.local.Age > m.now.Sub(slot) {
			s.Plan.add(plan{Cause: "a restart was planned for " + slot.Format("15:04"), Deadline: slot.Add(s.config.RestartWithin), Notice: firstWarning})
		}
	}
	if order := m.facts.Order; order.ID != "" && order.ID != s.Order {
		s.Order = order.ID
		switch {
		case order.Cancel:
			s.Plan = plan{}
		case s.Step == ServerBackingOff:
			s.NotBefore = time.Time{}
		case restartable && s.local.Age > order.Age:
			s.Plan.add(plan{Cause: "an operator asked for a restart", Deadline: m.now.Add(max(0, order.Within-order.Age)), Notice: min(order.Within, firstWarning)})
		}
	}
	// Nobody is warned during maintenance, or while the node or the supervisor is away.
	if s.Plan.exists() && (m.facts.Maintenance || m.now.Sub(s.Plan.Deadline) > missedAfter) {
		s.Plan.Deadline = later(s.Plan.Deadline, m.now.Add(s.Plan.Notice))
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
	case s.Plan.exists() && (!m.now.Before(s.Plan.Deadline) || m.matchHasEnded(s) || m.isEmpty(s)):
		return s.Plan.Cause
	case s.config.RestartAfterMatch && s.Step == ServerRunning && m.matchHasEnded(s):
		return "the match has ended"
	}
	return ""
}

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
