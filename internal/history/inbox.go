package history

import (
	"sync"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/registry"
)

// These bound what waits in the inbox while the disk hangs.
const (
	maxBatches = 3600
	maxEntries = 10_000
)

// inbox holds what the store has been handed and has yet to take in.
// It has a lock of its own, so that no game and no judge waits for the disk.
type inbox struct {
	mu     sync.Mutex
	open   batch
	closed []batch
}

// batch is a snapshot, and what has come since the one before it.
type batch struct {
	health.Snapshot
	events []registry.Event
	// readings has the worst of each game's reports, so that not even the shortest dip is missed.
	readings map[reporter]Reading
	groups   []observedGroup
}

type reporter struct {
	match string
	owner int
}

// closeBatch ends the open batch with a snapshot.
func (in *inbox) closeBatch(snapshot health.Snapshot, events []registry.Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.open.Snapshot = snapshot
	in.open.events = latest(append(in.open.events, events...), registry.MaxEvents)
	if len(in.closed) < maxBatches {
		in.closed = append(in.closed, in.open)
		in.open = batch{}
	}
}

// Reported takes a game's report.
func (in *inbox) Reported(report delegation.ReceivedReport) {
	from := reporter{match: report.Match, owner: report.Owner}
	reading := newReading(report.Units(), len(report.Groups), report.FPS, report.Lag)
	in.mu.Lock()
	defer in.mu.Unlock()
	if earlier, known := in.open.readings[from]; known {
		reading.merge(&earlier)
	} else if len(in.open.readings) == maxEntries {
		return
	}
	if in.open.readings == nil {
		in.open.readings = map[reporter]Reading{}
	}
	in.open.readings[from] = reading
}

// Observed takes where the mission placed a group, and where hcd would have.
func (in *inbox) Observed(match string, size, missionOwner, hcdOwner int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	group := observedGroup{match: match, size: size, missionOwner: missionOwner, hcdOwner: hcdOwner}
	in.open.groups = latest(append(in.open.groups, group), maxEntries)
}

func (in *inbox) empty() []batch {
	in.mu.Lock()
	defer in.mu.Unlock()
	batches := in.closed
	in.closed = nil
	return batches
}

func latest[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }
