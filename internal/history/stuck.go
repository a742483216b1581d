package history

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"

	"go.etcd.io/bbolt"

	"hcd/watchdog/groups"
)

var (
	// Episodes are keyed by time and node.
	episodeBucket = []byte("stuck-episodes")
	worldBucket   = []byte("stuck-worlds")
)

// LoadStuck returns the episodes in which a group was stuck, oldest first, and the worlds.
func (h *History) LoadStuck() (episodes []groups.Episode, worlds []groups.World, err error) {
	err = h.view(func(tx *bbolt.Tx) error {
		episodes, worlds = readAll[groups.Episode](tx.Bucket(episodeBucket)), readAll[groups.World](tx.Bucket(worldBucket))
		return nil
	})
	return episodes, worlds, err
}

// readAll passes over a damaged value, which costs only itself.
func readAll[T any](bucket *bbolt.Bucket) (all []T) {
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	for key, sealed := cursor.First(); key != nil; key, sealed = cursor.Next() {
		var value T
		if data, sound := unseal(key, sealed); sound && json.Unmarshal(data, &value) == nil {
			all = append(all, value)
		}
	}
	return all
}

// SaveStuck adds episodes and worlds, and then deletes the dropped episodes.
func (h *History) SaveStuck(added, dropped []groups.Episode, worlds []groups.World) error {
	return h.update(func(tx *bbolt.Tx) error {
		for _, w := range worlds {
			// Bolt takes no empty key, and a world may have no name.
			if err := putJSON(tx, worldBucket, []byte("/"+strings.ToLower(w.Name)), w); err != nil {
				return err
			}
		}
		for _, e := range added {
			if err := putJSON(tx, episodeBucket, episodeKey(e), e); err != nil {
				return err
			}
		}
		bucket, err := tx.CreateBucketIfNotExists(episodeBucket)
		for i := 0; err == nil && i < len(dropped); i++ {
			err = bucket.Delete(episodeKey(dropped[i]))
		}
		return err
	})
}

func putJSON(tx *bbolt.Tx, name, key []byte, value any) error {
	data, encodeErr := json.Marshal(value)
	bucket, err := tx.CreateBucketIfNotExists(name)
	if err = errors.Join(encodeErr, err); err != nil {
		return err
	}
	bucket.FillPercent = 1 // keys nearly always come in order
	return bucket.Put(key, seal(key, data))
}

func episodeKey(e groups.Episode) []byte {
	return append(binary.BigEndian.AppendUint64(nil, uint64(e.Found.UnixNano())), e.Node...)
}
