package replica

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"hcd/internal/supervisor"
	"hcd/registry"
)

const (
	supervisedTopic = "supervised"
	// supervisorStoppedAfter is five missed reports.
	supervisorStoppedAfter = 10 * time.Second
)

// SetSupervised shares what this node's supervisor has just said of its HCs.
func (r *Replica) SetSupervised(hcs []supervisor.Supervised) { r.SetNote(supervisedTopic, hcs) }

// supervised joins the supervisors that the settings expect with those that report.
func (r *Replica) supervised(settings registry.Settings) supervisor.Overview {
	notes := map[string]Note{}
	for node := range settings.Supervisors {
		notes[node] = Note{}
	}
	for _, note := range r.Notes(supervisedTopic) {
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

// KnowsSettings reports whether this node can tell which drains and maintenance are in force.
func (r *Replica) KnowsSettings() (known bool) {
	r.locked(func(c *core, _ time.Time) { known = c.known })
	return known
}
