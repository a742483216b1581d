package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/health"
	"hcd/internal/render"
)

func waitCommand() *cobra.Command {
	var wanted health.Goal
	var timeout time.Duration
	cmd := talksToAgent(&cobra.Command{
		Use:   "wait",
		Short: "Wait until a match runs, enough HCs are live, or no people are playing",
		Long: "Wait until a match runs, enough HCs are live, or no people are playing. Given several, it waits for all at once.\n" +
			"The end of a match does not make the server empty: its last count of people stands while the next one loads.\n" +
			"It exits 0 when the wait is over, and 1 at the timeout. It goes on waiting while the agent is down.",
		Example: "  hcd wait --empty --timeout 2h\n  hcd wait --hcs 4 --timeout 15m",
		Args:    takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		switch {
		case wanted.HCs < 1 && s.cmd.Flags().Changed("hcs"):
			return fmt.Errorf("--hcs must be 1 or more, not %d", wanted.HCs)
		case wanted == health.Goal{}:
			return withUsage(s.cmd, errors.New("say what to wait for: --match, --hcs N or --empty"))
		case timeout <= 0 && s.cmd.Flags().Changed("timeout"):
			return fmt.Errorf("--timeout must be above zero, not %v; leave it out to wait without a limit", timeout)
		}
		status, err := s.Wait(s.cmd.Context(), wanted, timeout)
		if err != nil {
			return err
		}
		return output(s.cmd, status, render.Brief)
	})
	cmd.Flags().BoolVar(&wanted.Match, "match", false, "wait until a match is running")
	cmd.Flags().IntVar(&wanted.HCs, "hcs", 0, "wait until `N` HCs are live")
	cmd.Flags().BoolVar(&wanted.Empty, "empty", false, "wait for evidence that no people are playing")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 90s or 15m (default: never)")
	return cmd
}
