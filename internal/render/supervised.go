package render

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"hcd/internal/api"
	"hcd/internal/health"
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
		table.Row(hc.Name, hc.Node, hc.State, when(hc.PID != 0, "%d", hc.PID), hc.Restarts, cmp.Or(restartWait(status, hc.Name), hc.Reason))
	}
	table.End()
	fmt.Fprintln(w)
}

// restartWait says what the restart of an HC waits for, if anything.
func restartWait(status api.Status, name string) string {
	for _, restart := range status.Restarts {
		switch {
		case restart.Name != name:
		case restart.Step == health.StepQueued:
			return "its restart waits for its turn"
		case restart.Step == health.StepDraining:
			return "it is restarted when its AI is gone, and at " + clockTime(restart.Deadline, time.Unix(status.Time, 0)) + " at the latest"
		}
	}
	return ""
}
