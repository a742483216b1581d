package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"hcd/internal/bundle"
	"hcd/internal/config"
)

func bundleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bundle FILE",
		Short: "Gather a zip for a bug report, with no token, key or webhook address in it",
		Long: "Gather a zip for a bug report: the settings, the doctor's findings, the end of the logs and, if the agent\n" +
			"runs, its status, events and last match. Tokens, keys, passwords and web addresses are taken out.\n" +
			"The names of HCs, nodes and folders, and the nodes' IP addresses, stay in it.",
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := bundle.Save(cmd.Context(), args[0], cmd.Flags()); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "The bundle is in %s. All its files are text, so you can read what you send.\n", args[0])
			return nil
		},
	}
	config.AddFlags(cmd.Flags())
	return cmd
}
