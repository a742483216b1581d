package main

import (
	"context"

	"github.com/spf13/cobra"

	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/install/service"
	"hcd/internal/telemetry/logging"
)

func agentCommand() *cobra.Command {
	var asService bool
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Run a node in the foreground",
		Long:  "Run a node in the foreground. With no flags it is a whole fleet, on loopback.",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asService {
				return runService(cmd)
			}
			load := func() (config.Config, error) { return config.Load(cmd.Flags(), config.ForAgent) }
			settings, err := load()
			if err != nil {
				return err
			}
			log, err := logging.Open(settings.Log, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer log.Close()
			return agent.Run(cmd.Context(), settings, load, log, func(func() error) {})
		},
	}
	config.AddFlags(cmd.Flags())
	cmd.Flags().BoolVar(&asService, "service", false, "run under the system's service manager")
	_ = cmd.Flags().MarkHidden("service")
	return cmd
}

func runService(cmd *cobra.Command) error {
	instance, err := config.Instance(cmd.Flags())
	if err != nil {
		return err
	}
	return service.Service{Instance: instance}.Run(cmd.Context(), func(ctx context.Context, ready func(func() error)) error {
		return agent.RunAsService(ctx, instance, cmd.ErrOrStderr(), ready)
	})
}
