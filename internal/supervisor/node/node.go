// Package node is an agent's side of supervision. It answers its own host's
// supervisor, shares that one's state with the fleet, and sees restarts through.
package node

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"hcd/cluster"
	"hcd/internal/health"
	"hcd/internal/protocol/literal"
	"hcd/internal/replica"
	"hcd/internal/supervisor"
	"hcd/registry"
)

const (
	// rivalFor is how long after a supervisor's report another one is refused.
	rivalFor = 5 * time.Second
	// lapseEvery is how often restarts are checked for one that nobody will finish.
	lapseEvery = 5 * time.Second
)

// Coordinator is safe for concurrent use.
type Coordinator struct {
	fleet      *replica.Replica
	snapshot   func() health.Snapshot
	quietAfter func() time.Duration
	now        func() time.Time
	started    time.Time
	// reports holds the latest one for Run, since a supervisor must not wait for a commit.
	reports chan supervisor.Report

	mu sync.Mutex
	// These are of the last report taken.
	id        string
	heard     time.Time
	age       time.Duration
	lastEvent uint64
}

// New returns a coordinator that changes no setting before Run. quietAfter is that of the alerts.
func New(fleet *replica.Replica, snapshot func() health.Snapshot, quietAfter func() time.Duration, now func() time.Time) *Coordinator {
	return &Coordinator{fleet: fleet, snapshot: snapshot, quietAfter: quietAfter, now: now, started: now(), reports: make(chan supervisor.Report, 1)}
}

// Answer takes a supervisor's report.
func (c *Coordinator) Answer(report supervisor.Report) (supervisor.Facts, error) {
	if err := clean(&report); err != nil {
		return supervisor.Facts{}, err
	}
	if !report.DryRun {
		if rival := c.take(report); rival != "" {
			return supervisor.Facts{Rival: rival}, nil
		}
	}
	known := c.fleet.KnowsSettings()
	status := c.snapshot()
	report.RosterWithin = min(c.quietAfter(), cmp.Or(report.RosterWithin, supervisor.DefaultConfig().RosterWithin))
	facts := supervisor.FactsOf(c.now(), status.View, status.Settings, status.Overview, report)
	facts.Deaf = slices.ContainsFunc(status.Nodes, func(node cluster.Member) bool {
		return node.Name == status.Writer && node.State != cluster.StateAlive
	})
	if !known {
		facts.Away = true
		facts.Hold = "the node cannot tell which drains are in force"
	}
	return facts, nil
}

// take returns the ID of the supervisor that was there first, if that is another.
func (c *Coordinator) take(report supervisor.Report) (rival string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// After a restart of the node, the younger one may be the first to report.
	if since := c.now().Sub(c.heard); report.ID != c.id && since < rivalFor && report.Age <= c.age+since {
		return c.id
	}
	// A report that got no answer is sent again, with its events.
	for _, event := range report.Events {
		if event.Number > c.lastEvent {
			c.fleet.Raise(cleanEvent(event))
		}
	}
	c.id = report.ID
	c.heard = c.now()
	c.age = report.Age
	c.lastEvent = 0
	for _, event := range report.Events {
		c.lastEvent = event.Number
	}
	c.fleet.SetNote(Topic, Note{HCs: report.HCs, Server: report.Server})
	select {
	case <-c.reports:
	default:
	}
	c.reports <- report
	return ""
}

// Run commits what follows from reports, and from their absence, until ctx ends.
// A change that fails is made again, since its cause is still there.
func (c *Coordinator) Run(ctx context.Context) {
	for ticks := time.Tick(lapseEvery); ; {
		var changes []registry.Change
		select {
		case <-ctx.Done():
			return
		case report := <-c.reports:
			changes = changesFor(c.snapshot(), report)
		case <-ticks:
			changes = c.lapsed(c.snapshot())
		}
		for _, change := range changes {
			_, _ = c.fleet.Change(ctx, change, true)
		}
	}
}

func changesFor(status health.Snapshot, report supervisor.Report) (changes []registry.Change) {
	var names []string
	for _, hc := range report.HCs {
		names = append(names, hc.Name)
	}
	hasServer := report.Server != nil && status.SupervisedServer != nil && status.SupervisedServer.Node == status.Node
	if !slices.Equal(names, status.Settings.Supervisors[status.Node]) || hasServer != (status.Settings.ServerNode == status.Node) {
		changes = append(changes, registry.Change{Action: registry.ActionSupervise, Name: status.Node, Names: names, Server: hasServer})
	}
	for _, outcome := range report.Outcomes {
		if restart, _ := status.Settings.RestartOf(outcome.Name); restart.ID == outcome.Request {
			changes = append(changes, registry.Change{Action: registry.ActionRestartEnded, Name: outcome.Name, Request: outcome.Request, Failure: literal.Text(outcome.Failure)})
		}
	}
	return changes
}
