package agent

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"hcd/internal/config"
	"hcd/watchdog"
)

// Settings holds the settings in force, and reloads them. It is safe for concurrent use.
type Settings struct {
	options Options
	// apply hands new settings to the parts of the agent.
	apply func(config.Config)

	reloading sync.Mutex
	running   atomic.Pointer[config.Config]
}

func (a *Agent) newSettings(settings config.Config, options Options, dog *watchdog.Watchdog) *Settings {
	s := &Settings{options: options, apply: func(next config.Config) {
		if options.SetLogLevel != nil {
			options.SetLogLevel(next.Log.Level)
		}
		dog.SetConfig(next.Watchdog)
		if a.Fleet != nil {
			a.Fleet.SetRules(next.Delegation)
			a.Fleet.Node().SetAlerts(next.Alerts.Sends())
			a.Notifier.SetConfig(next.Alerts)
			a.Monitor.setConfig(next.Alerts, next.Delegation)
			a.Stuck.SetConfig(next.Watchdog)
		}
	}}
	s.running.Store(&settings)
	return s
}

// Token returns the API's token.
func (s *Settings) Token() string { return s.running.Load().Token }

// Read returns the settings in force, and those that the agent would start with now.
func (s *Settings) Read() (running, file config.Config, err error) {
	running = *s.running.Load()
	if s.options.Load == nil {
		return running, file, errors.New("this agent has no configuration file to read")
	}
	file, err = s.options.Load()
	if err == nil && running.Source.File != "" && file.Source.File == "" {
		// A start would fall back on the defaults. Nobody wants that of a running agent.
		err = fmt.Errorf("%s is missing", running.Source.File)
	}
	return running, file, err
}

// Reload puts the file's values in force, as far as that needs no restart, and
// logs the outcome. A bad file changes nothing. No connection is closed.
func (s *Settings) Reload() (before, file config.Config, err error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	log := s.options.Log
	before, file, err = s.Read()
	if err != nil {
		log.Error("the settings were not reloaded: " + strings.ReplaceAll(err.Error(), "\n", "; "))
		return before, file, err
	}
	next := before.Reloaded(file)
	s.apply(next)
	s.running.Store(&next)

	keys := map[string][]string{}
	for _, change := range before.Changes(file) {
		keys[change.Needs] = append(keys[change.Needs], change.Key)
	}
	log.Info("the settings were reloaded", "changed", keys[config.NeedsReload])
	if waiting := keys[config.NeedsRestart]; len(waiting) > 0 {
		log.Warn("some changed settings need a restart", "settings", waiting)
	}
	for _, warning := range file.Source.Warnings {
		log.Warn(warning)
	}
	return before, file, nil
}
