package health

import (
	"cmp"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// ending is the evidence that an incident is over. Its zero value means that there is none.
type ending struct {
	outcome string
	// at is the first good sign, and seen is when the judge saw that.
	at   time.Time
	seen time.Time
}

func endsIf(over bool, at time.Time, outcome string) ending {
	if !over {
		return ending{}
	}
	return ending{outcome: outcome, at: at}
}

// ending looks for evidence that an incident with no symptom is over. It may also be hidden by a graver one.
func (j *Judge) ending(o Observation, expected []ExpectedHC, incident Incident) ending {
	name := incident.Name
	switch incident.Kind {
	case NoQuorum:
		return endsIf(true, o.Now, "quorum is back")
	case NodeDown:
		return endsIf(o.Quorum, o.Now, "node "+name+" is no longer missed")
	case NodeProblem:
		return endsIf(true, o.Now, "the problem of node "+name+" ended")
	case SecondServer:
		// It shows for the match guard after its last call.
		return endsIf(true, o.Now.Add(-j.Rules.MatchGuard), "the second game server has stopped calling")
	case SupervisorStopped:
		if !slices.ContainsFunc(o.Supervisors, func(s supervisor.Supervisor) bool { return s.Node == name }) {
			return endsIf(true, o.Now, "the supervisor of node "+name+" is not expected any more")
		}
		return endsIf(true, o.Now, "the supervisor of node "+name+" is back")
	case DuplicateProcess:
		return endsIf(o.supervisorsReport(), o.Now, processName(name)+" no longer runs twice")
	case ServerDown, ServerQuiet:
		return j.serverEnding(o, incident)
	case CheckFailed:
		return j.checkEnding(o, name)
	}
	if o.Settings.Drained[name] && incident.Kind != GroupCap {
		return endsIf(true, o.Now, name+" was drained") // the drain of a restart is not in Drained
	}
	switch {
	case j.mayBeRestarting(o):
		return ending{}
	case incident.Kind == TooFew || incident.Kind == Missing || incident.Kind == Gone && incident.Owner == 0:
		return j.absenceEnding(o, expected, incident)
	default:
		return j.endingInMatch(o, incident)
	}
}

func (j *Judge) serverEnding(o Observation, incident Incident) ending {
	const outcome = "the game server is back"
	server := o.watchedServer()
	switch {
	case j.mayBeRestarting(o):
		return ending{}
	case server != nil && server.LastOutage != nil && server.LastOutage.Until.After(incident.Since):
		return endsIf(true, server.LastOutage.Until, outcome)
	case server != nil && incident.Kind == ServerDown:
		return endsIf(true, o.Now, outcome)
	case o.Unscripted(), j.serverIdles(o):
		return endsIf(server != nil && server.Query != nil, o.Now, outcome)
	case o.Match != incident.Match:
		return endsIf(o.Phase != delegation.PhaseWaiting, o.ago(o.MatchAge), outcome)
	default:
		return endsIf(o.isCurrent() || o.Phase == delegation.PhaseEnded && !o.Stale, o.ago(o.RosterAge), outcome)
	}
}

// checkEnding waits for the check to pass, in whichever match. A check of one HC comes only when that joins.
func (j *Judge) checkEnding(o Observation, name string) ending {
	check, isMade := find(o.Checks, func(c registry.Check) bool { return c.Name == name })
	if isMade && !o.Unscripted() {
		return endsIf(o.isCurrent() && check.State == registry.CheckPassed, o.Now, "the check "+name+" has passed")
	}
	hadItsTime := o.isCurrent() && duration(o.MatchAge) >= j.Config.JoinGrace
	return endsIf(hadItsTime || o.Unscripted(), o.Now, "the check "+name+" is no longer made")
}

// absenceEnding is for an HC that is not in the game at all. That can last through many matches.
func (j *Judge) absenceEnding(o Observation, expected []ExpectedHC, incident Incident) ending {
	name := incident.Name
	isExpected := slices.ContainsFunc(expected, func(hc ExpectedHC) bool { return areNamesakes(hc.Name, name) })
	isAbsent := slices.ContainsFunc(expected, func(hc ExpectedHC) bool { return hc.Name == name && !hc.Present })
	switch {
	case !o.isCurrent() && !o.Unscripted(), o.SecondServer != "":
		return ending{}
	case name == "" && o.Unscripted():
		return endsIf(true, o.Now, "the mission has no scripts that count its HCs")
	case name == "":
		return endsIf(j.accountedFor(o) >= j.Config.ExpectedHCs && len(j.losses(o)) == 0, o.Now, "every expected HC is connected or drained")
	case !isExpected:
		return endsIf(o.supervisorsReport(), o.Now, name+" is no longer expected")
	default:
		return endsIf(!isAbsent, j.arrival(o, incident), name+" is back")
	}
}

// arrival returns when the last HC of a name first reported, or else the present. A server's restart may have hidden that.
func (j *Judge) arrival(o Observation, incident Incident) (at time.Time) {
	for _, hc := range o.HCs {
		if areNamesakes(hc.Name, incident.Name) && !o.Unscripted() {
			at = latest(at, j.backSince(o, incident, hc.Owner, cmp.Or(j.paces.of[hc.Owner].first, o.Now)))
		}
	}
	return cmp.Or(at, o.Now)
}

// backSince returns when an HC was seen back, unless the events show that it came before this node started.
func (j *Judge) backSince(o Observation, incident Incident, owner int, seen time.Time) time.Time {
	arrival, found := find(j.earlierArrivals, func(e registry.Event) bool {
		return e.Match == o.Match && e.Owner == owner && e.Time.After(incident.Since)
	})
	if found && seen.Sub(j.started) < j.Config.QuietAfter {
		return arrival.Time
	}
	return seen
}

// endingInMatch is for trouble that cannot outlast its match.
func (j *Judge) endingInMatch(o Observation, incident Incident) ending {
	withMatch := "the " + string(incident.Kind) + " incident" + when(incident.Name != "", " of "+incident.Name) + " ended with its match"
	switch {
	case o.Match != incident.Match:
		// A match that a second server has pushed aside is not over.
		return endsIf(o.SecondServer == "" && o.Match != "", o.ago(o.MatchAge), withMatch)
	case o.Phase == delegation.PhaseEnded:
		return endsIf(true, o.ago(o.EndedAge), withMatch)
	case o.Unscripted():
		return endsIf(true, o.ago(o.RosterAge), withMatch)
	}
	switch incident.Kind {
	case ServerSlow:
		pace := j.paces.of[game.ServerOwner]
		return endsIf(o.Server.Reported && !o.Server.Stale && !pace.poor, pace.turned, "the game server is up to speed again")
	case GroupCap:
		return endsIf(o.isCurrent() && len(o.Groups) > 0, o.Now, "side "+incident.Name+" has room for groups again")
	case NoHC:
		if o.isCurrent() && len(o.HCs) == 0 {
			return endsIf(len(j.losses(o)) == 0, o.Now, "every HC that was not live has left")
		}
		anyLive := slices.ContainsFunc(o.HCs, func(hc delegation.HC) bool { return hc.State == registry.StateLive && j.works(o, hc) })
		return endsIf(anyLive, o.Now, "an HC is live again")
	default:
		return j.hcEnding(o, incident)
	}
}

// hcEnding goes by the HC itself while it is listed, and then by the one that took its place.
func (j *Judge) hcEnding(o Observation, incident Incident) ending {
	owner := j.attendance.successor(incident.Owner)
	hc, listed := find(o.HCs, func(hc delegation.HC) bool { return hc.Owner == owner })
	switch pace := j.paces.of[owner]; {
	case !listed || !j.works(o, hc):
		return ending{}
	case incident.Kind == Slow:
		return endsIf(hc.State == registry.StateLive && hc.Reported && !pace.poor, pace.turned, incident.Name+" is up to speed again")
	default:
		// An HC that comes back slow is back, and being slow is another incident.
		return endsIf(hc.Reported || incident.Kind == Gone, j.backSince(o, incident, owner, o.Now), incident.Name+" is back")
	}
}

// works reports whether an HC reports or, if it has only just joined, is not still loading.
func (j *Judge) works(o Observation, hc delegation.HC) bool {
	if hc.State != registry.StateLive && hc.State != registry.StateSlow {
		return false
	}
	if hc.Reported {
		return !hc.Stale
	}
	return o.isCurrent() && !j.isLoading(hc)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
