package replica

import (
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/testkit"
	"hcd/registry"
)

// offline returns a fleet in a match, with no node and no loops.
func offline(t testing.TB, name string, clock *testkit.Clock) *Replica {
	f := &Replica{
		name: name, log: slog.New(slog.DiscardHandler), now: clock.Now, journal: newJournal(),
		tracker: delegation.NewTracker(delegation.DefaultConfig(), name, rand.New(rand.NewPCG(1, 2)), clock.Now()),
	}
	if err := f.Roster("m1", []delegation.Member{{Owner: 4, Name: "A", Alive: true}, {Owner: 5, Name: "B", Alive: true}}); err != nil {
		t.Fatal(err)
	}
	return f
}

// FuzzMessage checks that no message keeps a node from answering picks, or from speaking itself.
func FuzzMessage(f *testing.F) {
	peer := offline(f, "beta", new(testkit.Clock))
	_, _ = peer.Report(delegation.Report{Match: "m1", Owner: 4, Report: registry.Report{Sequence: 1, FPS: 46, Groups: map[string]int{"g1": 8}}}, true)
	_, _ = peer.Pick(delegation.Request{Match: "m1", Kind: "town", Sizes: []int{8, 4}})
	peer.Hangup(delegation.Hangup{Match: "m1", Owner: 4, Sequence: 1})
	peer.tracker.AdoptSettings(registry.Settings{Version: 1, Weights: map[string]float64{"A": 2}, Drained: map[string]bool{"C": true}})
	f.Add(peer.outbox.encode())
	f.Add(peer.whole().encode())

	f.Fuzz(func(t *testing.T, data []byte) {
		clock := new(testkit.Clock)
		node := offline(t, "alpha", clock)
		application{node}.Hear(data)
		for range 2 {
			if match := node.view().Match; match != "" {
				decision, err := node.Pick(delegation.Request{Match: match, Kind: "town", Sizes: []int{8, 4, 0}})
				if err != nil || decision.Fallback == "" && len(decision.Owners) != 3 {
					t.Fatalf("a pick got %+v, %v", decision, err)
				}
			}
			if len(node.whole().encode()) == 0 {
				t.Fatal("its record cannot be encoded")
			}
			clock.Advance(time.Minute)
		}
	})
}
