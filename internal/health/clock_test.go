package health_test

import (
	"fmt"
	"testing"
	"time"

	"hcd/internal/supervisor"
	"hcd/registry"
)

// setClockBack restarts hcd with a clock that is earlier, as after a boot.
func (w *world) setClockBack(d time.Duration) { w.outage(-d) }

func TestCrashAcrossAClockThatIsSetBackIsOneAlert(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.beginOutage(supervisor.ServerStarting, supervisor.Outage{Since: w.now, Cause: "its process ended"})
	w.setClockBack(time.Hour)
	w.after(time.Minute, "1s bravo: server-down")
	w.endOutage()
	w.after(2*time.Hour, "1s bravo: resolved server-down")
}

func TestClockThatIsSetBackHidesNoIncidentAndKeepsItsLength(t *testing.T) {
	w := newWorld(t).onOneBox()
	hang := func() {
		w.quiet = true
		w.play(119 * time.Second)
		w.quiet = false
		w.play(time.Minute)
		w.lastSaid("the game server is back after 2 min")
	}
	hang()
	w.say(registry.EventKind(registry.ActionMaintenance), "")
	w.setClockBack(2 * time.Hour)
	w.play(time.Minute)
	hang()
	w.begin("m2")
	w.join(4, "A")
	w.after(10*time.Minute, "5m11s bravo: too-few B")
}

func TestClockThatIsYearsBehindFloodsNoEvents(t *testing.T) {
	w := newWorld(t).onOneBox()
	for day := range 8 {
		w.outage(24 * time.Hour)
		w.match = fmt.Sprint("day", day)
		w.play(10 * time.Second)
	}
	w.setClockBack(20 * 365 * 24 * time.Hour)
	before := len(w.events)
	w.after(time.Minute)
	if added := len(w.events) - before; added > 10 {
		t.Errorf("a minute added %d events", added)
	}
}
