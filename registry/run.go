package registry

import "time"

// Run is what a game server's log says about one start of the program.
type Run struct {
	File         string        `json:"file"`
	Started      time.Time     `json:"started,omitzero"`
	Version      string        `json:"version,omitempty"`
	Crash        *Crash        `json:"crash,omitempty"`
	ScriptErrors []ScriptError `json:"script_errors"`
}

// Crash is the fault that ended a Run.
type Crash struct {
	Code    string `json:"code"`
	Address string `json:"address,omitempty"`
	Module  string `json:"module,omitempty"`
}

// ScriptError counts the errors of one kind at one place in a Run.
type ScriptError struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Text  string `json:"text"`
	Count int    `json:"count"`
	// New says that the run before this one is known, and did not have the error.
	New bool `json:"new,omitempty"`
}
