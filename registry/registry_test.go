package registry

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func apply(t *testing.T, r *Registry, entry Entry) (result Result) {
	t.Helper()
	data, err := entry.Encode()
	if err == nil {
		err = json.Unmarshal(r.Apply(data), &result)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestHighestStampWinsInAnyOrder(t *testing.T) {
	rising := []Stamp{{1, "beta", 1}, {1, "beta", 9}, {2, "alpha", 5}, {2, "beta", 1}}
	for i, older := range rising {
		for _, newer := range rising[i+1:] {
			for _, order := range [][]Stamp{{older, newer}, {newer, older}} {
				var r Registry
				for _, stamp := range order {
					apply(t, &r, Entry{Match: &Match{Stamp: stamp}})
				}
				if got := r.State().Match.Stamp; got != newer {
					t.Errorf("%v: got %v", order, got)
				}
			}
		}
	}
}

func TestEntrySentTwiceTakesEffectOnce(t *testing.T) {
	var r Registry
	drain := Entry{Change: &Change{ID: "a", Action: "drain", Name: "HC-1"}, Events: []Event{{Source: "s", Number: 1}}}
	apply(t, &r, drain)
	apply(t, &r, Entry{Change: &Change{ID: "b", Action: "undrain", Name: "HC-1"}})
	if got := apply(t, &r, drain); got.Refusal != "" || got.Settings.Drained["HC-1"] || len(r.State().Events) != 3 {
		t.Errorf("got %+v and %+v", got, r.State().Events)
	}
}

func TestRefusedChangeNamesItsCauseAndChangesNothing(t *testing.T) {
	var r Registry
	both := []string{"HC-1", "HC-2"}
	apply(t, &r, Entry{Change: &Change{ID: "first", Action: "drain", Name: "HC-1", Keep: both}})
	before := r.State()
	for cause, change := range map[string]Change{
		"--force":          {Action: "drain", Name: "HC-2", Keep: both},
		"name is empty":    {Action: "drain"},
		"drain it":         {Action: "weight", Name: "HC-1"},
		"to 100, not 1000": {Action: "weight", Name: "HC-1", Weight: 1000},
		`not "off"`:        {Action: "mode", Mode: "off"},
		`not "kick"`:       {Action: "kick", Name: "HC-1"},
	} {
		change.ID = cause
		if got := apply(t, &r, Entry{Change: &change}); !strings.Contains(got.Refusal, cause) {
			t.Errorf("%+v: got %q", change, got.Refusal)
		}
	}
	if diff := cmp.Diff(before, r.State()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheLatestEventsAreKept(t *testing.T) {
	var r Registry
	events := make([]Event, MaxEvents+5)
	for i := range events {
		events[i] = Event{Source: "s", Number: uint64(i + 1)}
	}
	apply(t, &r, Entry{Events: events})
	if kept := r.State().Events; len(kept) != MaxEvents || kept[0].ID != 6 || kept[MaxEvents-1].ID != MaxEvents+5 {
		t.Errorf("kept %d, from %d", len(kept), kept[0].ID)
	}
}

func TestSnapshotHoldsEverything(t *testing.T) {
	var r, restored Registry
	apply(t, &r, Entry{
		Match: &Match{ID: "m1", Stamp: Stamp{1, "alpha", 1}, HCs: []HCRecord{{
			Owner: 4, Name: "HC-1", Report: Report{Sequence: 1, Groups: map[string]int{}},
			Reservations: []Reservation{{Node: "alpha", Number: 1, Kind: "town", Size: 8}},
		}, {Owner: 5}}},
		Change: &Change{ID: "a", Action: "weight", Name: "HC-1", Weight: 2},
	})
	snapshot, err := r.Snapshot()
	if err == nil {
		err = restored.Restore(snapshot)
	}
	if diff := cmp.Diff(r.State(), restored.State()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	err := new(Registry).Restore(fmt.Appendf(nil, `{"format":%d,"data":"anything"}`, format+1))
	if err == nil || !strings.Contains(err.Error(), "a newer hcd wrote it") {
		t.Errorf("got %v", err)
	}
}
