package logstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-msgpack/v2/codec"
	"github.com/hashicorp/raft"
)

// Create begins a log in dir, in place of what an earlier attempt may have left.
func Create(dir string, members raft.Configuration, state []byte) error {
	for _, name := range Files {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	s, err := Open(filepath.Join(dir, File), func() {})
	if err != nil {
		return err
	}
	defer s.Close()
	_ = s.SetUint64(TermKey, 1)
	if state == nil {
		return s.StoreLog(&raft.Log{Index: 1, Term: 1, Type: raft.LogConfiguration, Data: raft.EncodeConfiguration(members)})
	}
	snapshots, err := openSnapshots(dir)
	if err != nil {
		return err
	}
	// At index 2, since a follower can be told of no entry before the first.
	_, nowhere := raft.NewInmemTransport("")
	sink, err := snapshots.Create(raft.SnapshotVersionMax, 2, 1, members, 1, nowhere)
	if err != nil {
		return err
	}
	return cmp.Or(snapshot(state).Persist(sink), context.Cause(s.Failed))
}

// Salvage loads a machine with the newest intact snapshot in dir, and every intact entry after it.
func Salvage(dir string, machine Machine) error {
	meta, state, err := newestSoundSnapshot(dir)
	if err != nil {
		return err
	}
	if err := machine.Restore(state); err != nil {
		return err
	}
	entries, _, err := soundEntries(filepath.Join(dir, File))
	for _, entry := range entries {
		if entry.Index > meta.Index && entry.Type == raft.LogCommand {
			machine.Apply(entry.Data)
		}
	}
	return err
}

// WasAlone reports whether the store in dir is intact, and that of a fleet of one.
func WasAlone(dir string) bool {
	meta, _, _ := newestSoundSnapshot(dir)
	entries, whole, _ := soundEntries(filepath.Join(dir, File))
	members := meta.Configuration
	for _, entry := range entries {
		if entry.Index > meta.Index && entry.Type == raft.LogConfiguration {
			members = raft.DecodeConfiguration(entry.Data)
		}
	}
	return whole && len(entries) > 0 && entries[0].Index <= meta.Index+1 && len(members.Servers) == 1
}

func newestSoundSnapshot(dir string) (raft.SnapshotMeta, []byte, error) {
	snapshots, err := openSnapshots(dir)
	if err != nil {
		return raft.SnapshotMeta{}, nil, err
	}
	list, err := snapshots.List()
	for _, meta := range list {
		_, content, err := snapshots.Open(meta.ID)
		if err == nil {
			defer content.Close()
			state, err := io.ReadAll(content)
			return *meta, state, err
		} else if outOfReach(err) {
			return raft.SnapshotMeta{}, nil, err
		}
	}
	return raft.SnapshotMeta{}, nil, err
}

// soundEntries returns the entries that pass their checksums, oldest first, and whether the file is undamaged.
func soundEntries(path string) (entries []raft.Log, whole bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	s, err := Open(path, func() {})
	if err != nil {
		return carve(data), false, nil
	}
	defer s.Close()
	first, _ := s.FirstIndex()
	last, _ := s.LastIndex()
	for index := first; index <= last; index++ {
		var entry raft.Log
		if s.GetLog(index, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries, true, nil
}

// carve finds entries in the bytes of a file that Bolt cannot open. Freed pages
// may hold entries that a later leader replaced, and their terms give them away.
func carve(data []byte) (entries []raft.Log) {
	start := []byte("\x86\xaaAppendedAt") // of a raft.Log in MessagePack
	found := map[uint64]raft.Log{}
	for at := bytes.Index(data, start); at >= 0; at = bytes.Index(data, start) {
		var entry raft.Log
		err := codec.NewDecoderBytes(data[at:], new(codec.MsgpackHandle)).Decode(&entry)
		if err == nil && bytes.Equal(entry.Extensions, checksum(&entry)) && entry.Term > found[entry.Index].Term {
			found[entry.Index] = entry
		}
		data = data[at+len(start):]
	}
	for _, index := range slices.Sorted(maps.Keys(found)) {
		if len(entries) == 0 || found[index].Term >= entries[len(entries)-1].Term {
			entries = append(entries, found[index])
		}
	}
	return entries
}
