package history

import (
	"math"
	"slices"
	"sort"
	"time"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/registry"
)

// Match is what is known of a match as a whole.
type Match struct {
	ID      string `json:"id"`
	World   string `json:"world,omitempty"`
	Mission string `json:"mission,omitempty"`
	Scripts string `json:"scripts,omitempty"`
	// Started is zero if a log does not say.
	Started time.Time `json:"started,omitzero"`
	// Seconds runs to the match's end, or else to the last sign of life from the game server.
	Seconds int    `json:"seconds"`
	State   State  `json:"state"`
	Result  string `json:"result,omitempty"`

	// Reporters lists the HCs that have figures, and Twins the connections that were not the first of their name.
	Reporters []Identity `json:"reporters,omitempty"`
	Twins     []Twin     `json:"twins,omitempty"`

	Work []delegation.Tally `json:"work,omitempty"`
	// ObserveMode says that hcd was in that mode when the match was last seen running.
	ObserveMode bool             `json:"observe_mode,omitempty"`
	Observed    Observed         `json:"observed,omitzero"`
	Timeouts    map[string]int   `json:"timeouts,omitempty"`
	Hooks       map[string]bool  `json:"hooks,omitempty"`
	Checks      []registry.Check `json:"checks,omitempty"`
	Placing     []string         `json:"placing,omitempty"`

	// JudgedFrom is the age from which incidents are known to be recorded. An older release recorded none.
	JudgedFrom *int `json:"judged_from,omitempty"`
	// Only logs and older histories have these.
	Pauses   []Pause   `json:"pauses,omitempty"`
	Troubles []Trouble `json:"troubles,omitempty"`
}

// State says whether a match is over, and how.
type State string

// The states of a Match.
const (
	Running State = "running"
	// Ended is a match whose end the mission announced.
	Ended State = "ended"
	// Stopped is a match that went quiet, or was replaced, with no end announced.
	Stopped State = "stopped"
	// Starting is a match whose log ends before its first minute does.
	Starting State = "starting"
	// Restarted is a match that was replaced within its first minute.
	Restarted State = "restarted"
	// Unfinished is a match that is still going on where its log ends.
	Unfinished State = "unfinished"
)

// Twin says which of several HCs of one name a connection was.
type Twin struct {
	Identity
	Owner int `json:"owner"`
}

// Identify returns the HC of a connection.
func (m *Match) Identify(name string, owner int) Identity {
	for _, twin := range slices.Backward(m.Twins) {
		if twin.Owner == owner && twin.Name == name {
			return twin.Identity
		}
	}
	return Identity{Name: name}
}

// Unjudged returns the age before which the match may have had incidents that nobody recorded.
func (m *Match) Unjudged() int {
	if m.JudgedFrom == nil {
		return math.MaxInt
	}
	return *m.JudgedFrom
}

// At returns the time at an age of the match.
func (m *Match) At(age int) time.Time { return m.Started.Add(time.Duration(age) * time.Second) }

// Pause is a time in which the game server was not heard.
type Pause struct {
	Time time.Time `json:"time"`
	// From and Until are seconds since the match began.
	From  int `json:"from"`
	Until int `json:"until"`
}

// Trouble is a finding that is already in words.
type Trouble struct {
	Kind string    `json:"kind"`
	Name string    `json:"name,omitempty"`
	Text string    `json:"text"`
	Time time.Time `json:"time,omitzero"`
	// Age is the seconds since the match began.
	Age int `json:"age"`
}

// WorkLost is the kind of Trouble that logs have.
const WorkLost = "work-lost"

// Event is an event, with its place in its match.
type Event struct {
	registry.Event
	// Age is the seconds since the match began.
	Age int `json:"age,omitempty"`
}

// Incident is an incident, with its place in a match. A log without time stamps gives only that place.
type Incident struct {
	health.Incident
	// Twin is as in an Identity.
	Twin int
	// Age is the seconds from the match's start to its own. It is negative if the incident came first.
	Age int
	// Seconds is its length, or 0 if it has not ended.
	Seconds int
}

// HC returns the HC that the incident is about.
func (i Incident) HC() Identity { return Identity{Name: i.Name, Twin: i.Twin} }

// Recording is all that a report is made from. The history and a log both give one.
type Recording struct {
	Match
	// FromLog says that the figures are a log's, which has one reading a minute at best.
	FromLog bool
	// Unnamed says that some HC goes by an id, because the log leaves its name open.
	Unnamed bool
	// Clock is the time of day at the match's start, where a log has times but no date.
	Clock *time.Duration
	// Step is the seconds that each sample covers.
	Step      int
	Samples   []Sample
	Events    []Event
	Incidents []Incident
	// Run is what the server's log says of the run in which the match was played, if that is known.
	Run *registry.Run
	// LastOfRun says that the run has ended, with no match after this one. PlannedEnd says that a supervisor ended it on purpose.
	LastOfRun, PlannedEnd bool
	// ReadyAfterGroups is how many observed groups a verdict needs.
	ReadyAfterGroups int
	// Notes tells the reader what the recording lacks.
	Notes []string
}

// LongestPause is the most seconds between two samples of a server that runs.
func (r *Recording) LongestPause() int {
	if r.FromLog {
		return 7 * 60 // a mission may log its fps only every five minutes, and later under load
	}
	return r.Step + 60
}

// During returns the samples from one age up to another, which it excludes.
func (r *Recording) During(from, until int) []Sample {
	at := func(age int) int {
		return sort.Search(len(r.Samples), func(i int) bool { return r.Samples[i].Age >= age })
	}
	return r.Samples[at(from):max(at(from), at(until))]
}
