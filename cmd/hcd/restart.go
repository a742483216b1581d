package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/english"
	"hcd/internal/protocol/literal"
	"hcd/internal/supervisor"
	"hcd/registry"
)

func restartCommand() *cobra.Command {
	var request api.Restart
	var within time.Duration
	cmd := talksToAgent(&cobra.Command{
		Use:   "restart NAME | --all | --server",
		Short: "Restart a supervised HC, or the game server with its HCs, at a good moment",
		Long: "Drain a supervised HC, restart it once it holds no AI or --within has passed, and undrain it.\n" +
			"It returns at once, and the fleet sees the restart through. A drain of your own stays.\n\n" +
			"With --server, restart the game server and its HCs once nobody plays or the match has ended.\n" +
			"If that takes longer than --within, the match is cut short, and hcd's scripts warn the players first.",
		Args: takes(cobra.MaximumNArgs(1)),
	}, func(s session, args []string) error {
		if request.All && request.Server || (request.All || request.Server) == (len(args) == 1) {
			return withUsage(s.cmd, errors.New("give either an HC's name or --all, or --server"))
		}
		timed := s.cmd.Flags().Changed("within")
		if request.Now && timed || request.Cancel && (request.Now || timed) {
			return withUsage(s.cmd, errors.New("give only one of --now, --within and --cancel"))
		}
		request.Name = literal.Name(strings.Join(args, ""))
		if timed {
			request.Within = new(within.Seconds())
		}
		var settings registry.Settings
		if err := s.Post(s.cmd.Context(), "/v1/restart", request, &settings); err != nil {
			return err
		}
		status, _ := s.Status(s.cmd.Context()) // without it, only the reason for a wait is missing
		return output(s.cmd, settings, func(w io.Writer, settings registry.Settings) {
			if request.Server {
				printServerRestart(w, settings, status.SupervisedServer)
			} else {
				printRestart(w, request, settings, status)
			}
		})
	})
	cmd.Flags().BoolVar(&request.All, "all", false, "restart every supervised HC that runs, one at a time")
	cmd.Flags().BoolVar(&request.Server, "server", false, "restart the game server, and its HCs with it")
	cmd.Flags().DurationVar(&within, "within", 0, "the longest `time` to wait (default 10m for an HC, and restart_within for the server)")
	cmd.Flags().BoolVar(&request.Now, "now", false, "do not wait: an HC loses its AI, and the server its players")
	cmd.Flags().BoolVar(&request.Force, "force", false, "restart it even if it is the last HC that can take work")
	cmd.Flags().BoolVar(&request.Cancel, "cancel", false, "call the restart off")
	return cmd
}

func printServerRestart(w io.Writer, settings registry.Settings, server *supervisor.ServerStatus) {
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

func printRestart(w io.Writer, request api.Restart, settings registry.Settings, status api.Status) {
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
		when := "is drained, and due for its restart"
		if wait := time.Until(restart.Due).Round(time.Second); wait > 0 {
			when = fmt.Sprintf("is drained, and restarts once it holds no AI, or in %v", wait)
		}
		fmt.Fprintf(w, "%s %s.\n", restart.Names[0], when)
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
