//go:build linux

package faults

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/internal/testkit"
)

var saturate = flag.Duration("saturate", 0, "how long TestSaturatedCores keeps every core busy; 0 leaves it out")

func TestSaturatedCores(t *testing.T) {
	if *saturate == 0 {
		t.Skip("it takes the whole machine: ask for it with -saturate 10m")
	}
	f := newFleet(t, shipped(t), 3, *seed)
	// A server and four HCs spin on a game box, whatever its number of cores.
	for range max(5, 2*runtime.NumCPU()) {
		hog := exec.Command("sh", "-c", "while :; do :; done")
		must(t, hog.Start())
		t.Cleanup(func() { _ = hog.Process.Kill(); _ = hog.Wait() })
	}
	began, leader := time.Now(), f.leader()
	testkit.Eventually(t, "the leader's log says that it leads", func() bool { return leader.leaderChanges() > 0 })
	before := leader.leaderChanges()
	time.Sleep(*saturate)

	if leader.leaderChanges() != before {
		f.find(checkCalm, "%s lost the lead", leader)
	}
	for _, h := range f.besides(leader) {
		t.Logf("%s lost sight of the leader %d times", h, h.leaderChanges()/2)
	}
	history, err := ask[api.Events](f.hosts[0], "events", nil)
	must(t, err)
	kinds := map[string]int{}
	for _, event := range history.Events {
		if event.Time.After(began) {
			kinds[string(event.Kind)]++
		}
	}
	if t.Log("events:", kinds); kinds["silent"] > 0 {
		f.find(checkCalm, "a healthy HC was called silent %d times", kinds["silent"])
	}
	f.agree()
	f.pass()
}

// leaderChanges counts how often a node has gained, lost or changed its leader.
func (h *host) leaderChanges() int {
	log, err := os.ReadFile(h.log)
	must(h.t, err)
	return strings.Count(string(log), "the leader changed")
}
