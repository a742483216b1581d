package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/english"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// ServerRestart writes when an ordered restart of the game server will happen. server may be nil.
func ServerRestart(w io.Writer, settings registry.Settings, server *supervisor.ServerStatus) {
	order := settings.ServerOrder
	if order.Cancel {
		fmt.Fprintln(w, "The restart of the game server is called off.")
		return
	}
	wait := order.Within
	if server != nil && server.RestartDue {
		wait = min(wait, time.Until(*server.NextRestart)) // asking again can only hurry it
	}
	if wait <= 0 {
		fmt.Fprintln(w, "The game server and its HCs are restarted now.")
	} else {
		fmt.Fprintf(w, "The game server and its HCs are restarted once nobody plays or the match has ended, and in %s at the latest.\n", english.Duration(wait))
		if server != nil && server.Unscripted {
			fmt.Fprintln(w, "Its mission does not have hcd's scripts, so the players get no warning.")
		}
	}
	if settings.InMaintenance(time.Now()) {
		fmt.Fprintln(w, "Maintenance is on, so nothing is restarted before `hcd maintenance off`.")
	}
	fmt.Fprintln(w, "`hcd status` shows how it goes.")
}

// Restart writes what happens next to the HCs whose restart was asked for.
func Restart(w io.Writer, request api.Restart, settings registry.Settings, status api.Status) {
	if request.Cancel {
		fmt.Fprintln(w, "The restart is called off.")
		for _, restart := range settings.Restarts {
			fmt.Fprintf(w, "That of %s goes on. `hcd restart --all --cancel` calls off every one.\n", strings.Join(restart.Names, ", "))
		}
		return
	}
	for _, restart := range slices.Backward(settings.Restarts) {
		if !request.All && restart.Names[0] != request.Name {
			continue
		}
		next := "is drained, and due for its restart"
		if wait := time.Until(restart.Due).Round(time.Second); wait > 0 {
			next = fmt.Sprintf("is drained, and restarts once it holds no AI, or in %v", wait)
		}
		fmt.Fprintf(w, "%s %s.\n", restart.Names[0], next)
		if rest := restart.Names[1:]; len(rest) > 0 {
			fmt.Fprintf(w, "Then, each when the one before is back: %s.\n", strings.Join(rest, ", "))
		}
		break
	}
	switch {
	case settings.InMaintenance(time.Now()):
		fmt.Fprintln(w, "Maintenance is on, so nothing is restarted before `hcd maintenance off`.")
	case status.SupervisedServer != nil && status.SupervisedServer.Unscripted: // there it needs no match
	case status.Phase != "" && (status.Phase != delegation.PhaseRunning || status.Stale):
		fmt.Fprintln(w, "No match is running, and nothing is restarted before one is.")
	}
	fmt.Fprintln(w, "`hcd status` shows how it goes.")
}
