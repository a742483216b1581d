package render

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"hcd/internal/api"
	"hcd/internal/supervisor"
)

// supervised writes the HCs' processes, if any are supervised.
func supervised(w io.Writer, status api.Status) {
	if len(status.Supervised) == 0 {
		return
	}
	table := NewTable(w, "SUPERVISED", "NODE", "STATE", "PID", "RESTARTS", "REASON")
	for _, hc := range status.Supervised {
		if hc.Stale {
			table.Row(hc.Name, hc.Node, "unknown", "", "", "its supervisor does not report")
			continue
		}
		table.Row(hc.Name, hc.Node, hc.State, when(hc.PID != 0, "%d", hc.PID), hc.Restarts, reason(hc, time.Unix(status.Time, 0)))
	}
	table.End()
	fmt.Fprintln(w)
}

// reason says what the restart of an HC waits for, or else what its supervisor does.
func reason(hc supervisor.Supervised, now time.Time) string {
	switch hc.RestartStep {
	case supervisor.RestartQueued:
		return cmp.Or(hc.Reason, "its restart waits for its turn")
	case supervisor.RestartDraining:
		return cmp.Or(hc.Reason, "its restart waits for its AI to go") + when(hc.RestartDeadline.After(now), "; it is ended at %s at the latest", clockTime(hc.RestartDeadline, now))
	default:
		return hc.Reason
	}
}
