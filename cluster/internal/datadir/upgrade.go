package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	atomicfile "github.com/natefinch/atomic"
)

// keepCopy copies the directory into set-aside, where the release that wrote it can still open it.
// The copy gets its name only once it is whole.
func (d *Dir) keepCopy(format int) error {
	unfinished := filepath.Join(d.Root, AsideDir, "unfinished-copy")
	if err := os.RemoveAll(unfinished); err != nil {
		return err
	}
	err := fs.WalkDir(os.DirFS(d.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == AsideDir || name == "lost+found":
			return fs.SkipDir
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(unfinished, name), 0o700)
		case name == lockFile:
			return nil
		}
		return copyFile(filepath.Join(unfinished, name), d.Path(name))
	})
	if err != nil {
		return errors.Join(err, os.RemoveAll(unfinished))
	}
	d.Copy = filepath.Join(d.Root, AsideDir, asideName(fmt.Sprint("format-", format)))
	return os.Rename(unfinished, d.Copy)
}

func copyFile(to, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return atomicfile.WriteFile(to, file)
}
