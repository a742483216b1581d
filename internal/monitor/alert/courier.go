package alert

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	// backlog is how many alerts may wait for a route that is slow.
	backlog = 64
	// lateAfter is how long a route may fail before an alert counts as late, even if it then arrives.
	lateAfter = 30 * time.Second
	// faultKept is how long a lost or late alert stays a problem, whatever arrives after it.
	faultKept = time.Hour
)

// Delivery is how one route has fared.
type Delivery struct {
	Route        string
	Sent, Failed uint64
}

// courier delivers alerts over one route, in order.
type courier struct {
	queue chan Alert
	now   func() time.Time
	log   *slog.Logger

	mu sync.Mutex
	Delivery
	route Route // the zero value while it is not set
	// retrying is why the alert in hand has not arrived yet.
	retrying error
	// fault is about the latest alert that was lost or late.
	fault   string
	faultAt time.Time
}

func newCourier(route string, now func() time.Time, log *slog.Logger) *courier {
	return &courier{queue: make(chan Alert, backlog), now: now, log: log, Delivery: Delivery{Route: route}}
}

func (c *courier) setConfig(config Config) {
	var route Route
	routes := config.Routes()
	if i := slices.IndexFunc(routes, func(r Route) bool { return r.Name == c.Route }); i >= 0 {
		route = routes[i]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if route.target != c.route.target {
		c.retrying, c.fault = nil, "" // the operator has seen to it
	}
	c.route = route
}

func (c *courier) currentRoute() Route {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.route
}

// post queues an alert. The command gets no all-clear: it may well restart whichever HC it is given.
func (c *courier) post(alert Alert) {
	if c.currentRoute().Send == nil || alert.Kind == Resolved && c.Route == routeCommand {
		return
	}
	select {
	case c.queue <- alert:
	default:
		c.lost(fmt.Errorf("%d others were still waiting for the %s", backlog, c.Route))
	}
}

func (c *courier) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case alert := <-c.queue:
			c.deliver(ctx, alert)
		}
	}
}

const (
	attempts = 6
	// firstPause is the wait after the first failure. It doubles with each.
	firstPause = 2 * time.Second
)

// deliver tries again after a failure that may pass. Each attempt takes the route anew, so a reload can mend it.
func (c *courier) deliver(ctx context.Context, alert Alert) {
	began := time.Now()
	for attempt := 1; ; attempt++ {
		route := c.currentRoute()
		if route.Send == nil {
			return
		}
		err := route.Send(ctx, alert)
		passing, mayPass := errors.AsType[passingError](err)
		switch {
		case err == nil:
			c.arrived(time.Since(began))
			return
		case !mayPass || attempt == attempts:
			c.setRetrying(nil)
			c.lost(err)
			return
		}
		c.setRetrying(err)
		select {
		case <-time.After(max(passing.wait, firstPause<<(attempt-1))):
		case <-ctx.Done():
			c.lost(err)
			return
		}
	}
}

func (c *courier) setRetrying(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retrying = err
}

func (c *courier) arrived(took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A lost alert is the worse news, so it is not replaced.
	if c.retrying != nil && took >= lateAfter && !c.hasFault() {
		c.fault, c.faultAt = fmt.Sprintf("an alert was %v late: %v", took.Round(time.Second), c.retrying), c.now()
	}
	c.Sent++
	c.retrying = nil
}

func (c *courier) lost(err error) {
	c.log.Warn("an alert was lost", "error", err)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Failed++
	c.fault, c.faultAt = "an alert was lost: "+err.Error(), c.now()
}

func (c *courier) hasFault() bool { return c.fault != "" && c.now().Sub(c.faultAt) < faultKept }

// problems says what is wrong with the route, in words for an operator.
func (c *courier) problems() (problems []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hasFault() {
		problems = append(problems, c.fault)
	}
	if c.retrying != nil {
		problems = append(problems, "an alert is waiting to be tried again: "+c.retrying.Error())
	}
	return problems
}

func (c *courier) tally() (delivery Delivery, set bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Delivery, c.route.Send != nil
}
