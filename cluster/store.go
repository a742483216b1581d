package cluster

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

var errDamaged = errors.New("the stored data is damaged")

// termKey is where Raft keeps its term, which it saves before anything else.
var termKey = []byte("CurrentTerm")

// store is Raft's log and stable store. Raft panics when it cannot save its
// term, and Bolt on a damaged page, and either would take the bridge down too.
// So the store catches every fault itself, and after the first one writes no more.
type store struct {
	bolt *raftboltdb.BoltStore
	// fence cuts Raft off from the network.
	fence func()
	// failed ends at the first fault, which is its cause.
	failed context.Context
	fail   context.CancelCauseFunc
	// proven is set once a log entry has been written.
	proven atomic.Bool
}

func openStore(path string, fence func()) (*store, error) {
	s := &store{fence: fence}
	s.failed, s.fail = context.WithCancelCause(context.Background())
	var file *os.File
	err := catch(func() (err error) {
		indexes, err := checkFile(path)
		if err != nil {
			return err
		}
		s.bolt, err = raftboltdb.New(raftboltdb.Options{Path: path, BoltOptions: &bbolt.Options{
			Timeout: callTimeout,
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
			if err := s.GetLog(index, new(raft.Log)); err != nil || s.damage() != nil {
				return cmp.Or(s.damage(), fmt.Errorf("%w: log entry %d is lost", errDamaged, index))
			}
		}
		return nil
	})
	if err != nil && s.bolt != nil {
		s.close()
	} else if err != nil && file != nil {
		file.Close() // a panic leaves it open
	}
	return s, err
}

// catch turns a panic, or a fault in mapped memory, into errDamaged.
func catch(operation func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	return operation()
}

// damage returns what was found wrong with the stored data, if anything.
func (s *store) damage() error {
	if err := context.Cause(s.failed); errors.Is(err, errDamaged) {
		return err
	}
	return nil
}

func (s *store) read(operation func() error) error {
	if err := s.damage(); err != nil {
		return err
	}
	err := catch(operation)
	if errors.Is(err, errDamaged) {
		s.fence()
		s.fail(err)
	}
	return err
}

func (s *store) write(operation func() error) error {
	if s.failed.Err() == nil {
		if err := catch(operation); err != nil {
			s.fence()
			s.fail(err)
		}
	}
	return context.Cause(s.failed)
}

// close does not wait for ever, since a panic in Bolt can leave a lock held.
func (s *store) close() {
	closed := make(chan error, 1)
	go func() { closed <- catch(s.bolt.Close) }()
	select {
	case <-closed:
	case <-time.After(callTimeout):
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

func (s *store) StoreLog(entry *raft.Log) error { return s.StoreLogs([]*raft.Log{entry}) }

func (s *store) StoreLogs(entries []*raft.Log) error {
	sealed := make([]*raft.Log, len(entries))
	for i, entry := range entries {
		copied := *entry
		copied.Extensions = checksum(entry)
		sealed[i] = &copied
	}
	err := s.write(func() error { return s.bolt.StoreLogs(sealed) })
	s.proven.Store(err == nil)
	return err
}

// GetLog gives an empty entry for a damaged one, where an error would make Raft
// panic. The fence keeps it from other nodes, and fsm applies nothing after it.
func (s *store) GetLog(index uint64, entry *raft.Log) error {
	err := s.read(func() error {
		err := s.bolt.GetLog(index, entry)
		if errors.Is(err, raft.ErrLogNotFound) || errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
			return err
		}
		if err != nil || entry.Index != index || !slices.Equal(entry.Extensions, checksum(entry)) {
			return fmt.Errorf("%w: log entry %d fails its checksum", errDamaged, index)
		}
		entry.Extensions = nil
		return nil
	})
	if errors.Is(err, errDamaged) {
		*entry, err = raft.Log{Index: index, Type: raft.LogNoop}, nil
	}
	return err
}

func (s *store) DeleteRange(first, last uint64) error {
	return s.write(func() error { return s.bolt.DeleteRange(first, last) })
}

func (s *store) FirstIndex() (uint64, error) { return readValue(s, s.bolt.FirstIndex) }
func (s *store) LastIndex() (uint64, error)  { return readValue(s, s.bolt.LastIndex) }

func (s *store) Get(key []byte) ([]byte, error) {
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
		return nil, fmt.Errorf("%w: %.20q fails its checksum", errDamaged, key)
	}
	return sealed[crc32.Size:], nil
}

func (s *store) GetUint64(key []byte) (uint64, error) {
	value, err := s.Get(key)
	if err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(value), nil
}

func readValue[T any](s *store, get func() (T, error)) (value T, err error) {
	err = s.read(func() (err error) {
		value, err = get()
		return err
	})
	return value, err
}

// Set hides a failure from Raft. That is safe because of the fence: no other
// node ever hears of a term or a vote that was not saved.
func (s *store) Set(key, value []byte) error {
	_ = s.write(func() error { return s.bolt.Set(key, append(sum(key, value), value...)) })
	return nil
}

func (s *store) SetUint64(key []byte, value uint64) error {
	return s.Set(key, binary.BigEndian.AppendUint64(nil, value))
}
