package test

import (
	"fmt"
	"strings"
	"testing"

	"hcd/internal/api"
	"hcd/internal/testkit"
)

func TestReportDoesNotSettleALaterPick(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 2, timeless)
	twoHCs(t, f[0])
	f.expect(t, bothLive, hcs)
	tell(t, f[1], `["relay","m1",4,2,46,[["a1",10],["a2",1]]]`, `["pick","m1","team","",[8]]`)
	f.expect(t, "m1: A live 11+8, B live 30+0", hcs)
}

func TestHangupCountsThoughTheRosterIsStillOnItsWay(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 2, timeless)
	server := testkit.Dial(t, f[0].Bridge)
	for match := range 20 {
		server.Call(fmt.Sprintf(`["roster","m%d",[[4,"A",true]]]`, match))
	}
	tell(t, f[1], `["beat","m19",4,1,46,[["a1",3]]]`)
	f.expect(t, "m19: A suspect 3+0", hcs)
}

func TestRestartedWriterKeepsWhatWasCommitted(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	twoHCs(t, f[0])
	// So many changes that the loops which store them have slowed to their steady pace.
	sequence := 1
	testkit.Eventually(t, "the HC's changes are paced", func() bool {
		sequence++
		tell(t, f[0], fmt.Sprintf(`["relay","m1",4,%d,46,[["a1",%d]]]`, sequence, sequence))
		return sequence > 40
	})
	tell(t, f[0], `["roster","m1",[[5,"B",true]]]`)
	f[1:2].expect(t, "match joined joined gone", history(t))
	f.kill()
	f.start()
	f.settle(t)
	f.expect(t, "m1: B live 30+0", hcs)
}

func TestSurvivorTellsOfEachNodeThatDied(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, "")
	f[:2].kill()
	testkit.Eventually(t, "both deaths are among the events", func() bool {
		events := f[2].Must("events", "--kind", "node-down")
		return strings.Contains(events, "alpha") && strings.Contains(events, "bravo")
	})
}

func TestChangeIsListedAfterWhatCameBeforeIt(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 1, timeless)
	twoHCs(t, f[0])
	if err := (api.Client{Address: f[0].HTTP}).Post(t.Context(), "/v1/weight", api.Write{Name: "A", Weight: 2}, nil); err != nil {
		t.Fatal(err)
	}
	f.expect(t, "match joined joined weight", history(t))
}
