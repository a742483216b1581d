package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/demo"
)

func demoCommand() *cobra.Command {
	var config demo.Config
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch three nodes run a simulated match, in half a minute",
		Long: "Start three nodes on loopback and play a simulated match against them: towns activate, an HC's process is\n" +
			"killed and brought back, the leader dies and a truck gets stuck.\nIt needs no game, ignores your settings and leaves nothing behind.",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if config.Duration < time.Second {
				return withUsage(cmd, errors.New("--duration must be at least 1s"))
			}
			program, err := os.Executable()
			if err != nil {
				return err
			}
			config.Agent, config.Out = []string{program, "demo", "agent"}, cmd.OutOrStdout()
			config.HC = []string{program, "demo", "hc"}
			// A closed terminal or pipe must not skip the cleaning up.
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			signal.Ignore(syscall.SIGPIPE)
			return demo.Run(ctx, config)
		},
	}
	cmd.Flags().DurationVar(&config.Duration, "duration", 25*time.Second, "the real `time` in which to play the hour's match")
	cmd.Flags().Uint64Var(&config.Seed, "seed", 5, "the `number` that decides the match's orders")
	cmd.AddCommand(demoAgentCommand(), &cobra.Command{
		Use: "hc ADDRESS -name=NAME", Hidden: true, DisableFlagParsing: true, Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error { return demo.PlayHC(args[0]) },
	})
	return cmd
}

// demoAgentCommand is `hcd agent`, ending when its input does, so that even a
// demo that is killed leaves no node running.
func demoAgentCommand() *cobra.Command {
	cmd := agentCommand()
	cmd.Hidden = true
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		ctx, stop := context.WithCancel(cmd.Context())
		cmd.SetContext(ctx)
		go func() {
			_, _ = io.Copy(io.Discard, cmd.InOrStdin())
			stop()
		}()
	}
	return cmd
}
