// Package health is the one judge of what needs a person. It compares what a node
// observes with what is expected, and records incidents as events. Alerts, the
// status, the history and reports all tell of those records.
//
// It does no I/O and has no clock.
package health

import (
	"slices"
	"strings"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

// Kind is a kind of incident.
type Kind string

// The kinds of incident about an HC, or about all of them.
const (
	Gone    Kind = "gone"
	Silent  Kind = "silent"
	Stalled Kind = "stalled"
	Slow    Kind = "slow"
	Missing Kind = "missing"
	NoHC    Kind = "no-hc"
	TooFew  Kind = "too-few"
)

// The kinds of incident about the game server and its mission.
const (
	ServerDown   Kind = "server-down"
	ServerQuiet  Kind = "server-quiet"
	ServerSlow   Kind = "server-slow"
	SecondServer Kind = "second-server"
	GroupCap     Kind = "group-cap"
	CheckFailed  Kind = "check-failed"
)

// The kinds of incident about a host.
const (
	DuplicateProcess  Kind = "duplicate-process"
	SupervisorStopped Kind = "supervisor-stopped"
	NoQuorum          Kind = "no-quorum"
	NodeDown          Kind = "node-down"
	NodeProblem       Kind = "node-problem"
)

// Kinds lists every kind of incident.
var Kinds = []Kind{
	Gone, Silent, Stalled, Slow, Missing, NoHC, TooFew,
	ServerDown, ServerQuiet, ServerSlow, SecondServer, GroupCap, CheckFailed,
	DuplicateProcess, SupervisorStopped, NoQuorum, NodeDown, NodeProblem,
}

// Worst returns the gravest kind that an incident of this kind can turn into. An HC
// that stalls, falls silent and then goes is one incident, and so is a game server
// that freezes and is then ended.
func (k Kind) Worst() Kind {
	switch k {
	case Stalled, Silent:
		return Gone
	case ServerQuiet:
		return ServerDown
	default:
		return k
	}
}

// Incident is one spell of trouble that needs a person.
type Incident struct {
	Kind Kind `json:"kind"`
	// Name is that of the HC, node, side or check that it is about, if any.
	Name string `json:"name"`
	// Owner tells HCs of one name apart. It is 0 unless the incident is about one connection.
	Owner int    `json:"owner"`
	Text  string `json:"text"`
	// Output is what a failed start printed. It may hold anything, so reports leave it out.
	Output string `json:"output,omitempty"`
	// Match is the match in which it began. Some kinds, such as TooFew, can last through several.
	Match string `json:"match"`
	// Since is the last good sign before it, and Until the first one after it, in whole seconds.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Outcome says how it ended, and after how long.
	Outcome string `json:"outcome,omitempty"`
}

// IsOpen reports whether the incident has not ended.
func (i Incident) IsOpen() bool { return i.Until.IsZero() }

// Length returns how long an incident that has ended lasted.
func (i Incident) Length() time.Duration { return i.Until.Sub(i.Since) }

// Is reports whether two records are of the same incident.
func (i Incident) Is(other Incident) bool {
	return i.subject() == other.subject() && i.Since.Equal(other.Since)
}

// FullText is the text with the output, for the operator's own eyes.
func (i Incident) FullText() string {
	if i.Output == "" {
		return i.Text
	}
	return i.Text + "; its last output: " + strings.ReplaceAll(i.Output, "\n", " | ")
}

// Ended returns the incident with its end. outcome is a clause such as "HC-2 is back".
func (i Incident) Ended(until time.Time, outcome string) Incident {
	i.Until = latest(until.Round(time.Second), i.Since.Add(time.Second))
	i.Outcome = outcome + " after " + english.Duration(i.Length())
	return i
}

// subject is what an incident is about. It has one open incident at a time.
type subject struct {
	kind  Kind
	name  string
	owner int
	// match is set with owner, since each match numbers its owners anew.
	match string
}

func (i Incident) subject() subject {
	if i.Owner != 0 {
		return subject{kind: i.Kind.Worst(), owner: i.Owner, match: i.Match}
	}
	return subject{kind: i.Kind.Worst(), name: i.Name}
}

// Event records that the incident has begun, has become graver or has ended.
func (i Incident) Event(now time.Time) registry.Event {
	event := registry.Event{
		Time: now, Kind: registry.EventIncident, Text: i.Text, Match: i.Match, Owner: i.Owner, Name: i.Name,
		Incident: string(i.Kind), Since: i.Since, Output: i.Output,
	}
	if !i.IsOpen() {
		event.Kind = registry.EventIncidentEnded
		event.Text = i.Outcome
		event.Until = i.Until
		event.Output = ""
	}
	return event
}

// Incidents is a list of incidents in the order in which they were recorded.
type Incidents []Incident

// InEvents returns the incidents that some events record.
func InEvents(events []registry.Event) (incidents Incidents) {
	for _, event := range events {
		incidents.Hear(event)
	}
	return incidents
}

// Hear takes in an event, if that records an incident. Events may come twice, and in any order.
func (list *Incidents) Hear(event registry.Event) {
	if event.Kind != registry.EventIncident && event.Kind != registry.EventIncidentEnded {
		return
	}
	heard := Incident{Kind: Kind(event.Incident), Name: event.Name, Owner: event.Owner, Match: event.Match, Since: event.Since}
	at := list.Index(heard)
	if at < 0 {
		at = len(*list)
		*list = append(*list, heard)
	}
	known := &(*list)[at]
	switch {
	case event.Kind == registry.EventIncidentEnded:
		known.Until = event.Until
		known.Outcome = event.Text
	case known.Text == "" || heard.Kind == heard.Kind.Worst():
		known.Kind = heard.Kind
		known.Text = event.Text
		known.Output = event.Output
	}
}

// Index returns the place of an incident in the list, or -1.
func (list Incidents) Index(incident Incident) int {
	// An event is nearly always about a recent incident, and none lasts through this many others.
	const searched = 2000
	for at := len(list) - 1; at >= max(0, len(list)-searched); at-- {
		if list[at].Is(incident) {
			return at
		}
	}
	return -1
}

// Has reports whether the list has an incident of that kind.
func (list Incidents) Has(kind Kind) bool {
	return slices.ContainsFunc(list, func(i Incident) bool { return i.Kind == kind })
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
