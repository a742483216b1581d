package replica

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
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

// sealed is a checkpoint's file. Without the checksum, one wrong digit in a
// version or a stamp would overrule every other node.
type sealed struct {
	Checksum uint32          `json:"checksum"`
	Data     json.RawMessage `json:"data"`
}

func (c checkpoint) write(path string) error {
	data, err := json.Marshal(c)
	if err == nil {
		data, err = json.Marshal(sealed{crc32.ChecksumIEEE(data), data})
	}
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

func readCheckpoint(path string) (saved checkpoint, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return saved, err
	}
	var file sealed
	if json.Unmarshal(data, &file) != nil || file.Checksum != crc32.ChecksumIEEE(file.Data) {
		return saved, errors.New(path + " fails its checksum")
	}
	err = json.Unmarshal(file.Data, &saved)
	return saved, err
}

func (f *Replica) loadCheckpoint() {
	saved, err := readCheckpoint(f.node.CheckpointPath())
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

func (f *Replica) saveLoop() {
	for f.save.next(f.ctx) {
		if !f.saveCheckpoint() {
			f.save.wake()
		}
	}
}

// saveCheckpoint writes what has changed, and reports whether the checkpoint is now current.
func (f *Replica) saveCheckpoint() bool {
	f.saving.Lock()
	defer f.saving.Unlock()
	var state checkpoint
	var current savedVersion
	f.change(func(now time.Time) {
		if current = f.progress().savedVersion; current != f.saved {
			state = checkpoint{f.tracker.Settings(), f.tracker.Record(now), slices.Clip(f.journal.unsent)}
		}
	})
	if current == f.saved {
		return true
	}
	err := state.write(f.node.CheckpointPath())
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		f.saveFault = fmt.Errorf("cannot write the checkpoint to the disk: %w", err)
		return false
	}
	f.saved, f.saveFault = current, nil
	return true
}
