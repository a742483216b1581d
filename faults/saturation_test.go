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
	began, elections := time.Now(), f.elections()
	time.Sleep(*saturate)

	if changes := f.elections() - elections; changes > 0 {
		f.find(checkCalm, "the nodes logged %d changes of leader", changes)
	}
	history, err := ask[api.Events](f.hosts[0], "events", nil)
	must(t, err)
	kinds := map[string]int{}
	for _, event := range history.Events {
		if event.Time.After(began) {
			kinds[event.Kind]++
		}
	}
	if t.Log("events:", kinds); kinds["silent"] > 0 {
		f.find(checkCalm, "a healthy HC was called silent %d times", kinds["silent"])
	}
	f.agree()
	f.pass()
}

// elections counts the changes of leader in the nodes' logs.
func (f *fleet) elections() (count int) {
	for _, h := range f.hosts {
		log, err := os.ReadFile(h.log)
		must(f.t, err)
		count += strings.Count(string(log), "the leader changed")
	}
	if count == 0 {
		f.t.Fatal("the logs do not name even the first leader")
	}
	return count
}
