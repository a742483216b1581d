// Package agent wires a node together: the fleet, the watchdog, the bridge and the API.
package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"hcd/bridge"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/health/notify"
	"hcd/internal/history"
	"hcd/internal/replica"
	"hcd/internal/supervisor/node"
	"hcd/internal/telemetry/metrics"
	"hcd/internal/version"
	"hcd/watchdog"
	"hcd/watchdog/groups"
)

// Options holds what a configuration file cannot. Its zero value is usable.
type Options struct {
	// Now is the clock of the match. Gossip and Raft always run in real time.
	Now func() time.Time
	// Log must never block, since games' calls write to it.
	Log *slog.Logger
	// Load reads the settings again, for a reload, and SetLogLevel then sets Log's level.
	Load        func() (config.Config, error)
	SetLogLevel func(level string)
}

type clock func() time.Time

func (c clock) Now() time.Time { return c() }

// Agent is a running node.
type Agent struct {
	// Bridge and HTTP are the addresses that it listens on.
	Bridge, HTTP string
	Settings     *Settings
	// These are nil on a client node.
	Fleet    *replica.Replica
	Stuck    *groups.Monitor
	Monitor  *Monitor
	Notifier *notify.Notifier
	History  *history.Store

	ctx   context.Context
	stop  context.CancelFunc
	web   *http.Server
	loops sync.WaitGroup
}

// Start returns once the agent answers calls. The settings must be valid.
func Start(settings config.Config, options Options) (*Agent, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	// Try the ports before touching any data, but take them only when ready: a
	// game gives up on a refused call at once, and waits for one that is queued.
	games, web, err := listen(settings)
	if err != nil {
		return nil, err
	}
	a := &Agent{}
	if settings.Role != config.RoleClient {
		games.Close()
		web.Close()
		a.Fleet, err = startFleet(settings, options)
		if err != nil {
			return nil, err
		}
		games, web, err = listen(settings)
		if err != nil {
			return nil, errors.Join(err, a.Fleet.Close())
		}
	}
	a.serve(games, web, settings, options)
	options.Log.Info("hcd is ready", "version", version.String(), "name", settings.Name, "role", settings.Role, "bridge", a.Bridge, "http", a.HTTP)
	return a, nil
}

func listen(settings config.Config) (games, web net.Listener, err error) {
	const busy = "cannot listen on the --%s address %s; is the port in use by another hcd? %w"
	games, err = net.Listen("tcp", settings.Bridge)
	if err != nil {
		return nil, nil, fmt.Errorf(busy, "bridge", settings.Bridge, err)
	}
	web, err = net.Listen("tcp", settings.HTTP)
	if err != nil {
		games.Close()
		return nil, nil, fmt.Errorf(busy, "http", settings.HTTP, err)
	}
	return games, web, nil
}

func startFleet(settings config.Config, options Options) (*replica.Replica, error) {
	node, err := settings.Node()
	if err != nil {
		return nil, err
	}
	node.Version = version.String()
	node.Log = options.Log
	return replica.Start(node, settings.Delegation, options.Now)
}

func (a *Agent) serve(games, web net.Listener, settings config.Config, options Options) {
	a.Bridge = games.Addr().String()
	a.HTTP = web.Addr().String()
	a.ctx, a.stop = context.WithCancel(context.Background())
	dog := watchdog.New(settings.Watchdog)
	a.Settings = a.newSettings(settings, options, dog)

	meters := metrics.New(settings.Role, dog)
	calls := &bridge.Server{Version: version.String(), MaxConnections: settings.Limits.Connections, Log: options.Log, Clock: clock(options.Now), Watchdog: dog}
	dataDir, _ := filepath.Abs(settings.DataDir)
	routes := &api.Server{Name: settings.Name, Role: settings.Role, DataDir: dataDir, Bridge: a.Bridge, Settings: a.Settings, Watchdog: dog, Metrics: meters}
	if a.Fleet != nil {
		a.followFleet(settings, options, calls, routes)
		meters.WatchFleet(a.Monitor.Snapshot, a.Fleet.PickCounts, a.Notifier.Deliveries)
		meters.WatchGroups(a.Stuck)
	}
	a.web = routes.HTTP(options.Log)
	a.loops.Go(func() { dog.Run(a.ctx, options.Now) })
	a.loops.Go(func() { calls.Serve(a.ctx, games) })
	a.loops.Go(func() { _ = a.web.Serve(web) })
}

// followFleet starts the parts that a client node does not have, and gives them to the bridge and the API.
func (a *Agent) followFleet(settings config.Config, options Options, calls *bridge.Server, routes *api.Server) {
	a.Monitor = &Monitor{fleet: a.Fleet, now: options.Now, problems: a.problems, news: a.Fleet.Subscribe()}
	a.Monitor.setConfig(settings.Alerts, settings.Delegation)
	a.Notifier = notify.New(settings.Alerts, a.Fleet.Raise, options.Now, options.Log)
	a.Monitor.Subscribe(a.Notifier.Take)
	a.History = history.Open(settings.DataDir, settings.History, options.Log)
	a.Monitor.Subscribe(a.History.Record)
	a.Stuck = groups.NewMonitor(settings.Watchdog, a.Fleet, a.History, options.Now, options.Log)
	supervision := node.New(a.Fleet, a.Monitor.Snapshot, func() time.Duration { return a.Settings.running.Load().Alerts.QuietAfter }, options.Now)

	calls.Fleet = a.Fleet
	calls.Stuck = a.Stuck
	calls.History = &recorder{Store: a.History, monitor: a.Monitor}
	calls.RestartIn = followRestarts(a.Monitor, options.Now)
	routes.Fleet = a.Fleet
	routes.Snapshot = a.Monitor.Snapshot
	routes.History = a.History
	routes.Stuck = a.Stuck
	routes.Supervision = supervision

	for _, run := range []func(context.Context){a.Notifier.Run, a.History.Run, a.Stuck.Run, supervision.Run} {
		a.loops.Go(func() { run(a.ctx) })
	}
	a.loops.Go(func() { a.everySecond(func() { a.Monitor.Snapshot() }) })
	a.loops.Go(func() { a.everySecond(a.shareObserved) })
}

func (a *Agent) everySecond(job func()) {
	ticks := time.Tick(time.Second)
	for {
		select {
		case <-a.ctx.Done():
			return
		case <-ticks:
			job()
		}
	}
}

func (a *Agent) problems() []string {
	problems := a.Notifier.Problems()
	if problem := a.History.Problem(); problem != "" {
		problems = append(problems, problem)
	}
	return problems
}

// Done is closed when the agent must stop: it has left its fleet, or its name is taken.
func (a *Agent) Done() <-chan struct{} {
	if a.Fleet == nil {
		return a.ctx.Done()
	}
	return a.Fleet.Node().Done()
}

// Close stops the agent. If a fault closed Done, it returns that.
func (a *Agent) Close() error {
	a.stop()
	// A request in hand, such as the one that made the node leave, gets its answer.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = a.web.Shutdown(ctx)
	_ = a.web.Close()
	if a.Fleet == nil {
		a.loops.Wait()
		return nil
	}
	// The history's last save must not hold the stop up, since a disk can hang.
	saved := make(chan struct{})
	go func() {
		a.loops.Wait()
		a.History.Close()
		close(saved)
	}()
	select {
	case <-saved:
	case <-time.After(3 * time.Second):
	}
	return errors.Join(a.Fleet.Node().Err(), a.Fleet.Close())
}
