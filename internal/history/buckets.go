package history

import (
	"bytes"
	"maps"
	"slices"

	"go.etcd.io/bbolt"
)

// Values returns all that a bucket holds, in the order of its keys. The bucket is the caller's own,
// and so is the format of its values. A damaged value is left out, and costs only itself.
func (s *Store) Values(bucket string) (values [][]byte, err error) {
	s.lock()
	defer s.mu.Unlock()
	err = s.transact((*bbolt.DB).View, func(tx *bbolt.Tx) error {
		stored := tx.Bucket([]byte(bucket))
		if stored == nil {
			return nil
		}
		return stored.ForEach(func(key, sealed []byte) error {
			if value, intact := unseal(key, sealed); intact {
				values = append(values, bytes.Clone(value))
			}
			return nil
		})
	})
	return values, err
}

// Write puts values into a bucket by their keys, and then removes keys, in one transaction.
func (s *Store) Write(bucket string, put map[string][]byte, remove []string) error {
	s.lock()
	defer s.mu.Unlock()
	return s.transact((*bbolt.DB).Update, func(tx *bbolt.Tx) error {
		stored, err := tx.CreateBucketIfNotExists([]byte(bucket))
		if err != nil {
			return err
		}
		stored.FillPercent = 1 // keys nearly always come in order
		for _, key := range slices.Sorted(maps.Keys(put)) {
			if err := stored.Put([]byte(key), seal([]byte(key), put[key])); err != nil {
				return err
			}
		}
		for _, key := range remove {
			if err := stored.Delete([]byte(key)); err != nil {
				return err
			}
		}
		return nil
	})
}
