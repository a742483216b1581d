package history

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"hcd/internal/health"
	"hcd/internal/replica"
	"hcd/registry"
)

const (
	// lookEvery is how often events, and the reports that other nodes got, are taken in.
	lookEvery = time.Second
	// FlushEvery bounds what a crash can lose.
	FlushEvery = 45 * time.Second
	// maxBacklog is how many events may wait in memory for the next write.
	maxBacklog = 500
	// maxLooks is how many looks may wait, as they do while the disk hangs.
	maxLooks = 2000
	// observedTopic is that of the note in which the game server's node shares what it has observed.
	observedTopic = "observed"
)

// Recorder feeds a History from a running node.
type Recorder struct {
	*History
	fleet    *replica.Replica
	snapshot func() health.Snapshot
	now      func() time.Time

	updating sync.Mutex
	news     *replica.Subscription

	// looks waits for the next update, in the order of time. Games add to it, so its lock is never held for a disk.
	looking sync.Mutex
	looks   []look
}

// NewRecorder returns a recorder, which Run sets going.
func NewRecorder(h *History, fleet *replica.Replica, snapshot func() health.Snapshot, now func() time.Time) *Recorder {
	r := &Recorder{History: h, fleet: fleet, snapshot: snapshot, now: now, news: fleet.Subscribe()}
	h.RecordEvents(now(), r.news.Next()) // earlier matches come first
	return r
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
		if r.Update(); r.writeDue() {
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
	r.updating.Lock()
	defer r.updating.Unlock()
	assessment := r.snapshot()
	r.looking.Lock()
	latest := look{now: r.now(), view: r.fleet.View()}
	looks := append(r.looks, latest)
	r.looks = nil
	r.looking.Unlock()

	for _, l := range looks {
		r.record(l, assessment.Incidents)
	}
	r.RecordEvents(latest.now, r.news.Next())
	if own, ahead := r.catchUp(r.fleet.Notes(observedTopic)); ahead {
		r.fleet.SetNote(observedTopic, own)
	}
	return latest.now
}

// Heard notes the match right after a game's call, so that not even the shortest dip is
// missed. owner is that of a report, or else 0. It touches only memory.
func (r *Recorder) Heard(owner int) {
	r.looking.Lock()
	defer r.looking.Unlock()
	if len(r.looks) < maxLooks {
		r.looks = append(r.looks, look{r.now(), r.fleet.View(), owner})
	}
}

// Observed takes a group that the mission has placed. It touches only memory.
func (r *Recorder) Observed(match string, size, missionOwner, hcdOwner int) {
	if view := r.fleet.View(); view.Match == match {
		r.Observe(view, size, missionOwner, hcdOwner)
	}
}

type observedNote struct {
	Match string `json:"match"`
	Observed
}

// catchUp takes the highest count that a node has shared for the current match, and says whether its own is higher.
func (h *History) catchUp(notes []registry.Note) (own observedNote, ahead bool) {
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

// writeDue reports whether a write should not wait for its time. While writes fail, they all do.
func (h *History) writeDue() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.failing() && (h.urgent || len(h.events) > maxBacklog)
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
