package logstore

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/raft"
)

// Stamp tells one entry from another. For Raft the index and the term are
// enough, but a node that is restored from a copy may use both a second time.
type Stamp struct {
	Index uint64 `json:"i"`
	Term  uint64 `json:"t"`
	// Sum is the entry's checksum, or 0 if only a snapshot has the entry.
	Sum uint32 `json:"s,omitempty"`
}

// stamps mirrors the log in memory.
type stamps struct {
	mu      sync.Mutex
	entries map[uint64]Stamp
	// snapshot is the last entry that the newest snapshot covers.
	snapshot Stamp
	// last is the latest entry's index, and grown is closed when another follows.
	last  uint64
	grown chan struct{}
}

func (st *stamps) add(entry *raft.Log) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.entries[entry.Index] = Stamp{entry.Index, entry.Term, binary.BigEndian.Uint32(checksum(entry))}
	close(st.grown)
	st.last = entry.Index
	st.grown = make(chan struct{})
}

// Growth returns the index of the latest entry, and a channel that the next one closes.
func (s *Store) Growth() (last uint64, grown <-chan struct{}) {
	s.stamps.mu.Lock()
	defer s.stamps.mu.Unlock()
	return s.stamps.last, s.stamps.grown
}

func (st *stamps) remove(first, last uint64) {
	st.mu.Lock()
	defer st.mu.Unlock()
	maps.DeleteFunc(st.entries, func(index uint64, _ Stamp) bool { return first <= index && index <= last })
}

func (st *stamps) newestSnapshot() Stamp {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.snapshot
}

// followSnapshot takes note of a new snapshot, and drops the part of the log that does not lead up to it.
func (s *Store) followSnapshot(newest Stamp) error {
	s.stamps.mu.Lock()
	own := s.stamps.entries[newest.Index]
	if newest.Index >= s.stamps.snapshot.Index {
		s.stamps.snapshot = newest
	}
	s.stamps.mu.Unlock()
	first, _ := s.FirstIndex()
	if own.Term == newest.Term || first == 0 || first > newest.Index {
		return nil
	}
	return s.DeleteRange(first, newest.Index)
}

// History is what a store holds, in brief.
type History struct {
	// Stamps are those of the log and of the newest snapshot, in order.
	Stamps []Stamp `json:"stamps"`
	// Committed is the highest index that is known to be committed.
	Committed uint64 `json:"committed"`
}

// History returns the store's history, given an index that is known to be committed.
func (s *Store) History(committed uint64) History {
	s.stamps.mu.Lock()
	defer s.stamps.mu.Unlock()
	all := slices.Collect(maps.Values(s.stamps.entries))
	snapshot := s.stamps.snapshot
	if _, logged := s.stamps.entries[snapshot.Index]; !logged && snapshot.Index > 0 {
		all = append(all, snapshot)
	}
	slices.SortFunc(all, func(a, b Stamp) int { return cmp.Compare(a.Index, b.Index) })
	return History{all, max(committed, snapshot.Index)}
}

// Diverges returns an index at which a follower's history differs from its
// leader's in a way that Raft cannot mend, or 0. That takes a leader which has
// forgotten something, as one does whose data directory was put back from a copy.
func (h History) Diverges(leader History) uint64 {
	theirs := map[uint64]Stamp{}
	var last uint64
	for _, stamp := range leader.Stamps {
		theirs[stamp.Index] = stamp
		last = stamp.Index
	}
	for _, own := range h.Stamps {
		other, found := theirs[own.Index]
		lost := own.Index <= h.Committed && (own.Index > last || found && other.Term != own.Term)
		reused := other.Term == own.Term && other.Sum != own.Sum && other.Sum != 0 && own.Sum != 0
		if lost || reused {
			return own.Index
		}
	}
	return 0
}
