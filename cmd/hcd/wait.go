package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/monitor/alert"
	"hcd/internal/render"
)

// condition is what `hcd wait` waits for. All of it must hold at once.
type condition struct {
	match, empty bool
	hcs          int
}

func waitCommand() *cobra.Command {
	var wanted condition
	var timeout time.Duration
	cmd := talksToAgent(&cobra.Command{
		Use:   "wait",
		Short: "Wait until a match runs, enough HCs are live, or no people are playing",
		Long: "Wait until a match runs, enough HCs are live, or no people are playing. Given several, it waits for all at once.\n" +
			"It exits 0 then, and 1 at the timeout. It goes on waiting while the agent is down.",
		Example: "  hcd wait --empty --timeout 2h\n  hcd wait --hcs 4 --timeout 15m",
		Args:    takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		switch {
		case wanted.hcs < 1 && s.cmd.Flags().Changed("hcs"):
			return fmt.Errorf("--hcs must be 1 or more, not %d", wanted.hcs)
		case wanted == condition{}:
			return withUsage(s.cmd, errors.New("say what to wait for: --match, --hcs N or --empty"))
		case timeout <= 0 && s.cmd.Flags().Changed("timeout"):
			return fmt.Errorf("--timeout must be above zero, not %v; leave it out to wait without a limit", timeout)
		}
		return s.wait(wanted, timeout)
	})
	cmd.Flags().BoolVar(&wanted.match, "match", false, "wait until a match is running")
	cmd.Flags().IntVar(&wanted.hcs, "hcs", 0, "wait until `N` HCs are live")
	cmd.Flags().BoolVar(&wanted.empty, "empty", false, "wait until the game server reports that no people are playing")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 90s or 15m (default: never)")
	return cmd
}

func (s session) wait(wanted condition, timeout time.Duration) error {
	ctx := s.cmd.Context()
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	obstacle := "no agent answers at " + s.Address
	for ticks := time.Tick(250 * time.Millisecond); ; {
		switch status, err := s.Status(ctx); {
		case api.Refused(err):
			return err
		case s.cmd.Context().Err() != nil:
			return errors.New("the wait was interrupted: " + obstacle)
		case ctx.Err() != nil:
			return fmt.Errorf("timed out after %v: %s", timeout, obstacle)
		case err != nil:
			obstacle = err.Error()
		case status.Role == config.RoleClient:
			return errors.New("this is a client node, which follows no match")
		case status.Phase == "":
			return fmt.Errorf("the agent is hcd %s, which is too old for this command: restart it after the upgrade", status.Version)
		default:
			if obstacle = wanted.obstacle(status); obstacle == "" {
				return output(s.cmd, status, render.Brief)
			}
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}

// obstacle says why the condition does not hold, or returns "". It takes no old figure for a current one.
func (c condition) obstacle(status api.Status) string {
	switch live := render.LiveHCs(status); {
	case status.Phase == delegation.PhaseWaiting:
		return "no game server has called yet"
	case status.Phase == delegation.PhaseEnded && (c.match || c.hcs > 0):
		return "the match has ended, and the next has not begun"
	case status.Phase == delegation.PhaseEnded && status.Stale:
		return "" // the match is over and its server has stopped, so nobody is playing
	case status.Stale || status.Phase == delegation.PhaseRunning && status.Has(alert.ServerQuiet):
		return fmt.Sprintf("the game server has sent no roster for %v", render.Age(status.RosterAge))
	case live < c.hcs:
		return fmt.Sprintf("%d of %d HCs are live", live, c.hcs)
	case c.empty && status.Players == nil:
		return "the mission does not report its players; bring its scripts up to date with `hcd mission install`"
	case c.empty && *status.Players > 0:
		return fmt.Sprintf("people are playing: %d", *status.Players)
	default:
		return ""
	}
}
