package replica

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"hcd/registry"
)

// Refusal is an error for a change that is wrong in itself, so that trying again cannot help.
type Refusal struct{ error }

// commitLoop puts the writer's record and this node's events through Raft.
func (f *Replica) commitLoop() {
	var committed uint64
	for f.commit.next(f.ctx) {
		var entry registry.Entry
		f.change(func(now time.Time) {
			if entry.Events = f.journal.oldest(); f.tracker.Writing() && f.tracker.Revision() != committed {
				record := f.tracker.Record(now)
				entry.Match = &record
			}
		})
		if entry.Match == nil && len(entry.Events) == 0 {
			continue
		}
		// A restarted writer goes on from its checkpoint, which must not be behind the log.
		f.saveCheckpoint()
		if _, err := f.apply(f.ctx, entry); err == nil {
			if entry.Match != nil {
				committed = entry.Match.Revision
			}
			f.sent(entry.Events)
		}
		f.commit.wake()
	}
}

func (f *Replica) sent(events []registry.Event) {
	if len(events) == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.journal.forget(events[len(events)-1])
}

// apply commits an entry and returns the settings as they stand after it.
func (f *Replica) apply(ctx context.Context, entry registry.Entry) (registry.Settings, error) {
	f.mu.Lock()
	if known := f.tracker.Settings(); known.Version > f.registry.State().Settings.Version {
		entry.Settings = known
	}
	f.mu.Unlock()
	data, err := entry.Encode()
	if err == nil {
		data, err = f.node.Apply(ctx, data)
	}
	var result registry.Result
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		return result.Settings, err
	}
	f.change(func(time.Time) {
		// Raft tells a follower of a commit only with its next message.
		if f.tracker.AdoptSettings(result.Settings); entry.Change != nil {
			f.outbox.Settings = f.tracker.Settings()
		}
	})
	if result.Refusal != "" {
		return result.Settings, Refusal{errors.New(result.Refusal)}
	}
	return result.Settings, nil
}

// Change carries out an operator's write, and returns once it is committed.
// Without force, it does not drain the last HC that takes work.
func (f *Replica) Change(ctx context.Context, change registry.Change, force bool) (registry.Settings, error) {
	if err := change.Validate(); err != nil {
		return registry.Settings{}, Refusal{err}
	}
	change.ID, change.Time = rand.Text(), f.now()
	if change.Action == "drain" && !force {
		change.Keep = f.workers()
	}
	// What happened before the change must stand before it among the events.
	f.mu.Lock()
	earlier := f.journal.oldest()
	f.mu.Unlock()
	return f.apply(ctx, registry.Entry{Events: earlier, Change: &change})
}

// workers names the HCs that take work, or would if they were not drained.
func (f *Replica) workers() (names []string) {
	for _, hc := range f.view().HCs {
		if hc.State != "silent" {
			names = append(names, hc.Name)
		}
	}
	return names
}

// Settings reads the operators' settings through the log, so they are current.
func (f *Replica) Settings(ctx context.Context) (registry.Settings, error) {
	return f.apply(ctx, registry.Entry{})
}
