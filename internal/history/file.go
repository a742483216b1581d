package history

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// FileName is the history's file in a node's data directory.
const FileName = "history.db"

var errDamaged = errors.New("the file is damaged")

// file is the history's Bolt file. Bolt panics on a damaged page, and that must not stop the agent.
type file struct {
	handle *os.File
	db     *bbolt.DB
}

// openFile opens the file or makes it. It leaves one of a newer format untouched.
func openFile(path string) (*file, error) {
	f := &file{}
	err := catch(func() (err error) {
		f.db, err = bbolt.Open(path, 0o600, &bbolt.Options{
			Timeout: time.Second,
			OpenFile: func(name string, flag int, mode fs.FileMode) (*os.File, error) {
				handle, err := os.OpenFile(name, flag, mode)
				if f.handle == nil { // a copy opens it again
					f.handle = handle
				}
				return handle, err
			},
		})
		if err != nil {
			return openFault(err)
		}
		f.db.AllocSize = 64 << 10 // by default the file grows 16 MiB at a time, past a small cap
		return prepare(f.db)
	})
	if err != nil {
		f.abandon()
		return nil, err
	}
	return f, nil
}

// openFault tells a file that Bolt cannot make sense of from one that the system will not hand over.
func openFault(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); system {
		return err
	}
	if _, system := errors.AsType[syscall.Errno](err); system {
		return err
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		return errors.New("another program has it open")
	}
	return fmt.Errorf("%w: %w", errDamaged, err)
}

// prepare writes only to a new file, so that a full disk leaves an old one readable.
func prepare(db *bbolt.DB) error {
	var stored uint64
	err := db.View(func(tx *bbolt.Tx) error {
		if version := tx.Bucket(versionBucket); version != nil {
			stored = version.Sequence()
		}
		return nil
	})
	if stored > format {
		return fmt.Errorf("its format is %d, and this hcd reads only up to %d: use a newer hcd", stored, format)
	}
	if stored == format || err != nil {
		return err
	}
	return db.Update(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{detailBucket, minuteBucket, eventBucket, matchBucket, sourceBucket, versionBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		version := tx.Bucket(versionBucket)
		return errors.Join(version.SetSequence(format), version.Put(idKey, []byte(rand.Text())))
	})
}

// catch turns a panic, or a fault in mapped memory, into errDamaged.
func catch(operation func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	return operation()
}

// abandon closes the file even if a panic has left Bolt holding its own locks.
func (f *file) abandon() {
	if f.db != nil {
		closed := make(chan error, 1)
		go func() { closed <- catch(f.db.Close) }()
		select {
		case <-closed:
		case <-time.After(time.Second):
		}
	}
	if f.handle != nil {
		f.handle.Close()
	}
}

// isUnmapped reports whether Bolt has lost its view of the file, as on Windows when a full disk keeps the file from growing.
func (f *file) isUnmapped() bool {
	return errors.Is(f.db.View(func(*bbolt.Tx) error { return nil }), bolterrors.ErrInvalidMapping)
}

// setAside moves a damaged file to the folder that hcd never deletes from.
func setAside(path string) (target string, err error) {
	target = filepath.Join(filepath.Dir(path), "set-aside", time.Now().UTC().Format("20060102-150405.000-")+FileName)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return "", err
	}
	return target, os.Rename(path, target)
}

// used returns the bytes of the file that hold data.
func (f *file) used(tx *bbolt.Tx) int64 {
	stats := f.db.Stats()
	return tx.Size() - int64(stats.FreePageN+stats.PendingPageN)*int64(f.db.Info().PageSize)
}
