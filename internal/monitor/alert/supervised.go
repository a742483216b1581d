package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
	"hcd/internal/supervisor"
)

// OutputFollows leads to what a failed start printed, in the text of a Missing incident.
const OutputFollows = "; its last output: "

// supervisedIncidents lists the HCs that are given up, and the supervisors that have stopped.
func supervisedIncidents(status replica.Status) (incidents []Incident) {
	for _, hc := range status.Supervised {
		// With its supervisor stopped, someone may have started it by hand.
		back := hc.Stale && slices.ContainsFunc(status.HCs, func(listed delegation.HC) bool { return listed.Name == hc.Name && listed.Reported && !listed.Stale })
		if hc.State != supervisor.GivenUp || back || status.Settings.Drained[hc.Name] {
			continue
		}
		text := hc.Name + " is missing: " + hc.Reason
		if hc.Output != "" {
			text += OutputFollows + strings.ReplaceAll(hc.Output, "\n", " | ")
		}
		incidents = append(incidents, Incident{Kind: Missing, Name: hc.Name, Text: text})
	}
	for _, s := range status.Supervisors {
		if s.Running {
			continue
		}
		since := "since node " + status.Node + " started"
		if s.Age != nil {
			since = fmt.Sprint("for ", duration(*s.Age).Truncate(time.Second))
		}
		incidents = append(incidents, Incident{Kind: SupervisorStopped, Name: s.Node, Text: fmt.Sprintf(
			"the supervisor of node %s has not reported %s, so nothing restarts %s", s.Node, since, strings.Join(status.Settings.Supervisors[s.Node], ", "))})
	}
	return incidents
}

// awaitsLogon reports whether a supervisor may only be waiting for its user, as after a boot.
func awaitsLogon(incident Incident, status replica.Status) bool {
	return incident.Kind == SupervisorStopped && slices.Contains(status.Supervisors, supervisor.Supervisor{Node: incident.Name})
}

// supervisorOutcome is the all-clear for a supervisor that had stopped.
func supervisorOutcome(node string, status replica.Status) string {
	if status.Settings.Supervisors[node] == nil {
		return "the supervisor of node " + node + " is not expected any more"
	}
	return "the supervisor of node " + node + " is back"
}
