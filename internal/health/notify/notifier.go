package notify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"hcd/internal/health"
	"hcd/registry"
)

const (
	// commandBacklog is how many alerts may wait for a command that is slow.
	commandBacklog = 64
	// commandFaultKept is how long a failure of the command stays a problem.
	commandFaultKept = time.Hour
	heartbeatEvery   = time.Minute
)

// Delivery is how one route has fared since the start. Failed counts attempts.
type Delivery struct {
	Route  string
	Sent   uint64
	Failed uint64
}

// Notifier delivers a node's alerts, and sends its heartbeat. It is safe for concurrent use.
type Notifier struct {
	raise func(registry.Event)
	now   func() time.Time
	log   *slog.Logger
	// reviewed wakes the webhook's loop, and alive the heartbeat's. So an agent that hangs sends no heartbeat.
	reviewed chan struct{}
	alive    chan struct{}
	// commands is not kept across a restart, since a command may act on its alert, and even restart hcd.
	commands chan Alert

	mu             sync.Mutex
	outbox         Outbox
	webhook        Delivery
	command        Delivery
	commandFault   error
	commandFaultAt time.Time
	heartbeatFault error
}

// New returns a notifier that delivers nothing before Run. raise adds an event to the fleet's, and must not wait.
func New(config health.Config, raise func(registry.Event), now func() time.Time, log *slog.Logger) *Notifier {
	return &Notifier{
		raise: raise, now: now, log: log, outbox: Outbox{Config: config},
		reviewed: make(chan struct{}, 1), alive: make(chan struct{}, 1), commands: make(chan Alert, commandBacklog),
		webhook: Delivery{Route: routeWebhook}, command: Delivery{Route: routeCommand},
	}
}

// SetConfig puts valid settings in force. A route that has changed is tried afresh, with all that waits for it.
func (n *Notifier) SetConfig(config health.Config) {
	n.mu.Lock()
	defer n.mu.Unlock()
	old := n.outbox.Config
	if config.Webhook != old.Webhook || config.Format != old.Format {
		n.outbox.retry = retry{}
	}
	if !slices.Equal(config.Command, old.Command) {
		n.commandFault = nil
	}
	if config.HeartbeatURL != old.HeartbeatURL {
		n.heartbeatFault = nil
	}
	n.outbox.Config = config
}

// Take is a health.Subscriber.
func (n *Notifier) Take(snapshot health.Snapshot, news []registry.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	due, events := n.outbox.Review(snapshot, news)
	for _, event := range events {
		n.raise(event)
	}
	for _, alert := range due {
		// The command gets no all-clear: it may well restart whichever HC it is given.
		if len(n.outbox.Config.Command) > 0 && alert.Kind != Resolved && !offer(n.commands, alert) {
			n.commandFailed(fmt.Errorf("%d others were still waiting for the command", commandBacklog))
		}
	}
	offer(n.reviewed, struct{}{})
	offer(n.alive, struct{}{})
}

func offer[T any](queue chan<- T, item T) (taken bool) {
	select {
	case queue <- item:
		return true
	default:
		return false
	}
}

// Run delivers until ctx ends.
func (n *Notifier) Run(ctx context.Context) {
	var lastHeartbeat time.Time
	var loops sync.WaitGroup
	loops.Go(func() { each(ctx, n.commands, func(alert Alert) { n.runCommand(ctx, alert) }) })
	loops.Go(func() { each(ctx, n.reviewed, func(struct{}) { n.emptyOutbox(ctx) }) })
	each(ctx, n.alive, func(struct{}) {
		if address := n.config().HeartbeatURL; address != "" && time.Since(lastHeartbeat) >= heartbeatEvery {
			lastHeartbeat = time.Now()
			n.heartbeat(ctx, address)
		}
	})
	loops.Wait()
}

func each[T any](ctx context.Context, queue <-chan T, handle func(T)) {
	for {
		select {
		case <-ctx.Done():
			return
		case item := <-queue:
			handle(item)
		}
	}
}

func (n *Notifier) config() health.Config {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.outbox.Config
}

func (n *Notifier) emptyOutbox(ctx context.Context) {
	for ctx.Err() == nil {
		n.mu.Lock()
		alert, found := n.outbox.Next(time.Now())
		config := n.outbox.Config
		n.mu.Unlock()
		if !found {
			return
		}
		n.posted(alert, postToWebhook(ctx, config, alert))
	}
}

func (n *Notifier) posted(alert Alert, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if err == nil {
		n.webhook.Sent++
		n.raise(n.outbox.Delivered(n.now(), alert))
		return
	}
	if n.outbox.problem() == "" && !errors.Is(err, context.Canceled) {
		n.log.Warn("an alert could not be delivered, and is kept", "error", err)
	}
	n.webhook.Failed++
	n.outbox.Failed(time.Now(), alert, err)
}

func (n *Notifier) runCommand(ctx context.Context, alert Alert) {
	config := n.config()
	if len(config.Command) == 0 {
		return
	}
	err := runCommand(ctx, config, alert)
	n.mu.Lock()
	defer n.mu.Unlock()
	if err != nil {
		n.commandFailed(err)
		return
	}
	n.command.Sent++
}

func (n *Notifier) commandFailed(err error) {
	n.log.Warn("an alert was lost", "error", err)
	n.command.Failed++
	n.commandFault = err
	n.commandFaultAt = n.now()
}

func (n *Notifier) heartbeat(ctx context.Context, address string) {
	err := call(ctx, "the heartbeat's monitor", address, nil)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.heartbeatFault = err
}

// Problems says what is wrong with the routes and the heartbeat, in words for an operator.
func (n *Notifier) Problems() (problems []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if problem := n.outbox.problem(); problem != "" {
		problems = append(problems, problem)
	}
	if n.commandFault != nil && n.now().Sub(n.commandFaultAt) < commandFaultKept {
		problems = append(problems, "an alert was lost: "+n.commandFault.Error())
	}
	if n.heartbeatFault != nil {
		problems = append(problems, n.heartbeatFault.Error())
	}
	return problems
}

// Deliveries returns how each route that is set has fared.
func (n *Notifier) Deliveries() (deliveries []Delivery) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.outbox.Config.Webhook != "" {
		deliveries = append(deliveries, n.webhook)
	}
	if len(n.outbox.Config.Command) > 0 {
		deliveries = append(deliveries, n.command)
	}
	return deliveries
}
