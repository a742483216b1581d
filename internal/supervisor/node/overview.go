package node

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"hcd/internal/supervisor"
	"hcd/registry"
)

const (
	// Topic is that of the note in which a node shares what its supervisor has said.
	Topic = "supervised"
	// supervisorStoppedAfter is five missed reports.
	supervisorStoppedAfter = 10 * time.Second
)

// Note is what a node shares of its supervisor's latest report.
type Note struct {
	HCs    []supervisor.Supervised  `json:"hcs"`
	Server *supervisor.ServerStatus `json:"server,omitempty"`
}

// Overview joins the supervisors that the settings expect with those whose notes have come.
func Overview(shared []registry.Note, settings registry.Settings) supervisor.Overview {
	notes := map[string]registry.Note{}
	for node := range settings.Supervisors {
		notes[node] = registry.Note{}
	}
	for _, note := range shared {
		if _, expected := notes[note.Node]; expected || note.Age < supervisorStoppedAfter {
			notes[note.Node] = note
		}
	}
	overview := supervisor.Overview{Supervised: []supervisor.Supervised{}, Supervisors: []supervisor.Supervisor{}}
	for _, node := range slices.Sorted(maps.Keys(notes)) {
		var said Note
		state := supervisor.Supervisor{Node: node}
		if note := notes[node]; json.Unmarshal(note.Value, &said) == nil {
			state.Running = note.Age < supervisorStoppedAfter
			state.Age = new(note.Age.Round(time.Millisecond).Seconds())
		} else {
			said = expectedOf(node, settings)
		}
		overview.Supervisors = append(overview.Supervisors, state)
		for _, hc := range said.HCs {
			hc.Node = node
			hc.Stale = !state.Running
			overview.Supervised = append(overview.Supervised, withRestart(hc, settings))
		}
		// After a move to another host, the old supervisor's note may linger.
		if chosen := overview.SupervisedServer; said.Server != nil && (chosen == nil || chosen.Stale && state.Running) {
			said.Server.Node = node
			said.Server.Stale = !state.Running
			overview.SupervisedServer = said.Server
		}
	}
	return overview
}

// expectedOf stands in for the note of a supervisor that has not been heard.
func expectedOf(node string, settings registry.Settings) (note Note) {
	for _, name := range settings.Supervisors[node] {
		note.HCs = append(note.HCs, supervisor.Supervised{Name: name, State: supervisor.Waiting})
	}
	if settings.ServerNode == node {
		note.Server = &supervisor.ServerStatus{State: supervisor.ServerHeld, Reason: "its supervisor does not report"}
	}
	return note
}

// withRestart adds the steps of a restart that come before the supervisor's own.
func withRestart(hc supervisor.Supervised, settings registry.Settings) supervisor.Supervised {
	hc.Restarting = settings.Restarting(hc.Name)
	restart, isItsTurn := settings.RestartOf(hc.Name)
	switch {
	case !hc.Restarting:
		hc.RestartStep = ""
		hc.RestartDeadline = time.Time{}
	case !isItsTurn:
		hc.RestartStep = supervisor.RestartQueued
	case hc.RestartStep == "":
		hc.RestartStep = supervisor.RestartDraining
		hc.RestartDeadline = restart.Due
	}
	return hc
}
