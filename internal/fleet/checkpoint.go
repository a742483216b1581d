package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"hcd/registry"
)

// checkpoint is what a node starts from. Raft replays its log only once there
// is a leader, and holds nothing that happened while there was none.
type checkpoint struct {
	Settings registry.Settings `json:"settings"`
	Match    registry.Match    `json:"match"`
	Unsent   []registry.Event  `json:"unsent,omitempty"`
}

func (f *Fleet) loadCheckpoint() {
	var saved checkpoint
	data, err := os.ReadFile(f.node.CheckpointPath())
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			f.log.Warn("cannot read the checkpoint; going by the log alone", "error", err)
		}
		return
	}
	f.change(func(now time.Time) {
		f.tracker.AdoptSettings(saved.Settings)
		f.tracker.Restore(now, saved.Match)
		f.journal.unsent = saved.Unsent
	})
}

func (f *Fleet) saveLoop() {
	var saved lasting
	for f.save.next(f.ctx) {
		f.mu.Lock()
		current := f.noticed.lasting
		f.mu.Unlock()
		if current == saved {
			continue
		}
		if f.saveCheckpoint() {
			saved = current
		} else {
			f.save.wake()
		}
	}
}

func (f *Fleet) saveCheckpoint() (saved bool) {
	var state checkpoint
	f.change(func(now time.Time) {
		state = checkpoint{f.tracker.Settings(), f.tracker.Record(now), slices.Clip(f.journal.unsent)}
	})
	data, err := json.Marshal(state)
	if err == nil {
		err = atomic.WriteFile(f.node.CheckpointPath(), bytes.NewReader(data))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.saveFault = nil; err != nil {
		f.saveFault = fmt.Errorf("cannot write the checkpoint to the disk: %w", err)
	}
	return err == nil
}
