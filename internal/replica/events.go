package replica

import (
	"slices"
	"time"

	"hcd/registry"
)

// Events returns the fleet's history, oldest first. It ends with the events
// that this node has yet to commit, whose ID is 0. Callers must not change it.
func (r *Replica) Events() []registry.Event {
	current := r.journal()
	return current.all()
}

// journal returns a copy of the journal, which can be read without the lock.
func (r *Replica) journal() (current journal) {
	r.locked(func(c *core, now time.Time) {
		c.tracker.Advance(now)
		c.takeEvents()
		current = c.journal
	})
	return current
}

// Raise adds an event to the fleet's history. If it has no time, it happens now.
func (r *Replica) Raise(event registry.Event) {
	r.update(func(c *core, now time.Time) {
		c.takeEvents()
		if event.Time.IsZero() {
			event.Time = now
		}
		c.journal.raise(event)
	})
}

// Subscription hands each event to one reader once. It is not safe for concurrent use.
type Subscription struct {
	replica  *Replica
	revision uint64
	seen     watermarks
}

// Subscribe returns a subscription that begins with the oldest event kept.
func (r *Replica) Subscribe() *Subscription { return &Subscription{replica: r} }

// Next returns the events that it has not returned before, and never waits. An event
// of this node's comes before it is committed, with the id 0, and does not come again.
// Source and Number tell an event from all others, also when ids begin anew.
func (s *Subscription) Next() []registry.Event {
	current := s.replica.journal()
	if current.revision == s.revision {
		return nil
	}
	events := current.all()
	seen := s.seen
	s.revision = current.revision
	s.seen = watermarks{}.add(events)
	return slices.DeleteFunc(slices.Clone(events), seen.covers)
}
