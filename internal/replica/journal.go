package replica

import (
	"slices"
	"sort"

	"hcd/registry"
)

// journal is one node's list of events: a cache of the committed ones, and then
// those that this node has raised and not yet seen committed. It only appends to a
// slice or replaces it, so what it hands out can be read without a lock.
type journal struct {
	// source is new with each start, so numbers need not outlast one.
	source string
	raised uint64

	generation uint64
	committed  []registry.Event
	own        []registry.Event
	// acknowledged covers those of own that Raft has taken, though this node has not applied them yet.
	acknowledged watermarks
	// unlogged holds those of own that the node's log has yet to show.
	unlogged []registry.Event
	// revision differs whenever the list does.
	revision uint64

	// unsaved is what the file lacks, and lines how long it is. mustRewrite says that appending will not do.
	unsaved     []storedEvent
	lines       int
	mustRewrite bool
}

// eventID orders committed events, also across generations.
type eventID struct{ generation, id uint64 }

func (e eventID) after(other eventID) bool {
	return e.generation > other.generation || e.generation == other.generation && e.id > other.id
}

// loadJournal returns the journal that a file's lines hold. It has no source yet.
func loadJournal(stored []storedEvent) journal {
	j := journal{lines: len(stored), acknowledged: watermarks{}}
	for _, line := range stored {
		if line.Event.ID == 0 {
			j.own = append(j.own, line.Event)
		} else if (eventID{line.Generation, line.Event.ID}).after(j.last()) {
			j.generation = line.Generation
			j.committed = append(j.committed, line.Event)
		}
	}
	j.forget(j.committed)
	j.committed = latest(j.committed)
	j.own = latest(j.own)
	return j
}

func latest(events []registry.Event) []registry.Event {
	return events[max(0, len(events)-registry.MaxEvents):]
}

func (j *journal) last() eventID { return eventID{j.generation, lastID(j.committed)} }

func lastID(events []registry.Event) uint64 {
	if len(events) == 0 {
		return 0
	}
	return events[len(events)-1].ID
}

// raise adds an event of this node's.
func (j *journal) raise(event registry.Event) {
	j.raised++
	event.ID = 0
	event.Source = j.source
	event.Number = j.raised
	j.unlogged = latest(append(j.unlogged, event))
	j.keep(event)
}

func (j *journal) keep(event registry.Event) {
	j.own = latest(append(j.own, event))
	j.store(event)
}

func (j *journal) store(events ...registry.Event) {
	j.revision++
	for _, event := range events {
		j.unsaved = append(j.unsaved, storedEvent{j.generation, event})
	}
	// Writing the file anew now and then keeps it short, and so does not let unsaved grow.
	if j.lines+len(j.unsaved) > 3*registry.MaxEvents {
		j.unsaved = nil
		j.mustRewrite = true
	}
}

// toCommit returns the oldest events that Raft lacks, as many as one entry takes.
func (j *journal) toCommit() []registry.Event {
	const batch = 500
	waiting := j.own[sort.Search(len(j.own), func(i int) bool { return !j.acknowledged.covers(j.own[i]) }):]
	return slices.Clip(waiting[:min(len(waiting), batch)])
}

// follow takes the registry's events, unless the cache is ahead of them.
func (j *journal) follow(state registry.State) {
	if j.last().after(eventID{state.Settings.Generation, lastID(state.Events)}) {
		return
	}
	// The news follow the last cached event, unless the log has had another history.
	news := state.Events
	known := len(news) - int(lastID(news)-lastID(j.committed))
	if state.Settings.Generation == j.generation && (len(j.committed) == 0 || known > 0 && sameEvent(news[known-1], j.committed[len(j.committed)-1])) {
		news = news[max(0, known):]
		if len(news) == 0 {
			return
		}
	} else {
		j.mustRewrite = true
		clear(j.acknowledged)
	}
	j.generation = state.Settings.Generation
	j.committed = state.Events
	j.forget(news)
	j.store(news...)
}

func sameEvent(a, b registry.Event) bool { return a.Source == b.Source && a.Number == b.Number }

// forget drops this node's own copies of committed events.
func (j *journal) forget(committed []registry.Event) {
	if len(j.own) > 0 {
		j.own = slices.DeleteFunc(slices.Clone(j.own), watermarks{}.add(committed).covers)
	}
}

// all returns every event, oldest first.
func (j *journal) all() []registry.Event {
	if len(j.own) == 0 {
		return slices.Clip(j.committed)
	}
	return slices.Concat(j.committed, j.own)
}

func (j *journal) needsSaving() bool { return len(j.unsaved) > 0 || j.mustRewrite }

// takeUnsaved returns the lines to add to the file or, with replace, all its lines.
func (j *journal) takeUnsaved() (lines []storedEvent, replace bool) {
	lines = j.unsaved
	replace = j.mustRewrite
	if replace {
		lines = nil
		j.lines = 0
		for _, event := range j.all() {
			lines = append(lines, storedEvent{j.generation, event})
		}
	}
	j.unsaved = nil
	j.mustRewrite = false
	j.lines += len(lines)
	return lines, replace
}

// lastNodeEvent returns the kind of the latest event that says whether a node is up.
func (j *journal) lastNodeEvent(node string) registry.EventKind {
	for _, events := range [][]registry.Event{j.own, j.committed} {
		for i := range slices.Backward(events) {
			if e := &events[i]; e.Name == node && (e.Kind == registry.EventNodeUp || e.Kind == registry.EventNodeDown || e.Kind == registry.EventNodeStopped) {
				return e.Kind
			}
		}
	}
	return ""
}

// watermarks holds the highest number of each source among some events.
type watermarks map[string]uint64

func (w watermarks) add(events []registry.Event) watermarks {
	for _, event := range events {
		w[event.Source] = max(w[event.Source], event.Number)
	}
	return w
}

func (w watermarks) covers(event registry.Event) bool {
	highest, seen := w[event.Source]
	return seen && event.Number <= highest
}
