package fleet

import (
	"encoding/json"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// message is what nodes tell each other outside Raft. Each part is harmless
// when it comes late, and the writer's next record makes up for one that is lost.
type message struct {
	Settings   registry.Settings      `json:"settings,omitzero"`
	Match      *registry.Match        `json:"match,omitempty"`
	Placements []delegation.Placement `json:"placements,omitempty"`
	Reports    []delegation.Report    `json:"reports,omitempty"`
	Hangups    []delegation.Hangup    `json:"hangups,omitempty"`
}

func (m *message) empty() bool {
	return m.Settings.Version == 0 && len(m.Placements)+len(m.Reports)+len(m.Hangups) == 0
}

// addReport keeps only the highest report of each HC.
func (m *message) addReport(report delegation.Report) {
	i := slices.IndexFunc(m.Reports, func(r delegation.Report) bool { return r.Match == report.Match && r.Owner == report.Owner })
	if i < 0 {
		m.Reports = append(m.Reports, report)
	} else if report.Supersedes(m.Reports[i].Report) {
		m.Reports[i] = report
	}
}

func (m *message) encode() []byte {
	encoded, _ := json.Marshal(m) // cannot fail: every number in it is finite
	return encoded
}

// forwardLoop passes on what games have told this node.
func (f *Fleet) forwardLoop() {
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
func (f *Fleet) publishLoop() {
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

func (f *Fleet) writing() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.Writing()
}

// whole returns all that a node which has heard nothing needs.
func (f *Fleet) whole() *message {
	var m message
	f.change(func(now time.Time) {
		record := f.tracker.Record(now)
		m.Settings, m.Match = f.tracker.Settings(), &record
	})
	return &m
}

// hear takes another node's message.
func (f *Fleet) hear(m message) {
	f.change(func(now time.Time) {
		f.tracker.AdoptSettings(m.Settings)
		if m.Match != nil {
			f.tracker.Adopt(now, *m.Match)
		}
		for _, placement := range m.Placements {
			f.tracker.Place(now, placement)
		}
		for _, report := range m.Reports {
			_, _ = f.tracker.Report(now, report) // the sender has checked it against its own limit
		}
		for _, hangup := range m.Hangups {
			f.tracker.Hangup(hangup)
		}
	})
}
