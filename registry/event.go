package registry

import (
	"slices"
	"time"
)

// MaxEvents is how many events the registry keeps.
const MaxEvents = 10_000

// The kinds of event. A change of an HC's state has that state as its kind, and
// an operator's change its action.
const (
	EventMatch        = "match"
	EventMatchEnded   = "match-ended"
	EventSecondServer = "second-server"
	EventJoined       = "joined"
	EventGone         = "gone"
	EventLapsed       = "lapsed"
	EventLost         = "lost"
	EventDuplicate    = "duplicate"
	EventIgnoring     = "ignoring"
	EventNodeUp       = "node-up"
	EventNodeDown     = "node-down"
	EventNodeStopped  = "node-stopped"
	EventRolledBack   = "rolled-back"
)

// The kinds of event about incidents and their alerts.
const (
	// EventIncident says that an incident has begun, or has turned into a graver kind.
	EventIncident      = "incident"
	EventIncidentEnded = "incident-ended"
	// EventHCExpected says that Count HCs of a name have worked at the same time today.
	EventHCExpected = "hc-expected"
	// EventAlertPrefix and an alert's kind make the kind of its event. EventDelivered says that the webhook took one.
	EventAlertPrefix = "alert-"
	EventDelivered   = "delivered"
)

// The states of an HC.
const (
	StateLive     = "live"
	StateSlow     = "slow"
	StateSuspect  = "suspect"
	StateStalled  = "stalled"
	StateDraining = "draining"
	StateSilent   = "silent"
)

// EventKinds lists the kinds of the events about matches, HCs, nodes and settings.
var EventKinds = append([]string{
	EventMatch, EventMatchEnded, EventSecondServer, EventJoined, EventGone,
	StateLive, StateSlow, StateSuspect, StateStalled, StateDraining, StateSilent,
	EventLapsed, EventLost, EventDuplicate, EventIgnoring,
	EventNodeUp, EventNodeDown, EventNodeStopped, EventRolledBack,
	EventIncident, EventIncidentEnded, EventHCExpected, EventDelivered,
}, slices.Concat(SupervisorEvents, actions)...)

// Event is something that an operator may want to look up later.
type Event struct {
	// ID is its place in the fleet's history, from 1; 0 until it is committed.
	ID   uint64    `json:"id"`
	Time time.Time `json:"time"`
	Kind string    `json:"kind"`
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
