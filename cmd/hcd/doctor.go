package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"hcd/internal/config"
	"hcd/internal/doctor"
	"hcd/internal/render"
)

func doctorCommand() *cobra.Command {
	var patient doctor.Patient
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check ports, key, peers, disk, versions and games, and say how to fix each fault",
		Long: "Check ports, key, peers, disk and versions, and whether the server and each HC reach their node.\n" +
			"If the agent is down, it checks what a start needs: give it the agent's flags, if that takes any.\n" +
			"It exits 1 on a problem, and 0 on warnings alone.",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			patient.Settings, patient.Fault = config.Load(cmd.Flags(), config.ForReview)
			// An agent elsewhere may go by a host's name or a URL, which is no fault of the settings.
			if client, err := config.Load(cmd.Flags(), config.ForCommand); err == nil && patient.Fault != nil && onlyAbout("--http:", patient.Fault) {
				patient.Settings, patient.Fault = client, nil
			}
			report := doctor.Examine(cmd.Context(), patient)
			if err := output(cmd, report, render.Doctor); err != nil || report.Healthy() {
				return err
			}
			return errors.New("something needs attention")
		},
	}
	config.AddFlags(cmd.Flags())
	addJSONFlag(cmd)
	cmd.Flags().BoolVar(&patient.TestAlert, "test-alert", false, "also send an alert of the kind \"test\" to the webhook, and run the command with it")
	return cmd
}

func onlyAbout(origin string, fault error) bool {
	return strings.HasPrefix(fault.Error(), origin) && !strings.Contains(fault.Error(), "\n")
}
