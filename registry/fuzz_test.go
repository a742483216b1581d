package registry

import (
	"bytes"
	"encoding/json"
	"testing"
)

func sampleEntry(f *testing.F) []byte {
	entry, err := Entry{
		Settings: Settings{Version: 1, Drained: map[string]bool{"B": true}},
		Match: &Match{ID: "m1", Stamp: Stamp{1, "alpha", 1}, HCs: []HCRecord{{
			Owner: 4, Name: "A", Report: Report{Sequence: 1, Groups: map[string]int{"g1": 8}},
			Reservations: []Reservation{{Node: "alpha", Number: 1, Kind: "town", Size: 8}},
		}}},
		Events: []Event{{Kind: "joined", Source: "s", Number: 1}},
		Change: &Change{ID: "c", Action: "weight", Name: "A", Weight: 2, Keep: []string{"A"}},
	}.Encode()
	if err != nil {
		f.Fatal(err)
	}
	return entry
}

// snapshotOf fails unless the registry has a snapshot, which restores to the same state.
func snapshotOf(t *testing.T, r *Registry) []byte {
	t.Helper()
	snapshot, err := r.Snapshot()
	if err != nil {
		t.Fatalf("the log could never be compacted again: %v", err)
	}
	var restored Registry
	if err := restored.Restore(snapshot); err != nil {
		t.Fatalf("%s: %v", snapshot, err)
	}
	if again, _ := restored.Snapshot(); !bytes.Equal(again, snapshot) {
		t.Fatalf("%s was restored as %s", snapshot, again)
	}
	return snapshot
}

func FuzzEntry(f *testing.F) {
	f.Add(sampleEntry(f))
	f.Add([]byte(`{"format":1,"data":{"change":{"id":"c","action":"drain","name":"A","keep":["A","B"],"time":"2030-01-01T00:00:00+01:00"}}}`))
	f.Fuzz(func(t *testing.T, entry []byte) {
		var r, twin Registry
		result := r.Apply(entry)
		if err := json.Unmarshal(result, new(Result)); err != nil || !bytes.Equal(result, twin.Apply(entry)) {
			t.Fatalf("the result %s is unreadable (%v), or differs between nodes", result, err)
		}
		twin.Apply(entry)
		if once, twice := snapshotOf(t, &r), snapshotOf(t, &twin); !bytes.Equal(once, twice) {
			t.Fatalf("applied once it gives %s, and twice %s", once, twice)
		}
	})
}

func FuzzSnapshot(f *testing.F) {
	entry := sampleEntry(f)
	var sample Registry
	sample.Apply(entry)
	seed, _ := sample.Snapshot()
	f.Add(seed)
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		var r Registry
		r.Apply(entry)
		if err := r.Restore(snapshot); err != nil && !bytes.Equal(snapshotOf(t, &r), seed) {
			t.Fatalf("a snapshot that was refused (%v) changed the state", err)
		}
		r.Apply(entry)
		snapshotOf(t, &r)
	})
}
