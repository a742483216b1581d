package agent

import (
	"encoding/json"
	"sync/atomic"

	"hcd/internal/history"
)

// recorder is the history as the bridge sees it.
type recorder struct {
	*history.Store
	monitor *Monitor
	// began and ended hold the id of the last match that did.
	began, ended atomic.Value
}

// Playing and Ended take a snapshot once each for a match, so that the history has it however soon the next follows.
func (r *recorder) Playing(match string) { r.once(&r.began, match) }
func (r *recorder) Ended(match string)   { r.once(&r.ended, match) }

func (r *recorder) once(last *atomic.Value, match string) {
	if last.Swap(match) != match {
		r.monitor.Snapshot()
	}
}

// observedTopic is that of the note in which the game server's node shares what it has observed.
const observedTopic = "observed"

type observedNote struct {
	Match string `json:"match"`
	history.Observed
}

// shareObserved gives every node the counts of observe mode, which only the game server's node is told.
func (a *Agent) shareObserved() {
	match := a.Fleet.Outline().Match
	var highest history.Observed
	for _, note := range a.Fleet.Notes(observedTopic) {
		var shared observedNote
		err := json.Unmarshal(note.Value, &shared)
		if err == nil && shared.Match == match && shared.Groups > highest.Groups {
			highest = shared.Observed
		}
	}
	own := a.History.MergeObserved(match, highest)
	if own.Groups > highest.Groups {
		a.Fleet.SetNote(observedTopic, observedNote{Match: match, Observed: own})
	}
}
