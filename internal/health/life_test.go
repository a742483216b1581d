package health_test

import (
	"strings"
	"testing"
	"time"

	"hcd/internal/game"
	"hcd/internal/health/notify"
	"hcd/registry"
)

func TestNormalEndRaisesNothingAndHidesNoCrash(t *testing.T) {
	for _, c := range []struct{ load, firstHC, secondHC time.Duration }{
		{120 * time.Second, 100 * time.Second, 50 * time.Second},
		{10 * time.Minute, 3 * time.Minute, 20 * time.Second},
	} {
		w := newWorld(t, expecting(2))
		calm := func(d time.Duration) {
			t.Helper()
			for range d / time.Second {
				w.after(time.Second)
				w.needsAttention()
			}
		}
		w.end()
		w.mute[4] = true
		w.drop(5)
		calm(30 * time.Second)
		w.quiet = true
		calm(c.load)
		w.begin("m2")
		calm(c.firstHC)
		w.join(6, "A")
		calm(c.secondHC)
		w.join(7, "B")
		calm(time.Minute)
		w.quiet = true
		w.after(20*time.Minute, "54s bravo: server-quiet")
	}
}

func TestNextMatchThatNeverBegins(t *testing.T) {
	for _, quiet := range []bool{true, false} { // or the old match goes on sending rosters
		w := newWorld(t)
		w.end()
		w.quiet = quiet
		w.play(5 * time.Minute)
		w.outage(time.Minute)
		w.after(20*time.Minute, "9m10s bravo: server-quiet")
		w.lastSaid("the match ended 15 min 10 s ago, and no new one has begun")
		w.begin("m2")
		w.after(time.Minute, "11s bravo: resolved server-quiet")
	}
}

func TestHCThatDoesNotJoinTheNextMatch(t *testing.T) {
	w := newWorld(t, expecting(2))
	w.end()
	w.begin("m2")
	w.join(6, "A")
	w.after(10*time.Minute, "5m11s bravo: too-few")
	// That it is still missing in the match after is no news, and no all-clear.
	w.end()
	w.after(time.Minute)
	w.begin("m3")
	w.join(7, "A")
	w.after(10 * time.Minute)
	w.join(8, "B")
	w.after(time.Minute, "11s bravo: resolved too-few")
}

func TestHCMayTakeItsTimeToLoad(t *testing.T) {
	w := newWorld(t)
	w.begin("m2")
	w.join(6, "A")
	w.hcFacts[6], w.mute[6] = registry.HCFacts{Registered: new(false)}, true
	w.after(4 * time.Minute)
	w.needsAttention()
	w.after(2*time.Minute, "1m11s bravo: no-hc", "1m11s bravo: silent A", "1m11s bravo: too-few B")
}

func TestSlowHCIsNotAlsoMissing(t *testing.T) {
	for _, pace := range []pace{crawling, lagging} {
		w := newWorld(t, expecting(2))
		w.paces[4] = pace
		w.after(10*time.Minute, "25s bravo: slow A")
		w.needsAttention("slow A")
		delete(w.paces, 4)
		w.after(time.Minute, "25s bravo: resolved slow A")
	}
}

func TestSlowHCThatCrashesIsToldAgain(t *testing.T) {
	w := newWorld(t)
	w.paces[4] = crawling
	w.play(time.Minute)
	w.drop(4)
	w.after(time.Minute, "1s bravo: gone A")
	w.join(6, "A")
	w.after(time.Minute, "11s bravo: resolved gone A", "15s bravo: resolved slow A")
}

func TestNoHCIsLive(t *testing.T) {
	w := newWorld(t)
	w.drain("A", "B")
	w.after(time.Minute, "11s bravo: no-hc")
	w.lastSaid("no HC is live: A is draining, B is draining")
	w.drain()
	w.after(time.Minute, "11s bravo: resolved no-hc")
	w.paces[4], w.paces[5] = crawling, crawling
	w.play(time.Minute)
	w.needsAttention("no-hc", "slow A", "slow B")
	// That both then go does not make one live.
	w.roster = nil
	w.after(time.Minute, "1s bravo: gone A", "1s bravo: gone B")
}

func TestDrainedHCCountsAsPresent(t *testing.T) {
	w := newWorld(t, expecting(2))
	w.drain("B")
	w.drop(5)
	w.after(10 * time.Minute)
	w.match = "m2"
	w.after(10 * time.Minute)
	w.needsAttention()
	w.drain("b")
	w.needsAttention("too-few")
}

func TestSlowServer(t *testing.T) {
	for pace, want := range map[pace]string{
		crawling: "it fell to 4 fps", lagging: "its scripts ran 40 s late", {42, 40}: "it fell to 4 fps, and its scripts ran 40 s late",
	} {
		w := newWorld(t)
		w.paces[game.ServerOwner] = pace
		w.after(5 * time.Second) // a hitch
		delete(w.paces, game.ServerOwner)
		w.after(time.Minute)
		w.paces[game.ServerOwner] = pace
		w.after(time.Minute, "25s bravo: server-slow")
		w.lastSaid("the game server is slow: " + want)

		// Neither a restart of hcd nor the end of its reports says that it is well.
		w.outage(5 * time.Second)
		w.after(time.Minute)
		w.mute[game.ServerOwner] = true
		w.after(time.Minute)
		w.mute[game.ServerOwner], w.paces = false, nil
		w.play(time.Minute)
		w.sentOne(notify.Resolved)
	}
}

func TestServerThatIsTooSlowToReportOften(t *testing.T) {
	w := newWorld(t)
	w.paces[game.ServerOwner] = lagging
	w.play(5 * time.Second)
	w.mute[game.ServerOwner] = true
	w.after(40*time.Second, "20s bravo: server-slow")
}

func TestServerThatHitchesAndThenCrashesIsOneAlert(t *testing.T) {
	w := newWorld(t)
	w.paces[game.ServerOwner] = crawling
	w.play(5 * time.Second)
	w.quiet = true
	w.after(5*time.Minute, "54s bravo: server-quiet")
}

func TestSecondServer(t *testing.T) {
	w := newWorld(t, expecting(2))
	w.drop(4)
	w.play(time.Minute)
	w.rival = "test"
	w.after(10*time.Minute, "11s bravo: second-server")
	w.lastSaid("two game servers call this fleet: match m1 is refused while match test runs")
	w.rival = ""
	w.after(time.Minute, "20s bravo: resolved second-server")
	w.lastSaid("the second game server has stopped calling after 9 min 59 s")
	w.needsAttention("gone A")
	w.join(6, "A")
	w.after(time.Minute, "11s bravo: resolved gone A")
}

func TestGroupCapGoesBySide(t *testing.T) {
	w := newWorld(t)
	w.facts.Groups = map[string]int{"WEST": 134, "EAST": 135}
	w.after(time.Minute, "11s bravo: group-cap EAST")
	w.facts.Groups = map[string]int{"WEST": 144, "EAST": 134}
	w.after(time.Minute, "11s bravo: resolved group-cap EAST", "11s bravo: group-cap WEST")
	w.end()
	w.after(time.Minute, "11s bravo: resolved group-cap WEST")
	w.lastSaid("the group-cap incident of WEST ended with its match after 59 s")
}

func TestAllClearOutlastsARestartAndItsSender(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.after(time.Minute, "1s bravo: gone A")
	w.outage(time.Minute)
	w.nodes[1].Alerts = false
	w.join(6, "A")
	w.after(time.Minute, "11s alpha: resolved gone A")
	w.lastSaid("A is back after 2 min 1 s")
	w.nodes[1].Alerts = true
	w.outage(time.Minute)
	w.after(time.Minute)
}

func TestQuietServerClearsNothing(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.facts.Groups = map[string]int{"WEST": 140}
	w.play(time.Minute)
	w.quiet = true
	w.after(20*time.Minute, "54s bravo: server-quiet")
}

func TestAlertsOfAReleaseWithNoAllClearGetNone(t *testing.T) {
	w := newWorld(t)
	w.raise(registry.Event{Time: w.now, Kind: "alert-gone", Match: "m0", Owner: 4, Name: "A"})
	w.raise(registry.Event{Time: w.now, Kind: "alert-server-quiet", Match: "m0"})
	w.after(time.Minute)
}

func TestEventIDsMayBeginAgain(t *testing.T) {
	w := newWorld(t)
	w.events = nil // as when a damaged store is set aside
	for _, a := range w.agents {
		a.heard = 0
	}
	w.drop(4)
	w.after(time.Minute, "1s bravo: gone A")
}

func TestMaintenanceHoldsAlertsBack(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.play(time.Minute)
	w.maintain(10 * time.Minute)
	w.join(6, "A")
	w.quiet = true
	w.after(5 * time.Minute)
	w.needsAttention("server-quiet")
	if left := w.assess().Maintenance; left != 300 {
		t.Errorf("%v s of maintenance are left", left)
	}
	w.quiet = false
	w.drop(5)
	w.after(10*time.Minute, "5m0s bravo: resolved gone A", "5m0s bravo: gone B")
}

func TestWellNeedsEvidence(t *testing.T) {
	for want, happen := range map[string]func(*world){
		"well: Nothing needs attention.":                    func(*world) {},
		"trouble: 1 thing needs attention.":                 func(w *world) { w.drop(4) },
		"trouble: 2 things need attention.":                 func(w *world) { w.roster = nil },
		"unknown: No game server has called":                func(w *world) { w.tracker, w.quiet = w.newTracker(), true },
		"unknown: The match has ended":                      func(w *world) { w.end() },
		"unknown: The game server has sent no roster for 2": func(w *world) { w.begin("m2"); w.play(time.Second); w.quiet = true; w.play(20 * time.Second) },
		"unknown: The game server has not reported its own": func(w *world) { w.mute[game.ServerOwner] = true; w.play(time.Minute) },
		"unknown: The game server may be slow: it fell":     func(w *world) { w.paces[game.ServerOwner] = crawling },
		"unknown: No HC is connected":                       func(w *world) { w.drain("A", "B"); w.begin("m2") },
		"unknown: A has not joined the match yet":           func(w *world) { w.begin("m2") },
		"unknown: No HC has reported yet":                   func(w *world) { w.drain("B"); w.begin("m2"); w.join(6, "A"); w.mute[6] = true },
		"unknown: The mission has not registered A":         func(w *world) { w.hcFacts[4] = registry.HCFacts{Registered: new(false)} },
	} {
		w := newWorld(t)
		happen(w)
		w.play(5 * time.Second)
		if got := w.assess().Summary; !strings.HasPrefix(string(got.Level)+": "+got.Text, want) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestAnHCThatIsEndedForANewMatchIsNoCrash(t *testing.T) {
	w := newWorld(t)
	say := func(kind registry.EventKind, match, name string, owner int) {
		w.raise(registry.Event{Time: w.now, Kind: kind, Match: match, Name: name, Owner: owner})
	}
	w.end()
	w.begin("m2")
	w.join(6, "A")
	w.after(2 * time.Second)
	say(registry.EventHCRenewed, "m2", "A", 6)
	say(registry.EventHCRenewed, "m2", "B", 0) // not yet in the roster
	w.join(7, "B")
	w.mute[6], w.mute[7] = true, true
	w.after(time.Minute)
	w.needsAttention()
	w.drop(6)
	w.drop(7)
	w.after(time.Minute)
	w.needsAttention()

	// A comes back, and then crashes. B never comes back.
	w.join(8, "A")
	w.after(2 * time.Second)
	say(registry.EventHCBack, "m2", "A", 0)
	w.drop(8)
	w.after(10*time.Second, "1s bravo: gone A")
	say(registry.EventHCRenewed, "m1", "C", 4) // from a node that was away
	w.after(5*time.Minute, "2m48s bravo: gone B")
}
