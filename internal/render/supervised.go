package render

import (
	"fmt"
	"io"

	"hcd/internal/supervisor"
)

// supervised writes the HCs' processes, if any are supervised.
func supervised(w io.Writer, hcs []supervisor.Supervised) {
	if len(hcs) == 0 {
		return
	}
	table := NewTable(w, "SUPERVISED", "NODE", "STATE", "PID", "RESTARTS", "REASON")
	for _, hc := range hcs {
		if hc.Stale {
			hc.State, hc.PID, hc.Reason = "unknown", 0, "its supervisor does not report"
		}
		if hc.Restarting && hc.Reason == "" {
			hc.Reason = "its restart waits for its turn"
		}
		table.Row(hc.Name, hc.Node, hc.State, when(hc.PID != 0, "%d", hc.PID), when(!hc.Stale, "%d", hc.Restarts), hc.Reason)
	}
	table.End()
	fmt.Fprintln(w)
}
