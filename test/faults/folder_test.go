//go:build linux

package faults

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// copyData copies a running agent's data directory as it is at one instant.
func (h *host) copyData(target string) {
	h.signal(syscall.SIGSTOP)
	var info unix.Siginfo
	must(h.t, unix.Waitid(unix.P_PID, h.agent.Process.Pid, &info, unix.WSTOPPED, nil))
	must(h.t, os.RemoveAll(target))
	must(h.t, os.CopyFS(target, os.DirFS(h.dataDir())))
	h.signal(syscall.SIGCONT)
	h.awaitAnswer()
}

// startCopy starts a copy of a node on another host, under another name. It must stop by itself.
func (f *fleet) startCopy() {
	if f.spare == nil {
		f.spare = f.newHost("copy")
	}
	f.victims(1)[0].copyData(f.spare.dataDir())
	must(f.t, os.WriteFile(f.spare.log, nil, 0o600))
	f.spare.launch()
	f.hold()
	if f.spare.wait(); !strings.Contains(f.spare.lastWords(), "is a copy") {
		f.find(checkRunning, "the copy said: %s", f.spare.lastWords())
	}
}

// restoreData takes a minority back in time.
func (f *fleet) restoreData() {
	older := func(h *host) string { return filepath.Join(h.disk, "older") }
	for _, h := range f.hosts {
		h.copyData(older(h))
	}
	f.hold()
	f.ruin(func(h *host) {
		must(f.t, os.RemoveAll(h.dataDir()))
		must(f.t, os.Rename(older(h), h.dataDir()))
	})
	for _, h := range f.hosts {
		must(f.t, os.RemoveAll(older(h)))
	}
}

// damageFile empties, cuts or deletes one file of the data directory.
func (f *fleet) damageFile() {
	f.ruin(func(h *host) {
		var paths []string
		must(f.t, filepath.WalkDir(h.dataDir(), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.Contains(path, "set-aside") {
				paths = append(paths, path)
			}
			return err
		}))
		path := paths[f.random.IntN(len(paths))]
		info, err := os.Stat(path)
		must(f.t, err)
		if size := []int64{-1, 0, info.Size() / 3}[f.random.IntN(3)]; size < 0 {
			f.note("deleting %s", path)
			must(f.t, os.Remove(path))
		} else {
			f.note("cutting %s to %d bytes", path, size)
			must(f.t, os.Truncate(path, size))
		}
	})
}
