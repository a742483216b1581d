// Package history stores matches: samples of their figures, their events and
// their outcomes. It is handed all of that, and judges none of it.
//
// Each node keeps its own file, outside Raft. Whatever goes wrong with that
// file costs only history, and never a pick.
package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"

	"hcd/internal/health"
)

// Store is safe for concurrent use. Record, Reported, Observed and Problem never wait for the disk.
type Store struct {
	inbox

	path    string
	config  Config
	log     *slog.Logger
	problem atomic.Pointer[problem]

	mu sync.Mutex
	// file is nil while it cannot be used, and fault then says why.
	file  *file
	fault error
	index

	// last is the latest snapshot that has been taken in, and current the latest match that one showed.
	last           health.Snapshot
	current        *record
	sampler        sampler
	lastSignOfLife time.Time

	// These wait for the next write. urgent says that a match is over, which is when a box is restarted.
	samples []Sample
	events  []heardEvent
	urgent  bool
}

// index is the part of the file that is kept in memory.
type index struct {
	// end is the position of the latest thing written, and lastNumber the highest number of a match.
	end        position
	lastNumber uint64
	matches    map[string]*record
	arrivals   int
	// sources holds the highest number of each source of events, since a start brings old events again.
	sources map[string]uint64
	// judging says that the fleet is known to record incidents, so it does for each match that is still to come.
	judging bool
}

// record is a match with its place in the file.
type record struct {
	Match
	place
	// AgeOffset is added to a view's age of the match, which begins again when a second server has pushed the match aside.
	AgeOffset float64 `json:"age_offset,omitempty"`

	// arrival orders matches that began in the same second.
	arrival int
	unsaved bool
	// The match was age seconds old at seen. Events are placed from there, since the clock may have jumped after Started.
	seen time.Time
	age  float64
	// watched says that this process has had a view of the match, and not only its events.
	watched bool
}

// place is the stretch of the file that holds a match's samples and events. It is zero until the match is written.
type place struct {
	First  position `json:"first"`
	Last   position `json:"last"`
	number uint64
}

type problem struct {
	text string
	// until is zero for a problem that lasts until a write works.
	until time.Time
}

var errClosed = errors.New("the history is closed")

// Open opens the history in a data directory. It cannot fail: while the file
// is of no use, the last hour is kept in memory, and Problem says why.
func Open(dir string, config Config, log *slog.Logger) *Store {
	s := &Store{path: filepath.Join(dir, FileName), config: config, log: log, index: newIndex()}
	s.open()
	return s
}

func newIndex() index { return index{matches: map[string]*record{}, sources: map[string]uint64{}} }

// Problem says what is wrong with the history, if anything.
func (s *Store) Problem() string {
	if p := s.problem.Load(); p != nil && (p.until.IsZero() || time.Now().Before(p.until)) {
		return p.text
	}
	return ""
}

// Close writes what is left.
func (s *Store) Close() {
	s.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeFile(errClosed)
}

func (s *Store) closeFile(why error) {
	if s.file != nil {
		s.file.abandon()
	}
	s.file = nil
	s.fault = why
}

func (s *Store) open() {
	s.fault = s.load()
	if errors.Is(s.fault, errDamaged) {
		s.startAfresh(s.fault)
	}
	s.noteOutcome(s.fault)
}

// load opens the file and takes its index. What waits to be written goes on waiting.
func (s *Store) load() error {
	f, err := openFile(s.path)
	if err != nil {
		return err
	}
	stored := newIndex()
	if err := catch(func() error { return f.db.View(stored.read) }); err != nil {
		f.abandon()
		return err
	}
	for id, match := range s.matches {
		if match.watched && (match.unsaved || match == s.current) {
			match.replace(stored.matches[id])
			stored.add(match)
		}
	}
	s.file = f
	s.index = stored

	waiting := s.events
	s.events = nil
	for _, event := range waiting {
		s.addEvent(event) // the file may have it already
	}
	return nil
}

// replace makes a record stand in for the file's record of the same match, which may be nil.
func (r *record) replace(stored *record) {
	r.unsaved = true
	r.place = place{}
	if stored != nil {
		r.place = stored.place
		r.Started = stored.Started
		r.JudgedFrom = cmp.Or(stored.JudgedFrom, r.JudgedFrom)
	}
}

func (x *index) read(tx *bbolt.Tx) error {
	for _, name := range [][]byte{detailBucket, minuteBucket, eventBucket} {
		if key, value := tx.Bucket(name).Cursor().Last(); key != nil {
			mustBeIntact(key, value)
			x.end = max(x.end, keyPosition(key))
		}
	}
	return errors.Join(
		tx.Bucket(matchBucket).ForEach(func(key, sealed []byte) error {
			match := &record{place: place{number: keyNumber(key)}}
			if value, intact := unseal(key, sealed); intact && json.Unmarshal(value, match) == nil {
				match.seen = match.Started
				x.add(match)
				x.judging = x.judging || match.JudgedFrom != nil
				x.end = max(x.end, match.Last)
				x.lastNumber = max(x.lastNumber, match.number)
			}
			return nil
		}),
		tx.Bucket(sourceBucket).ForEach(func(source, number []byte) error {
			x.sources[string(source)] = keyNumber(number)
			return nil
		}),
	)
}

func (x *index) add(match *record) {
	x.arrivals++
	match.arrival = x.arrivals
	x.matches[match.ID] = match
}

// startAfresh sets a damaged file aside, and starts a new one.
func (s *Store) startAfresh(damage error) {
	s.closeFile(damage)
	target, err := setAside(s.path)
	if err != nil {
		s.fault = fmt.Errorf("it is damaged, and cannot be moved away: %w", err)
		return
	}
	s.log.Warn("the history was damaged, and starts afresh", "error", damage, "moved_to", target)
	s.problem.Store(&problem{
		text:  "the history was damaged and has started afresh; the old file is " + target,
		until: time.Now().Add(time.Hour),
	})
	s.fault = s.load()
}

func (s *Store) failing() bool {
	p := s.problem.Load()
	return p != nil && p.until.IsZero()
}

// noteOutcome keeps Problem up to date after an attempt to open or write the file.
func (s *Store) noteOutcome(err error) {
	switch failing := s.failing(); {
	case err != nil:
		if !failing {
			s.log.Warn("the history cannot be saved", "file", s.path, "error", err)
		}
		s.problem.Store(&problem{text: fmt.Sprintf("the history cannot be saved in %s: %v", s.path, err)})
	case failing:
		s.problem.Store(nil)
	}
}

// transact runs a Bolt transaction, and gives up a file that it finds unusable. The caller holds the lock.
func (s *Store) transact(kind func(*bbolt.DB, func(*bbolt.Tx) error) error, work func(*bbolt.Tx) error) error {
	if s.file == nil {
		return s.fault
	}
	err := catch(func() error { return kind(s.file.db, work) })
	switch {
	case errors.Is(err, errDamaged):
		s.startAfresh(err)
	case err != nil && s.file.isUnmapped():
		s.closeFile(err)
		s.open()
	}
	return err
}
