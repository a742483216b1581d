package mission

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
)

// A plan is what a command will do. It holds each file's old content, so no backup is ever on disk.
type plan struct {
	changes []change
	edited  []string // Scripts whose changes would lose someone's work.
	notes   []string
	folders []string // To remove afterwards if empty, parents first.
}

// A change replaces one file's content. Nil content means that there is no file.
type change struct {
	path, name    string
	before, after []byte
	reason        string // What check says is wrong.
	detail        string // What install or uninstall does within the file.
	hint          string // What to try if it fails.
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

func (c change) apply() error {
	if c.after == nil {
		return os.Remove(c.path)
	}
	// A new file gets the usual permissions only if it exists before the atomic write.
	file, err := os.OpenFile(c.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	target, err := filepath.EvalSymlinks(c.path)
	if err == nil {
		err = atomic.WriteFile(target, bytes.NewReader(c.after))
	}
	if err != nil && c.before == nil {
		os.Remove(c.path)
	}
	return err
}

func (c change) reversed() change {
	c.before, c.after = c.after, c.before
	return c
}

// apply makes every change, or undoes those that it made.
func (p *plan) apply(do func(change) error) error {
	var newFolders []string
	for i, c := range p.changes {
		newFolders = append(newFolders, missingFolders(filepath.Dir(c.path))...)
		err := os.MkdirAll(filepath.Dir(c.path), 0o777)
		if err == nil {
			err = do(c)
		}
		if err == nil {
			continue
		}

		err = fmt.Errorf("cannot change %s%s: %w", c.name, c.hint, err)
		var stuck error
		for _, done := range slices.Backward(p.changes[:i]) {
			stuck = errors.Join(stuck, do(done.reversed()))
		}
		removeIfEmpty(newFolders)
		if stuck != nil {
			return fmt.Errorf("%w; undoing the rest failed too, so mend the cause and run again: %w", err, stuck)
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	removeIfEmpty(p.folders)
	return nil
}

// missingFolders lists what making dir would make, parents first.
func missingFolders(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return nil
	}
	return append(missingFolders(filepath.Dir(dir)), dir)
}

func removeIfEmpty(folders []string) {
	for _, dir := range slices.Backward(folders) {
		os.Remove(dir) // Fails if anything is left inside.
	}
}

func (p *plan) notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func (p *plan) printNotes(out io.Writer) {
	for _, note := range p.notes {
		fmt.Fprintln(out, "note:", note)
	}
}

// readIfExists returns nil for a missing file, and never for one that is only empty.
func readIfExists(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, content...), err
}
