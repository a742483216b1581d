package test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hcd/internal/protocol/client"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

// keepPeeking asks each node where a group would go until stop is called, which
// returns the wrong answers. A node that is down gives none.
func (f fleet) keepPeeking(t *testing.T) (stop func() (answered int, wrong []string)) {
	ctx, cancel := context.WithCancel(t.Context())
	var answered int
	var wrong []string
	var peeking sync.WaitGroup
	peeking.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			replies := 0
			for _, n := range f {
				conn, err := client.Dial(n.Bridge)
				if err != nil {
					continue
				}
				if reply, err := conn.Call(`["peek","m1","team","",[5]]`); err == nil {
					if replies++; reply != `["ok",[4]]` {
						wrong = append(wrong, n.Name+" answered "+reply)
					}
				}
				conn.Close()
			}
			if answered += replies; replies == 0 {
				wrong = append(wrong, "no node answered")
			}
		}
	})
	return func() (int, []string) {
		cancel()
		peeking.Wait()
		return answered, wrong
	}
}

func TestReleasedFleetIsUpgradedInARunningMatch(t *testing.T) {
	t.Parallel()
	var f fleet
	for _, name := range []string{"alpha", "bravo", "charlie"} {
		n := newNode(t, timeless, name, f[:min(1, len(f))]...)
		n.Program = agenttest.Released(t)
		f = append(f, n.Start())
	}
	f.settle(t)
	server := f[1] // so that old and new nodes each follow an old and a new writer
	twoHCs(t, server)
	f.expect(t, "match joined joined", history(t)) // or the drain, through another node, could come first
	f[0].Must("drain", "B")
	f.expect(t, "match joined joined drain draining", history(t))
	events, stop := committed(t, f[0]), f.keepPeeking(t)

	var written string
	for i, n := range f {
		if n.Signal(syscall.SIGTERM); n.Wait() != 0 {
			t.Fatalf("%s did not stop cleanly", n.Name)
		}
		n.Program = ""
		n.Start()
		f.settle(t)
		tell(t, server, `["roster","m1",[[4,"A",true],[5,"B",true]]]`, `["pick","m1","team","",[3]]`)
		tell(t, f[(i+2)%3], fmt.Sprintf(`["beat","m1",5,%d,46,[["b1",%d]]]`, 2+i, 31+i))
		f.expect(t, fmt.Sprintf("m1: A live 10+%d, B draining %d+0", 3*(i+1), 31+i), hcs)
		for _, through := range f {
			name := string(rune('a' + len(written)))
			testkit.Await(t, "a write through "+through.Name, "<nil>", func() string { return fmt.Sprint(weigh(t, through, name, 2)) })
			written += name
		}
		f.expect(t, written, func(n node) string { return string(slices.Compact([]byte(weighed(t)(n)))) })
	}

	if answered, wrong := stop(); answered == 0 || len(wrong) > 0 {
		t.Errorf("of %d answers, these were wrong: %s", answered, strings.Join(wrong, "; "))
	}
	f.expect(t, "", problems)
	f.expect(t, "on map[B:true] map[a:2 b:2 c:2 d:2 e:2 f:2 g:2 h:2 i:2]", steering)
	for _, n := range f {
		if kept := committed(t, n); !slices.Equal(kept[:len(events)], events) || strings.Contains(n.Output(), "aside") {
			t.Errorf("%s has the events %+v, which were %+v", n.Name, kept, events)
		}
	}
}
