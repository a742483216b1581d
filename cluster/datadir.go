package cluster

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/gofrs/flock"
	atomicfile "github.com/natefinch/atomic"
)

// dataFormat is the version of the whole data directory. It rises whenever an
// older hcd could not read something in it, the application's files included.
const dataFormat = 2

const (
	identityFile = "node.json"
	lockFile     = "lock"
	storeFile    = "raft.db"
	snapshotsDir = "snapshots"
	asideDir     = "set-aside"
	idLength     = 16

	// These two are the application's.
	checkpointFile = "checkpoint.json"
	journalFile    = "events.jsonl"
)

var (
	storeFiles       = []string{storeFile, snapshotsDir}
	applicationFiles = []string{checkpointFile, journalFile}
)

// identity is what a node knows of itself without Raft.
type identity struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	// Fleet is empty until the node founds or meets one. Former is the fleet
	// that it was recovered from.
	Fleet  string `json:"fleet,omitempty"`
	Former string `json:"former,omitempty"`
	// Member says that the store has held the fleet's data under this ID.
	Member bool `json:"member,omitempty"`
	// Damage says why the store was set aside, until the node is a member again.
	Damage string `json:"damage,omitempty"`
	// Aside names the folder in set-aside that has its last store, for just as long.
	Aside string `json:"aside,omitempty"`
	// Moving lists the files that have yet to go there, and Founding says that a
	// new log has yet to be made from them. A node that crashes midway goes on from these.
	Moving   []string `json:"moving,omitempty"`
	Founding bool     `json:"founding,omitempty"`
	// Peers maps the other members' ids to their last gossip addresses.
	Peers map[string]string `json:"peers,omitempty"`
}

func newID() string { return rand.Text()[:idLength] }

// dataDir is a locked data directory.
type dataDir struct {
	dir  string
	lock *flock.Flock

	mu sync.Mutex
	me identity

	saving sync.Mutex // held apart from mu, so that reading never waits for the disk
	saved  identity
}

func openDataDir(dir string) (*dataDir, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data directory (--data-dir): %w", err)
	}
	d := &dataDir{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	// Read first: data from a newer format must not even gain a lock file.
	if _, err := d.read(); errors.Is(err, errNewerData) {
		return nil, err
	}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory (--data-dir): %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("the data directory %s is locked: it is in use by another hcd; stop that one, or choose another --data-dir", dir)
	}
	d.sweep()
	if err := d.load(); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// sweep removes the temporary files of writes that a crash cut short.
func (d *dataDir) sweep() {
	for _, file := range append([]string{identityFile}, applicationFiles...) {
		leftovers, _ := fs.Glob(os.DirFS(d.dir), file+"[0-9]*")
		for _, leftover := range leftovers {
			_ = os.Remove(d.path(leftover))
		}
	}
}

func (d *dataDir) close() error { return d.lock.Unlock() }

func (d *dataDir) path(name string) string { return filepath.Join(d.dir, name) }

var errNewerData = errors.New("install the newer hcd again; nothing was changed")

func (d *dataDir) read() (identity, error) {
	var me identity
	data, err := os.ReadFile(d.path(identityFile))
	if err != nil {
		return me, err
	}
	err = json.Unmarshal(data, &me)
	if me.Format > dataFormat {
		return me, fmt.Errorf("%s has the newer data format %d, and this hcd reads format %d: %w", d.dir, me.Format, dataFormat, errNewerData)
	}
	if err != nil || me.Format < 1 || len(me.ID) != idLength || me.Fleet != "" && len(me.Fleet) != idLength {
		return me, fmt.Errorf("%w: %s cannot be read", errDamaged, identityFile)
	}
	return me, nil
}

func (d *dataDir) load() error {
	me, err := d.read()
	if errors.Is(err, fs.ErrNotExist) {
		if _, missing := os.Stat(d.path(storeFile)); missing != nil {
			d.me = identity{Format: dataFormat, ID: newID()}
			return d.save()
		}
		err = fmt.Errorf("%w: %s is missing", errDamaged, identityFile)
	}
	if errors.Is(err, errDamaged) {
		return d.setAside("damaged", identity{Damage: err.Error(), Moving: storeFiles, Founding: wasAlone(d.dir)})
	}
	if err != nil {
		return err
	}
	d.me, d.saved = me, me
	d.me.Format = dataFormat
	return d.finishMoving()
}

func (d *dataDir) identity() identity {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.me
}

// update changes the identity in memory. It must replace Peers, not change it.
func (d *dataDir) update(change func(*identity)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.me)
}

// save writes the identity if it has changed.
func (d *dataDir) save() error {
	d.saving.Lock()
	defer d.saving.Unlock()
	me := d.identity()
	if reflect.DeepEqual(me, d.saved) {
		return nil
	}
	data, err := json.MarshalIndent(me, "", "  ")
	if err == nil {
		err = atomicfile.WriteFile(d.path(identityFile), bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("cannot write to the disk: %w", err)
	}
	d.saved = me
	return nil
}

// setAside moves the files that next.Moving lists to a dated folder, and makes
// this a new node: one that has forgotten its votes must never vote under its old id again.
func (d *dataDir) setAside(reason string, next identity) error {
	next.Format, next.ID, next.Aside = dataFormat, newID(), time.Now().UTC().Format("20060102-150405.000-")+reason
	err := os.MkdirAll(d.asidePath(next), 0o700)
	if old, unreadable := os.ReadFile(d.path(identityFile)); err == nil && unreadable == nil {
		// A copy, so that a crash here cannot leave what looks like an unused directory.
		err = os.WriteFile(filepath.Join(d.asidePath(next), identityFile), old, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot set the node's data aside: %w", err)
	}
	d.update(func(me *identity) { *me = next })
	return d.finishMoving()
}

func (d *dataDir) asidePath(me identity) string { return filepath.Join(d.dir, asideDir, me.Aside) }

// finishMoving carries out what the identity's Moving asks for.
func (d *dataDir) finishMoving() error {
	me := d.identity()
	if len(me.Moving) == 0 {
		return nil
	}
	if err := errors.Join(d.save(), os.MkdirAll(d.asidePath(me), 0o700)); err != nil {
		return err
	}
	for _, name := range me.Moving {
		if err := os.Rename(d.path(name), filepath.Join(d.asidePath(me), name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot set the node's data aside: %w", err)
		}
	}
	d.update(func(me *identity) { me.Moving = nil })
	return d.save()
}

// CheckpointPath names a file that is the application's to read and write. It
// survives the loss of the store, and is set aside when the node leaves.
func (n *Node) CheckpointPath() string { return n.dataDir.path(checkpointFile) }

// JournalPath names a second such file, events.jsonl, beside the checkpoint.
func (n *Node) JournalPath() string { return n.dataDir.path(journalFile) }
