package supervisor

import (
	"slices"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// OrderLapse is how long an `hcd restart --server` waits for the supervisor to take it.
const OrderLapse = 2 * time.Minute

// FactsOf is a node's answer to a report.
func FactsOf(now time.Time, view delegation.View, settings registry.Settings, overview Overview, report Report) Facts {
	facts := Facts{
		Maintenance: settings.InMaintenance(now), MaintenanceUntil: settings.MaintenanceUntil,
		Match: view.Match, MatchAge: duration(view.MatchAge), RosterAge: duration(view.RosterAge),
		Ended: view.Phase == delegation.PhaseEnded, EndedAge: duration(view.EndedAge),
		Blind: view.CannotSeeHCs(), Players: view.Players, HCs: map[string]Health{},
	}
	switch {
	case facts.Maintenance:
		facts.Hold = "maintenance is on"
	case view.Phase == delegation.PhaseWaiting:
		facts.Hold = "no match has begun"
	case facts.Ended:
		facts.Hold = "the match has ended"
	case view.Stale || facts.RosterAge >= report.RosterWithin:
		facts.Hold = "the game server is quiet"
	}
	for _, hc := range view.HCs {
		facts.RosterNames = append(facts.RosterNames, hc.Name)
	}
	if server := overview.SupervisedServer; server != nil && !server.Stale {
		facts.Server = server
	}
	for _, hc := range overview.Supervised {
		isOwn := slices.ContainsFunc(report.HCs, func(own Supervised) bool { return own.Name == hc.Name })
		if !isOwn && !hc.Stale {
			facts.Others = append(facts.Others, hc)
		}
	}
	if order := settings.ServerOrder; order.ID != "" && now.Sub(order.Time).Abs() < OrderLapse {
		facts.Order = Order{ID: order.ID, Age: max(0, now.Sub(order.Time)), Within: order.Within, Cancel: order.Cancel}
	}
	supervised := slices.Concat(report.HCs, facts.Others)
	for _, hc := range report.HCs {
		entries := entriesOf(view.HCs, hc, supervised)
		health := healthOf(entries)
		health.HasReported = slices.Contains(view.Reporters, hc.Name)
		health.Drained = settings.Drained[hc.Name]
		if restart, found := settings.RestartOf(hc.Name); found && !settings.Overdue(restart, now) {
			othersWork := countWorking(view.HCs) > countWorking(entries)
			health.Restart = Request{ID: restart.ID, Due: !now.Before(restart.Due), Needed: !restart.Forced && !health.Drained && !othersWork}
		}
		facts.HCs[hc.Name] = health
	}
	return facts
}

// entriesOf returns the roster's entries that may be of an HC. Arma 3 can give all HCs one name, but tells their
// process ids. There a name counts only if no other entry has it, since under Wine the ids differ from the host's.
func entriesOf(roster []delegation.HC, hc Supervised, supervised []Supervised) []delegation.HC {
	var byPID, byName []delegation.HC
	for _, entry := range roster {
		if entry.PID != 0 && entry.PID == hc.PID {
			byPID = append(byPID, entry)
		}
		if entry.Name == hc.Name {
			byName = append(byName, entry)
		}
	}
	mayBeAnother := func(entry delegation.HC) bool {
		return entry.PID != 0 && (len(byName) > 1 || slices.ContainsFunc(supervised, func(other Supervised) bool { return other.PID == entry.PID }))
	}
	if len(byPID) > 0 || slices.ContainsFunc(byName, mayBeAnother) {
		return byPID
	}
	return byName
}

// countWorking counts an HC that has missed a beat or two, so that a hitch calls no restart off.
func countWorking(hcs []delegation.HC) (count int) {
	for _, hc := range hcs {
		if hc.TakesWork() && hc.State != registry.StateStalled {
			count++
		}
	}
	return count
}

// healthOf goes by the best entry, since the game may list a dead HC beside its successor.
func healthOf(entries []delegation.HC) (best Health) {
	for _, hc := range entries {
		age := duration(hc.ReportAge)
		if best.Owner == 0 || hc.Reported && (!best.Reported || age < best.ReportAge) {
			best = Health{Owner: hc.Owner, State: hc.State, Reported: hc.Reported, ReportAge: age}
		}
	}
	best.HoldsAI = slices.ContainsFunc(entries, func(hc delegation.HC) bool { return hc.Units+hc.Pending > 0 })
	return best
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
