package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"hcd/internal/config"
	"hcd/internal/protocol/client"
	"hcd/internal/telemetry/logging"
)

// Run makes this process an agent, until ctx ends or the agent must stop. SIGHUP reloads the settings with load.
// Once the agent answers calls, ready gets a probe, which fails or hangs if the agent does.
func Run(ctx context.Context, settings config.Config, load func() (config.Config, error), log *logging.Log, ready func(probe func() error)) error {
	// Otherwise a log line to a closed pipe would end the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	for _, warning := range settings.Source.Warnings {
		log.Warn(warning)
	}
	a, err := Start(settings, Options{Log: log.Logger, Load: load, SetLogLevel: log.SetLevel})
	if err != nil {
		return err
	}
	ready(a.probe)
	for {
		select {
		case <-hangups:
			_, _, _ = a.Settings.Reload() // it logs the outcome
		case <-ctx.Done():
			return a.Close()
		case <-a.Done():
			return a.Close()
		}
	}
}

// RunAsService is Run with the settings of an instance's service. Nobody sees its console, so what ends it goes to the log.
func RunAsService(ctx context.Context, instance string, console io.Writer, ready func(probe func() error)) error {
	load := func() (config.Config, error) { return config.Load(config.ServiceFlags(instance), config.ForAgent) }
	settings, fault := load()
	log, err := openServiceLog(settings, instance, fault == nil, console)
	if log == nil {
		return errors.Join(fault, err)
	}
	defer log.Close()
	log.KeepCrashes()
	err = cmp.Or(fault, err)
	if err == nil {
		err = Run(ctx, settings, load, log, ready)
	}
	if err != nil {
		log.Error(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return err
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

// probe does as a game would, and takes the locks that picks and alerts need.
func (a *Agent) probe() error {
	if a.Fleet != nil {
		a.Monitor.Snapshot()
	}
	conn, err := client.Dial(a.Bridge)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Call(`["ping"]`)
	return err
}
