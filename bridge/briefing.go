package bridge

import (
	"maps"
	"math"
	"slices"
	"time"

	"hcd/internal/protocol/literal"
	"hcd/watchdog"
)

// restartNotice is a little more than the first warning needs. Until then the
// briefing stays the same, and the game need not read it.
const restartNotice = 16 * time.Minute

var briefingCall = groupsCall(nil, (*client).briefing)

// briefing gives the game server all that it must hear from its node, so that it can post the rest:
// the rules, the seconds until a planned restart that is near or -1, and the groups that each owner is to recover.
func (c *client) briefing(*arguments) ([]any, error) {
	rules := rulesOf(c.server.Stuck.Config(), c.server.Fleet.MayAct())
	const frame = 32 // bytes, for the "ok" and the seconds
	toRecover := c.server.Stuck.TakeRecoveries(maxReply - frame - len(literal.Array(rules...)))
	orders := []any{}
	for _, owner := range slices.Sorted(maps.Keys(toRecover)) {
		orders = append(orders, []any{owner, toRecover[owner]})
	}
	return []any{"ok", rules, c.server.secondsToRestart(), orders}, nil
}

func (s *Server) secondsToRestart() float64 {
	if s.RestartIn == nil {
		return -1
	}
	left, planned := s.RestartIn()
	if !planned || left > restartNotice {
		return -1
	}
	return max(0, math.Round(left.Seconds()))
}

// rulesOf lists the settings by which games watch and free their own AI. In the scripts, each is hcd_rule_NAME.
func rulesOf(c watchdog.Config, mayAct bool) []any {
	rule := func(name string, value any) any { return []any{name, value} }
	return []any{
		rule("mayAct", mayAct),

		rule("startDelay", c.StartDelay.Seconds()),
		rule("tick", c.Tick.Seconds()),
		rule("stuckTime", c.StuckTime.Seconds()),
		rule("closeStuckTime", c.CloseStuckTime.Seconds()),
		rule("cooldown", c.Cooldown.Seconds()),
		rule("minDistance", c.MinDestinationDistance),
		rule("minCloseDistance", c.MinCloseDestinationDistance),
		rule("minMovement", c.MinMovement),
		rule("destinationChange", c.DestinationChange),
		rule("leaveAlone", c.LeaveAlone.List()),
		rule("maxCoordinate", c.MaxCoordinate),
		rule("minHeight", c.MinHeight),
		rule("maxHeight", c.MaxHeight),

		rule("manualCooldown", c.ManualCooldown.Seconds()),
		rule("manualMinDistance", c.ManualMinDestinationDistance),
		rule("recoveredDistance", c.RecoveredDistance),
		rule("shift", c.Shift),
		rule("pauses", pausesOf(c)),

		rule("groupMinDistance", c.Groups.MinDestinationDistance),
		// Two places of a group that stands are never farther apart than this.
		rule("groupReach", max(2*c.Groups.StuckRadius, c.Groups.FreedDistance)),
	}
}

// pausesOf lists the seconds that follow each step of a recovery.
func pausesOf(c watchdog.Config) []float64 {
	return []float64{
		c.Phase1Reset.Seconds(), c.Phase1Check.Seconds(),
		c.Phase2Stop.Seconds(), c.Phase2Reset.Seconds(), c.Phase2Check.Seconds(),
		c.Phase3Follow.Seconds(), c.Phase3Stop.Seconds(), c.Phase3Check.Seconds(),
	}
}
