package replica

import (
	"encoding/json"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// message is what nodes tell each other outside Raft. Each part is harmless
// when it comes late, and the writer's next record makes up for one that is lost.
type message struct {
	Settings registry.Settings `json:"settings,omitzero"`
	Match    *registry.Match   `json:"match,omitempty"`
	// Calls keep their order, since a report settles only the picks before it.
	Calls []call `json:"calls,omitempty"`
}

// call is one thing that a game told a node.
type call struct {
	Placements []delegation.Placement `json:"placements,omitempty"`
	Report     *delegation.Report     `json:"report,omitempty"`
	Hangup     *delegation.Hangup     `json:"hangup,omitempty"`
}

func (m *message) empty() bool { return m.Settings.Version == 0 && len(m.Calls) == 0 }

func (m *message) add(c call) { m.Calls = append(m.Calls, c) }

func (m *message) encode() []byte {
	encoded, _ := json.Marshal(m) // cannot fail: every number in it is finite
	return encoded
}

// forwardLoop passes on what games have told this node.
func (f *Replica) forwardLoop() {
	for f.forward.next(f.ctx) {
		f.mu.Lock()
		news := f.outbox
		f.outbox = message{}
		f.mu.Unlock()
		if !news.empty() && !f.node.Alone() {
			f.node.Broadcast(news.encode())
		}
	}
}

// publishLoop sends the writer's record to the others, with or without a leader.
func (f *Replica) publishLoop() {
	for f.publish.next(f.ctx) {
		if f.writing() && !f.node.Alone() {
			record := f.whole().encode()
			f.node.Broadcast(record)
			f.pause(restAfter(record))
		}
	}
}

// restAfter keeps a match that is far beyond the usual size from taking a whole core.
func restAfter(record []byte) time.Duration { return time.Duration(len(record)) * time.Microsecond }

func (f *Replica) writing() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.Writing()
}

// whole returns all that a node which has heard nothing needs.
func (f *Replica) whole() *message {
	var m message
	f.change(func(now time.Time) {
		record := f.tracker.Record(now)
		m.Settings, m.Match = f.tracker.Settings(), &record
	})
	return &m
}

// hear takes another node's message.
func (f *Replica) hear(m message) {
	f.change(func(now time.Time) {
		f.tracker.AdoptSettings(m.Settings)
		if m.Match != nil {
			f.tracker.Adopt(now, *m.Match)
		}
		for _, c := range m.Calls {
			for _, placement := range c.Placements {
				f.tracker.Place(now, placement)
			}
			if c.Report != nil {
				_, _ = f.tracker.Report(now, *c.Report) // the sender has checked it against its own limit
			}
			if c.Hangup != nil {
				f.tracker.Hangup(*c.Hangup)
			}
		}
	})
}
