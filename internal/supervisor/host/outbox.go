package host

import (
	"slices"

	"hcd/registry"
)

const (
	// maxEvents is how many events wait for a node that is down.
	maxEvents = 64
	// These keep a report within the size that the node accepts.
	eventsPerReport = 16
	errorsPerEvent  = 20
)

// outbox holds the events that the node has not taken yet.
type outbox struct {
	events []registry.Event
	number uint64
}

func (o *outbox) add(event registry.Event) {
	// The time keeps the numbers rising across a restart.
	o.number = max(o.number+1, uint64(event.Time.UnixMicro()))
	event.Number = o.number
	if event.Run != nil {
		run := *event.Run
		run.ScriptErrors = run.ScriptErrors[:min(len(run.ScriptErrors), errorsPerEvent)]
		event.Run = &run
	}
	o.events = append(o.events[max(0, len(o.events)+1-maxEvents):], event)
}

// next returns the events for one report, of which only the last may hold a run.
func (o *outbox) next() []registry.Event {
	events := o.events[:min(len(o.events), eventsPerReport)]
	if i := slices.IndexFunc(events, func(event registry.Event) bool { return event.Run != nil }); i >= 0 {
		return events[:i+1]
	}
	return events
}

func (o *outbox) drop(sent int) { o.events = o.events[sent:] }
