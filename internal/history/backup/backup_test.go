package backup_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/history"
	"hcd/internal/history/backup"
)

func TestOnlyAWholeFileIsTaken(t *testing.T) {
	var whole bytes.Buffer
	if err := backup.Write(&whole, backup.Manifest{Node: "alpha"}, []byte("settings"), strings.NewReader("samples")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "backup")
	// restore returns what a file brings back, or "" if it is refused.
	restore := func(content []byte) (restored string) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		saved, err := backup.Open(path)
		if err != nil {
			return ""
		}
		defer saved.Close()
		dir := t.TempDir()
		if err := saved.Restore(dir, func(fleet []byte) error { restored = string(fleet); return nil }); err != nil {
			t.Fatal(err)
		}
		if err := saved.Restore(dir, func([]byte) error { return errors.New("it got as far as the fleet") }); err == nil || !strings.Contains(err.Error(), "never overwrites") {
			t.Fatalf("a second restore: %v", err)
		}
		past, _ := os.ReadFile(filepath.Join(dir, history.FileName))
		return restored + " " + string(past)
	}
	const want = "settings samples"
	if got := restore(whole.Bytes()); got != want {
		t.Fatalf("restored %q", got)
	}
	for i := range whole.Len() {
		if got := restore(whole.Bytes()[:i]); got != "" {
			t.Errorf("cut to %d of %d bytes, it restored %q", i, whole.Len(), got)
		}
		damaged := bytes.Clone(whole.Bytes())
		damaged[i] ^= 0x10
		if got := restore(damaged); got != "" && got != want {
			t.Errorf("with byte %d changed, it restored %q", i, got)
		}
	}
}
