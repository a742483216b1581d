package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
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
			return listRunningGames(cmd.Context(), cmd.OutOrStdout(), settings, port)
		},
	}
	addNodeFlags(cmd)
	cmd.Flags().IntVar(&port, "port", 0, "the game server's `port`, if the games of several run on this host")
	return cmd
}

func listRunningGames(ctx context.Context, w io.Writer, settings config.Config, port int) error {
	var names []string
	status, _ := api.Client{Address: settings.HTTP, Token: settings.Token}.Status(ctx)
	for _, hc := range status.HCs {
		names = append(names, hc.Name)
	}
	groups, err := host.Discover(names)
	if err != nil {
		return err
	}
	running, err := host.Choose(groups, port, settings.Supervisor, settings.Bridge)
	if err != nil {
		return err
	}
	for _, warning := range running.Warnings {
		fmt.Fprintln(w, warning)
	}
	for _, target := range settings.Supervisor.Targets() {
		fmt.Fprintf(w, "Already listed: %v.\n", target)
	}
	unlisted := running.Unlisted(settings.Supervisor)
	added := supervisor.Config{Server: unlisted.Server, HCs: unlisted.HCs}
	if len(added.Targets()) == 0 {
		return nil
	}
	if err := settings.AddGames(added.Server, added.HCs); err != nil {
		return err
	}
	fmt.Fprintf(w, "Added to %s:\n", settings.Source.Places.Config)
	for _, target := range added.Targets() {
		fmt.Fprintf(w, "    %v: %s\n", target, target.Command())
	}
	if added.HasSecrets() {
		hidePasswords(w, settings)
	}
	if runtime.GOOS == "windows" {
		fmt.Fprintln(w, "\nA Sandboxie box cannot be seen from here. For an HC that runs in one, make `start` the script\n"+
			"that launches it, and add `program: ArmA2OA.exe`.")
	}
	flags := instanceFlag(settings.Source.Instance)
	if file := settings.Source.Places.Config; file != config.SystemPlaces(settings.Source.Instance).Config {
		flags += ` --config "` + file + `"` // an administrator would not look there
	}
	fmt.Fprintf(w, "\nSee what the supervisor would do:\n    hcd supervise --dry-run%[1]s\nThen, as an administrator, have it start by itself:\n    hcd supervise install%[1]s\n", flags)
	return nil
}

// hidePasswords closes the service's file, which every user may read until it holds a secret.
func hidePasswords(w io.Writer, edited config.Config) {
	s := service.Service{Instance: edited.Source.Instance}
	if settings, err := config.Load(config.ServiceFlags(s.Instance), config.ForAgent); err == nil && settings.Source.File == edited.Source.File {
		if closed, err := s.HideSecrets(settings); closed && err == nil {
			fmt.Fprintln(w, "The file holds a password, so from now on only administrators and the service can read it.")
		}
	}
}

func superviseInstallCommand() *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Start the supervisor now, and from then on by itself",
		Long: "Start the supervisor now, and from then on by itself: on Windows at the user's logon, on Linux at boot.\n" +
			"Run it again after a change of the settings, or an upgrade. That does not disturb the HCs.",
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
			autostart := service.Supervisor{Instance: settings.Source.Instance}
			if user, err = autostart.Install(settings, user); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is installed, and runs as %s %s.\n", autostart.Name(), user, service.SupervisorStarts)
			return awaitSupervisor(cmd, settings, autostart)
		},
	}
	config.AddPlaceFlags(cmd.Flags())
	cmd.Flags().StringVar(&user, "user", "", "the `account` that owns the games (default: your own)")
	return cmd
}

// awaitSupervisor waits for a report that is younger than the installation.
func awaitSupervisor(cmd *cobra.Command, settings config.Config, autostart service.Supervisor) error {
	const patience = 15 * time.Second
	client := api.Client{Address: settings.HTTP, Token: settings.Token}
	for began := time.Now(); time.Since(began) < patience && cmd.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
		waited := time.Since(began).Seconds()
		status, err := client.Status(cmd.Context())
		if err != nil {
			return told(cmd, nil, "It waits for its node, which does not answer: %v", err)
		}
		if slices.ContainsFunc(status.Supervisors, func(s supervisor.Supervisor) bool { return s.Node == status.Node && s.Age != nil && *s.Age < waited }) {
			return told(cmd, nil, "It is running. `hcd status` shows its HCs.")
		}
	}
	return fmt.Errorf("the supervisor has not reported to its node within %v: %s", patience, autostart.Advice())
}

func superviseUninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Stop the supervisor for good; the HCs keep running",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			instance, err := config.Instance(cmd.Flags())
			if err = errors.Join(err, service.Allowed()); err != nil {
				return err
			}
			autostart := service.Supervisor{Instance: instance}
			if err := told(cmd, autostart.Uninstall(), "%s is removed. The HCs keep running.", autostart.Name()); err != nil {
				return err
			}
			settings, err := config.Load(cmd.Flags(), config.ForCommand)
			if err == nil {
				err = api.Client{Address: settings.HTTP, Token: settings.Token}.Post(cmd.Context(), "/v1/supervisor/forget", api.Write{}, nil)
			}
			if err != nil {
				cause, _, _ := strings.Cut(err.Error(), "\n")
				fmt.Fprintf(cmd.OutOrStdout(), "The fleet still expects it (%s). To end that, run `hcd supervise forget%s` later.\n", cause, instanceFlag(instance))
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
