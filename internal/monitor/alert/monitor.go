package alert

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"hcd/internal/replica"
)

// backlog is how many alerts may wait for a route that is slow.
const backlog = 64

// Monitor runs a Judge on a node, and delivers its alerts. It is safe for concurrent use.
type Monitor struct {
	fleet  *replica.Replica
	now    func() time.Time
	log    *slog.Logger
	routes []Route
	queues []chan Alert

	mu         sync.Mutex
	judge      *Judge
	deliveries []Delivery
}

// Delivery is how one route has fared.
type Delivery struct {
	Route        string
	Sent, Failed uint64
	// fault is why the latest alert did not arrive.
	fault error
	at    time.Time
}

// NewMonitor returns a monitor that sends nothing before Run. The config must be valid.
func NewMonitor(config Config, f *replica.Replica, now func() time.Time, log *slog.Logger) *Monitor {
	m := &Monitor{fleet: f, now: now, log: log, routes: config.Routes(), judge: NewJudge(config)}
	for _, route := range m.routes {
		m.queues = append(m.queues, make(chan Alert, backlog))
		m.deliveries = append(m.deliveries, Delivery{Route: route.Name})
	}
	return m
}

// Run reviews the fleet and delivers alerts until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var couriers sync.WaitGroup
	defer couriers.Wait()
	for i := range m.routes {
		couriers.Go(func() { m.deliver(ctx, i) })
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
		for i, queue := range m.queues {
			select {
			case queue <- alert:
			default:
				m.deliveries[i].Failed++
			}
		}
	}
}

// Status returns the fleet's status, and what in it needs a person.
func (m *Monitor) Status() (replica.Status, []Incident) {
	m.mu.Lock()
	defer m.mu.Unlock()
	status := m.look()
	return status, m.judge.Incidents(status)
}

// Deliveries returns how each route has fared since the start.
func (m *Monitor) Deliveries() []Delivery {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.deliveries)
}

// look brings the judge up to date, and returns the status that goes with that.
func (m *Monitor) look() replica.Status {
	status := m.fleet.Status()
	m.judge.Hear(m.now(), m.fleet.Events())
	for _, delivery := range m.deliveries {
		if delivery.fault != nil && m.now().Sub(delivery.at) < time.Hour {
			status.Problems = append(status.Problems, "the latest alert was lost: "+delivery.fault.Error())
		}
	}
	return status
}

func (m *Monitor) deliver(ctx context.Context, route int) {
	for {
		select {
		case <-ctx.Done():
			return
		case alert := <-m.queues[route]:
			m.count(route, m.routes[route].Send(ctx, alert))
		}
	}
}

func (m *Monitor) count(route int, fault error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delivery := &m.deliveries[route]
	if delivery.fault, delivery.at = fault, m.now(); fault == nil {
		delivery.Sent++
	} else {
		delivery.Failed++
		m.log.Warn("an alert was lost", "error", fault)
	}
}
