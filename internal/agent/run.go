package agent

import (
	"context"
	"os"
	"os/signal"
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

// probe does as a game would, and takes the lock that its picks need.
func (a *Agent) probe() error {
	if a.Fleet != nil {
		a.Fleet.Status()
	}
	conn, err := client.Dial(a.Bridge)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Call(`["ping"]`)
	return err
}
