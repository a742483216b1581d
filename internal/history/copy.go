package history

import (
	"bytes"
	"io"

	"go.etcd.io/bbolt"
)

// Condition says how a history's file stands, so that two copies can be compared.
type Condition struct {
	// ID is given to a file when it is made, and stays with its copies. One that an older release made has none.
	ID string `json:"id,omitempty"`
	// DamagedRows counts the samples, events and matches that can no longer be read.
	DamagedRows int `json:"damaged_rows,omitempty"`
}

// Check writes what has been recorded, and reads the whole file. It fails if there is no file to copy.
func (s *Store) Check() (condition Condition, err error) {
	s.Flush()
	s.lock()
	defer s.mu.Unlock()
	err = s.transact((*bbolt.DB).View, func(tx *bbolt.Tx) error {
		condition.ID = string(tx.Bucket(versionBucket).Get(idKey))
		return tx.ForEach(func(name []byte, bucket *bbolt.Bucket) error {
			sealed := !bytes.Equal(name, sourceBucket) && !bytes.Equal(name, versionBucket)
			return bucket.ForEach(func(key, value []byte) error {
				if _, intact := unseal(key, value); sealed && !intact {
					condition.DamagedRows++
				}
				return nil
			})
		})
	})
	return condition, err
}

// WriteTo writes a whole copy of the file. The store stands still meanwhile, so w must never wait for a client.
func (s *Store) WriteTo(w io.Writer) (size int64, err error) {
	s.lock()
	defer s.mu.Unlock()
	err = s.transact((*bbolt.DB).View, func(tx *bbolt.Tx) (err error) {
		size, err = tx.WriteTo(w)
		return err
	})
	return size, err
}
