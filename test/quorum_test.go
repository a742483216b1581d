package test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"hcd/internal/api"
	"hcd/internal/testkit"
)

func TestFleetKeepsAnOddNumberOfVoters(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 1, "")
	for i, voters := range []int{1, 3, 3, 5, 5} {
		f = append(f, newNode(t, "", fmt.Sprint("node", i), f[i]).Start())
		f.expect(t, fmt.Sprintf("%d alive, 0 failed, %d voters, quorum true", len(f), voters), membership)
	}
}

func TestPicksGoOnThroughTheLeadersDeath(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	leader := f.leader(t)
	rest := f.without(leader)
	twoHCs(t, rest[0])
	f.expect(t, bothLive, hcs)

	leader.Kill()
	picked := 0
	testkit.Eventually(t, "another node leads", func() bool {
		tell(t, rest[0], `["pick","m1","team","",[1]]`)
		picked++
		status := rest[0].Status()
		return status.Quorum && status.Leader != leader.Name
	})
	rest[1].Must("weight", "B", "2")
	leader.Start()
	f.settle(t)
	f.expect(t, "on map[] map[B:2]", steering)
	f.expect(t, fmt.Sprint(picked), func(n node) string {
		status := n.Status()
		return fmt.Sprint(status.HCs[0].Pending + status.HCs[1].Pending)
	})
}

func TestNewMatchIsPlayedWithoutQuorum(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 5, timeless)
	twoHCs(t, f[4])
	f[4].Must("drain", "C")
	f.expect(t, "match joined joined drain", history(t))

	lost, rest := f[:3], f[3:]
	lost.kill()
	rest.expect(t, "2 alive, 3 failed, 5 voters, quorum false", membership)
	refused(t, rest[0], "no quorum: a write needs 3 of 5 voting nodes, and alpha is down", "drain", "A")
	rest.expect(t, `["ok",[4]]`, peek(t, "m1"))

	tell(t, f[4], `["roster","m2",[[6,"A",true],[7,"B",true],[8,"C",true]]]`, `["relay","m2",6,1,46,[["a1",9]]]`)
	if got := tell(t, f[4], `["pick","m2","town","",[8]]`); got != `["ok",[7]]` {
		t.Errorf("picked %s", got)
	}
	const played = "m2: A live 9+0, B live 0+8, C draining 0+0"
	rest.expect(t, played, hcs)

	lost.start()
	f.settle(t)
	f.expect(t, played, hcs)
	f.expect(t, "on map[C:true] map[]", steering)
	f.expect(t, "match joined joined drain match joined joined joined draining", history(t))
}

func TestOneOfTwoNodesGoesOnAlone(t *testing.T) {
	t.Parallel()
	for killed := range 2 {
		t.Run(fmt.Sprint("node ", killed, " killed"), func(t *testing.T) {
			t.Parallel()
			f := startFleet(t, 2, timeless)
			twoHCs(t, f[killed])
			f.expect(t, bothLive, hcs)
			f[killed].Kill()
			other := f[1-killed]
			if got := tell(t, other, `["pick","m1","team","",[25]]`); got != `["ok",[4]]` {
				t.Errorf("picked %s", got)
			}
			tell(t, other, `["roster","m1",[[4,"A",true]]]`)
			f[killed].Start()
			f.settle(t)
			f.expect(t, "m1: A live 10+25", hcs)
		})
	}
}

func TestEverythingOutlastsKillingEveryNode(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 3} {
		t.Run(fmt.Sprint(size, " nodes"), func(t *testing.T) {
			t.Parallel()
			f := startFleet(t, size, timeless)
			twoHCs(t, f[0])
			tell(t, f[0], `["pick","m1","team","",[7]]`, `["roster","m1",[[4,"A",true],[5,"B",true],[6,"C",true]]]`)
			// The last event shares its log entry with the match as it then stood.
			f.expect(t, "match joined joined joined", history(t))
			f[size-1].Must("weight", "B", "2")
			f[size-1].Must("mode", "observe")
			f.kill()

			f.start()
			f.settle(t)
			f.expect(t, "m1: A live 10+7, B live 30+0, C live 0+0", hcs)
			f.expect(t, "observe map[] map[B:2]", steering)
			f.expect(t, "match joined joined joined weight mode", history(t))
		})
	}
}

func TestBurstIsSpreadToWithinOneGroup(t *testing.T) {
	t.Parallel()
	const games, picks, largest = 4, 50, 14
	alone := startFleet(t, 1, timeless)[0]
	tell(t, alone, `["roster","m1",[[4,"A",true],[5,"B",true],[6,"C",true]]]`)
	var burst sync.WaitGroup
	asked := 0
	for range games {
		game := testkit.Dial(t, alone.Bridge)
		var lines []string
		for i := range picks {
			asked += 1 + i%largest + 3
			lines = append(lines, fmt.Sprintf(`["pick","m1","town","",[%d,3]]`, 1+i%largest))
		}
		burst.Go(func() {
			for _, line := range lines {
				if _, err := game.Conn.Call(line); err != nil {
					t.Error(err)
				}
			}
		})
	}
	burst.Wait()
	status := alone.Status()
	a, b, c := status.HCs[0].Pending, status.HCs[1].Pending, status.HCs[2].Pending
	if a+b+c != asked || max(a, b, c)-min(a, b, c) > largest {
		t.Errorf("%d units were spread %d, %d and %d", asked, a, b, c)
	}
}

func TestLateNodeCatchesUpFromASnapshot(t *testing.T) {
	t.Parallel()
	const writes = 700
	f := startFleet(t, 1, timeless)
	for i := range writes {
		write := api.Write{Name: "A", Weight: float64(1 + i%7)}
		if err := (api.Client{Address: f[0].HTTP}).Post(t.Context(), "/v1/weight", write, nil); err != nil {
			t.Fatal(err)
		}
	}
	hasSnapshot := func(n node) string {
		snapshots, _ := os.ReadDir(filepath.Join(n.DataDir, "snapshots"))
		return fmt.Sprint(len(snapshots) > 0 && filepath.Ext(snapshots[0].Name()) == "")
	}
	f.expect(t, "true", hasSnapshot)

	f = append(f, newNode(t, timeless, "late", f[0]).Start())
	f.expect(t, "true", hasSnapshot)
	f.expect(t, "on map[] map[A:7]", steering)
	f.expect(t, history(t)(f[0]), history(t))
	if events := len(committed(t, f[1])); events < writes {
		t.Errorf("%d events after %d writes", events, writes)
	}
}

// BenchmarkWriteWithoutQuorum times how long an operator waits for the refusal.
func BenchmarkWriteWithoutQuorum(b *testing.B) {
	f := startFleet(b, 3, "")
	f[1:].kill()
	for b.Loop() {
		refused(b, f[0], "no quorum", "drain", "A")
	}
}
