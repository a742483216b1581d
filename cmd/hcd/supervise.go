package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
	"hcd/internal/telemetry/logging"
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
			if !background {
				return supervise(cmd, dryRun)
			}
			host.DropConsole()
			return superviseUnseen(cmd)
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

func supervise(cmd *cobra.Command, dryRun bool) error {
	settings, err := loadSupervisor(cmd)
	if err != nil {
		return err
	}
	dir := cmp.Or(settings.Supervisor.StateDir, config.SupervisorDir(settings.Source.Instance))
	store := host.Peek(dir)
	if !dryRun {
		store, err = host.Open(dir)
		if err != nil {
			return err
		}
	}
	defer store.Close()
	settings.Log.File = store.LogFile()
	log, err := logging.Open(settings.Log, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer log.Close()
	// Otherwise a log line to a closed pipe would end the process. An ignored signal would pass to the HCs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	log.Info("the supervisor is running", "games", settings.Supervisor.Targets(), "node", settings.HTTP, "state_dir", dir, "dry_run", dryRun)
	if err := errors.Join(host.Session(), settings.CheckSecrets()); err != nil {
		log.Warn(err.Error())
	}
	// It does little, one thing at a time, beside games that need the cores and the memory.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
	return host.Run(cmd.Context(), settings.Supervisor, store, supervisorsNode(cmd, settings), log.Logger)
}

// supervisorsNode reads the token again after a refusal, since `hcd config reload` may have changed the agent's.
func supervisorsNode(cmd *cobra.Command, settings config.Config) host.Node {
	client := api.ClientOf(settings)
	return func(ctx context.Context, report supervisor.Report) (supervisor.Facts, error) {
		facts, err := client.Supervise(ctx, report)
		if api.Refused(err) {
			if current, fault := config.Load(cmd.Flags(), config.ForSupervisor); fault == nil {
				client.Token = current.Token
			}
		}
		return facts, err
	}
}

// superviseUnseen is a supervisor that the system has started. What ends it goes to the log in the usual place.
func superviseUnseen(cmd *cobra.Command) error {
	fault := supervise(cmd, false)
	if fault != nil {
		instance, _ := config.Instance(cmd.Flags())
		usual := logging.DefaultConfig()
		usual.File = host.LogFile(config.SupervisorDir(instance))
		if log, err := logging.Open(usual, cmd.ErrOrStderr()); err == nil {
			log.Error(fault.Error())
			log.Close()
		}
	}
	return fault
}
