// Package history remembers matches: samples of their figures, their events and
// their outcomes. Each node keeps its own file, outside Raft. Whatever goes wrong
// with that file costs only history, and never a pick.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
)

// History is safe for concurrent use.
type History struct {
	path   string
	config Config
	log    *slog.Logger

	observed observations
	// problem can be read while the disk hangs.
	problem atomic.Pointer[problem]

	mu sync.Mutex
	// file is nil while it cannot be used, and fault then says why.
	file  *file
	fault error
	memory
}

// memory is the file's index, and what is not yet written.
type memory struct {
	at position
	// matches is in the order of their numbers, and current is the one of the latest sample.
	matches []*record
	byID    map[string]*record
	current *record
	sampler sampler
	// sources holds the highest number of each source of events, since a start brings old events again.
	sources map[string]uint64

	rows   []row
	events []eventRow
	// urgent says that a match is over, which is when a box is restarted.
	urgent bool
}

// record is a match, with the stretch of the file that holds its samples and events.
type record struct {
	Match
	First position `json:"first"`
	Last  position `json:"last"`
	// Picks counts those that are in samples. FPSCounts has each game's reports by their fps, until the next match.
	Picks     int                    `json:"picks,omitempty"`
	FPSCounts map[string]map[int]int `json:"fps_counts,omitempty"`
	// Uncounted says that FPSCounts would cover only a part of the match, and stays empty.
	Uncounted bool `json:"uncounted,omitempty"`

	number  uint64
	unsaved bool
	// filed says that the record has all that a file knew of the match.
	filed bool
	// firstHeard is Seconds at the first look, if the match was running then.
	firstHeard int
	// The match was age seconds old at seen. Events are placed from there, since the clock may have jumped after Started.
	seen time.Time
	age  float64
}

type problem struct {
	text string
	// until is zero for a problem that lasts until a write works.
	until time.Time
}

// Open opens the history in a data directory. It cannot fail: while the file
// is of no use, the last hour is kept in memory, and Problem says why.
func Open(dir string, config Config, log *slog.Logger) *History {
	h := &History{path: filepath.Join(dir, FileName), config: config, log: log, memory: newMemory()}
	h.open()
	return h
}

func newMemory() memory { return memory{byID: map[string]*record{}, sources: map[string]uint64{}} }

// Problem says what is wrong with the history, if anything.
func (h *History) Problem() string {
	if p := h.problem.Load(); p != nil && (p.until.IsZero() || time.Now().Before(p.until)) {
		return p.text
	}
	return ""
}

// Close writes what is left.
func (h *History) Close() {
	h.Flush()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.file != nil {
		h.file.abandon()
	}
	h.file, h.fault = nil, errClosed
}

var errClosed = errors.New("the history is closed")

func (h *History) open() {
	if h.fault = h.load(); errors.Is(h.fault, errDamaged) {
		h.replace(h.fault)
	}
	h.noteOutcome(h.fault)
}

// load opens the file, and adds to its index what is in memory.
func (h *History) load() error {
	f, err := openFile(h.path)
	if err != nil {
		return err
	}
	index := newMemory()
	if err := catch(func() error { return f.db.View(index.read) }); err != nil {
		f.abandon()
		return err
	}
	index.adopt(h.memory)
	h.file, h.memory = f, index
	return nil
}

func (m *memory) read(tx *bbolt.Tx) error {
	for _, name := range [][]byte{detailBucket, minuteBucket, eventBucket} {
		if key, value := tx.Bucket(name).Cursor().Last(); key != nil {
			mustBeSound(key, value)
			m.at = max(m.at, keyPosition(key))
		}
	}
	return errors.Join(
		tx.Bucket(matchBucket).ForEach(func(key, sealed []byte) error {
			match := &record{number: keyNumber(key), filed: true}
			if value, sound := unseal(key, sealed); sound && json.Unmarshal(value, match) == nil {
				match.seen = match.Started
				m.matches, m.byID[match.ID], m.at = append(m.matches, match), match, max(m.at, match.Last)
			}
			return nil
		}),
		tx.Bucket(sourceBucket).ForEach(func(source, number []byte) error {
			m.sources[string(source)] = keyNumber(number)
			return nil
		}),
	)
}

// replace sets a damaged file aside, and starts a new one.
func (h *History) replace(damage error) {
	if h.file != nil {
		h.file.abandon()
		h.file = nil
	}
	target, err := setAside(h.path)
	if err != nil {
		h.fault = fmt.Errorf("it is damaged, and cannot be moved away: %w", err)
		return
	}
	h.log.Warn("the history was damaged, and starts afresh", "error", damage, "moved_to", target)
	text := "the history was damaged and has started afresh; the old file is " + target
	h.problem.Store(&problem{text, time.Now().Add(time.Hour)})
	h.fault = h.load()
}

func (h *History) failing() bool {
	p := h.problem.Load()
	return p != nil && p.until.IsZero()
}

// noteOutcome keeps Problem up to date after an attempt to open or write the file.
func (h *History) noteOutcome(err error) {
	switch failing := h.failing(); {
	case err != nil:
		if !failing {
			h.log.Warn("the history cannot be saved", "file", h.path, "error", err)
		}
		h.problem.Store(&problem{text: fmt.Sprintf("the history cannot be saved in %s: %v", h.path, err)})
	case failing:
		h.problem.Store(nil)
	}
}

// transact runs a Bolt transaction. The caller holds the lock.
func (h *History) transact(kind func(*bbolt.DB, func(*bbolt.Tx) error) error, work func(*bbolt.Tx) error) error {
	if h.file == nil {
		return h.fault
	}
	err := catch(func() error { return kind(h.file.db, work) })
	if errors.Is(err, errDamaged) {
		h.replace(err)
	}
	return err
}

// view and update serve the buckets that other files of this package keep.
func (h *History) view(read func(*bbolt.Tx) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.transact((*bbolt.DB).View, read)
}

func (h *History) update(write func(*bbolt.Tx) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.transact((*bbolt.DB).Update, write)
}
