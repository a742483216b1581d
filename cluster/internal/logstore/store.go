// Package logstore keeps Raft's log and snapshots on a disk that may fail, fill or damage them.
package logstore

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// File holds the log, the term and the vote.
const File = "raft.db"

// lockTimeout bounds the wait for a lock of Bolt's.
const lockTimeout = 2 * time.Second

// Files names all that a store has in a data directory.
var Files = []string{File, snapshotsDir}

// ErrDamaged says that the data is wrong, as opposed to out of reach.
var ErrDamaged = errors.New("the stored data is damaged")

// Patience is how long the disk may take over one write, at the least.
const Patience = 4 * time.Second

// ErrHung says that a write is taking longer.
var ErrHung = fmt.Errorf("a write has been hanging for %v or more", Patience)

// TermKey is where Raft keeps its term, which it saves before anything else.
var TermKey = []byte("CurrentTerm")

// Store is Raft's log and stable store. Raft panics when it cannot save its
// term, and Bolt on a damaged page, and either would take the bridge down too.
// So the store catches every fault itself, and after the first one writes no more.
type Store struct {
	bolt *raftboltdb.BoltStore
	// fence cuts Raft off from the network.
	fence func()
	// Failed ends at the first fault, which is its cause.
	Failed context.Context
	fail   context.CancelCauseFunc
	// Proven is set once a log entry has been written, or the file synced.
	Proven atomic.Bool

	// Patience is how long a write may take. KeepWaiting is then asked, if set,
	// and the write fails unless it agrees. Set both before the store is used.
	Patience    time.Duration
	KeepWaiting func() bool
	// writing counts the writes under way, and overdue those of them that have used up Patience.
	writing, overdue atomic.Int32

	stamps stamps
	// idle counts the calls of Exercise since the last write.
	idle atomic.Int32
}

// Open checks all of the file at path. It calls fence at the first fault after that.
func Open(path string, fence func()) (*Store, error) {
	s := &Store{fence: fence, Patience: Patience, stamps: stamps{entries: map[uint64]Stamp{}, grown: make(chan struct{})}}
	s.Failed, s.fail = context.WithCancelCause(context.Background())
	var file *os.File
	err := Catch(func() (err error) {
		indexes, err := checkFile(path)
		if err != nil {
			return err
		}
		s.bolt, err = raftboltdb.New(raftboltdb.Options{Path: path, BoltOptions: &bbolt.Options{
			Timeout: lockTimeout,
			OpenFile: func(name string, flag int, mode fs.FileMode) (*os.File, error) {
				file, err = os.OpenFile(name, flag, mode)
				return file, err
			},
		}})
		if err != nil {
			return err
		}
		// Raft itself would come to an old entry only when another node needs it.
		for _, index := range indexes {
			var entry raft.Log
			if err := s.GetLog(index, &entry); err != nil || s.Damage() != nil {
				return cmp.Or(s.Damage(), fmt.Errorf("%w: log entry %d is lost", ErrDamaged, index))
			}
			s.stamps.add(&entry)
		}
		return nil
	})
	if err != nil && s.bolt != nil {
		s.Close()
	} else if err != nil && file != nil {
		file.Close() // a panic leaves it open
	}
	return s, err
}

// Catch turns a panic, or a fault in mapped memory, into ErrDamaged.
func Catch(operation func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return operation()
}

// timely runs an operation, and leaves it behind if it hangs. It waits in
// steps, so that time in which the whole process was frozen counts as only one.
func (s *Store) timely(operation func() error) error {
	const steps = 8
	s.writing.Add(1)
	defer s.writing.Add(-1)
	done := make(chan error, 1)
	go func() { done <- Catch(operation) }()
	for range steps {
		select {
		case err := <-done:
			return err
		case <-time.After(s.Patience / steps):
		}
	}
	s.Proven.Store(false)
	s.overdue.Add(1)
	defer s.overdue.Add(-1)
	if s.KeepWaiting == nil || !s.KeepWaiting() {
		return ErrHung
	}
	select {
	case err := <-done:
		return err
	case <-s.Failed.Done():
		return ErrHung
	}
}

// Hanging reports whether a write is overdue, and still waited for.
func (s *Store) Hanging() bool { return s.overdue.Load() > 0 }

func (s *Store) stop(cause error) {
	s.fence()
	s.fail(cause)
}

// Abandon ends the wait for a write that hangs, and refuses any more.
func (s *Store) Abandon() { s.fail(bolterrors.ErrDatabaseNotOpen) }

// MarkDamaged stops the store as damaged, for a fault that only others can see.
func (s *Store) MarkDamaged(why string) { s.stop(fmt.Errorf("%w: %s", ErrDamaged, why)) }

// Exercise syncs the file at every third call without a write, so that a disk
// that hangs is found before a write needs it. It does not wait.
func (s *Store) Exercise() {
	if s.writing.Load() == 0 && s.idle.Add(1) == 3 {
		go func() { s.Proven.Store(s.write(s.bolt.Sync) == nil) }()
	}
}

// Damage returns what was found wrong with the stored data, if anything.
func (s *Store) Damage() error {
	if err := context.Cause(s.Failed); errors.Is(err, ErrDamaged) {
		return err
	}
	return nil
}

func (s *Store) read(operation func() error) error {
	if err := s.Damage(); err != nil {
		return err
	}
	err := Catch(operation)
	if errors.Is(err, ErrDamaged) {
		s.stop(err)
	}
	return err
}

func (s *Store) write(operation func() error) error {
	if s.Failed.Err() == nil {
		s.idle.Store(0)
		if err := s.timely(operation); err != nil {
			s.stop(err)
		}
	}
	return context.Cause(s.Failed)
}

// Close does not wait for ever, since a panic or a hanging write leaves a lock of Bolt's held.
func (s *Store) Close() {
	s.Abandon()
	closed := make(chan error, 1)
	go func() { closed <- Catch(s.bolt.Close) }()
	select {
	case <-closed:
	case <-time.After(lockTimeout / 2):
	}
}

// checksum covers an entry, since Bolt checks only its own meta pages.
func checksum(entry *raft.Log) []byte {
	head := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte{byte(entry.Type)}, entry.Index), entry.Term)
	return sum(head, entry.Data)
}

func sum(head, body []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, body))
}

func (s *Store) StoreLog(entry *raft.Log) error { return s.StoreLogs([]*raft.Log{entry}) }

func (s *Store) StoreLogs(entries []*raft.Log) error {
	sealed := make([]*raft.Log, len(entries))
	for i, entry := range entries {
		copied := *entry
		copied.Extensions = checksum(entry)
		sealed[i] = &copied
	}
	err := s.write(func() error { return s.bolt.StoreLogs(sealed) })
	s.Proven.Store(err == nil)
	if err == nil {
		for _, entry := range entries {
			s.stamps.add(entry)
		}
	}
	return err
}

// GetLog gives an empty entry for a damaged one, where an error would make Raft
// panic. The fence keeps it from other nodes, and FSM applies nothing after it.
func (s *Store) GetLog(index uint64, entry *raft.Log) error {
	err := s.read(func() error {
		err := s.bolt.GetLog(index, entry)
		if errors.Is(err, raft.ErrLogNotFound) || errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
			return err
		}
		if err != nil || entry.Index != index || !slices.Equal(entry.Extensions, checksum(entry)) {
			return fmt.Errorf("%w: log entry %d fails its checksum", ErrDamaged, index)
		}
		entry.Extensions = nil
		return nil
	})
	if errors.Is(err, ErrDamaged) {
		*entry = raft.Log{Index: index, Type: raft.LogNoop}
		err = nil
	}
	// A follower checks the leader's previous entry against its log alone, and
	// would refuse for ever what follows its snapshot (hashicorp/raft#205). This
	// stand-in is never sent, since the entry before it is missing too.
	if snapshot := s.stamps.newestSnapshot(); errors.Is(err, raft.ErrLogNotFound) && index == snapshot.Index && index > 1 {
		*entry = raft.Log{Index: index, Term: snapshot.Term, Type: raft.LogNoop}
		err = nil
	}
	return err
}

func (s *Store) DeleteRange(first, last uint64) error {
	s.stamps.remove(first, last)
	return s.write(func() error { return s.bolt.DeleteRange(first, last) })
}

func (s *Store) FirstIndex() (uint64, error) { return readValue(s, s.bolt.FirstIndex) }
func (s *Store) LastIndex() (uint64, error)  { return readValue(s, s.bolt.LastIndex) }

func (s *Store) Get(key []byte) ([]byte, error) {
	return readValue(s, func() ([]byte, error) {
		sealed, err := s.bolt.Get(key)
		if err != nil {
			return nil, err
		}
		return unseal(key, sealed)
	})
}

// unseal checks a term or a vote against the checksum that it begins with.
func unseal(key, sealed []byte) ([]byte, error) {
	if len(sealed) < crc32.Size || !slices.Equal(sealed[:crc32.Size], sum(key, sealed[crc32.Size:])) {
		return nil, fmt.Errorf("%w: %.20q fails its checksum", ErrDamaged, key)
	}
	return sealed[crc32.Size:], nil
}

func (s *Store) GetUint64(key []byte) (uint64, error) {
	value, err := s.Get(key)
	if err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(value), nil
}

func readValue[T any](s *Store, get func() (T, error)) (value T, err error) {
	err = s.read(func() (err error) {
		value, err = get()
		return err
	})
	return value, err
}

// Set hides a failure from Raft. That is safe because of the fence: no other
// node ever hears of a term or a vote that was not saved.
func (s *Store) Set(key, value []byte) error {
	_ = s.write(func() error { return s.bolt.Set(key, append(sum(key, value), value...)) })
	return nil
}

func (s *Store) SetUint64(key []byte, value uint64) error {
	return s.Set(key, binary.BigEndian.AppendUint64(nil, value))
}
