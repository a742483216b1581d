// Package backup makes, saves and restores the file of `hcd backup`. It is a zip, whose
// checksums and closing directory give away a file that is damaged or cut off.
package backup

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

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
	// History is the condition of the node's history, and HistoryFault says why the backup has none.
	History      history.Condition `json:"history,omitzero"`
	HistoryFault string            `json:"history_fault,omitempty"`
}

// History is a node's history.
type History interface {
	Check() (history.Condition, error)
	io.WriterTo
}

// Make returns a backup of a fleet's settings and events, and of a history if that can be used.
// It is made in memory, so that the history never waits for whoever reads it, and a full disk is no hindrance.
func Make(manifest Manifest, fleet []byte, past History) ([]byte, error) {
	condition, fault := past.Check()
	manifest.Format = format
	manifest.History = condition
	if fault != nil {
		manifest.HistoryFault = fault.Error()
	}
	head, err := json.Marshal(manifest)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	add := func(name string, content io.WriterTo) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: manifest.Time})
		if err == nil {
			_, err = content.WriteTo(entry)
		}
		return err
	}
	err = errors.Join(add(manifestName, bytes.NewReader(head)), add(fleetName, bytes.NewReader(fleet)))
	if fault == nil {
		err = errors.Join(err, add(history.FileName, past))
	}
	err = errors.Join(err, archive.Close())
	return file.Bytes(), err
}

// Backup is a file that has been found whole.
type Backup struct {
	Manifest
	// Fleet holds the settings and events.
	Fleet      []byte
	HasHistory bool

	archive *zip.Reader
}

// Open reads all of a backup, and refuses one that is not whole.
func Open(path string) (*Backup, error) {
	// Look at its end first: a file that is no zip may be of any size.
	archive, err := zip.OpenReader(path)
	if _, system := errors.AsType[*fs.PathError](err); system {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s %w", path, errCutOff)
	}
	archive.Close()
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b, err := parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return b, nil
}

var errCutOff = errors.New("is cut off, or is not a backup of hcd")

func parse(content []byte) (*Backup, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, errCutOff
	}
	b := &Backup{archive: archive, HasHistory: len(archive.File) > 2}
	head, err := b.read(manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("is not a backup of hcd")
	}
	if err == nil {
		err = json.Unmarshal(head, &b.Manifest)
	}
	if b.Format > format {
		return nil, fmt.Errorf("has format %d, and this hcd reads only up to %d: use a newer hcd", b.Format, format)
	}
	if err == nil {
		b.Fleet, err = b.read(fleetName)
	}
	if err == nil && b.HasHistory {
		err = b.copyHistory(io.Discard)
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return b, nil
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

func (b *Backup) copyHistory(to io.Writer) error {
	entry, err := b.archive.Open(history.FileName)
	if err != nil {
		return err
	}
	defer entry.Close()
	_, err = io.Copy(to, entry)
	return err
}
