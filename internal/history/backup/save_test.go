package backup_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hcd/internal/history"
	"hcd/internal/history/backup"
	"hcd/internal/testkit/historytest"
)

// backupsMade gives each backup a later time.
var backupsMade atomic.Int64

// save starts on a data directory, and backs it up to a file.
func save(path, dir string) error {
	past := history.Open(dir, history.DefaultConfig(), slog.New(slog.DiscardHandler))
	defer past.Close()
	_, err := backup.Save(path, func(w io.Writer) error {
		content, err := backup.Make(backup.Manifest{Node: "alpha", Time: time.Unix(backupsMade.Add(1), 0)}, []byte("{}"), past)
		_, _ = w.Write(content)
		return err
	})
	return err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func TestAGoodBackupIsNeverReplacedByAWorseOne(t *testing.T) {
	sound := t.TempDir()
	historytest.Fill(t, sound, historytest.Plan{Until: time.Now(), Matches: 1, HCs: 1, Losses: 1})
	content := read(t, filepath.Join(sound, history.FileName))
	write := func(content []byte) func(string) error {
		return func(path string) error { return os.WriteFile(path, content, 0o600) }
	}
	for name, c := range map[string]struct {
		damage func(path string) error
		cause  string
	}{
		"overwritten":   {write(bytes.Repeat([]byte("x"), len(content))), "has started afresh"},
		"emptied":       {write(nil), "has started afresh"},
		"deleted":       {func(string) error { return nil }, "has started afresh"},
		"a damaged row": {write(bytes.ReplaceAll(content, []byte("is back after"), []byte("is bacK after"))), "1 row that cannot be read"},
		"out of reach":  {func(path string) error { return os.Mkdir(path, 0o700) }, "history cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "saved")
			must(t, save(path, sound))
			must(t, save(path, sound))
			good := read(t, path)
			damaged := t.TempDir()
			must(t, c.damage(filepath.Join(damaged, history.FileName)))
			if err := save(path, damaged); err == nil || !strings.Contains(err.Error(), c.cause) || !bytes.Equal(read(t, path), good) {
				t.Errorf("got %v, want the file left alone because %s", err, c.cause)
			}
			must(t, save(path+"-new", damaged))
		})
	}
}

func TestARestoredNodeReplacesNoBackupThatIsNewerThanItsOwn(t *testing.T) {
	folder := t.TempDir()
	sunday := filepath.Join(folder, "sunday")
	monday := filepath.Join(folder, "monday")
	tuesday := filepath.Join(folder, "tuesday")
	lost := t.TempDir()
	for _, path := range []string{sunday, monday, tuesday} {
		must(t, save(path, lost))
	}
	saved, err := backup.Open(monday)
	must(t, err)
	restored := t.TempDir()
	second := t.TempDir()
	for _, dir := range []string{restored, second} {
		must(t, saved.Restore(dir, func(string, []byte) error { return nil }))
	}

	newest := read(t, tuesday)
	if err := save(tuesday, restored); err == nil || !strings.Contains(err.Error(), "restored from an older backup") || !bytes.Equal(read(t, tuesday), newest) {
		t.Errorf("got %v, want the newer file left alone", err)
	}
	for _, path := range []string{sunday, monday, monday} {
		must(t, save(path, restored))
	}
	if err := save(monday, second); err == nil {
		t.Error("a second restore of one backup replaced what the first has recorded since")
	}
}

func TestHistoriesWithNoIDAreToldApartByTheirNodes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved")
	saveAs := func(node string) error {
		_, err := backup.Save(path, func(w io.Writer) error {
			content, err := backup.Make(backup.Manifest{Node: node}, nil, textHistory{strings.NewReader("samples")})
			_, _ = w.Write(content)
			return err
		})
		return err
	}
	must(t, saveAs("alpha"))
	must(t, saveAs("alpha"))
	if err := saveAs("bravo"); err == nil || !strings.Contains(err.Error(), `it is of node "alpha"`) {
		t.Errorf("got %v", err)
	}
}

func TestABackupThatFailsLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "saved")
	whole := read(t, "testdata/format-1.zip")
	for _, fault := range []error{nil, errors.New("the agent has gone")} {
		_, err := backup.Save(path, func(w io.Writer) error {
			_, _ = w.Write(whole[:len(whole)/2])
			return fault
		})
		if entries, _ := os.ReadDir(folder); err == nil || len(entries) > 0 {
			t.Errorf("half a backup gave %v, and left %v", err, entries)
		}
	}
	must(t, os.WriteFile(path+".12345.part", whole[:10], 0o600)) // as a kill leaves it
	must(t, save(path, t.TempDir()))
	if entries, _ := os.ReadDir(folder); len(entries) != 1 {
		t.Errorf("the next backup left %v", entries)
	}
}
