package logstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

const snapshotsDir = "snapshots"

// snapshotName fits Raft's own folders, and neither an unfinished one nor a copy that someone has put beside them.
var snapshotName = regexp.MustCompile(`^\d+-\d+-\d+$`)

func openSnapshots(dir string) (*raft.FileSnapshotStore, error) {
	return raft.NewFileSnapshotStoreWithLogger(dir, 2, hclog.NewNullLogger())
}

// snapshots is Raft's snapshot store, with its faults brought to light: Raft only logs them.
type snapshots struct {
	*raft.FileSnapshotStore
	dir   string
	store *Store
	// report is told how each attempt to write or read a snapshot went.
	report func(error)
}

// OpenSnapshots returns the snapshots in dir, once it has checked the newest.
// Raft would start from an older one, and as leader offer the damaged one to a new node for ever.
func (s *Store) OpenSnapshots(dir string, report func(error)) (raft.SnapshotStore, error) {
	files, err := openSnapshots(dir)
	if err != nil {
		return nil, err
	}
	newest, err := checkNewest(files, dir)
	if err != nil {
		return nil, err
	}
	if term, _ := s.GetUint64(TermKey); term < newest.Term {
		return nil, fmt.Errorf("%w: %s is empty, missing or older than the snapshots", ErrDamaged, File)
	}
	return snapshots{files, dir, s, report}, s.followSnapshot(newest)
}

// checkNewest goes by the folders' names, since Raft's list leaves out what it cannot read.
func checkNewest(files raft.SnapshotStore, dir string) (newest Stamp, err error) {
	folders, err := os.ReadDir(filepath.Join(dir, snapshotsDir))
	var id string
	for _, folder := range folders {
		var named Stamp
		_, foreign := fmt.Sscanf(folder.Name(), "%d-%d-", &named.Term, &named.Index)
		if foreign == nil && folder.IsDir() && snapshotName.MatchString(folder.Name()) && named.Index >= newest.Index {
			id = folder.Name()
			newest = named
		}
	}
	if err != nil || id == "" {
		return newest, err
	}
	meta, content, err := files.Open(id)
	if err == nil {
		content.Close()
		if meta.ID != id || meta.Term != newest.Term || meta.Index != newest.Index {
			err = errors.New("its meta.json does not fit its name")
		}
	}
	if err != nil && !outOfReach(err) {
		err = fmt.Errorf("%w: snapshot %s: %w", ErrDamaged, id, err)
	}
	return newest, err
}

// outOfReach reports whether a file is there, and may be intact, but cannot be read.
func outOfReach(err error) bool {
	_, system := errors.AsType[syscall.Errno](err)
	return system && !errors.Is(err, fs.ErrNotExist)
}

func (s snapshots) List() ([]*raft.SnapshotMeta, error) {
	_, err := checkNewest(s.FileSnapshotStore, s.dir)
	s.report(err)
	if errors.Is(err, ErrDamaged) {
		s.store.stop(err)
	}
	if err != nil {
		return nil, err
	}
	return s.FileSnapshotStore.List()
}

func (s snapshots) Open(id string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	meta, content, err := s.FileSnapshotStore.Open(id)
	if outOfReach(err) {
		s.report(err)
	}
	return meta, content, err
}

func (s snapshots) Create(version raft.SnapshotVersion, index, term uint64, members raft.Configuration, membersIndex uint64, transport raft.Transport) (raft.SnapshotSink, error) {
	var file raft.SnapshotSink
	if err := s.write(func() (err error) {
		file, err = s.FileSnapshotStore.Create(version, index, term, members, membersIndex, transport)
		return err
	}); err != nil {
		return nil, err
	}
	return sink{file, s, Stamp{Index: index, Term: term}}, nil
}

// write stops the store only if the disk hangs. Without new snapshots the log grows, but it works.
func (s snapshots) write(operation func() error) error {
	if s.store.Failed.Err() != nil {
		return io.ErrClosedPipe
	}
	err := s.store.timely(operation)
	if errors.Is(err, ErrHung) {
		s.store.stop(err)
	} else if err != nil {
		s.report(err)
	}
	return err
}

type sink struct {
	raft.SnapshotSink
	snapshots snapshots
	stamp     Stamp
}

func (s sink) Write(data []byte) (int, error) {
	count, err := s.SnapshotSink.Write(data)
	if err != nil {
		s.snapshots.report(err)
	}
	return count, err
}

func (s sink) Cancel() error { return s.snapshots.write(s.SnapshotSink.Cancel) }

func (s sink) Close() error {
	if err := s.snapshots.write(s.SnapshotSink.Close); err != nil {
		return err
	}
	s.snapshots.report(nil)
	return s.snapshots.store.followSnapshot(s.stamp)
}
