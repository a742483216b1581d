package health_test

import (
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
)

func TestHealthyMatchIsNoIncident(t *testing.T) {
	w := newWorld(t, expecting(2))
	w.after(20 * time.Minute)
	w.match = "m2"
	w.after(20 * time.Minute)
	w.needsAttention()
}

func TestGoneHCIsToldOnceByOneNode(t *testing.T) {
	w := newWorld(t, expecting(2))
	w.drop(4)
	w.after(3*time.Hour+time.Second, "1s bravo: gone A")
	w.needsAttention("gone A")
	w.join(6, "A")
	w.after(time.Minute, "11s bravo: resolved gone A")
	w.needsAttention()
	w.lastSaid("A is back after 3 h")
}

func TestStallingFallingSilentAndGoingIsOneIncident(t *testing.T) {
	w := newWorld(t)
	w.drain("B")
	for range 3 {
		if _, _, err := w.tracker.Pick(w.now, delegation.Request{Match: "m1", Kind: "team", Sizes: []int{10}}); err != nil {
			t.Fatal(err)
		}
		w.play(10 * time.Second)
	}
	w.after(time.Minute, "45s bravo: no-hc", "45s bravo: stalled A")
	w.mute[4] = true
	w.after(20 * time.Minute)
	w.needsAttention("no-hc", "silent A")
	w.drop(4)
	w.after(20 * time.Minute)
}

func TestSilenceMustOutlastTheGrace(t *testing.T) {
	w := newWorld(t)
	w.mute[4] = true
	w.after(20 * time.Second)
	w.needsAttention("silent A")
	w.mute[4] = false
	w.after(time.Minute)
	w.mute[4] = true
	w.after(20*time.Minute, "25s bravo: silent A")
	w.mute[4] = false
	w.after(time.Minute, "15s bravo: resolved silent A")
}

func TestDrainedHCMayDoAnything(t *testing.T) {
	w := newWorld(t)
	w.drain("A")
	w.mute[4] = true
	w.after(20 * time.Minute)
	w.drop(4)
	w.after(20 * time.Minute)
	w.needsAttention()
}

func TestHCThatIsBackBeforeItsOldSelfGoes(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.join(6, "A")
	w.after(time.Minute)
	w.join(7, "A")
	w.after(10 * time.Second)
	w.drop(6)
	w.after(time.Minute)
	w.needsAttention()
}

func TestNamesakesAreIncidentsOfTheirOwn(t *testing.T) {
	w := newWorld(t)
	w.join(6, "twin")
	w.join(7, "twin")
	w.after(time.Minute)
	w.drop(6)
	w.drop(7)
	w.after(20*time.Minute, "1s bravo: gone twin", "1s bravo: gone twin")
	w.join(8, "twin")
	w.after(time.Minute, "11s bravo: resolved gone twin")
	w.needsAttention("gone twin")
	w.match = "m2"
	w.after(time.Minute, "11s bravo: resolved gone twin")
	w.after(5*time.Minute, "4m11s bravo: too-few twin")
	w.lastSaid("not every HC named twin has joined the match")
}

func TestTooFew(t *testing.T) {
	w := newWorld(t, expecting(3))
	w.after(20*time.Minute, "5m1s bravo: too-few")
	w.needsAttention("too-few")
	w.join(6, "C")
	w.drain("A")
	w.after(time.Minute, "11s bravo: resolved too-few")
	w.needsAttention()
}

func TestQuietServerIsOneAlert(t *testing.T) {
	// Whenever it falls between two relays, going and coming.
	for offset := range 5 {
		w := newWorld(t, expecting(2))
		w.play(time.Duration(offset) * time.Second)
		w.quiet = true
		w.after(20*time.Minute, "54s bravo: server-quiet")
		w.needsAttention("server-quiet")
		w.quiet = false
		w.after(time.Minute, "11s bravo: resolved server-quiet")
		w.quiet = true
		w.after(40 * time.Second)
		w.needsAttention("server-quiet", "silent A", "silent B")
		w.quiet = false
		w.after(time.Minute)
		w.needsAttention()
	}
}

func TestSilentHCIsNotToldAgainAfterAQuietServer(t *testing.T) {
	w := newWorld(t)
	w.mute[4] = true
	w.play(time.Minute)
	w.quiet = true
	w.after(20*time.Minute, "54s bravo: server-quiet")
	w.quiet = false
	w.after(20*time.Minute, "11s bravo: resolved server-quiet")
}

func TestLostQuorumIsToldByASurvivor(t *testing.T) {
	w := newWorld(t)
	w.noQuorum = true
	w.after(3 * time.Second) // an election
	w.noQuorum = false
	w.after(time.Minute)
	w.kill(0)
	w.kill(1)
	w.noQuorum, w.quiet = true, true
	w.after(20*time.Minute, "11s charlie: no-quorum")
}

func TestAlertsGoOnWithoutQuorum(t *testing.T) {
	w := newWorld(t)
	w.kill(0)
	w.kill(2)
	w.noQuorum = true
	w.after(time.Minute, "11s bravo: no-quorum")
	w.drop(5)
	w.after(time.Minute, "1s bravo: gone B")
	w.quiet = true
	w.after(20*time.Minute, "54s bravo: server-quiet")
}

func TestSenderIsANodeWithSomeoneToTell(t *testing.T) {
	w := newWorld(t)
	w.nodes[0].Alerts, w.nodes[1].Alerts = false, false
	w.drop(4)
	w.after(20*time.Minute, "11s charlie: gone A")
	w.nodes[2].Alerts = false
	w.drop(5)
	w.after(20 * time.Minute)
}

func TestNextSenderTellsOnlyWhatIsUntold(t *testing.T) {
	w := newWorld(t)
	w.nodes[1].Alerts = false
	w.mute[4] = true
	w.after(20*time.Minute, "25s alpha: silent A")
	w.join(6, "C")
	w.mute[5] = true
	w.after(24 * time.Second)
	w.kill(0)
	w.after(20*time.Minute, "1s charlie: silent B")
	w.needsAttention("silent A", "silent B", "node-down alpha")
}

func TestRestartOfHCDRepeatsNothing(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.join(6, "C")
	w.mute[5] = true
	w.play(2 * time.Hour)
	w.restart("bravo")
	w.after(20 * time.Minute)
	w.noQuorum = true
	w.after(20*time.Minute, "11s bravo: no-quorum")
	w.noQuorum = false
	w.after(20*time.Minute, "11s bravo: resolved no-quorum")
	// But the loss of long ago does not stand for one that it wakes up to.
	w.restart("bravo")
	w.noQuorum = true
	w.after(20*time.Minute, "11s bravo: no-quorum")
}

func TestNodeTroubleIsShownAndNotSent(t *testing.T) {
	w := newWorld(t)
	w.nodes[2].Degraded = true
	w.nodes = append(w.nodes, cluster.Member{Name: "retired", State: "left"}, cluster.Member{Name: "stopped", State: "left", Voter: true})
	w.after(20 * time.Minute)
	w.needsAttention("node-problem charlie", "node-down stopped")
}

func TestAFullDiskOnOneBoxIsNamedInAnAlert(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.nodes[0].Degraded = true
	w.noQuorum = true
	w.after(time.Minute, "11s bravo: no-quorum")
	w.lastSaid("quorum is lost: picks go on, but settings cannot change (out of service: bravo with a full or failing disk)")
}
