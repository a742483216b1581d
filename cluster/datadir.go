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
const dataFormat = 1

const (
	identityFile = "node.json"
	lockFile     = "lock"
	storeFile    = "raft.db"
	asideDir     = "set-aside"
	idLength     = 16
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
	h := &dataDir{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	// Read first: data from a newer format must not even gain a lock file.
	if _, err := h.read(); errors.Is(err, errNewerData) {
		return nil, err
	}
	locked, err := h.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory (--data-dir): %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("the data directory %s is locked: it is in use by another hcd; stop that one, or choose another --data-dir", dir)
	}
	h.sweep()
	if err := h.load(); err != nil {
		return nil, errors.Join(err, h.close())
	}
	return h, nil
}

// sweep removes the temporary files of writes that a crash cut short.
func (h *dataDir) sweep() {
	for _, file := range []string{identityFile, applicationFile} {
		leftovers, _ := fs.Glob(os.DirFS(h.dir), file+"[0-9]*")
		for _, leftover := range leftovers {
			_ = os.Remove(h.path(leftover))
		}
	}
}

func (h *dataDir) close() error { return h.lock.Unlock() }

func (h *dataDir) path(name string) string { return filepath.Join(h.dir, name) }

var errNewerData = errors.New("install the newer hcd again; nothing was changed")

func (h *dataDir) read() (identity, error) {
	var me identity
	data, err := os.ReadFile(h.path(identityFile))
	if err != nil {
		return me, err
	}
	err = json.Unmarshal(data, &me)
	if me.Format > dataFormat {
		return me, fmt.Errorf("%s has the newer data format %d, and this hcd reads format %d: %w", h.dir, me.Format, dataFormat, errNewerData)
	}
	if err != nil || me.Format < 1 || len(me.ID) != idLength || me.Fleet != "" && len(me.Fleet) != idLength {
		return me, fmt.Errorf("%w: %s cannot be read", errDamaged, identityFile)
	}
	return me, nil
}

func (h *dataDir) load() error {
	me, err := h.read()
	if errors.Is(err, fs.ErrNotExist) {
		if _, missing := os.Stat(h.path(storeFile)); missing != nil {
			h.me = identity{Format: dataFormat, ID: newID()}
			return h.save()
		}
		err = fmt.Errorf("%w: %s is missing", errDamaged, identityFile)
	}
	if errors.Is(err, errDamaged) {
		return h.setAside("damaged", identity{Damage: err.Error()})
	}
	h.me, h.saved = me, me
	return err
}

func (h *dataDir) identity() identity {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.me
}

// update changes the identity in memory. It must replace Peers, not change it.
func (h *dataDir) update(change func(*identity)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.me)
}

// save writes the identity if it has changed.
func (h *dataDir) save() error {
	h.saving.Lock()
	defer h.saving.Unlock()
	me := h.identity()
	if reflect.DeepEqual(me, h.saved) {
		return nil
	}
	data, err := json.MarshalIndent(me, "", "  ")
	if err == nil {
		err = atomicfile.WriteFile(h.path(identityFile), bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("cannot write to the disk: %w", err)
	}
	h.saved = me
	return nil
}

// setAside moves the node's files to a dated folder, and makes it a new node:
// one that has forgotten its votes must never vote under its old id again. The
// application's files stay, unless the node is leaving its fleet.
func (h *dataDir) setAside(reason string, next identity) error {
	target := filepath.Join(h.dir, asideDir, time.Now().UTC().Format("20060102-150405.000-")+reason)
	names := []string{storeFile, "snapshots"}
	if next.Damage == "" {
		names = append(names, applicationFile)
	}
	err := os.MkdirAll(target, 0o700)
	if old, unreadable := os.ReadFile(h.path(identityFile)); err == nil && unreadable == nil {
		// A copy, so that a crash here cannot leave what looks like an unused directory.
		err = os.WriteFile(filepath.Join(target, identityFile), old, 0o600)
	}
	for _, name := range names {
		if _, missing := os.Stat(h.path(name)); err == nil && missing == nil {
			err = os.Rename(h.path(name), filepath.Join(target, name))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot set the node's data aside: %w", err)
	}
	next.Format, next.ID = dataFormat, newID()
	h.update(func(me *identity) { *me = next })
	return h.save()
}

// applicationFile is where the application may keep what it needs before Raft has a leader.
const applicationFile = "checkpoint.json"

// CheckpointPath names a file that is the application's to read and write. It
// survives the loss of the store, and is set aside when the node leaves.
func (n *Node) CheckpointPath() string { return n.dataDir.path(applicationFile) }
