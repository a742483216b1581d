package groups

import (
	"encoding/binary"
	"encoding/json"
)

// Store keeps named buckets of values across restarts. It knows nothing of what they mean.
type Store interface {
	// Values returns all that a bucket holds.
	Values(bucket string) ([][]byte, error)
	// Write puts values into a bucket by their keys, and then removes keys. It does all of that, or none.
	Write(bucket string, put map[string][]byte, remove []string) error
}

// The buckets, their keys and their JSON are a stored format: a later release must read them.
const (
	episodeBucket = "stuck-episodes"
	worldBucket   = "stuck-worlds"
)

// storeKey sorts episodes by time.
func (e Episode) storeKey() string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(e.Found.UnixNano()))) + e.Node
}

// storeKey is never empty, though a world may have no name.
func (w World) storeKey() string { return "/" + worldKey(w.Name) }

// readBucket passes over a value that it cannot decode.
func readBucket[T any](store Store, bucket string) ([]T, error) {
	values, err := store.Values(bucket)
	var all []T
	for _, data := range values {
		var value T
		if json.Unmarshal(data, &value) == nil {
			all = append(all, value)
		}
	}
	return all, err
}

func writeBucket[T interface{ storeKey() string }](store Store, bucket string, added, dropped []T) error {
	if len(added)+len(dropped) == 0 {
		return nil
	}
	put := make(map[string][]byte, len(added))
	for _, value := range added {
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		put[value.storeKey()] = data
	}
	var remove []string
	for _, value := range dropped {
		remove = append(remove, value.storeKey())
	}
	return store.Write(bucket, put, remove)
}
