package backup_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/history"
	"hcd/internal/history/backup"
)

// testdata has a backup of each format, with a history of each format. Every later release must open them whole.
func TestFormatOneOpens(t *testing.T) {
	saved, err := backup.Open("testdata/format-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := saved.Restore(dir, func(string, []byte) error { return nil }); err != nil {
		t.Fatal(err)
	}
	past := history.Open(dir, history.DefaultConfig(), slog.New(slog.DiscardHandler))
	defer past.Close()
	r, err := past.Recording("m1")
	if err != nil {
		t.Fatal(err, past.Problem())
	}
	last := r.Samples[len(r.Samples)-1]
	got := fmt.Sprintln(saved.Node, r.World, r.Observed.Groups, len(r.Samples), last.Time, *last.Players, last.Server.Lag, last.HCs[3].Name, last.HCs[3].FPSMean, r.Events[1].Kind, r.Events[1].Age)
	if want := "alpha Utes 1 24 1893499315 6 2.5 HC-AI-Control-4 46 gone 120\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

// textHistory is a history whose file is a text.
type textHistory struct{ *strings.Reader }

func (textHistory) Check() (history.Condition, error) { return history.Condition{}, nil }

func TestOnlyAWholeFileIsTaken(t *testing.T) {
	whole, err := backup.Make(backup.Manifest{Node: "alpha"}, []byte("settings"), textHistory{strings.NewReader("samples")})
	if err != nil {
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
		dir := t.TempDir()
		if err := saved.Restore(dir, func(_ string, fleet []byte) error { restored = string(fleet); return nil }); err != nil {
			t.Fatal(err)
		}
		if err := saved.Restore(dir, func(string, []byte) error { return errors.New("it got as far as the fleet") }); err == nil || !strings.Contains(err.Error(), "never overwrites") {
			t.Fatalf("a second restore: %v", err)
		}
		past, _ := os.ReadFile(filepath.Join(dir, history.FileName))
		return restored + " " + string(past)
	}
	const want = "settings samples"
	if got := restore(whole); got != want {
		t.Fatalf("restored %q", got)
	}
	for i := range len(whole) {
		if got := restore(whole[:i]); got != "" {
			t.Errorf("cut to %d of %d bytes, it restored %q", i, len(whole), got)
		}
		damaged := bytes.Clone(whole)
		damaged[i] ^= 0x10
		if got := restore(damaged); got != "" && got != want {
			t.Errorf("with byte %d changed, it restored %q", i, got)
		}
	}
}
