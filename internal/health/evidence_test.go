package health_test

import (
	"testing"
	"time"

	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/registry"
)

func (w *world) sentOne(kinds ...health.Kind) {
	w.t.Helper()
	for _, kind := range kinds {
		if w.count(kind) != 1 || len(w.sent) != len(kinds) {
			w.t.Errorf("sent %+v, want one each of %q", w.sent, kinds)
		}
	}
	w.sent = nil
}

func TestLateRostersHideNothing(t *testing.T) {
	for _, gap := range []int64{7, 14} {
		w := newWorld(t)
		w.rosterGap, w.mute[4] = gap, true
		w.play(time.Minute)
		w.sentOne(health.Silent)
		w.needsAttention("silent A")
		w.mute[4] = false
		w.play(time.Minute)
		w.sentOne(notify.Resolved)
		w.quiet = true
		w.play(2 * time.Minute)
		w.quiet = false
		w.play(time.Minute)
		w.sentOne(health.ServerQuiet, notify.Resolved)
	}
}

func TestCrashIsOneAlertWhateverTheGrace(t *testing.T) {
	w := newWorld(t, func(c *health.Config) { c.Grace = time.Millisecond })
	w.quiet = true
	w.play(time.Minute)
	w.sentOne(health.ServerQuiet)
}

func TestNoHCEndsWhenTheDrainedOnesLeave(t *testing.T) {
	w := newWorld(t)
	w.drain("A", "B")
	w.play(time.Minute)
	w.roster = nil
	w.after(time.Minute, "11s bravo: resolved no-hc")
}

func TestLoadingHCDoesNotHideNoHC(t *testing.T) {
	w := newWorld(t)
	w.drain("A", "B")
	w.join(6, "C")
	w.hcFacts[6], w.mute[6] = registry.HCFacts{Registered: new(false)}, true
	w.play(time.Minute)
	w.sentOne(health.NoHC)
}

func TestOneOldReportMakesNoSlowServer(t *testing.T) {
	w := newWorld(t)
	w.paces[game.ServerOwner] = crawling
	w.play(5 * time.Second)
	w.mute[game.ServerOwner] = true
	w.after(time.Minute)
	w.needsAttention()
}

func TestRosterWithoutCountsClearsNoGroupCap(t *testing.T) {
	w := newWorld(t)
	w.facts.Groups = map[string]int{"WEST": 140}
	w.play(time.Minute)
	w.facts.Groups = nil
	w.after(time.Minute)
}
