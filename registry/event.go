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

	// What an HC held when it went.
	Groups       int `json:"groups,omitempty"`
	Units        int `json:"units,omitempty"`
	Reservations int `json:"reservations,omitempty"`
	Pending      int `json:"pending,omitempty"`

	// Since is when an alert's trouble began. Its all-clear repeats it, and Resolves is that alert's kind.
	Since    time.Time `json:"since,omitzero"`
	Resolves string    `json:"resolves,omitempty"`

	// Number rises with each event of one Source, so one that is sent twice is kept once.
	Source string `json:"source,omitempty"`
	Number uint64 `json:"number,omitempty"`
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
