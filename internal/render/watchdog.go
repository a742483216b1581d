package render

import (
	"fmt"
	"io"
	"time"

	"hcd/internal/api"
	"hcd/internal/protocol/literal"
	"hcd/watchdog"
)

// Watchdog writes each session's units and recoveries. A player's node keeps the
// sessions of earlier missions too, so those far behind the latest get one line.
func Watchdog(w io.Writer, answer api.Watchdog) {
	if answer.Refused > 0 {
		fmt.Fprintf(w, "Calls refused for lack of room: %d. Those players have the mission's watchdog. Raise watchdog.max_sessions.\n\n", answer.Refused)
	}
	if answer.Observing {
		fmt.Fprint(w, "hcd is in observe mode, so players with no node of their own have the mission's watchdog.\n\n")
	}
	if len(answer.Sessions) == 0 {
		fmt.Fprintln(w, "No player's game has called the watchdog yet. It calls once a mission with hcd's scripts is running, and the player has AI.")
		return
	}
	const behind = 2 * time.Minute
	for i, session := range answer.Sessions {
		if answer.Sessions[0].LastCall.Sub(session.LastCall) > behind {
			fmt.Fprintf(w, "\nSessions that went quiet earlier: %d. --json shows them.\n", len(answer.Sessions)-i)
			return
		}
		if i > 0 {
			fmt.Fprintln(w)
		}
		diagnosis(w, session)
	}
}

func diagnosis(w io.Writer, d watchdog.Diagnosis) {
	who := "Session " + d.Session
	if d.Owner != 0 {
		who = fmt.Sprintf("Player %s (owner %d)", d.Player, d.Owner)
	}
	fmt.Fprintf(w, "%s, as of %s (mission time %.0f s): %s.\n",
		literal.Text(who), d.LastCall.Local().Format(time.DateTime), d.Time, d.Text)
	if len(d.Units) > 0 {
		fmt.Fprintln(w)
		table := NewTable(w, "UNIT", "POSITION", "DIAGNOSIS")
		for _, unit := range d.Units {
			table.Row(unit.ID, place(unit.Position), unit.Text)
		}
		table.End()
	}
	if len(d.Recoveries) > 0 {
		fmt.Fprintln(w)
		table := NewTable(w, "RECOVERY OF", "POSITION", "BEGAN", "MODE", "PHASE", "OUTCOME")
		for _, r := range d.Recoveries {
			table.Row(r.Unit, place(r.Position), fmt.Sprintf("%.0f s", r.Time), r.Mode, r.Phase, r.Summary())
		}
		table.End()
	}
}

func place(p watchdog.Position) string { return fmt.Sprintf("%.0f, %.0f", p[0], p[1]) }
