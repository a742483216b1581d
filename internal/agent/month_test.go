package agent_test

import (
	"flag"
	"io/fs"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"hcd/internal/agent"
	"hcd/internal/protocol/literal"
	"hcd/internal/sim"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/registry"
)

var days = flag.Int("days", 30, "how many days the simulated month has")

// TestMonthLeavesMemoryAndDiskFlat plays a match a day. Every
// twenty minutes the node sees a second of play, an HC and a player who connect
// afresh, and an operator's write; in between its HCs fall silent.
func TestMonthLeavesMemoryAndDiskFlat(t *testing.T) {
	const hcs, visits, settled = 4, 72, 20
	clock, settings := new(testkit.Clock), agenttest.Config(t, "alpha")
	node, stop := agenttest.Start(t, settings, agent.Options{Now: clock.Now})
	match := sim.New(sim.Config{
		Plan: sim.NewPlan(1, 2*time.Hour).Compressed(100), Advance: clock.Advance,
		Server: node.Bridge, HCs: []string{node.Bridge, node.Bridge, node.Bridge, node.Bridge},
		OnPick: func(pick sim.Pick) {
			if pick.Err != nil {
				t.Error(pick.Err)
			}
		},
	})
	defer match.Close()
	player := testkit.Dial(t, node.Bridge)

	var before usage
	for day := 1; day <= *days; day++ {
		match.Restart()
		for visit := range visits {
			match.Reconnect(visit % hcs)
			match.Step(time.Second)
			expect(t, player, literal.Array("watch", clock.Now().String(), 0, false, []any{true, true, ""}, []any{}), `["ok",`)
			if _, err := node.Fleet.Change(t.Context(), registry.Change{Action: "weight", Name: sim.Name(0), Weight: float64(1 + visit%2)}, false); err != nil {
				t.Fatal(err)
			}
			clock.Advance(20*time.Minute - time.Second)
		}
		if day%10 != 0 {
			continue
		}
		testkit.Eventually(t, "every event is committed", func() bool {
			events := node.Fleet.Events()
			return events[len(events)-1].ID > 0
		})
		now := measure(settings.DataDir)
		t.Logf("day %d: %+v, %d events", day, now, len(node.Fleet.Events()))
		if day == settled {
			before = now
		}
		// The list of events is cut and regrown in steps of a quarter.
		if day > settled && (now.heapKiB > before.heapKiB+1536 || now.goroutines > before.goroutines+10) {
			t.Errorf("it grew from %+v to %+v", before, now)
		}
	}

	// The files are reused, so what bounds them is the length of the log.
	time.Sleep(4 * time.Second) // Raft looks at it every two at most
	stop()
	snapshots, _ := filepath.Glob(filepath.Join(settings.DataDir, "snapshots", "*"))
	if entries := logLength(t, settings.DataDir); entries > 1000 || len(snapshots) > 2 {
		t.Errorf("%d writes left %d entries and %d snapshots", *days*visits, entries, len(snapshots))
	}
}

type usage struct{ heapKiB, diskKiB, goroutines int }

func measure(dir string) usage {
	// The least of several, since a snapshot in the making holds a copy of everything.
	used := usage{heapKiB: 1 << 30, goroutines: runtime.NumGoroutine()}
	for range 10 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		used.heapKiB = min(used.heapKiB, int(memory.HeapAlloc>>10))
		time.Sleep(100 * time.Millisecond)
	}
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			used.diskKiB += int(info.Size() >> 10)
		}
		return nil // a file may go meanwhile
	})
	return used
}

func logLength(t *testing.T, dir string) (entries int) {
	db, err := bbolt.Open(filepath.Join(dir, "raft.db"), 0, &bbolt.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_ = db.View(func(tx *bbolt.Tx) error {
		entries = tx.Bucket([]byte("logs")).Stats().KeyN
		return nil
	})
	return entries
}
