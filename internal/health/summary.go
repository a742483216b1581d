package health

import (
	"fmt"
	"slices"

	"hcd/delegation"
	"hcd/internal/english"
	"hcd/registry"
)

func (j *Judge) summarize(s Snapshot) Summary {
	if len(s.Incidents) == 1 {
		return Summary{Level: Trouble, Text: "1 thing needs attention."}
	}
	if len(s.Incidents) > 1 {
		return Summary{Level: Trouble, Text: fmt.Sprintf("%d things need attention.", len(s.Incidents))}
	}
	if reason := j.unknownReason(s); reason != "" {
		return Summary{Level: Unknown, Text: reason}
	}
	return Summary{Level: Well, Text: "Nothing needs attention."}
}

// unknownReason says why things cannot be called well, or returns "".
func (j *Judge) unknownReason(s Snapshot) string {
	absent, anyAbsent := find(s.Expected, func(hc ExpectedHC) bool { return !hc.Present })
	switch outage := j.outage(s.Observation); {
	case outage != nil:
		return "The game server is being started: " + outage.Cause + "."
	case s.Unscripted() && s.SupervisedServer.Query == nil:
		return "The game server runs, but sends no roster and does not answer its Steam query."
	case s.Unscripted() && !s.SupervisedServer.Query.Playing:
		return "The game server runs, but no mission is playing."
	case s.Unscripted():
		return when(anyAbsent, absent.Name+" does not run yet.")
	case s.Phase == delegation.PhaseWaiting:
		return "No game server has called yet."
	case j.serverIdles(s.Observation):
		return "The game server runs, but no mission is playing."
	case s.Phase == delegation.PhaseEnded:
		return "The match has ended, and the next has not begun yet."
	case j.serverLoads(s.Observation) && !s.queryShowsMission():
		return "The game server is loading a mission."
	case s.Stale:
		return "The game server has sent no roster for " + english.Duration(duration(s.RosterAge)) + "."
	case s.Server.Reported && s.Server.Stale:
		return "The game server has not reported its own load for " + english.Duration(duration(s.Server.ReportAge)) + "."
	case s.Server.Reported && j.whyServerIsSlow(s.Server) != "":
		return "The game server may be slow: " + j.whyServerIsSlow(s.Server) + "."
	case len(s.Settings.Restarts) > 0:
		return s.Settings.Restarts[0].Names[0] + " is being restarted."
	case anyAbsent:
		reason := s.process(absent.Name).Reason
		return absent.Name + " has not joined the match yet" + when(reason != "", ": "+reason) + "."
	case j.accountedFor(s.Observation) < j.Config.ExpectedHCs:
		return fmt.Sprintf("The match has begun, and %d of %d HCs have joined so far.", len(s.HCs), j.Config.ExpectedHCs)
	case len(s.HCs) == 0:
		return "No HC is connected, so the game server runs all the AI."
	}
	for _, hc := range s.HCs {
		switch {
		case hc.Drained:
		case hc.Registered != nil && !*hc.Registered:
			return "The mission has not registered " + hc.Name + " yet."
		case hc.State != registry.StateLive:
			return describe(hc) + "."
		}
	}
	anyReports := slices.ContainsFunc(s.HCs, func(hc delegation.HC) bool { return hc.Reported && !hc.Stale && !hc.Drained })
	return when(!anyReports, "No HC has reported yet.")
}
