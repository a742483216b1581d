package health_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/registry"
)

// crashLoop has an HC join, stay for a while and die, every half minute.
func (w *world) crashLoop(d, stays time.Duration, name func(owner int) string) {
	for owner := range int(d / (30 * time.Second)) {
		w.join(100+owner, name(owner))
		w.play(stays)
		w.drop(100 + owner)
		w.play(30*time.Second - stays)
		w.restart("bravo") // an alert's command may restart hcd too
	}
}

func named(name string) func(int) string { return func(int) string { return name } }

func TestCrashLoopIsToldAFewTimesAndHidesNoOtherAlert(t *testing.T) {
	for _, stays := range []time.Duration{5 * time.Second, 15 * time.Second} {
		w := newWorld(t).onOneBox()
		w.crashLoop(time.Hour, stays, named("C"))
		last := w.sent[len(w.sent)-1]
		if w.count(health.Gone) != 4 || w.count(notify.Resolved) != 3 || last.Repeats != 4 {
			t.Errorf("sent %+v", w.sent)
		}
		w.join(6, "C")
		w.drop(4)
		w.after(time.Minute, "1s bravo: gone A")
		w.quiet = true
		w.after(time.Minute, "54s bravo: server-quiet")
		w.quiet = false
		w.after(time.Hour, "11s bravo: resolved server-quiet", "28m1s bravo: resolved gone C")
		w.lastSaid("C is back after " + map[time.Duration]string{5 * time.Second: "26 s", 15 * time.Second: "16 s"}[stays] +
			"; the trouble came back 116 times after the last alert, and has now stayed away for 30 min")
	}
}

func TestHCWithANewNameEachTimeCannotFloodTheChannel(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.crashLoop(30*time.Minute, 5*time.Second, func(owner int) string { return fmt.Sprint("C", owner) })
	if got := w.count(health.Gone); got != 32 {
		t.Errorf("sent %d alerts", got)
	}
	w.expects("A present", "B present", "C0 absent")
	w.drop(4)
	w.after(time.Minute, "1s bravo: gone A")
	w.quiet = true
	w.after(time.Minute, "54s bravo: server-quiet")
}

func TestHeldAlertFollowsIfTheIncidentLasts(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.crashLoop(5*time.Minute, 15*time.Second, named("C"))
	w.after(time.Hour, "29m45s bravo: gone C")
}

func TestStrainCannotUseUpTheAlerts(t *testing.T) {
	w := newWorld(t).onOneBox()
	for range 30 {
		w.facts.Groups = map[string]int{"WEST": 135}
		w.play(20 * time.Second)
		w.facts.Groups = map[string]int{"WEST": 134}
		w.play(20 * time.Second)
	}
	if got := w.count(health.GroupCap); got != 4 {
		t.Errorf("sent %d alerts", got)
	}
	w.drop(4)
	w.after(time.Minute, "1s bravo: gone A")
}

func TestEveryAlertAboutTheServerGoesOut(t *testing.T) {
	w := newWorld(t).onOneBox()
	for range 10 {
		w.quiet = true
		w.after(time.Minute, "54s bravo: server-quiet")
		w.quiet = false
		w.after(time.Minute, "11s bravo: resolved server-quiet")
	}
}

func TestTroubleThatReturnsIsToldAgain(t *testing.T) {
	w := newWorld(t)
	for owner := 4; owner < 30; owner += 10 {
		w.drop(owner)
		w.after(94*time.Second, "1s bravo: gone A")
		w.join(owner+10, "A")
		w.after(21*time.Second, "11s bravo: resolved gone A")
		w.lastSaid("A is back after 1 min 35 s")
	}
}

func TestLengthIsFromTheLastGoodSignToTheNext(t *testing.T) {
	for what, fail := range map[string]func(w *world, failing bool){
		"server": func(w *world, failing bool) { w.quiet = failing },
		"HC":     func(w *world, failing bool) { w.mute[4] = failing },
	} {
		w := newWorld(t)
		fail(w, true)
		w.play(119 * time.Second)
		fail(w, false)
		w.play(time.Minute)
		if len(w.sent) != 2 || !w.sent[0].Since.Equal(w.began) || !w.sent[1].Since.Equal(w.began) || w.sent[1].Seconds != 120 {
			t.Errorf("%s: sent %+v", what, w.sent)
		}
	}
}

func TestAlertsWaitForADayThroughRestartsAndKeepTheirOrder(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.webhookDown = true
	w.drop(4)
	w.after(time.Minute)
	w.outage(time.Minute)
	w.join(6, "A")
	w.after(time.Minute)
	w.outage(25 * time.Hour)
	w.after(time.Minute)
	w.webhookDown = false
	w.play(time.Minute)
	if len(w.sent) != 2 || w.sent[0].Kind != health.Gone || w.sent[1].Kind != notify.Resolved || w.sent[1].Seconds != 121 {
		t.Errorf("sent %+v", w.sent)
	}
	w.outage(time.Minute)
	w.after(time.Minute)
}

func TestNextSenderDeliversWhatWaits(t *testing.T) {
	w := newWorld(t)
	w.webhookDown = true
	w.drop(4)
	w.after(time.Minute)
	w.webhookDown = false
	w.nodes[1].Alerts = false
	w.after(time.Minute, "-59s alpha: gone A")
}

func TestIncidentIsRecordedWithNobodyToTell(t *testing.T) {
	w := newWorld(t)
	for i := range w.nodes {
		w.nodes[i].Alerts = false
	}
	w.paces[game.ServerOwner] = pace{fpsLost: 35}
	w.after(85 * time.Second)
	clear(w.paces)
	w.after(time.Minute)
	if got := health.InEvents(w.events); len(got) != 1 || got[0].Kind != health.ServerSlow || got[0].Length() != 90*time.Second {
		t.Errorf("the events record %+v", got)
	}
}

func TestOldEventsThatComeLateChangeNothing(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.play(time.Minute)
	w.join(6, "A")
	w.play(time.Second)
	joined := len(w.events) - 1
	w.play(time.Minute)
	// Every node restarts without quorum, and at first has only the latest events.
	w.events = slices.Concat(w.events[joined:], w.events[:joined])
	w.outage(time.Second)
	w.after(time.Minute)
	w.needsAttention()
}

func TestAlertOfAnOlderReleaseIsNotRepeatedAndGetsItsAllClear(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.play(time.Minute)
	w.events = slices.DeleteFunc(w.events, func(e registry.Event) bool { return e.Incident != "" })
	for i := range w.events {
		w.events[i].Alert = nil
	}
	w.outage(time.Second)
	w.after(time.Minute)
	w.join(6, "A")
	w.after(time.Minute, "11s bravo: resolved gone A")
}

func TestLengthLeavesOutTheDowntimeOfHCDAfterAnHCIsBack(t *testing.T) {
	for want, happen := range map[string]func(*world){
		"A is back after 1 min 1 s": func(w *world) { w.drop(4); w.play(time.Minute); w.join(6, "A") },
		"A is back after 1 min 5 s": func(w *world) { w.mute[4] = true; w.play(time.Minute); w.mute[4] = false },
		"A is back after 6 min":     func(w *world) { w.begin("m2"); w.join(5, "B"); w.play(6 * time.Minute); w.join(6, "A") },
	} {
		w := newWorld(t).onOneBox()
		happen(w)
		w.play(7 * time.Second)
		w.outage(time.Hour)
		w.play(time.Minute)
		w.lastSaid(want)
	}
}

func TestOpenIncidentOutlastsTheEventsThatAreKept(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.facts.Groups = map[string]int{"WEST": 140}
	w.play(time.Minute)
	began := w.assess().Incidents[0].Since
	for range 25 {
		for range 1000 {
			w.say(registry.EventLapsed, "A")
		}
		w.after(time.Second)
	}
	w.events = w.events[len(w.events)-registry.MaxEvents:]
	w.outage(time.Minute)
	w.facts.Groups = map[string]int{"WEST": 100}
	w.play(time.Minute)
	if got := health.InEvents(w.events); len(got) != 1 || !got[0].Since.Equal(began) || got[0].IsOpen() {
		t.Errorf("the events record %+v", got)
	}
}
