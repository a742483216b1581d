package alert

import (
	"fmt"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
)

// The levels of a Summary.
const (
	// Well needs evidence: a current roster, and a live HC that reports.
	Well = "well"
	// Unknown means that there is no incident, and no such evidence either.
	Unknown = "unknown"
	Trouble = "trouble"
)

// Summary is the headline of the page and of `hcd status`.
type Summary struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

// Assessment is what the judge makes of a status.
type Assessment struct {
	// Incidents lists what needs a person.
	Incidents []Incident `json:"incidents"`
	Summary   Summary    `json:"summary"`
	// Maintenance is the seconds of it that are left.
	Maintenance float64 `json:"maintenance"`
}

// Has reports whether there is an incident of that kind.
func (a Assessment) Has(kind string) bool {
	return slices.ContainsFunc(a.Incidents, func(i Incident) bool { return i.Kind == kind })
}

// Assess says how things stand now.
func (j *Judge) Assess(now time.Time, status replica.Status) Assessment {
	incidents := j.Incidents(now, status)
	return Assessment{
		Incidents: incidents, Summary: j.summarize(status, incidents),
		Maintenance: max(0, status.Settings.MaintenanceUntil.Sub(now)).Round(time.Millisecond).Seconds(),
	}
}

func (j *Judge) summarize(status replica.Status, incidents []Incident) Summary {
	switch doubt := j.doubt(status); {
	case len(incidents) == 1:
		return Summary{Trouble, "1 thing needs attention."}
	case len(incidents) > 1:
		return Summary{Trouble, fmt.Sprintf("%d things need attention.", len(incidents))}
	case doubt != "":
		return Summary{Unknown, doubt}
	default:
		return Summary{Well, "Nothing needs attention."}
	}
}

// doubt says why the match cannot be called well, or returns "".
func (j *Judge) doubt(status replica.Status) string {
	age, server := duration(status.RosterAge).Truncate(time.Second), status.Server
	switch {
	case status.Phase == delegation.PhaseWaiting:
		return "No game server has called yet."
	case status.Phase == delegation.PhaseEnded:
		return "The match has ended, and the next has not begun yet."
	case status.Stale:
		return fmt.Sprintf("The game server has sent no roster for %v.", age)
	case server.Reported && server.Stale:
		return fmt.Sprintf("The game server has not reported its own load for %v.", duration(server.ReportAge).Truncate(time.Second))
	case server.Reported && j.whyServerIsSlow(server) != "":
		return "The game server may be slow: " + j.whyServerIsSlow(server) + "."
	case j.accountedFor(status) < j.config.ExpectedHCs:
		return fmt.Sprintf("The match has begun, and %d of %d HCs have joined so far.", len(status.HCs), j.config.ExpectedHCs)
	case len(status.HCs) == 0:
		return "No HC is connected, so the game server runs all the AI."
	}
	for _, hc := range status.HCs {
		switch {
		case hc.Drained:
		case hc.Registered != nil && !*hc.Registered:
			return "The mission has not registered " + hc.Name + " yet."
		case hc.State != delegation.StateLive:
			return describe(hc) + "."
		}
	}
	return when(!slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool { return hc.Reported && !hc.Stale && !hc.Drained }),
		"No HC has reported yet.")
}
