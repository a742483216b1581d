package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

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

// runService is the agent of a service. Nobody sees its console, so what ends it goes to the log.
func runService(cmd *cobra.Command) error {
	instance, err := config.Instance(cmd.Flags())
	if err != nil {
		return err
	}
	return service.Service{Instance: instance}.Run(cmd.Context(), func(ctx context.Context, ready func(func() error)) error {
		load := func() (config.Config, error) { return config.Load(config.ServiceFlags(instance), config.ForAgent) }
		settings, fault := load()
		log, err := openServiceLog(settings, instance, fault == nil, cmd.ErrOrStderr())
		if log == nil {
			return errors.Join(fault, err)
		}
		defer log.Close()
		log.KeepCrashes()
		err = cmp.Or(fault, err)
		if err == nil {
			err = agent.Run(ctx, settings, load, log, ready)
		}
		if err != nil {
			log.Error(strings.ReplaceAll(err.Error(), "\n", "; "))
		}
		return err
	})
}

// openServiceLog falls back on the usual log, to have somewhere to say what is wrong with the settings.
func openServiceLog(settings config.Config, instance string, valid bool, console io.Writer) (log *logging.Log, err error) {
	if valid {
		log, err = logging.Open(settings.Log, console)
	}
	if log == nil {
		usual := logging.DefaultConfig()
		usual.File = config.SystemPlaces(instance).Log
		log, _ = logging.Open(usual, console)
	}
	return log, err
}
