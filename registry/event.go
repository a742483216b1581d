package registry

import (
	"slices"
	"time"
)

// MaxEvents is how many events the registry keeps.
const MaxEvents = 10_000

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

	// What an HC held when it went.
	Groups       int `json:"groups,omitempty"`
	Units        int `json:"units,omitempty"`
	Reservations int `json:"reservations,omitempty"`
	Pending      int `json:"pending,omitempty"`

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

func (h history) with(event Event) history {
	if h.has(event.Source, event.Number) {
		return h
	}
	event.ID = 1
	if len(h) > 0 {
		event.ID += h[len(h)-1].ID
	}
	h = append(h, event)
	return h[max(0, len(h)-MaxEvents):]
}
