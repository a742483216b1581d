package history

import (
	"time"

	"hcd/delegation"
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
	State   string `json:"state"`
	Result  string `json:"result,omitempty"`

	// Pauses lists the times in which the game server was not heard.
	Pauses []Pause `json:"pauses,omitempty"`
	// Troubles lists those that neither the samples nor the events show.
	Troubles []Trouble `json:"troubles,omitempty"`
	// MedianFPS is that of each game's reports, by ServerKey or HCKey. A log's samples are its reports, so it has none.
	MedianFPS map[string]int `json:"median_fps,omitempty"`

	Work []delegation.Tally `json:"work,omitempty"`
	// ObserveMode says that hcd was in that mode when the match was last seen running.
	ObserveMode bool            `json:"observe_mode,omitempty"`
	Observed    Observed        `json:"observed,omitzero"`
	Timeouts    map[string]int  `json:"timeouts,omitempty"`
	Hooks       map[string]bool `json:"hooks,omitempty"`
	// Checks are the scripts' self-checks, as last seen.
	Checks []registry.Check `json:"checks,omitempty"`
}

// Pause is a time in which the game server hung, or this node was stopped or cut off.
type Pause struct {
	Time time.Time `json:"time"`
	// From and Until are seconds since the match began.
	From  int `json:"from"`
	Until int `json:"until"`
}

// Trouble is something that went wrong, as of the first sign of it.
type Trouble struct {
	Kind string    `json:"kind"`
	Name string    `json:"name,omitempty"`
	Text string    `json:"text"`
	Time time.Time `json:"time,omitzero"`
	// Age is the seconds since the match began.
	Age int `json:"age"`
}

// The kinds of Trouble.
const (
	HCMissing = "hc-missing"
	WorkLost  = "work-lost"
)

// The states of a Match.
const (
	Running = "running"
	// Ended is a match whose end the mission announced.
	Ended = "ended"
	// Stopped is a match that went quiet, or was replaced, with no end announced.
	Stopped = "stopped"
	// Starting is a match whose log ends before its first minute does.
	Starting = "starting"
	// Restarted is a match that was replaced within its first minute.
	Restarted = "restarted"
	// Unfinished is a match that is still going on where its log ends.
	Unfinished = "unfinished"
)

// Event is an event, with its place in its match.
type Event struct {
	registry.Event
	// Age is the seconds since the match began.
	Age int `json:"age,omitempty"`
}

// Recording is all that a report is made from. The history and a log both give one.
type Recording struct {
	Match
	// FromLog says that the figures are a log's, which has one reading a minute at best.
	FromLog bool
	// Unnamed says that some HC goes by an id, because the log leaves its name open.
	Unnamed bool
	// Step is the seconds that each sample covers.
	Step    int
	Samples []Sample
	Events  []Event
	// ReadyAfterGroups is how many observed groups a verdict needs.
	ReadyAfterGroups int
	// Notes tells the reader what the recording lacks.
	Notes []string
}
