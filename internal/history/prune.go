package history

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"go.etcd.io/bbolt"
)

// prune deletes the oldest data, and returns the position before which nothing is left.
func (s *Store) prune(tx *bbolt.Tx) (position, error) {
	detail := tx.Bucket(detailBucket)
	minutes := tx.Bucket(minuteBucket)
	events := tx.Bucket(eventBucket)
	cut := cutToKeep(minutes, s.config.Keep, MinuteStep)
	// Bolt needs some room to copy the pages that it changes.
	limit := int64(s.config.MaxSizeMB) << 20
	if used := s.file.used(tx); used > limit*8/10 {
		cut = max(cut, cutToFree(used-limit*7/10, detail, minutes, events))
	}
	detailCut := max(cut, cutToKeep(detail, s.config.Detail, Step))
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
		cut = keyPosition(key)
		excess--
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
		heads = slices.DeleteFunc(heads, func(h *head) bool { return h.key == nil })
		if len(heads) == 0 {
			break
		}
		oldest := slices.MinFunc(heads, func(a, b *head) int { return bytes.Compare(a.key, b.key) })
		cut = keyPosition(oldest.key) + 1
		size -= int64(len(oldest.key) + len(oldest.value) + overhead)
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
