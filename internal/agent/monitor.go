package agent

import (
	"sync"
	"time"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/internal/replica"
	"hcd/internal/supervisor/node"
)

// Monitor is the one place where a node's status is put together and judged. It is safe for concurrent use.
type Monitor struct {
	fleet *replica.Replica
	now   func() time.Time
	// problems returns those of the node's other parts. It must not wait.
	problems func() []string

	mu          sync.Mutex
	judge       health.Judge
	news        *replica.Subscription
	subscribers []health.Subscriber
}

// Subscribe adds a subscriber. Call it before the first snapshot, which brings the events so far.
func (m *Monitor) Subscribe(subscriber health.Subscriber) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribers = append(m.subscribers, subscriber)
}

func (m *Monitor) setConfig(config health.Config, rules delegation.Config) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.judge.Config = config
	m.judge.Rules = rules
}

// Snapshot judges the present, and gives the result to the subscribers as well.
func (m *Monitor) Snapshot() health.Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := m.observe()
	news := m.news.Next()
	snapshot, events := m.judge.Review(seen, news)
	for _, event := range events {
		m.fleet.Raise(event)
	}
	for _, subscriber := range m.subscribers {
		subscriber(snapshot, news)
	}
	return snapshot
}

func (m *Monitor) observe() health.Observation {
	status := m.fleet.Status()
	status.Problems = append(status.Problems, m.problems()...)
	return health.Observation{
		Now: m.now(), View: status.View, Status: status.Status, Settings: status.Settings,
		Overview: node.Overview(m.fleet.Notes(node.Topic), status.Settings),
	}
}
