package history

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"hcd/registry"
)

const (
	// FlushEvery bounds what a crash can lose.
	FlushEvery = 45 * time.Second
	// maxBacklog is how many events may wait for that time.
	maxBacklog = 500
	// maxUnsavedSamples is how many wait in memory while the file cannot be written.
	maxUnsavedSamples = 3600 / Step
)

// Run writes what has been recorded from time to time, until ctx ends.
func (s *Store) Run(ctx context.Context) {
	checks := time.Tick(time.Second)
	flushes := time.Tick(FlushEvery)
	for {
		select {
		case <-ctx.Done():
			return
		case <-flushes:
			s.Flush()
		case <-checks:
			if s.writeDue() {
				s.Flush()
			}
		}
	}
}

// writeDue reports whether a write should not wait for its time. While writes fail, they all do.
func (s *Store) writeDue() bool {
	s.lock()
	defer s.mu.Unlock()
	return !s.failing() && (s.urgent || len(s.events) > maxBacklog)
}

// Flush writes what has been recorded, and drops what is too old.
func (s *Store) Flush() {
	s.lock()
	defer s.mu.Unlock()
	if errors.Is(s.fault, errClosed) {
		return
	}
	if s.file == nil {
		s.open()
	}
	if len(s.samples)+len(s.events)+len(s.unsavedMatches()) == 0 {
		return
	}
	err := s.write()
	if errors.Is(err, errDamaged) {
		err = s.fault // a new file has taken its place
	}
	s.noteOutcome(err)
	s.samples = latest(s.samples, maxUnsavedSamples)
	s.events = latest(s.events, registry.MaxEvents)
}

func (x *index) unsavedMatches() (unsaved []*record) {
	for _, match := range x.matches {
		if match.unsaved {
			unsaved = append(unsaved, match)
		}
	}
	return unsaved
}

// write gives all that waits its place in the file, and forgets it once it is there.
func (s *Store) write() error {
	var cut position
	sampleKeys, eventPlaces, end := s.placeAll()
	err := s.transact((*bbolt.DB).Update, func(tx *bbolt.Tx) (err error) {
		// Pruning goes first, since Bolt's cursors are reliable only on what a transaction has not changed.
		cut, err = s.prune(tx)
		if err != nil {
			return err
		}
		return errors.Join(
			putSamples(tx.Bucket(detailBucket), sampleKeys, s.samples, Step),
			putSamples(tx.Bucket(minuteBucket), sampleKeys, s.samples, MinuteStep),
			s.putEvents(tx, eventPlaces),
			s.putMatches(tx.Bucket(matchBucket), cut),
		)
	})
	if err != nil {
		return err
	}
	s.end = end
	s.samples = nil
	s.events = nil
	s.urgent = false
	maps.DeleteFunc(s.matches, func(_ string, match *record) bool { return s.expired(match, cut) })
	for _, match := range s.matches {
		match.unsaved = false
	}
	return nil
}

// placeAll returns the key of each sample that waits, the position of each event, and the new end of the file.
func (s *Store) placeAll() (sampleKeys [][]byte, eventPlaces []position, end position) {
	at := s.end
	for i := range s.samples {
		at = at.next(s.samples[i].Time)
		sampleKeys = append(sampleKeys, at.key(s.cover(s.matches[s.samples[i].Match], at)))
	}
	end = at
	at = s.end
	for _, event := range s.events {
		at = at.next(event.heard)
		s.cover(s.matches[event.Match], at)
		eventPlaces = append(eventPlaces, at)
	}
	end = max(end, at)
	for _, match := range s.unsavedMatches() {
		if match.number == 0 {
			s.cover(match, end)
		}
	}
	return sampleKeys, eventPlaces, end
}

// cover stretches a match's place over a position, and returns the match's number: 0 for no match.
func (x *index) cover(match *record, at position) uint64 {
	if match == nil {
		return 0
	}
	if match.number == 0 {
		x.lastNumber++
		match.place = place{First: at, number: x.lastNumber}
	}
	match.First = min(match.First, at)
	match.Last = max(match.Last, at)
	match.unsaved = true
	return match.number
}

func (s *Store) expired(match *record, cut position) bool {
	return match.Last < cut && match != s.current
}

// putSamples merges samples to a step and appends them. The first may belong to the last one stored.
func putSamples(bucket *bbolt.Bucket, keys [][]byte, samples []Sample, step int) error {
	rowKey, value := bucket.Cursor().Last()
	row := new(decoder).decode(rowKey, value)
	rowKey = slices.Clone(rowKey)
	bucket.FillPercent = 1
	for i := range samples {
		if row != nil && keyNumber(rowKey) == keyNumber(keys[i]) && row.Time/int64(step) == samples[i].Time/int64(step) {
			row.merge(&samples[i])
		} else {
			rowKey = keys[i]
			row = new(samples[i].clone())
			if _, err := bucket.NextSequence(); err != nil {
				return err
			}
		}
		if err := bucket.Put(rowKey, encodeSample(rowKey, row)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) putEvents(tx *bbolt.Tx, places []position) error {
	bucket := tx.Bucket(eventBucket)
	bucket.FillPercent = 1
	for i, event := range s.events {
		number, err := bucket.NextSequence()
		if err != nil {
			return err
		}
		key := places[i].key(number)
		value, err := encodeEvent(key, event.Event, s.cover(s.matches[event.Match], places[i]))
		if err != nil {
			continue // only a time past the year 9999 has no JSON
		}
		if err := bucket.Put(key, value); err != nil {
			return err
		}
		if event.Source != "" {
			if err := tx.Bucket(sourceBucket).Put([]byte(event.Source), numberKey(event.Number)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) putMatches(bucket *bbolt.Bucket, cut position) error {
	var faults []error
	for _, match := range s.matches {
		if s.expired(match, cut) {
			faults = append(faults, bucket.Delete(numberKey(match.number)))
		} else if match.unsaved {
			key := numberKey(match.number)
			if value, unwritable := json.Marshal(match); unwritable == nil {
				faults = append(faults, bucket.Put(key, seal(key, value)))
			}
		}
	}
	return errors.Join(faults...)
}
