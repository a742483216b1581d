package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"hcd/registry"
)

// maxUnsavedRows is how many samples wait in memory while the file cannot be written.
const maxUnsavedRows = 3600 / Step

// Flush writes what has been recorded, and drops what is too old.
func (h *History) Flush() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if errors.Is(h.fault, errClosed) {
		return
	}
	if h.file == nil {
		h.open()
	}
	if len(h.rows) == 0 && len(h.events) == 0 && !slices.ContainsFunc(h.matches, func(m *record) bool { return m.unsaved }) {
		return
	}
	var cut position
	err := h.transact((*bbolt.DB).Update, func(tx *bbolt.Tx) (err error) {
		// Pruning goes first, since Bolt's cursors are reliable only on what a transaction has not changed.
		if cut, err = h.prune(tx); err != nil {
			return err
		}
		return errors.Join(putRows(tx.Bucket(detailBucket), h.rows, Step), putRows(tx.Bucket(minuteBucket), h.rows, MinuteStep),
			putEvents(tx, h.events), h.putMatches(tx.Bucket(matchBucket), cut))
	})
	if errors.Is(err, errDamaged) {
		err = h.fault
	} else if err == nil {
		h.saved(cut)
	}
	h.noteOutcome(err)
	h.rows = h.rows[max(0, len(h.rows)-maxUnsavedRows):]
	h.events = h.events[max(0, len(h.events)-registry.MaxEvents):]
}

func (m *memory) saved(cut position) {
	m.rows, m.events, m.urgent = nil, nil, false
	m.matches = slices.DeleteFunc(m.matches, func(match *record) bool {
		if match.unsaved, match.filed = false, true; m.expired(match, cut) {
			delete(m.byID, match.ID)
		}
		return m.expired(match, cut)
	})
}

func (m *memory) expired(match *record, cut position) bool {
	return match.Last < cut && match != m.current
}

// putRows merges samples to a step and appends them. The first may belong to the last one stored.
func putRows(bucket *bbolt.Bucket, fresh []row, step int) error {
	if len(fresh) == 0 {
		return nil
	}
	var rows []row
	if last, sound := new(decoder).row(bucket.Cursor().Last()); sound {
		rows = append(rows, last)
	}
	stored := len(rows)
	for _, r := range fresh {
		r.Sample = r.clone()
		rows = appendRow(rows, r, step)
	}
	bucket.FillPercent = 1
	for _, r := range rows {
		if err := bucket.Put(encodeRow(r)); err != nil {
			return err
		}
	}
	return bucket.SetSequence(bucket.Sequence() + uint64(len(rows)-stored))
}

func putEvents(tx *bbolt.Tx, events []eventRow) error {
	bucket := tx.Bucket(eventBucket)
	bucket.FillPercent = 1
	for _, event := range events {
		number, err := bucket.NextSequence()
		if err != nil {
			return err
		}
		key, value, err := encodeEvent(event, number)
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

func (m *memory) putMatches(bucket *bbolt.Bucket, cut position) error {
	for _, match := range m.matches {
		var err error
		if m.expired(match, cut) {
			err = bucket.Delete(numberKey(match.number))
		} else if match.unsaved {
			if value, unwritable := json.Marshal(match); unwritable == nil {
				key := numberKey(match.number)
				err = bucket.Put(key, seal(key, value))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prune deletes the oldest data, and returns the position before which nothing is left.
func (h *History) prune(tx *bbolt.Tx) (position, error) {
	detail, minutes, events := tx.Bucket(detailBucket), tx.Bucket(minuteBucket), tx.Bucket(eventBucket)
	cut := cutToKeep(minutes, h.config.Keep, MinuteStep)
	// Bolt needs some room to copy the pages that it changes.
	if used, limit := h.file.used(tx), int64(h.config.MaxSizeMB)<<20; used > limit*8/10 {
		cut = max(cut, cutToFree(used-limit*7/10, detail, minutes, events))
	}
	detailCut := max(cut, cutToKeep(detail, h.config.Detail, Step))
	_, err := deleteBefore(events, cut)
	return cut, errors.Join(err, deleteRows(detail, detailCut), deleteRows(minutes, cut))
}

// cutToKeep returns where to cut a bucket so that span is left. It waits
// until an hour can go at once, which saves rewriting the first pages at each flush.
func cutToKeep(bucket *bbolt.Bucket, span time.Duration, step int) (cut position) {
	excess := int64(bucket.Sequence()) - int64(span.Seconds())/int64(step)
	if excess < int64(3600/step) {
		return 0
	}
	cursor := bucket.Cursor()
	for key, _ := cursor.First(); key != nil && excess >= 0; key, _ = cursor.Next() {
		cut, excess = keyPosition(key), excess-1
	}
	return cut
}

// cutToFree returns where to cut all the buckets so that the oldest so many bytes go.
func cutToFree(size int64, buckets ...*bbolt.Bucket) (cut position) {
	const overhead = 16 // of each row in a Bolt page
	type head struct {
		cursor     *bbolt.Cursor
		key, value []byte
	}
	var heads []*head
	for _, bucket := range buckets {
		h := &head{cursor: bucket.Cursor()}
		h.key, h.value = h.cursor.First()
		heads = append(heads, h)
	}
	for size > 0 {
		if heads = slices.DeleteFunc(heads, func(h *head) bool { return h.key == nil }); len(heads) == 0 {
			break
		}
		oldest := slices.MinFunc(heads, func(a, b *head) int { return bytes.Compare(a.key, b.key) })
		cut, size = keyPosition(oldest.key)+1, size-int64(len(oldest.key)+len(oldest.value)+overhead)
		oldest.key, oldest.value = oldest.cursor.Next()
	}
	return cut
}

func deleteRows(bucket *bbolt.Bucket, cut position) error {
	count, err := deleteBefore(bucket, cut)
	if count == 0 || err != nil {
		return err
	}
	return bucket.SetSequence(bucket.Sequence() - min(count, bucket.Sequence()))
}

func deleteBefore(bucket *bbolt.Bucket, cut position) (count uint64, err error) {
	if cut == 0 {
		return 0, nil
	}
	var keys [][]byte
	cursor := bucket.Cursor()
	for key, _ := cursor.First(); key != nil && keyPosition(key) < cut; key, _ = cursor.Next() {
		keys = append(keys, key)
	}
	for _, key := range keys {
		if err := bucket.Delete(key); err != nil {
			return 0, err
		}
	}
	return uint64(len(keys)), nil
}
