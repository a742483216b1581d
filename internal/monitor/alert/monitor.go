package alert

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"hcd/internal/replica"
)

// Monitor runs a Judge on a node, and delivers its alerts. It is safe for concurrent use.
type Monitor struct {
	fleet *replica.Replica
	now   func() time.Time
	// couriers has one for each route, whether or not that is set.
	couriers []*courier

	mu     sync.Mutex
	judge  *Judge
	events *replica.Subscription
	checks []func() string
}

// NewMonitor returns a monitor that sends nothing before Run. The config must be valid.
func NewMonitor(config Config, f *replica.Replica, now func() time.Time, log *slog.Logger) *Monitor {
	m := &Monitor{fleet: f, now: now, judge: NewJudge(config, f.Rules()), events: f.Subscribe()}
	m.couriers = []*courier{newCourier(routeWebhook, now, log), newCourier(routeCommand, now, log)}
	m.SetConfig(config)
	return m
}

// SetConfig puts valid settings in force, with the fleet's present rules. What has been sent stays known.
func (m *Monitor) SetConfig(config Config) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.judge.config, m.judge.rules = config, m.fleet.Rules()
	for _, c := range m.couriers {
		c.setConfig(config)
	}
}

// AddCheck adds a source of problems. It returns "" while all is well, and must not wait.
func (m *Monitor) AddCheck(problem func() string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.checks = append(m.checks, problem)
}

// Now returns the time on the monitor's clock.
func (m *Monitor) Now() time.Time { return m.now() }

// Run reviews the fleet and delivers alerts until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, c := range m.couriers {
		running.Go(func() { c.run(ctx) })
	}
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			m.Review()
		}
	}
}

// Review sends what is due. Run calls it every second.
func (m *Monitor) Review() {
	m.mu.Lock()
	defer m.mu.Unlock()
	status := m.look()
	for _, alert := range m.judge.Review(m.now(), status) {
		m.fleet.Raise(alert.Event())
		for _, c := range m.couriers {
			c.post(alert)
		}
	}
}

// Status returns the fleet's status, and what in it needs a person.
func (m *Monitor) Status() (replica.Status, Assessment) {
	m.mu.Lock()
	defer m.mu.Unlock()
	status := m.look()
	return status, m.judge.Assess(m.now(), status)
}

// Deliveries returns how each route that is set has fared since the start.
func (m *Monitor) Deliveries() (deliveries []Delivery) {
	for _, c := range m.couriers {
		if delivery, set := c.tally(); set {
			deliveries = append(deliveries, delivery)
		}
	}
	return deliveries
}

// look brings the judge up to date, and returns the status that goes with that.
func (m *Monitor) look() replica.Status {
	status := m.fleet.Status()
	m.judge.Hear(m.now(), m.events.Next())
	for _, c := range m.couriers {
		status.Problems = append(status.Problems, c.problems()...)
	}
	for _, check := range m.checks {
		if problem := check(); problem != "" {
			status.Problems = append(status.Problems, problem)
		}
	}
	return status
}
