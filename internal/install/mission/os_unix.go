//go:build unix

package mission

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// inUse reports whether a process that this user can see has the file open.
func inUse(path string) bool {
	path, _ = filepath.EvalSymlinks(path)
	path, _ = filepath.Abs(path)
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, err := os.Readlink(descriptor)
		return err == nil && target == path
	})
}

// keepOwner lets the game's user go on reading a file that root has replaced. Only root can, and needs to.
func keepOwner(path string, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
	}
}
