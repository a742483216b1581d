package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/install/service"
	"hcd/internal/install/setup"
	"hcd/registry"
)

func superviseInitCommand() *cobra.Command {
	var port int
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Add the game server and the HCs that are running now to the configuration",
		Long: "Add the game server that is running on this host to supervisor.server, and its HCs to supervisor.hcs,\n" +
			"each with its command, folder, cores and priority. Another server's HCs are left out.\n" +
			"It is safe to run again: what is already listed stays as it is.",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(cmd.Flags(), config.ForSupervisor)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			added, err := setup.ListGames(cmd.Context(), cmd.OutOrStdout(), settings, port)
			if added {
				printSuperviseSteps(cmd.OutOrStdout(), settings.Source)
			}
			return err
		},
	}
	addNodeFlags(cmd)
	cmd.Flags().IntVar(&port, "port", 0, "the game server's `port`, if the games of several run on this host")
	return cmd
}

func printSuperviseSteps(w io.Writer, source config.Source) {
	flags := config.InstanceFlag(source.Instance)
	if file := source.Places.Config; file != config.SystemPlaces(source.Instance).Config {
		flags += ` --config "` + file + `"` // an administrator would not look there
	}
	fmt.Fprintf(w, "\nSee what the supervisor would do:\n    hcd supervise --dry-run%[1]s\nThen, as an administrator, have it start by itself:\n    hcd supervise install%[1]s\n", flags)
}

func superviseInstallCommand() *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Start the supervisor now, and from then on by itself",
		Long: "Start the supervisor now, and from then on by itself: on Windows at the user's logon, on Linux at boot.\n" +
			"Run it again after a change of the settings, or an upgrade. That does not disturb the games.",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := service.Allowed(); err != nil {
				return err
			}
			config.ForgetVariables()
			settings, err := loadSupervisor(cmd)
			if err != nil {
				return err
			}
			return setup.StartSupervisor(cmd.Context(), cmd.OutOrStdout(), settings, user)
		},
	}
	config.AddPlaceFlags(cmd.Flags())
	cmd.Flags().StringVar(&user, "user", "", "the `account` that owns the games (default: the one that they run as, or else your own)")
	return cmd
}

func superviseUninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Stop the supervisor for good; the games keep running",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			instance, err := config.Instance(cmd.Flags())
			err = errors.Join(err, service.Allowed())
			if err != nil {
				return err
			}
			autostart := service.Supervisor{Instance: instance}
			if err := told(cmd, autostart.Uninstall(), "%s is removed. The games keep running.", autostart.Name()); err != nil {
				return err
			}
			settings, err := config.Load(cmd.Flags(), config.ForCommand)
			if err == nil {
				err = api.ClientOf(settings).Post(cmd.Context(), "/v1/supervisor/forget", api.Write{}, nil)
			}
			if err != nil {
				cause, _, _ := strings.Cut(err.Error(), "\n")
				fmt.Fprintf(cmd.OutOrStdout(), "The fleet still expects it (%s). To end that, run `hcd supervise forget%s` later.\n", cause, config.InstanceFlag(instance))
			}
			return nil
		},
	}
	addNodeFlags(cmd)
	return cmd
}

func superviseForgetCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "forget [NODE]",
		Short: "Say that a node's supervisor was stopped on purpose, which ends that incident",
		Args:  takes(cobra.MaximumNArgs(1)),
	}, func(s session, args []string) error {
		var settings registry.Settings
		if err := s.Post(s.cmd.Context(), "/v1/supervisor/forget", api.Write{Name: strings.Join(args, "")}, &settings); err != nil {
			return err
		}
		return output(s.cmd, settings, func(w io.Writer, _ registry.Settings) {
			fmt.Fprintln(w, "The fleet does not expect that supervisor any more. If it runs again, it is expected again.")
		})
	})
}
