package history

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"hcd/internal/monitor/alert"
	"hcd/internal/replica"
	"hcd/registry"
)

const (
	// lookEvery is as often as games beat, so a sample has the worst of each step.
	lookEvery = time.Second
	// FlushEvery bounds what a crash can lose.
	FlushEvery = 45 * time.Second
	// maxBacklog is how many events may wait in memory for the next write.
	maxBacklog = 500
	// observedTopic is that of the note in which the game server's node shares what it has observed.
	observedTopic = "observed"
)

// Recorder feeds a History from a running node.
type Recorder struct {
	*History
	fleet   *replica.Replica
	monitor *alert.Monitor
	now     func() time.Time

	// looking keeps looks in the order of their times.
	looking sync.Mutex
	news    *replica.Subscription
}

// NewRecorder returns a recorder, which Run sets going.
func NewRecorder(h *History, fleet *replica.Replica, monitor *alert.Monitor, now func() time.Time) *Recorder {
	monitor.AddCheck(h.Problem)
	return &Recorder{History: h, fleet: fleet, monitor: monitor, now: now, news: fleet.Subscribe()}
}

// Run records until ctx ends.
func (r *Recorder) Run(ctx context.Context) {
	looks, flushes := time.Tick(lookEvery), time.Tick(FlushEvery)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-looks:
		case <-flushes:
			r.save()
		}
		if r.Update(); r.backlog() > maxBacklog {
			r.save()
		}
	}
	r.save()
}

func (r *Recorder) save() {
	r.number(r.fleet.Events())
	r.Flush()
}

// Update brings the history up to the present, and returns that time. It writes nothing to disk.
func (r *Recorder) Update() time.Time {
	r.looking.Lock()
	defer r.looking.Unlock()
	status, assessment := r.monitor.Status()
	now := r.now()
	r.RecordEvents(now, r.news.Next())
	r.Record(now, status.View, assessment.Incidents...)
	if own, ahead := r.catchUp(r.fleet.Notes(observedTopic)); ahead {
		r.fleet.SetNote(observedTopic, own)
	}
	return now
}

// Observed takes a group that the mission has placed. It touches only memory.
func (r *Recorder) Observed(match string, size, missionOwner, hcdOwner int) {
	if view := r.fleet.Status().View; view.Match == match {
		r.Observe(view, size, missionOwner, hcdOwner)
	}
}

type observedNote struct {
	Match string `json:"match"`
	Observed
}

// catchUp takes the highest count that a node has shared for the current match, and says whether its own is higher.
func (h *History) catchUp(notes []replica.Note) (own observedNote, ahead bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	match, highest := h.current, Observed{}
	if match == nil {
		return own, false
	}
	for _, note := range notes {
		var shared observedNote
		if json.Unmarshal(note.Value, &shared) == nil && shared.Match == match.ID && shared.Groups > highest.Groups {
			highest = shared.Observed
		}
	}
	if highest.Groups > match.Observed.Groups {
		match.Observed, match.unsaved = highest, true
	}
	return observedNote{match.ID, match.Observed}, match.Observed.Groups > highest.Groups
}

// backlog counts the events that wait for a write, unless writes are failing.
func (h *History) backlog() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failing() {
		return 0
	}
	return len(h.events)
}

// number gives the events that are not yet written the ids that Raft has since given them.
func (h *History) number(committed []registry.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, event := range h.events {
		if event.ID != 0 {
			continue
		}
		for _, known := range slices.Backward(committed) {
			if known.Source == event.Source && known.Number == event.Number {
				h.events[i].ID = known.ID
				break
			}
		}
	}
}
