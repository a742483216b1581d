// Package alert decides what needs a person, tells them once, and tells them when it is over.
//
// The Judge makes every decision, with no I/O and no clock of its own. The
// Monitor feeds it on a running node, and delivers what it returns.
package alert

import (
	"slices"
	"time"

	"hcd/registry"
)

// The kinds of incident.
const (
	Gone              = "gone"
	Silent            = "silent"
	Stalled           = "stalled"
	Slow              = "slow"
	Missing           = "missing"
	NoHC              = "no-hc"
	TooFew            = "too-few"
	ServerQuiet       = "server-quiet"
	ServerSlow        = "server-slow"
	SecondServer      = "second-server"
	GroupCap          = "group-cap"
	SupervisorStopped = "supervisor-stopped"
	NoQuorum          = "no-quorum"
	// These two are shown and never sent: by themselves they do the match no harm.
	NodeDown    = "node-down"
	NodeProblem = "node-problem"
)

// The kinds of alert that are no incident.
const (
	// Resolved is the all-clear.
	Resolved = "resolved"
	// Test is an alert that a person asked for, and waits for.
	Test = "test"
)

var sentKinds = []string{
	Gone, Silent, Stalled, Slow, Missing, NoHC, TooFew, ServerQuiet, ServerSlow, SecondServer, GroupCap, SupervisorStopped, NoQuorum,
}

// Kinds lists every kind of incident.
var Kinds = slices.Concat(sentKinds, []string{NodeDown, NodeProblem})

// eventPrefix and an alert's kind make the kind of the event that records it.
const eventPrefix = "alert-"

// EventKinds lists the kinds of the events that record alerts.
func EventKinds() (kinds []string) {
	for _, kind := range slices.Concat(sentKinds, []string{Resolved}) {
		kinds = append(kinds, eventPrefix+kind)
	}
	return kinds
}

// Incident is something that needs a person.
type Incident struct {
	Kind string `json:"kind"`
	// Name is that of the HC, node or side that it is about, if any.
	Name  string `json:"name"`
	Owner int    `json:"owner"`
	Text  string `json:"text"`
}

// isLoss reports whether an HC has stopped working. One that stalls, falls silent and then goes is one loss.
func (i Incident) isLoss() bool { return i.Kind == Gone || i.Kind == Silent || i.Kind == Stalled }

// isStrain reports whether the match is only under strain. Such trouble can come and go all evening.
func (i Incident) isStrain() bool {
	return i.Kind == Slow || i.Kind == ServerSlow || i.Kind == GroupCap
}

// Alert is an incident, or its all-clear, as it is sent.
type Alert struct {
	Incident
	Time  time.Time `json:"time"`
	Match string    `json:"match"`
	// Node is the node that sends it.
	Node     string `json:"node"`
	Live     int    `json:"live"`
	Expected int    `json:"expected"`
	// An all-clear has the kind of the first alert, and the seconds that the incident lasted.
	Resolves string `json:"resolves,omitempty"`
	Seconds  int    `json:"seconds,omitempty"`
	// since is when the incident began. It pairs an alert with its all-clear.
	since time.Time
}

// Event is the record of an alert. Through it the other nodes, and this one
// after a restart, know what has been sent and which all-clears are owed.
func (a Alert) Event() registry.Event {
	text := "alert: " + a.Text
	if a.Kind == Resolved {
		text = "all clear: " + a.Text
	}
	return registry.Event{
		Time: a.Time, Kind: eventPrefix + a.Kind, Match: a.Match, Owner: a.Owner, Name: a.Name, Text: text,
		Since: a.since, Resolves: a.Resolves,
	}
}
