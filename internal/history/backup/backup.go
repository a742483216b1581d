// Package backup reads and writes the file of `hcd backup`. It is a zip, whose
// checksums and closing directory give away a file that is damaged or cut off.
package backup

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"hcd/internal/history"
)

// format is the version of the file.
const format = 1

const (
	manifestName = "hcd-backup.json"
	fleetName    = "fleet.json"
	// maxFleet is far over what settings and events take.
	maxFleet = 64 << 20
)

// Manifest says where a backup is from.
type Manifest struct {
	Format  int       `json:"format"`
	Time    time.Time `json:"time"`
	Node    string    `json:"node"`
	Version string    `json:"version"`
}

// Write writes a backup. fleet holds the settings and events. A node whose history is unusable passes none.
func Write(w io.Writer, manifest Manifest, fleet []byte, past io.WriterTo) error {
	manifest.Format = format
	head, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	for _, part := range []struct {
		name    string
		content io.WriterTo
	}{{manifestName, bytes.NewReader(head)}, {fleetName, bytes.NewReader(fleet)}, {history.FileName, past}} {
		if part.content == nil {
			continue
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: part.name, Method: zip.Deflate, Modified: manifest.Time})
		if err != nil {
			return err
		}
		if _, err := part.content.WriteTo(entry); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Backup is a file that has been found whole.
type Backup struct {
	Manifest
	// Fleet holds the settings and events.
	Fleet      []byte
	HasHistory bool

	archive *zip.ReadCloser
}

// Open reads all of a backup, and refuses one that is not whole.
func Open(path string) (*Backup, error) {
	archive, err := zip.OpenReader(path)
	if _, system := errors.AsType[*fs.PathError](err); system {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is cut off, or is not a backup of hcd", path)
	}
	b := &Backup{archive: archive}
	if err := b.check(); err != nil {
		archive.Close()
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return b, nil
}

func (b *Backup) check() (err error) {
	head, err := b.read(manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("is not a backup of hcd")
	}
	if err == nil {
		err = json.Unmarshal(head, &b.Manifest)
	}
	if b.Format > format {
		return fmt.Errorf("has format %d, and this hcd reads only up to %d: use a newer hcd", b.Format, format)
	}
	if err == nil {
		b.Fleet, err = b.read(fleetName)
	}
	if b.HasHistory = len(b.archive.File) > 2; err == nil && b.HasHistory {
		err = b.withHistory(func(r io.Reader) error { _, err := io.Copy(io.Discard, r); return err })
	}
	if err != nil {
		return fmt.Errorf("is damaged: %w", err)
	}
	return nil
}

func (b *Backup) read(name string) ([]byte, error) {
	entry, err := b.archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	content, err := io.ReadAll(io.LimitReader(entry, maxFleet))
	if len(content) == maxFleet {
		return nil, fmt.Errorf("%s is over %d MiB", name, maxFleet>>20)
	}
	return content, err
}

func (b *Backup) withHistory(use func(io.Reader) error) error {
	entry, err := b.archive.Open(history.FileName)
	if err != nil {
		return err
	}
	defer entry.Close()
	return use(entry)
}

// Restore fills a data directory. found makes a fleet there from the settings
// and events, and must refuse a directory that a node has used.
func (b *Backup) Restore(dir string, found func(fleet []byte) error) error {
	path := filepath.Join(dir, history.FileName)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already holds a node's data, and restore never overwrites any: give a new --data-dir", dir)
	}
	if err := found(b.Fleet); err != nil || !b.HasHistory {
		return err
	}
	if err := b.withHistory(func(r io.Reader) error { return atomic.WriteFile(path, r) }); err != nil {
		return fmt.Errorf("the settings and events are restored, but the history is not: %w", err)
	}
	return nil
}

// Close closes the file.
func (b *Backup) Close() error { return b.archive.Close() }
