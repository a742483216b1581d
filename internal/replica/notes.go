package replica

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"hcd/registry"
)

// notes goes by topic, and then by node.
type notes map[string]map[string]datedNote

type datedNote struct {
	value json.RawMessage
	at    time.Time
}

// put ignores a note that a later one has overtaken.
func (n notes) put(topic, node string, value json.RawMessage, at time.Time) {
	if n[topic] == nil {
		n[topic] = map[string]datedNote{}
	}
	if !at.Before(n[topic][node].at) {
		n[topic][node] = datedNote{value, at}
	}
}

// of returns one node's notes, by topic.
func (n notes) of(node string, now time.Time) map[string]registry.Note {
	own := map[string]registry.Note{}
	for topic, byNode := range n {
		if note, set := byNode[node]; set {
			own[topic] = registry.Note{Node: node, Age: now.Sub(note.at), Value: note.value}
		}
	}
	return own
}

// SetNote replaces this node's note on a topic, and tells the others within a
// second. The value must encode as JSON; nil takes the note away.
func (r *Replica) SetNote(topic string, value any) {
	encoded, err := json.Marshal(value)
	if err != nil {
		r.log.Error("cannot encode a note", "topic", topic, "error", err)
		return
	}
	r.update(func(c *core, now time.Time) {
		delete(c.notes[topic], c.name)
		c.notes.put(topic, c.name, encoded, now)
		c.notesDue[topic] = true
	})
}

// Notes returns every node's note on a topic, this one's too, in the order of their names.
func (r *Replica) Notes(topic string) (list []registry.Note) {
	r.locked(func(c *core, now time.Time) {
		for _, node := range slices.Sorted(maps.Keys(c.notes[topic])) {
			if note := c.notes[topic][node]; string(note.value) != "null" {
				list = append(list, registry.Note{Node: node, Age: now.Sub(note.at), Value: note.value})
			}
		}
	})
	return list
}
