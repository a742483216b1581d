package render

import (
	"fmt"
	"io"
	"time"

	"hcd/internal/english"
	"hcd/internal/protocol/literal"
	"hcd/internal/supervisor"
)

// supervisedServer writes the game server's process, if that is supervised.
func supervisedServer(w io.Writer, server *supervisor.ServerStatus, now time.Time) {
	if server == nil {
		return
	}
	if server.Stale {
		fmt.Fprint(w, "Game server: not known, since its supervisor does not report\n\n")
		return
	}
	text := string(server.State) + when(server.Reason != "", " (%s)", server.Reason) + when(server.PID != 0, ", process %d", server.PID)
	fmt.Fprintf(w, "Game server: %s, %s\n", literal.Text(text), english.Count(server.Restarts, "restart"))
	if !server.Deadline.IsZero() {
		what := "Next try"
		if server.State.IsStep() {
			what = "This step must be done by"
		}
		fmt.Fprintf(w, "%s: %s\n", what, clockTime(server.Deadline, now))
	}
	if query := server.Query; query != nil {
		state := "no mission is playing"
		if query.Playing {
			state = query.Mission + when(query.Map != "", " on %s", query.Map)
		}
		fmt.Fprintf(w, "Its Steam query: %s, %s\n", literal.Text(state), english.Count(query.People, "player"))
	}
	switch {
	case server.NextRestart == nil:
	case server.RestartDue:
		fmt.Fprintf(w, "Next restart: when nobody plays or the match ends, and at %s at the latest\n", clockTime(*server.NextRestart, now))
	default:
		wait := when(server.RestartBy.After(*server.NextRestart), "; if people are playing, %s at the latest", clockTime(server.RestartBy, now))
		fmt.Fprintln(w, "Next restart:", clockTime(*server.NextRestart, now)+wait)
	}
	fmt.Fprintln(w)
}
