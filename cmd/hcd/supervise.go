package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"hcd/internal/config"
	"hcd/internal/supervisor/daemon"
)

func superviseCommand() *cobra.Command {
	var dryRun, background bool
	cmd := &cobra.Command{
		Use:   "supervise",
		Short: "Start this host's game server and HCs, and bring back one that dies or freezes",
		Long: "Start the games that are listed under supervisor.server and supervisor.hcs, and bring back one that dies or freezes.\n" +
			"Run it as the user who owns the games, once for each node. The games keep running when it stops.",
		Example: "  hcd supervise init        list the games that are running now\n" +
			"  hcd supervise --dry-run   see what it would do\n" +
			"  hcd supervise install     have it start by itself",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			load := func() (config.Config, error) { return loadSupervisor(cmd) }
			if background {
				instance, _ := config.Instance(cmd.Flags()) // load reports a bad name
				return daemon.RunInBackground(cmd.Context(), load, instance, cmd.ErrOrStderr())
			}
			return daemon.Run(cmd.Context(), load, dryRun, cmd.ErrOrStderr())
		},
	}
	addNodeFlags(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what it would do")
	cmd.Flags().BoolVar(&background, "background", false, "run without a window")
	_ = cmd.Flags().MarkHidden("background")
	cmd.AddCommand(superviseInitCommand(), superviseInstallCommand(), superviseUninstallCommand(), superviseForgetCommand())
	return cmd
}

func loadSupervisor(cmd *cobra.Command) (config.Config, error) {
	settings, err := config.Load(cmd.Flags(), config.ForSupervisor)
	if err == nil && len(settings.Supervisor.Targets()) == 0 {
		err = fmt.Errorf("%s lists no HC under supervisor.hcs, and no supervisor.server: start your games as you always do, and run `hcd supervise init%s`",
			settings.Source.Places.Config, placeFlags(settings.Source))
	}
	return settings, err
}
