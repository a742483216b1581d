package mission

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
)

// A change replaces one file's content. Nil content means that there is no file.
// It holds the old content too, so no backup is ever on disk.
type change struct {
	name          string
	before, after []byte
	reason        string // What check says is wrong.
	detail        string // What install or uninstall does within the file.
	hint          string // What to try if it fails.
	// root, if set, is a folder above the file. The folders between are made with the file, and removed when empty.
	root string
}

func (c change) String() string {
	switch {
	case c.before == nil:
		return "add     " + c.name
	case c.after == nil:
		return "remove  " + c.name
	case c.detail != "":
		return "edit    " + c.name + ": " + c.detail
	}
	return "replace " + c.name
}

// apply makes a change whose name is a path.
func (c change) apply() error {
	defer c.removeEmptyFolders()
	if c.after == nil {
		return os.Remove(c.name)
	}
	if c.before != nil {
		return replace(c.name, c.after)
	}
	if err := os.MkdirAll(filepath.Dir(c.name), 0o777); err != nil {
		return err
	}
	// A new file gets the usual permissions only if it exists before the atomic write.
	if err := os.WriteFile(c.name, nil, 0o666); err != nil {
		return err
	}
	err := replace(c.name, c.after)
	if err != nil {
		os.Remove(c.name)
	}
	return err
}

// replace writes through a link, and leaves the old content or the new, never a part.
func replace(path string, content []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(target)
	if err != nil {
		return err
	}
	if err := atomic.WriteFile(target, bytes.NewReader(content)); err != nil {
		return err
	}
	keepOwner(target, old)
	return nil
}

func (c change) removeEmptyFolders() {
	if c.root == "" {
		return
	}
	for dir := filepath.Dir(c.name); dir != c.root; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			os.Remove(dir) // Fails if anything is left inside.
		}
	}
}

func (c change) reversed() change {
	c.before, c.after = c.after, c.before
	return c
}

// applyAll makes every change, or undoes those that it made.
func applyAll(changes []change, apply func(change) error) error {
	for i, c := range changes {
		err := apply(c)
		if err == nil {
			continue
		}
		err = fmt.Errorf("cannot change %s%s: %w", c.name, c.hint, err)
		var undoErr error
		for _, done := range slices.Backward(changes[:i]) {
			undoErr = errors.Join(undoErr, apply(done.reversed()))
		}
		if undoErr != nil {
			return fmt.Errorf("%w; undoing the rest failed too, so mend the cause and run again: %w", err, undoErr)
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	return nil
}

// readIfExists returns nil for a missing file, and never for one that is only empty.
func readIfExists(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return notNil(content), err
}

func notNil(content []byte) []byte {
	if content == nil {
		return []byte{}
	}
	return content
}
