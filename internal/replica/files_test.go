package replica

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/registry"
)

func TestCheckpointWithOneWrongDigitIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint.json")
	if err := (files{checkpoint: &checkpoint{Settings: &registry.Settings{Version: 17, Drained: map[string]bool{"<A>": true}}}}).write(path); err != nil {
		t.Fatal(err)
	}
	if saved, err := readCheckpoint(path); err != nil || !saved.Settings.Drained["<A>"] {
		t.Fatalf("got %+v, %v", saved, err)
	}
	data, _ := os.ReadFile(path)
	if err := os.WriteFile(path, bytes.Replace(data, []byte(`"version":17`), []byte(`"version":97`), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	if saved, err := readCheckpoint(path); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %+v, %v", saved, err)
	}
}

func TestLineThatACrashCutShortCostsOnlyItself(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint.json")
	add := func(kind string) {
		if err := (files{events: []storedEvent{{Event: registry.Event{Kind: registry.EventKind(kind)}}}}).write(path); err != nil {
			t.Fatal(err)
		}
	}
	add("first")
	add("cut")
	data, _ := os.ReadFile(eventsPath(path))
	if err := os.Truncate(eventsPath(path), int64(len(data)-5)); err != nil {
		t.Fatal(err)
	}
	add("third")
	if stored, err := readFiles(path); len(stored.events) != 2 || stored.events[1].Event.Kind != "third" || err == nil {
		t.Errorf("got %+v, %v", stored.events, err)
	}
}
