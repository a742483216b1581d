package supervisor

import (
	"slices"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// FactsOf is a node's answer to a report about these HCs. rosterWithin is how old
// the last roster may be.
func FactsOf(now time.Time, view delegation.View, settings registry.Settings, rosterWithin time.Duration, hcs []Supervised) Facts {
	facts := Facts{
		Match: view.Match, MatchAge: duration(view.MatchAge), RosterAge: duration(view.RosterAge),
		Maintenance: settings.InMaintenance(now), HCs: map[string]Health{},
	}
	switch {
	case facts.Maintenance:
		facts.Hold = "maintenance is on"
	case view.Phase == delegation.PhaseWaiting:
		facts.Hold = "no match has begun"
	case view.Phase == delegation.PhaseEnded:
		facts.Hold = "the match has ended"
	case view.Stale || facts.RosterAge >= rosterWithin:
		facts.Hold = "the game server is quiet"
	}
	for _, hc := range hcs {
		health := healthOf(view, hc.Name)
		health.HasReported = slices.Contains(view.Reporters, hc.Name)
		health.Drained = settings.Drained[hc.Name]
		if restart, found := settings.RestartOf(hc.Name); found && !settings.Overdue(restart, now) {
			othersWork := slices.ContainsFunc(view.HCs, func(other delegation.HC) bool { return other.Name != hc.Name && works(other) })
			health.Restart = Request{ID: restart.ID, Due: !now.Before(restart.Due), Needed: !restart.Forced && !health.Drained && !othersWork}
		}
		facts.HCs[hc.Name] = health
	}
	return facts
}

// works counts an HC that has missed a beat or two, so that a hitch calls no restart off.
func works(hc delegation.HC) bool { return hc.TakesWork() && hc.State != registry.StateStalled }

// healthOf goes by the best entry of that name, since the game may list a dead HC beside its successor.
func healthOf(view delegation.View, name string) (best Health) {
	holdsAI := false
	for _, hc := range view.HCs {
		if hc.Name != name {
			continue
		}
		holdsAI = holdsAI || hc.Units+hc.Pending > 0
		if age := duration(hc.ReportAge); best.Owner == 0 || hc.Reported && (!best.Reported || age < best.ReportAge) {
			best = Health{Owner: hc.Owner, State: hc.State, Reported: hc.Reported, ReportAge: age}
		}
	}
	best.HoldsAI = holdsAI
	return best
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
