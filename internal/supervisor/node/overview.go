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
		var hcs []supervisor.Supervised
		state := supervisor.Supervisor{Node: node}
		if note := notes[node]; json.Unmarshal(note.Value, &hcs) == nil {
			state.Running, state.Age = note.Age < supervisorStoppedAfter, new(note.Age.Round(time.Millisecond).Seconds())
		} else {
			for _, name := range settings.Supervisors[node] {
				hcs = append(hcs, supervisor.Supervised{Name: name, State: supervisor.Waiting})
			}
		}
		for _, hc := range hcs {
			hc.Node, hc.Stale, hc.Restarting = node, !state.Running, settings.Restarting(hc.Name)
			overview.Supervised = append(overview.Supervised, hc)
		}
		overview.Supervisors = append(overview.Supervisors, state)
	}
	return overview
}
