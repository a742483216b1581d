package replica

import (
	"encoding/json"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// FuzzMessage checks that no message keeps a node from answering picks, or from speaking itself.
func FuzzMessage(f *testing.F) {
	peer := playing(f, "beta")
	_, _ = peer.tracker.Report(epoch, delegation.ReceivedReport{
		Match: "m1", Owner: 4, BeatTo: "beta", Report: registry.Report{Sequence: 1, FPS: 46, Groups: map[string]int{"g1": 8}, Receipts: []string{"w0"}},
	})
	_, _ = peer.decide(epoch, delegation.Request{Match: "m1", Kind: "town", Sizes: []int{8, 4}, IDs: []string{"w1", "w2"}}, true)
	_ = peer.tracker.Cancel(epoch, "m1", []string{"w2"})
	peer.tracker.Hangup(delegation.Hangup{Match: "m1", Owner: 4, Sequence: 1})
	peer.adoptSettings(registry.Settings{Version: 1, Weights: map[string]float64{"A": 2}, Drained: map[string]bool{"C": true}})
	f.Add(peer.greeting(epoch).encode())
	f.Add(peer.ready(epoch).send.encode())

	f.Fuzz(func(t *testing.T, data []byte) {
		node, now := playing(t, "alpha"), epoch
		var m message
		if json.Unmarshal(data, &m) == nil {
			node.hear(now, m)
		}
		for range 2 {
			if match := node.tracker.View(now).Match; match != "" {
				decision, err := node.decide(now, delegation.Request{Match: match, Kind: "town", Sizes: []int{8, 4, 0}, IDs: []string{"w1", "w2", "w3"}}, true)
				if err != nil || decision.Fallback == "" && len(decision.Owners) != 3 {
					t.Fatalf("a pick got %+v, %v", decision, err)
				}
			}
			if node.ready(now); len(node.greeting(now).encode()) == 0 {
				t.Fatal("its record cannot be encoded")
			}
			now = now.Add(time.Minute)
		}
	})
}
