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

// ID tells an incident from all others.
type ID struct {
	kind  Kind
	name  string
	owner int
	since int64
}

// ID is the same in every record of an incident.
func (i Incident) ID() ID {
	return ID{kind: i.Kind.Worst(), name: i.Name, owner: i.Owner, since: i.Since.Unix()}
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
	incidents.Hear(events...)
	return incidents
}

// Hear takes in those events that record an incident. They may come twice, and in
// any order. Earlier copies of the list stay as they were.
func (list *Incidents) Hear(events ...registry.Event) {
	if !slices.ContainsFunc(events, recordsIncident) {
		return
	}
	incidents := slices.Clone(*list)
	places := map[ID]int{}
	for place, incident := range incidents {
		places[incident.ID()] = place
	}
	for _, event := range events {
		if !recordsIncident(event) {
			continue
		}
		heard := incidentIn(event)
		if _, known := places[heard.ID()]; !known {
			places[heard.ID()] = len(incidents)
			incidents = append(incidents, heard)
		}
		incident := &incidents[places[heard.ID()]]
		switch {
		case event.Kind == registry.EventIncidentEnded:
			incident.Until = event.Until
			incident.Outcome = event.Text
		case incident.Text == "" || heard.Kind == heard.Kind.Worst():
			incident.Kind = heard.Kind
			incident.Text = event.Text
			incident.Output = event.Output
		}
	}
	*list = incidents
}

// incidentIn returns the incident that an event is about, without its texts and its end.
func incidentIn(event registry.Event) Incident {
	return Incident{Kind: Kind(event.Incident), Name: event.Name, Owner: event.Owner, Match: event.Match, Since: event.Since}
}

func recordsIncident(event registry.Event) bool {
	return event.Kind == registry.EventIncident || event.Kind == registry.EventIncidentEnded
}

// Find returns the incident with that id.
func (list Incidents) Find(id ID) (Incident, bool) {
	return find(list, func(i Incident) bool { return i.ID() == id })
}

// Has reports whether the list has an incident of that kind.
func (list Incidents) Has(kind Kind) bool {
	return slices.ContainsFunc(list, func(i Incident) bool { return i.Kind == kind })
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func find[T any](items []T, fits func(T) bool) (item T, found bool) {
	if at := slices.IndexFunc(items, fits); at >= 0 {
		return items[at], true
	}
	return item, false
}
