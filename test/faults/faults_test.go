//go:build linux

package faults

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	seed    = flag.Uint64("seed", 1, "decides the faults, their victims and the match")
	rounds  = flag.Int("rounds", 0, "the rounds for each fleet; 0 is each fault once")
	longest = flag.Duration("hold", 3*time.Second, "the longest that a fault is held, from 1s up")
	logs    = flag.String("logs", "", "keep the agents' logs in this `folder`")
	only    = flag.String("fault", "", "play only the faults whose name contains this")
)

// together runs subtests at once, however few the cores: they mostly wait.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		running.Go(func() { t.Run(name, tests[name]) })
	}
	running.Wait()
}

func TestFaults(t *testing.T) {
	program := shipped(t)
	kinds := slices.DeleteFunc(slices.Clone(faults), func(kind fault) bool { return !strings.Contains(kind.name, *only) })
	if len(kinds) == 0 {
		t.Fatalf("no fault is named %q", *only)
	}
	tests := map[string]func(*testing.T){}
	for size := range voters {
		tests[fmt.Sprint(size)] = func(t *testing.T) {
			f := newFleet(t, program, size, *seed)
			f.suffer(*rounds, kinds)
			f.pass()
		}
	}
	together(t, tests)
}
