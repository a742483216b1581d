package registry

import (
	"slices"
	"time"
)

// MaxEvents is how many events the registry keeps.
const MaxEvents = 10_000

// EventKind says what an Event is about.
type EventKind string

// The kinds of event about matches, work and nodes. A Change has its Action as its kind.
const (
	EventMatch        EventKind = "match"
	EventMatchEnded   EventKind = "match-ended"
	EventSecondServer EventKind = "second-server"
	EventJoined       EventKind = "joined"
	EventGone         EventKind = "gone"
	EventLapsed       EventKind = "lapsed"
	EventLost         EventKind = "lost"
	EventDuplicate    EventKind = "duplicate"
	EventIgnoring     EventKind = "ignoring"
	EventNodeUp       EventKind = "node-up"
	EventNodeDown     EventKind = "node-down"
	EventNodeStopped  EventKind = "node-stopped"
	EventRolledBack   EventKind = "rolled-back"
)

// The kinds of event about incidents and their alerts.
const (
	// EventIncident says that an incident has begun, or has turned into a graver kind.
	EventIncident      EventKind = "incident"
	EventIncidentEnded EventKind = "incident-ended"
	// EventHCExpected says that Count HCs of a name have worked at the same time today.
	EventHCExpected EventKind = "hc-expected"
	// EventAlertPrefix and an alert's kind make the kind of its event. EventDelivered says that the webhook took one.
	EventAlertPrefix           = "alert-"
	EventDelivered   EventKind = "delivered"
)

// HCState is how an HC is doing in the match.
type HCState string

// The states of an HC.
const (
	StateLive     HCState = "live"
	StateSlow     HCState = "slow"
	StateSuspect  HCState = "suspect"
	StateStalled  HCState = "stalled"
	StateDraining HCState = "draining"
	StateSilent   HCState = "silent"
)

// The kinds of event that say that an HC has entered a state.
const (
	EventLive     = EventKind(StateLive)
	EventSlow     = EventKind(StateSlow)
	EventSuspect  = EventKind(StateSuspect)
	EventStalled  = EventKind(StateStalled)
	EventDraining = EventKind(StateDraining)
	EventSilent   = EventKind(StateSilent)
)

// HCStates lists the states.
var HCStates = []HCState{StateLive, StateSlow, StateSuspect, StateStalled, StateDraining, StateSilent}

// EventKinds lists the kinds of the events about matches, HCs, nodes and settings.
var EventKinds = slices.Concat(
	[]EventKind{EventMatch, EventMatchEnded, EventSecondServer, EventJoined, EventGone},
	asKinds(HCStates),
	[]EventKind{
		EventLapsed, EventLost, EventDuplicate, EventIgnoring,
		EventNodeUp, EventNodeDown, EventNodeStopped, EventRolledBack,
		EventIncident, EventIncidentEnded, EventHCExpected, EventDelivered,
	},
	SupervisorEvents,
	asKinds(actions),
)

func asKinds[T HCState | Action](values []T) (kinds []EventKind) {
	for _, value := range values {
		kinds = append(kinds, EventKind(value))
	}
	return kinds
}

// Event is something that an operator may want to look up later.
type Event struct {
	// ID is its place in the fleet's history, from 1; 0 until it is committed.
	ID   uint64    `json:"id"`
	Time time.Time `json:"time"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`

	Match string `json:"match,omitempty"`
	Owner int    `json:"owner,omitempty"`
	Name  string `json:"name,omitempty"`

	// Result is how a match ended.
	Result string `json:"result,omitempty"`

	// Run is what the server's log says so far. A later event about the same run replaces it.
	Run *Run `json:"run,omitempty"`

	// Planned says that a process was ended on purpose.
	Planned bool `json:"planned,omitempty"`

	// What an HC held when it went.
	Groups       int `json:"groups,omitempty"`
	Units        int `json:"units,omitempty"`
	Reservations int `json:"reservations,omitempty"`
	Pending      int `json:"pending,omitempty"`

	// Incident is the kind of an incident, which lasted from Since to Until. Output is what a failed start printed.
	Incident string    `json:"incident,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Until    time.Time `json:"until,omitzero"`
	Output   string    `json:"output,omitempty"`
	Count    int       `json:"count,omitempty"`

	// Resolves is the kind of the alert that an all-clear ends.
	Resolves string `json:"resolves,omitempty"`
	// Alert is nil in an alert that an older release stored.
	Alert *Alert `json:"alert,omitempty"`

	// Number rises with each event of one Source, so one that is sent twice is kept once.
	Source string `json:"source,omitempty"`
	Number uint64 `json:"number,omitempty"`
}

// Alert is what the event of an alert or an all-clear holds, so that any node can deliver it later.
type Alert struct {
	Live     int `json:"live"`
	Expected int `json:"expected"`
	// Repeats is how often the trouble has come, if the alert stands for all of those times.
	Repeats int `json:"repeats,omitempty"`
	// Queued says that the webhook is owed it, until a later event says that it was delivered.
	Queued bool `json:"queued,omitempty"`
}

// history holds the latest events, oldest first. It only appends and cuts the
// front, so a slice of it can be read while it grows.
type history []Event

func (h history) has(source string, number uint64) bool {
	for i := range slices.Backward(h) {
		if h[i].Source == source {
			return h[i].Number >= number
		}
	}
	return false
}

func (h history) lastID() uint64 {
	if len(h) == 0 {
		return 0
	}
	return h[len(h)-1].ID
}

func (h history) with(event Event) history {
	if h.has(event.Source, event.Number) {
		return h
	}
	// An event that is salvaged from a lost log keeps its id.
	event.ID = max(event.ID, h.lastID()+1)
	h = append(h, event)
	return h[max(0, len(h)-MaxEvents):]
}
