package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/demo"
	"hcd/internal/sim/program"
)

func demoCommand() *cobra.Command {
	var config demo.Config
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch hcd run a whole box of stand-ins, in half a minute",
		Long: "Run an agent, a supervisor and stand-ins for a game server and three HCs, all on loopback. The checks pass, AI is placed,\n" +
			"an HC freezes and returns, and the server crashes and comes back. The page shows it all.\nIt needs no game, ignores your settings and leaves nothing behind.",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if config.Duration < time.Second {
				return withUsage(cmd, errors.New("--duration must be at least 1s"))
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			config.Game = []string{self, "demo", "game"}
			config.Out = cmd.OutOrStdout()
			// A closed terminal or pipe must not skip the cleaning up.
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			signal.Ignore(syscall.SIGPIPE)
			return demo.Run(ctx, config)
		},
	}
	cmd.Flags().DurationVar(&config.Duration, "duration", 30*time.Second, "the `time` over which to spread the story; give 5m to look around the page")
	cmd.Flags().Uint64Var(&config.Seed, "seed", 5, "the `number` that decides the match's orders")
	cmd.AddCommand(&cobra.Command{
		Use: "game", Hidden: true, DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error { return program.Run(os.Args) },
	})
	return cmd
}
