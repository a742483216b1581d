package backup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hcd/cluster"
	"hcd/internal/history"
)

// stagingName is the folder, within the data directory, in which a restore does its work.
const stagingName = "restore.part"

// Restore fills a data directory that no node has used. found makes a fleet in an empty folder, from the
// settings and events. All is made ready apart, so a restore that fails leaves nothing, and can be run again.
func (b *Backup) Restore(dir string, found func(dir string, fleet []byte) error) (err error) {
	if _, err := os.Lstat(filepath.Join(dir, history.FileName)); err == nil || cluster.HoldsData(dir) {
		return fmt.Errorf("%s already holds a node's data, and restore never overwrites any: give a new --data-dir", dir)
	}
	_, absent := os.Lstat(dir)
	staging := filepath.Join(dir, stagingName)
	defer func() {
		_ = os.RemoveAll(staging)
		if err != nil && absent != nil {
			_ = os.Remove(dir)
		}
	}()
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o700)); err != nil {
		return err
	}
	if err := found(staging, b.Fleet); err != nil {
		return err
	}
	if err := b.extractHistory(staging); err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	return moveAll(staging, dir)
}

func (b *Backup) extractHistory(dir string) error {
	if !b.HasHistory {
		return nil
	}
	path := filepath.Join(dir, history.FileName)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(b.copyHistory(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return history.MarkRestored(path, b.Time)
}

// moveAll moves a folder's entries to another folder, or none of them.
func moveAll(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for i, entry := range entries {
		if err := os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			for _, moved := range entries[:i] {
				_ = os.RemoveAll(filepath.Join(to, moved.Name()))
			}
			return err
		}
	}
	return nil
}
