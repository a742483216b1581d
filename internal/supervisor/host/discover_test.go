package host

import (
	"testing"

	"hcd/internal/supervisor"
)

func TestTheServerOfALaunchersHCIsChosenByThatHC(t *testing.T) {
	listed := supervisor.Config{HCs: []supervisor.HC{{Name: "A", Entry: supervisor.Entry{Start: []string{"a.cmd"}, Program: "game"}}}}
	groups := []Group{{Port: 2302}, {Port: 2402, HCs: listed.HCs}}
	for _, port := range []int{0, 2402} {
		if got, err := Choose(groups, port, listed, "127.0.0.1:7460"); got.Port != 2402 {
			t.Errorf("with --port %d it chooses %d: %v", port, got.Port, err)
		}
	}
}
