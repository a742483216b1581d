// Package daemon wires a supervisor together: its settings, its state, its log and its node.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
	"hcd/internal/telemetry/logging"
)

// Run makes this process a supervisor, with the settings that load reads, until ctx ends.
func Run(ctx context.Context, load func() (config.Config, error), dryRun bool, console io.Writer) error {
	settings, err := load()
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
	log, err := logging.Open(settings.Log, console)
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
	return host.Run(ctx, settings.Supervisor, store, nodeOf(settings, load), log.Logger)
}

// RunInBackground is Run for a supervisor that the system has started. It has no window, so what ends it goes to the instance's usual log.
func RunInBackground(ctx context.Context, load func() (config.Config, error), instance string, console io.Writer) error {
	host.DropConsole()
	fault := Run(ctx, load, false, console)
	if fault != nil {
		usual := logging.DefaultConfig()
		usual.File = host.LogFile(config.SupervisorDir(instance))
		if log, err := logging.Open(usual, console); err == nil {
			log.Error(fault.Error())
			log.Close()
		}
	}
	return fault
}

// nodeOf reads the token again after a refusal, since `hcd config reload` may have changed the agent's.
func nodeOf(settings config.Config, load func() (config.Config, error)) host.Node {
	client := api.ClientOf(settings)
	return func(ctx context.Context, report supervisor.Report) (supervisor.Facts, error) {
		facts, err := client.Supervise(ctx, report)
		if api.Refused(err) {
			if current, fault := load(); fault == nil {
				client.Token = current.Token
			}
		}
		return facts, err
	}
}
