package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/protocol/literal"
	"hcd/registry"
)

func restartCommand() *cobra.Command {
	var request api.Restart
	var within time.Duration
	cmd := talksToAgent(&cobra.Command{
		Use:   "restart NAME",
		Short: "Drain a supervised HC, restart it once it holds no AI, and undrain it",
		Long: "Drain a supervised HC, restart it once it holds no AI or --within has passed, and undrain it.\n" +
			"It returns at once, and the fleet sees the restart through. A drain of your own stays.",
		Args: takes(cobra.MaximumNArgs(1)),
	}, func(s session, args []string) error {
		if request.All == (len(args) == 1) {
			return withUsage(s.cmd, errors.New("give either an HC's name or --all"))
		}
		request.Name, request.Within = literal.Name(strings.Join(args, "")), new(within.Seconds())
		var settings registry.Settings
		if err := s.Post(s.cmd.Context(), "/v1/restart", request, &settings); err != nil {
			return err
		}
		return output(s.cmd, settings, func(w io.Writer, settings registry.Settings) { printRestart(w, request, settings) })
	})
	cmd.Flags().BoolVar(&request.All, "all", false, "restart every supervised HC that runs, one at a time")
	cmd.Flags().DurationVar(&within, "within", api.RestartWithin, "the longest `time` to wait for an HC's AI to go")
	cmd.Flags().BoolVar(&request.Now, "now", false, "do not wait: the AI that it holds is lost")
	cmd.Flags().BoolVar(&request.Force, "force", false, "restart it even if it is the last HC that can take work")
	cmd.Flags().BoolVar(&request.Cancel, "cancel", false, "call the restart off")
	cmd.MarkFlagsMutuallyExclusive("now", "within", "cancel")
	return cmd
}

func printRestart(w io.Writer, request api.Restart, settings registry.Settings) {
	if request.Cancel {
		fmt.Fprintln(w, "The restart is called off.")
		return
	}
	for _, restart := range slices.Backward(settings.Restarts) {
		if !request.All && restart.Names[0] != request.Name {
			continue
		}
		when := "restarts now"
		if wait := time.Until(restart.Due).Round(time.Second); wait > 0 {
			when = fmt.Sprintf("is drained, and restarts once it holds no AI, or in %v", wait)
		}
		fmt.Fprintf(w, "%s %s.\n", restart.Names[0], when)
		if rest := restart.Names[1:]; len(rest) > 0 {
			fmt.Fprintf(w, "Then, each when the one before is back: %s.\n", strings.Join(rest, ", "))
		}
		break
	}
	if settings.InMaintenance(time.Now()) {
		fmt.Fprintln(w, "Maintenance is on, so nothing is restarted before `hcd maintenance off`.")
	}
	fmt.Fprintln(w, "`hcd status` shows how it goes.")
}
