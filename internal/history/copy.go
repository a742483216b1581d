package history

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"time"

	"go.etcd.io/bbolt"
)

// Condition says how a history's file stands, so that two copies can be compared.
type Condition struct {
	// ID is given to a file when it is made or restored, and stays with its copies. One that an older release made has none.
	ID string `json:"id,omitempty"`
	// Origin is zero unless the file was restored.
	Origin Origin `json:"origin,omitzero"`
	// DamagedRows counts the samples, events and matches that can no longer be read.
	DamagedRows int `json:"damaged_rows,omitempty"`
}

// Origin is the copy that a file was restored from. The file lacks whatever was recorded under that ID after that time.
type Origin struct {
	ID   string    `json:"id,omitempty"`
	Time time.Time `json:"time"`
}

// MarkRestored gives a copy that was made at a time an ID of its own, and its Origin.
// It leaves a damaged one as it is, for Open to set aside.
func MarkRestored(path string, copied time.Time) error {
	f, err := openFile(path)
	if err == nil {
		defer f.abandon()
		err = catch(func() error {
			return f.db.Update(func(tx *bbolt.Tx) error {
				version := tx.Bucket(versionBucket)
				origin, err := json.Marshal(Origin{ID: string(version.Get(idKey)), Time: copied})
				return errors.Join(err, version.Put(originKey, origin), version.Put(idKey, []byte(rand.Text())))
			})
		})
	}
	if errors.Is(err, errDamaged) {
		return nil
	}
	return err
}

// Check writes what has been recorded, and reads the whole file. It fails if there is no file to copy.
func (s *Store) Check() (condition Condition, err error) {
	s.Flush()
	s.lock()
	defer s.mu.Unlock()
	err = s.transact((*bbolt.DB).View, func(tx *bbolt.Tx) error {
		condition.ID = string(tx.Bucket(versionBucket).Get(idKey))
		_ = json.Unmarshal(tx.Bucket(versionBucket).Get(originKey), &condition.Origin) // most files have none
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
