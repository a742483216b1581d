package replica

import (
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

// Status is the match and the fleet as this node sees them.
type Status struct {
	delegation.View
	cluster.Status
	// Settings also covers names that no connected HC bears.
	Settings registry.Settings `json:"settings"`
}

// Status answers from memory.
func (f *Replica) Status() Status {
	status := Status{Status: f.node.Status()}
	faults := []error{f.registry.Err()}
	f.change(func(now time.Time) {
		status.View, status.Settings = f.tracker.View(now), f.tracker.Settings()
		faults = append(faults, f.saveFault)
	})
	for _, fault := range faults {
		if fault != nil {
			status.Problems = append(status.Problems, fault.Error())
		}
	}
	return status
}

func (f *Replica) view() (view delegation.View) {
	f.change(func(now time.Time) { view = f.tracker.View(now) })
	return view
}

// Groups lists who owns what.
func (f *Replica) Groups() (groups []delegation.Group) {
	f.change(func(now time.Time) { groups = f.tracker.Groups(now) })
	return groups
}

// Events returns the fleet's history, oldest first. It ends with the events
// that this node has yet to commit, whose ID is 0.
func (f *Replica) Events() []registry.Event {
	f.change(f.tracker.Advance)
	f.mu.Lock()
	own := f.journal
	f.mu.Unlock()
	return own.after(f.registry.State().Events)
}

// Raise adds an event to the fleet's history.
func (f *Replica) Raise(event registry.Event) { f.change(func(time.Time) { f.raise(event) }) }
