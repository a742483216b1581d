package main

import (
	"errors"

	"github.com/spf13/cobra"

	"hcd/internal/config"
	"hcd/internal/doctor"
	"hcd/internal/render"
)

func doctorCommand() *cobra.Command {
	var testAlert bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check ports, key, peers, disk, versions and games, and say how to fix each fault",
		Long: "Check ports, key, peers, disk and versions, and whether the server and each HC reach their node.\n" +
			"It names each incident with its fix, and whatever on this host would keep a game from coming back.\n" +
			"If the agent is down, it checks what a start needs: give it the agent's flags, if that takes any.\n" +
			"It exits 1 on a problem, and 0 on warnings alone.",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			target := doctor.Find(cmd.Flags())
			target.TestAlert = testAlert
			report := doctor.Examine(cmd.Context(), target)
			if err := output(cmd, report, render.Doctor); err != nil || report.Healthy() {
				return err
			}
			return errors.New("something needs attention")
		},
	}
	config.AddFlags(cmd.Flags())
	addJSONFlag(cmd)
	cmd.Flags().BoolVar(&testAlert, "test-alert", false, "also send an alert of the kind \"test\" to the webhook, and run the command with it")
	return cmd
}
