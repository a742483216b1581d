package health

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// hcSymptoms lists the HCs of the match that have gone or do not work. It
// leaves out a drained one: whoever drained it may well restart it.
func (j *Judge) hcSymptoms(o Observation) (symptoms []symptom) {
	for _, left := range j.losses(o) {
		if j.isRenewed(o, left.Name, left.Owner) {
			continue
		}
		gone := j.symptom(Incident{Kind: Gone, Name: left.Name, Owner: left.Owner, Text: left.Text, Since: left.Time})
		if pace, reported := j.paces.of[left.Owner]; reported {
			gone.Since = pace.last
		}
		if o.Writer == o.Node {
			gone.grace = 0 // the game server itself said so
		}
		symptoms = append(symptoms, gone)
	}
	for _, hc := range o.HCs {
		if hc.Drained || j.isExcused(o, hc) {
			continue
		}
		s := j.symptom(Incident{Name: hc.Name, Owner: hc.Owner, Text: describe(hc)})
		switch hc.State {
		case registry.StateSilent:
			s.Kind = Silent
			s.Since = o.ago(hc.ReportAge)
			s.evidenceAge = o.sinceItCouldBeHeard(hc)
		case registry.StateStalled:
			s.Kind = Stalled
			s.evidenceAge = duration(o.RosterAge)
		case registry.StateSlow:
			s.Kind = Slow
			s.Since = j.paces.of[hc.Owner].lastGood
		default:
			continue
		}
		symptoms = append(symptoms, s)
	}
	return symptoms
}

// sinceItCouldBeHeard returns the age of the last roster or, for an HC that used to beat, of any HC's last beat.
func (o Observation) sinceItCouldBeHeard(silent delegation.HC) time.Duration {
	age := o.RosterAge
	for _, other := range o.HCs {
		if silent.Node != "" && other.Node != "" {
			age = min(age, other.ReportAge)
		}
	}
	return duration(age)
}

func describe(hc delegation.HC) string {
	return fmt.Sprintf("%s (owner %d) is %s: %s", hc.Name, hc.Owner, hc.State, hc.Reason)
}

func (j *Judge) noHC(o Observation) []symptom {
	shouldWork := func(hc delegation.HC) bool { return !j.isExcused(o, hc) }
	if o.LiveHCs() > 0 || !slices.ContainsFunc(o.HCs, shouldWork) {
		return nil
	}
	var states []string
	for _, hc := range o.HCs {
		states = append(states, hc.Name+" is "+string(hc.State))
	}
	none := j.symptom(Incident{Kind: NoHC, Text: "no HC is live: " + strings.Join(states, ", ")})
	if o.countIn(registry.StateDraining)+o.countIn(registry.StateStalled) == 0 {
		for owner, pace := range j.paces.of {
			if owner != game.ServerOwner {
				none.Since = latest(none.Since, pace.lastGood)
			}
		}
	}
	if o.countIn(registry.StateSuspect)+o.countIn(registry.StateSilent) > 0 {
		none.evidenceAge = duration(o.RosterAge)
	}
	return []symptom{none}
}

// isExcused reports whether an HC is not expected to work: it is loading, or has been ended for a new match.
func (j *Judge) isExcused(o Observation, hc delegation.HC) bool {
	return j.isLoading(hc) || j.isRenewed(o, hc.Name, hc.Owner)
}

// isLoading reports whether an HC has connected, and may still be loading the mission.
func (j *Judge) isLoading(hc delegation.HC) bool {
	return !hc.Reported && hc.Registered != nil && !*hc.Registered && duration(hc.ReportAge) < j.Config.JoinGrace
}

// isRenewed reports whether a connection was ended for a new match, and its HC still has time to come back.
// The supervisor knows no owner for one that had not yet entered the roster.
func (j *Judge) isRenewed(o Observation, name string, owner int) bool {
	for _, renewal := range j.attendance.renewals {
		isOf := renewal.Owner == owner || renewal.Name == name && !renewal.back
		if isOf && renewal.Match == o.Match && o.Now.Sub(renewal.Time) < j.Config.JoinGrace {
			return true
		}
	}
	return false
}

// departures returns the events of the HCs that have left this match, and not come back.
func (j *Judge) departures(o Observation) []registry.Event {
	if j.attendance.match != o.Match {
		return nil
	}
	return j.attendance.gone
}

// losses returns the departures that no drain explains.
func (j *Judge) losses(o Observation) []registry.Event {
	return slices.DeleteFunc(slices.Clone(j.departures(o)), func(left registry.Event) bool { return o.Settings.Draining(left.Name) })
}

// givenUp lists the HCs that their supervisor cannot start.
func (j *Judge) givenUp(o Observation) (symptoms []symptom) {
	for _, hc := range o.Supervised {
		// With its supervisor stopped, someone may have started it by hand.
		back := hc.Stale && slices.ContainsFunc(o.HCs, func(listed delegation.HC) bool { return listed.Name == hc.Name && j.works(o, listed) })
		if hc.State == supervisor.GivenUp && !back && !o.Settings.Drained[hc.Name] {
			symptoms = append(symptoms, j.symptom(Incident{Kind: Missing, Name: hc.Name, Text: hc.Name + " is missing: " + hc.Reason, Output: hc.Output}))
		}
	}
	return symptoms
}

// processSymptoms judges the HCs by their processes alone, for a mission without hcd's scripts.
func (j *Judge) processSymptoms(o Observation) (symptoms []symptom) {
	for _, hc := range o.Supervised {
		exit := j.attendance.exits[hc.Name]
		gone := Incident{Kind: Gone, Name: hc.Name, Text: exit.Text, Since: exit.Time}
		outage := o.SupervisedServer.LastOutage
		// It may run again before any snapshot shows it down.
		isRecent := !exit.Time.After(o.Now) && o.Now.Sub(exit.Time) < j.Config.JoinGrace
		isNews := isRecent && !j.covers(gone) && (outage == nil || exit.Time.After(outage.Until))
		isStillDown := j.isOpen(gone) && hc.State != supervisor.Running && hc.State != supervisor.GivenUp
		if (isNews || isStillDown) && !o.Settings.Draining(hc.Name) {
			symptoms = append(symptoms, symptom{Incident: gone})
		}
	}
	return append(symptoms, j.givenUp(o)...)
}
