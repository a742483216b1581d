package logstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// checkFile looks for the damage that Bolt would crash on or pass over, and
// returns the index of each log entry. A node that has quietly lost part of its
// log is worse than one that has lost all of it: it still votes.
func checkFile(path string) (indexes []uint64, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return nil, err
	}
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: lockTimeout})
	if outOfReach(err) || errors.Is(err, bolterrors.ErrTimeout) {
		return nil, err
	}
	if err == nil {
		defer db.Close()
		err = db.View(func(tx *bbolt.Tx) (err error) {
			switch {
			case tx.Size() > info.Size():
				return errors.New("it is truncated")
			case !soundMeta(file, 0) || !soundMeta(file, db.Info().PageSize):
				return errors.New("its header fails its checksum")
			}
			indexes, err = checkBuckets(tx)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrDamaged, File, err)
	}
	return indexes, nil
}

// soundMeta checks one of Bolt's two meta pages. Bolt is content with either,
// and goes back by one transaction if the newer is damaged.
func soundMeta(file *os.File, offset int) bool {
	const header, covered = 16, 56
	var meta [covered + 8]byte
	_, err := file.ReadAt(meta[:], int64(offset+header))
	hash := fnv.New64a()
	hash.Write(meta[:covered])
	return err == nil && hash.Sum64() == binary.NativeEndian.Uint64(meta[covered:])
}

// checkBuckets walks the two buckets that raft-boltdb keeps.
func checkBuckets(tx *bbolt.Tx) (indexes []uint64, err error) {
	err = tx.ForEach(func(name []byte, bucket *bbolt.Bucket) error {
		switch string(name) {
		case "conf":
			return bucket.ForEach(func(key, sealed []byte) error {
				if _, err := unseal(key, sealed); err != nil {
					return errors.New("its term or vote fails its checksum")
				}
				return nil
			})
		case "logs":
			return bucket.ForEach(func(key, _ []byte) error {
				index := binary.BigEndian.Uint64(key)
				if len(indexes) > 0 && index <= indexes[len(indexes)-1] {
					return errors.New("its log is out of order")
				}
				indexes = append(indexes, index)
				return nil
			})
		default:
			return errors.New("it has an unknown bucket")
		}
	})
	return indexes, err
}
