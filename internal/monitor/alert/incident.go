package alert

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
)

// Incidents lists what needs a person now, the gravest first.
func (j *Judge) Incidents(now time.Time, status replica.Status) []Incident {
	j.watchServer(now, status)
	incidents := []Incident{}
	if !status.Quorum {
		incidents = append(incidents, noQuorum(status))
	}
	if status.SecondServer != "" {
		incidents = append(incidents, Incident{Kind: SecondServer, Text: fmt.Sprintf(
			"two game servers call this fleet: match %s is refused while match %s runs", status.SecondServer, status.Match)})
	}
	return append(incidents, slices.Concat(j.matchIncidents(now, status), supervisedIncidents(status), nodeIncidents(status))...)
}

func (j *Judge) matchIncidents(now time.Time, status replica.Status) (incidents []Incident) {
	switch status.Phase {
	case delegation.PhaseWaiting:
		return nil
	case delegation.PhaseEnded:
		if age := duration(status.EndedAge); age >= j.config.RestartGrace {
			incidents = append(incidents, serverQuiet(status, "the match ended %v ago, and no new one has begun", age))
		}
		return incidents
	}
	// When HCs fall silent along with the server, it is shown early: nobody should look only at the HCs.
	age := duration(status.RosterAge)
	live := countIn(status, delegation.StateLive)
	quiet, suspected := age >= j.config.QuietAfter, status.Stale && live == 0 && countIn(status, delegation.StateSilent) > 0
	if quiet || suspected {
		incidents = append(incidents, serverQuiet(status, "the game server has sent no roster for %v", age))
	}
	if quiet {
		return incidents // the rest is old news
	}
	if j.serverSlow.on {
		incidents = append(incidents, Incident{Kind: ServerSlow, Text: "the game server is slow: " + j.serverSlow.reason +
			when(status.Server.Stale, fmt.Sprintf(" (its last report is %.0f s old)", status.Server.ReportAge))})
	}
	if live == 0 && !suspected && slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool { return !j.isExcused(now, status.Match, hc) }) {
		incidents = append(incidents, noHC(status))
	}
	incidents = append(incidents, j.hcIncidents(now, status)...)
	if j.accountedFor(status) < j.config.ExpectedHCs && !j.awaitsHCs(status) {
		incidents = append(incidents, Incident{Kind: TooFew, Text: fmt.Sprintf(
			"too few HCs are live: %d of %d", live, j.config.ExpectedHCs)})
	}
	for _, side := range slices.Sorted(maps.Keys(status.Groups)) {
		if groups := status.Groups[side]; groups >= j.config.GroupCapAt && !status.Stale {
			incidents = append(incidents, Incident{Kind: GroupCap, Name: side, Text: fmt.Sprintf(
				"side %s has %d of its %d groups; at the limit it gets no new AI", side, groups, maxGroups)})
		}
	}
	return incidents
}

// hcIncidents leaves out a drained HC: whoever drained it may well restart it.
func (j *Judge) hcIncidents(now time.Time, status replica.Status) (incidents []Incident) {
	for _, event := range j.attendance.gone {
		if event.Match == status.Match && !status.Settings.Draining(event.Name) && !j.isRenewed(now, event.Match, event.Name, event.Owner) {
			incidents = append(incidents, Incident{Gone, event.Name, event.Owner, event.Text})
		}
	}
	kinds := map[string]string{delegation.StateSilent: Silent, delegation.StateStalled: Stalled, delegation.StateSlow: Slow}
	for _, hc := range status.HCs {
		if kind := kinds[hc.State]; kind != "" && !hc.Drained && !j.isExcused(now, status.Match, hc) {
			incidents = append(incidents, Incident{kind, hc.Name, hc.Owner, describe(hc)})
		}
	}
	return incidents
}

func describe(hc delegation.HC) string {
	return fmt.Sprintf("%s (owner %d) is %s: %s", hc.Name, hc.Owner, hc.State, hc.Reason)
}

// isLoading reports whether an HC has connected, and may still be loading the mission.
func (j *Judge) isLoading(hc delegation.HC) bool {
	return !hc.Reported && hc.Registered != nil && !*hc.Registered && duration(hc.ReportAge) < j.config.JoinGrace
}

// isExcused reports whether an HC is not expected to work: it is loading, or has been ended for a new match.
func (j *Judge) isExcused(now time.Time, match string, hc delegation.HC) bool {
	return j.isLoading(hc) || j.isRenewed(now, match, hc.Name, hc.Owner)
}

// isRenewed reports whether a connection was ended for a new match, and its HC still has time to come back.
// The supervisor knows no owner for one that had not yet entered the roster.
func (j *Judge) isRenewed(now time.Time, match, name string, owner int) bool {
	last := j.attendance.renewals[name]
	return last.Match == match && now.Sub(last.Time) < j.config.JoinGrace && (!last.back || last.Owner == owner)
}

// awaitsHCs reports whether the HCs still have time to come back after the normal end of a match.
func (j *Judge) awaitsHCs(status replica.Status) bool {
	return j.attendance.afterEnd && duration(status.MatchAge) < j.config.JoinGrace
}

// accountedFor counts the HCs that are connected, and those whose absence a drain or a gone incident explains.
func (j *Judge) accountedFor(status replica.Status) int {
	count, counted := 0, map[string]bool{}
	add := func(name string) { count, counted[name] = count+1, true }
	for _, hc := range status.HCs {
		add(hc.Name)
	}
	for _, event := range j.attendance.gone {
		if event.Match == status.Match {
			add(event.Name)
		}
	}
	for name := range j.attendance.names { // a drain on a misspelt name explains nothing
		if status.Settings.Draining(name) && !counted[name] {
			add(name)
		}
	}
	return count
}

func noHC(status replica.Status) Incident {
	var states []string
	for _, hc := range status.HCs {
		states = append(states, hc.Name+" is "+hc.State)
	}
	return Incident{Kind: NoHC, Text: "no HC is live: " + strings.Join(states, ", ")}
}

func serverQuiet(status replica.Status, format string, age time.Duration) Incident {
	text := fmt.Sprintf(format, age.Truncate(time.Second))
	if !isAlive(status, status.Writer) {
		text += "; its node " + status.Writer + " is down"
	}
	return Incident{Kind: ServerQuiet, Text: text}
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func countIn(status replica.Status, state string) (count int) {
	for _, hc := range status.HCs {
		if hc.State == state {
			count++
		}
	}
	return count
}
