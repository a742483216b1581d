package replica

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"hcd/delegation"
	"hcd/registry"
)

// files is what a node starts from, or what one save adds to that. Raft replays its
// log only once there is a leader, and holds nothing from while there was none.
type files struct {
	checkpoint *checkpoint
	// events are added to the file, unless they are to replace it.
	events        []storedEvent
	replaceEvents bool
}

// checkpoint is the content of checkpoint.json.
type checkpoint struct {
	// Settings is nil if the node did not know them.
	Settings *registry.Settings `json:"settings,omitempty"`
	Match    registry.Match     `json:"match"`
	Inputs   []delegation.Input `json:"inputs,omitempty"`
	// Unsent is where format 1 kept the events that were not yet committed.
	Unsent []registry.Event `json:"unsent,omitempty"`
}

// agedInputs adds the time since the checkpoint was written to its inputs' ages.
func (c checkpoint) agedInputs(now time.Time) []delegation.Input {
	inputs := slices.Clone(c.Inputs)
	for i := range inputs {
		inputs[i].Age += max(0, now.Sub(c.Match.Time))
	}
	return inputs
}

// storedEvent is a line of events.jsonl. An event of this node's own is there
// twice: with the id 0 once it is raised, and with its id once it is committed.
type storedEvent struct {
	Generation uint64         `json:"generation,omitempty"`
	Event      registry.Event `json:"event"`
}

// sealed gives a value a checksum. Without it, one wrong digit in a version or a
// stamp would overrule every other node.
type sealed struct {
	Checksum uint32          `json:"checksum"`
	Data     json.RawMessage `json:"data"`
}

func seal(value any) []byte {
	data, _ := json.Marshal(value) // cannot fail: every number in it is finite
	return fmt.Appendf(nil, `{"checksum":%d,"data":%s}`, crc32.ChecksumIEEE(data), data)
}

func unseal(stored []byte, value any) bool {
	var s sealed
	return json.Unmarshal(stored, &s) == nil && s.Checksum == crc32.ChecksumIEEE(s.Data) && json.Unmarshal(s.Data, value) == nil
}

func eventsPath(checkpointPath string) string {
	return filepath.Join(filepath.Dir(checkpointPath), "events.jsonl")
}

var errEventsFile = errors.New("its events")

// write saves the events first, since a checkpoint of format 1 may hold their only other copy.
func (f files) write(checkpointPath string) error {
	var lines []byte
	for _, event := range f.events {
		// The line end comes first, so that a line which a crash cut short spoils no other.
		lines = append(append(lines, '\n'), seal(event)...)
	}
	var err error
	if f.replaceEvents {
		err = atomic.WriteFile(eventsPath(checkpointPath), bytes.NewReader(lines))
	} else if len(lines) > 0 {
		err = appendFile(eventsPath(checkpointPath), lines)
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", errEventsFile, err)
	}
	if f.checkpoint != nil {
		err = errors.Join(err, atomic.WriteFile(checkpointPath, bytes.NewReader(seal(f.checkpoint))))
	}
	return err
}

func appendFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// readFiles returns all that is intact, and an error for what is corrupt. A missing file is no fault.
func readFiles(checkpointPath string) (stored files, err error) {
	lines, eventsErr := os.ReadFile(eventsPath(checkpointPath))
	for line := range bytes.FieldsFuncSeq(lines, func(r rune) bool { return r == '\n' }) {
		var event storedEvent
		if unseal(line, &event) {
			stored.events = append(stored.events, event)
		} else {
			eventsErr = errors.New("a line of " + eventsPath(checkpointPath) + " fails its checksum")
		}
	}
	stored.checkpoint, err = readCheckpoint(checkpointPath)
	return stored, errors.Join(slices.DeleteFunc([]error{err, eventsErr}, func(err error) bool { return errors.Is(err, fs.ErrNotExist) })...)
}

func readCheckpoint(path string) (*checkpoint, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var saved checkpoint
	if !unseal(data, &saved) {
		return nil, errors.New(path + " fails its checksum")
	}
	if info, err := os.Stat(path); err == nil && saved.Match.Time.IsZero() {
		saved.Match.Time = info.ModTime()
		saved.Match.ServerAt = saved.Match.RosterAt // format 1 notes neither
	}
	return &saved, nil
}
