package main

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/protocol/literal"
	"hcd/internal/render"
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
				render.ServerRestart(w, settings, status.SupervisedServer)
			} else {
				render.Restart(w, request, settings, status)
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
