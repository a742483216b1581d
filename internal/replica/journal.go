package replica

import (
	"crypto/rand"
	"slices"

	"hcd/registry"
)

// journal holds the events that this node has raised and Raft has not yet committed.
type journal struct {
	// source is new with each start, so numbers need not outlast one.
	source string
	count  uint64
	unsent []registry.Event
}

func newJournal() journal { return journal{source: rand.Text()[:12]} }

func (j *journal) add(event registry.Event) {
	j.count++
	event.Source, event.Number = j.source, j.count
	j.unsent = append(j.unsent, event)
	j.unsent = j.unsent[max(0, len(j.unsent)-registry.MaxEvents):]
}

// oldest returns a batch for one log entry. The journal never changes an event
// in place, so the batch can be read without its lock.
func (j *journal) oldest() []registry.Event {
	const batch = 500
	return slices.Clip(j.unsent[:min(len(j.unsent), batch)])
}

// forget drops the events up to one that is committed.
func (j *journal) forget(last registry.Event) {
	j.unsent = j.unsent[1+slices.IndexFunc(j.unsent, func(e registry.Event) bool {
		return e.Source == last.Source && e.Number == last.Number
	}):]
}

// after returns the committed events, and then those of this node that are not among them.
func (j *journal) after(committed []registry.Event) []registry.Event {
	if len(j.unsent) == 0 {
		return committed
	}
	highest := map[string]uint64{}
	for _, event := range committed {
		highest[event.Source] = event.Number
	}
	for _, event := range j.unsent {
		if event.Number > highest[event.Source] {
			committed = append(committed, event)
		}
	}
	return committed
}
