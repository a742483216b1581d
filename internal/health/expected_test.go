package health_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/internal/supervisor"
	"hcd/registry"
)

func (w *world) expects(want ...string) {
	w.t.Helper()
	var got []string
	for _, hc := range w.assess().Expected {
		got = append(got, fmt.Sprint(hc.Name, " ", map[bool]string{true: "present", false: "absent"}[hc.Present]))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("it expects %q, want %q", got, want)
	}
}

func TestHCsOfAnEarlierMatchAreExpected(t *testing.T) {
	w := newWorld(t)
	w.end()
	w.outage(time.Minute)
	w.begin("m2")
	w.after(6*time.Minute, "5m11s bravo: too-few A", "5m11s bravo: too-few B")
	w.needsAttention("too-few A", "too-few B")
	w.expects("A absent", "B absent")

	w.join(6, "A")
	w.drain("B")
	w.after(time.Minute, "11s bravo: resolved too-few A", "11s bravo: resolved too-few B")
	w.lastSaid("B was drained after 6 min")
	w.drain()
	w.outage(time.Minute)
	w.after(10 * time.Minute)
	w.expects("A present")
}

func TestHCIsExpectedForSevenDaysOfPlay(t *testing.T) {
	w := newWorld(t).onOneBox()
	for day := range 7 {
		w.expects("A present", map[bool]string{true: "B present", false: "B absent"}[day == 0])
		w.end()
		w.outage(72 * time.Hour) // days with no match do not count
		w.begin(fmt.Sprint("day", day))
		w.join(4, "A")
		w.play(6 * time.Minute)
	}
	w.expects("A present")
	w.sentOne(health.TooFew, "resolved")
}

func TestHCThatCrashedStaysListedUntilItIsRetired(t *testing.T) {
	for _, number := range []int{0, 2} {
		w := newWorld(t, expecting(number))
		w.drop(5)
		w.after(time.Minute, "1s bravo: gone B")
		w.expects("A present", "B absent")
		w.drain("B")
		w.after(time.Minute, "11s bravo: resolved gone B")
		w.expects("A present")
	}
}

func TestSupervisedHCThatFailsToStartIsNamed(t *testing.T) {
	w := newWorld(t)
	w.overview.Supervised = []supervisor.Supervised{{Name: "C", State: supervisor.BackingOff, Reason: "2 starts have failed"}}
	w.summaryIs(health.Unknown, "C has not joined the match yet: 2 starts have failed.")
	w.after(6*time.Minute, "5m1s bravo: too-few C")
	w.lastSaid("C has not joined the match: 2 starts have failed")
}

func TestRenewedHCHasTheWholeJoinGrace(t *testing.T) {
	w := newWorld(t, func(c *health.Config) { c.JoinGrace = 10 * time.Minute })
	w.raise(registry.Event{Time: w.now, Kind: registry.EventHCRenewed, Match: w.match, Name: "A", Owner: 4})
	w.drop(4)
	w.after(7 * time.Minute)
	w.join(6, "A")
	w.after(10 * time.Minute)
	if got := health.InEvents(w.events); len(got) > 0 {
		t.Errorf("the events record %+v", got)
	}
}

func TestSumSaysThatItLeavesOutASilentHC(t *testing.T) {
	w := newWorld(t)
	whole := w.assess().AIOnHCs
	w.mute[4] = true
	w.play(time.Minute)
	if partial := w.assess().AIOnHCs; whole != (health.Sum{Units: 16, Groups: 2}) || partial != (health.Sum{Units: 8, Groups: 1, Partial: true}) {
		t.Errorf("the sums are %+v and %+v", whole, partial)
	}
}

func TestHCThatIsBeingRestartedIsNoIncidentAndNotWell(t *testing.T) {
	w := newWorld(t)
	w.settings.Restarts = []registry.Restart{{ID: "r", Names: []string{"A", "B"}, Due: w.now}}
	w.commitSettings()
	w.summaryIs(health.Unknown, "A is being restarted.")
	w.drop(4)
	w.after(6 * time.Minute)
	w.summaryIs(health.Unknown, "A is being restarted.")
}

func TestHCThatTheGameNumbersAnewAtEachJoinIsOneHC(t *testing.T) {
	for _, supervised := range []bool{false, true} {
		w := newWorld(t).onOneBox()
		w.drain("A", "B")
		w.facts.Game = game.Arma3
		ownersAre := func(first, second int) {
			if supervised {
				w.overview.Supervised = []supervisor.Supervised{{Name: "HC-1", Owner: first}, {Name: "HC-2", Owner: second}}
			}
		}
		beginWithBoth := func(match string) {
			w.begin(match)
			ownersAre(0, 0) // a supervisor learns them later than the node
			w.join(4, "headlessclient")
			w.after(5 * time.Second)
			w.join(6, "headlessclient (2)")
			w.after(10 * time.Second)
			ownersAre(4, 6)
		}
		beginWithBoth("m2")
		w.drop(4) // its neighbour is not its successor
		w.after(time.Minute, "1s bravo: gone headlessclient")
		w.join(7, "headlessclient (3)")
		ownersAre(7, 6)
		w.after(10*time.Minute, "11s bravo: resolved gone headlessclient")

		// It is back while the game still lists its old connection.
		w.mute[6] = true
		w.after(time.Minute, "25s bravo: silent headlessclient (2)")
		w.join(8, "headlessclient (4)")
		ownersAre(7, 8)
		w.after(10 * time.Second)
		w.drop(6)
		w.after(time.Minute, "11s bravo: resolved silent headlessclient (2)")
		w.mute[6] = false

		w.outage(24 * time.Hour)
		w.after(10 * time.Minute)
		beginWithBoth("m3")
		w.after(10 * time.Minute)
		w.summaryIs(health.Well, "Nothing needs attention.")

		w.begin("m4")
		w.join(4, "headlessclient")
		ownersAre(4, 0)
		w.play(10 * time.Minute)
		w.sentOne(health.TooFew)
	}
}
