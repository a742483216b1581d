// Package datadir is a node's data directory: its lock, its identity, and what it has set aside.
package datadir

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
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	atomicfile "github.com/natefinch/atomic"

	"hcd/cluster/internal/logstore"
)

// Format is the version of the whole data directory. It rises whenever an
// older hcd could not read something in it, the application's files included.
const Format = 3

const (
	IdentityFile = "node.json"
	lockFile     = "lock"
	AsideDir     = "set-aside"
	IDLength     = 16

	// These two are the application's.
	CheckpointFile = "checkpoint.json"
	JournalFile    = "events.jsonl"
)

// ApplicationFiles are swept and set aside here, but never read.
var ApplicationFiles = []string{CheckpointFile, JournalFile}

// Identity is what a node knows of itself without Raft.
type Identity struct {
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

func NewID() string { return rand.Text()[:IDLength] }

// Dir is a locked data directory.
type Dir struct {
	Root string
	// Copy is where the directory was kept as it was, if Open upgraded its format.
	Copy string

	lock *flock.Flock

	mu        sync.Mutex
	me, saved Identity
	// saving is held apart from mu, so that reading never waits for the disk.
	saving sync.Mutex
}

func Open(dir string) (*Dir, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data directory (--data-dir): %w", err)
	}
	d := &Dir{Root: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	// Read first: data from a newer format must not even gain a lock file.
	if _, err := d.Read(); errors.Is(err, errNewerData) {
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
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// sweep removes the temporary files of writes that a crash cut short.
func (d *Dir) sweep() {
	for _, file := range append([]string{IdentityFile}, ApplicationFiles...) {
		leftovers, _ := fs.Glob(os.DirFS(d.Root), file+"[0-9]*")
		for _, leftover := range leftovers {
			_ = os.Remove(d.Path(leftover))
		}
	}
}

func (d *Dir) Close() error { return d.lock.Unlock() }

func (d *Dir) Path(name string) string { return filepath.Join(d.Root, name) }

// Holds reports whether any of the files is there.
func (d *Dir) Holds(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(d.Path(name))
		return err == nil
	})
}

var errNewerData = errors.New("install the newer hcd again; nothing was changed")

func (d *Dir) Read() (Identity, error) {
	var me Identity
	data, err := os.ReadFile(d.Path(IdentityFile))
	if err != nil {
		return me, err
	}
	err = json.Unmarshal(data, &me)
	if me.Format > Format {
		return me, fmt.Errorf("%s has the newer data format %d, and this hcd reads format %d: %w", d.Root, me.Format, Format, errNewerData)
	}
	if err != nil || me.Format < 1 || len(me.ID) != IDLength || me.Fleet != "" && len(me.Fleet) != IDLength {
		return me, fmt.Errorf("%w: %s cannot be read", logstore.ErrDamaged, IdentityFile)
	}
	return me, nil
}

func (d *Dir) load() error {
	me, err := d.Read()
	if errors.Is(err, fs.ErrNotExist) {
		if !d.Holds(logstore.Files) {
			d.me = Identity{Format: Format, ID: NewID()}
			return d.Save()
		}
		err = fmt.Errorf("%w: %s is missing", logstore.ErrDamaged, IdentityFile)
	}
	if errors.Is(err, logstore.ErrDamaged) {
		return d.SetAside("damaged", Identity{Damage: err.Error(), Moving: logstore.Files, Founding: logstore.WasAlone(d.Root)})
	}
	if err != nil {
		return err
	}
	if me.Format < Format {
		if err := d.keepCopy(me.Format); err != nil {
			return fmt.Errorf("cannot keep a copy of %s before its format is upgraded, so nothing was changed: %w", d.Root, err)
		}
	}
	d.saved = me
	d.me = me
	d.me.Format = Format
	return errors.Join(d.Save(), d.FinishMoving())
}

func (d *Dir) Identity() Identity {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.me
}

// Update changes the identity in memory. It must replace Peers, not change it.
func (d *Dir) Update(change func(*Identity)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.me)
}

// Saved reports whether the identity on the disk is current.
func (d *Dir) Saved() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return reflect.DeepEqual(d.me, d.saved)
}

// Save writes the identity if it has changed.
func (d *Dir) Save() error {
	d.saving.Lock()
	defer d.saving.Unlock()
	if d.Saved() {
		return nil
	}
	me := d.Identity()
	data, err := json.MarshalIndent(me, "", "  ")
	if err == nil {
		err = atomicfile.WriteFile(d.Path(IdentityFile), bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("cannot write to the disk: %w", err)
	}
	d.Update(func(*Identity) { d.saved = me })
	return nil
}

// SetAside moves the files that next.Moving lists to a dated folder, and makes
// this a new node: one that has forgotten its votes must never vote under its old id again.
func (d *Dir) SetAside(reason string, next Identity) error {
	next.Format = Format
	next.ID = NewID()
	next.Aside = asideName(reason)
	err := os.MkdirAll(d.AsidePath(next), 0o700)
	if old, unreadable := os.ReadFile(d.Path(IdentityFile)); err == nil && unreadable == nil {
		// A copy, so that a crash here cannot leave what looks like an unused directory.
		err = os.WriteFile(filepath.Join(d.AsidePath(next), IdentityFile), old, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot set the node's data aside: %w", err)
	}
	d.Update(func(me *Identity) { *me = next })
	return d.FinishMoving()
}

func asideName(reason string) string {
	return time.Now().UTC().Format("20060102-150405.000-") + reason
}

func (d *Dir) AsidePath(me Identity) string { return filepath.Join(d.Root, AsideDir, me.Aside) }

// FinishMoving carries out what the identity's Moving asks for.
func (d *Dir) FinishMoving() error {
	me := d.Identity()
	if len(me.Moving) == 0 {
		return nil
	}
	if err := errors.Join(d.Save(), os.MkdirAll(d.AsidePath(me), 0o700)); err != nil {
		return err
	}
	for _, name := range me.Moving {
		if err := os.Rename(d.Path(name), filepath.Join(d.AsidePath(me), name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot set the node's data aside: %w", err)
		}
	}
	d.Update(func(me *Identity) { me.Moving = nil })
	return d.Save()
}

// Probe checks that there is room for a while of logging.
func (d *Dir) Probe() error {
	file, err := os.Create(d.Path("probe"))
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, 1<<20))
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}
