package main

import (
	"github.com/spf13/cobra"

	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/logging"
)

func agentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Run a node in the foreground",
		Long:  "Run a node in the foreground. With no flags it is a whole fleet, on loopback.",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(cmd.Flags())
			if err != nil {
				return err
			}
			log, err := logging.Open(settings.Log, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer log.Close()
			for _, warning := range settings.Source.Warnings {
				log.Warn(warning)
			}
			running, err := agent.Start(settings, agent.Options{Log: log.Logger})
			if err != nil {
				return err
			}
			select {
			case <-cmd.Context().Done():
			case <-running.Done():
			}
			return running.Close()
		},
	}
	config.AddFlags(cmd.Flags())
	return cmd
}
