package replica

import (
	"encoding/json"
	"maps"
	"reflect"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// recordEvery is how long the writer lets inputs go uncovered if no roster comes.
const recordEvery = 2 * ticksPerSecond

// message is what nodes tell each other outside Raft. It may be lost, doubled or overtaken.
type message struct {
	From string `json:"from,omitempty"`
	// Settings is the sender's copy. Fresh says that Raft has only just returned it.
	Settings *registry.Settings `json:"settings,omitempty"`
	Fresh    bool               `json:"fresh,omitempty"`
	// Saved says which settings the sender has in force and on its disk.
	Saved  *settingsID        `json:"saved,omitempty"`
	Match  *registry.Match    `json:"match,omitempty"`
	Inputs []delegation.Input `json:"calls,omitempty"`
	// Notes are the sender's own, by topic.
	Notes map[string]registry.Note `json:"notes,omitempty"`
}

func (m *message) encode() []byte {
	encoded, _ := json.Marshal(m) // cannot fail: every number in it is finite
	return encoded
}

// outbox is the core's state for sending.
type outbox struct {
	// next holds the settings and acknowledgements for the next message.
	next message
	// recordDue says that the writer must make a record; it made the last at recordedAt.
	recordDue, recordUnsent bool
	recordedAt              int
	// sentInput is the number of this node's last input that has gone out.
	sentInput uint64
	// notesDue holds the topics of this node's notes that have changed.
	notesDue map[string]bool

	records, resends, noteSends throttle
}

func newOutbox() outbox {
	return outbox{
		notesDue:  map[string]bool{},
		records:   throttle{period: ticksPerSecond / 2, burst: 8},
		resends:   throttle{period: ticksPerSecond, burst: 1},
		noteSends: throttle{period: ticksPerSecond, burst: 4},
	}
}

// nextMessage returns what the other nodes have yet to hear, or nil.
func (c *core) nextMessage(now time.Time) *message {
	m := c.next
	c.next = message{}
	if c.recordUnsent {
		m.Match = new(c.tracker.LastRecord(now))
		c.recordUnsent = false
	}
	m.Inputs = c.tracker.Inputs(now, c.name, c.sentInput)
	if len(m.Inputs) > 0 {
		c.sentInput = m.Inputs[len(m.Inputs)-1].Number
	}
	if len(c.notesDue) > 0 && c.allow(&c.noteSends, 0) {
		m.Notes = c.notes.of(c.name, now)
		maps.DeleteFunc(m.Notes, func(topic string, _ registry.Note) bool { return !c.notesDue[topic] })
		clear(c.notesDue)
	}
	if reflect.ValueOf(m).IsZero() {
		return nil
	}
	m.From = c.name
	return &m
}

// makeRecord is the only place where a record is made. The same one then goes to the peers, Raft and the disk.
func (c *core) makeRecord(now time.Time) {
	c.tracker.Record(now)
	c.recordDue = false
	c.recordUnsent = true
	c.recordedAt = c.ticks
}

func (c *core) recordWanted(last registry.Match) bool {
	changed := c.tracker.Uncovered() > 0 || c.tracker.Revision() != last.Revision
	return c.tracker.Writing() && (c.recordDue || changed && (c.stopping || c.ticks-c.recordedAt > recordEvery))
}

// greeting returns all that a node which has heard nothing needs.
func (c *core) greeting(now time.Time) *message {
	return &message{
		From: c.name, Settings: c.knownSettings(),
		Match: new(c.tracker.LastRecord(now)), Inputs: c.tracker.Inputs(now, "", 0), Notes: c.notes.of(c.name, now),
	}
}

// hear takes another node's message.
func (c *core) hear(now time.Time, m message) {
	if m.Settings != nil {
		c.hearSettings(*m.Settings, m.Fresh)
	}
	if m.Saved != nil {
		c.peersSaved[m.From] = *m.Saved
	}
	if m.Match != nil && c.takesRecord(now, m) {
		c.tracker.Adopt(now, *m.Match)
	}
	c.tracker.Take(now, m.Inputs)
	for topic, note := range m.Notes {
		c.notes.put(topic, m.From, note.Value, now.Add(-note.Age))
	}
}

// takesRecord reports whether a message's record may replace this node's.
func (c *core) takesRecord(now time.Time, m message) bool {
	// The writer's own copy has the best clock, also of a record that Raft brought first.
	return m.From == m.Match.Stamp.Writer || m.Match.Stamp.After(c.tracker.LastRecord(now).Stamp)
}

// nodeLost takes gossip's word that a node is down.
func (c *core) nodeLost(now time.Time, node string) {
	c.tracker.Advance(now)
	c.tracker.NodeLost(node)
	delete(c.peersSaved, node)
}
