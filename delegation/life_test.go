package delegation

import (
	"slices"
	"strings"
	"testing"

	"hcd/registry"
)

func TestMatchEndsOnceAndTheNextRuns(t *testing.T) {
	if phase := newTracker(DefaultConfig(), "alpha", start).View(start).Phase; phase != PhaseWaiting {
		t.Errorf("it begins %s", phase)
	}
	m := play(t, 4)
	m.End(m.now, "m0", "EAST")
	for range 3 {
		m.End(m.now, m.id, "WEST")
		m.roster(listed(4)...)
		m.wait(1)
	}
	if view := m.View(m.now); view.Phase != PhaseEnded || view.Result != "WEST" || view.EndedAge != 3 || len(m.eventsOf(registry.EventMatchEnded)) != 1 {
		t.Errorf("got %+v and %+v", view, m.events)
	}
	m.id = "m2"
	if m.roster(); m.View(m.now).Phase != PhaseRunning {
		t.Errorf("got %+v", m.View(m.now))
	}
}

func TestSecondServerIsSeenOnEveryNodeWhileItIsRefused(t *testing.T) {
	m := play(t, 4)
	m.id = "test"
	m.roster()
	f := m.follower("beta")
	for range 3 {
		_ = f.Roster(f.now, "m1", listed(4))
		m.Take(m.now, f.Inputs(f.now, "beta", 0))
	}
	m.wait(9)
	if m.View(m.now).SecondServer != "m1" || f.View(f.now).SecondServer != "m1" || len(m.eventsOf(registry.EventSecondServer)) != 1 {
		t.Errorf("got %+v and %+v", m.View(m.now), m.events)
	}
	if m.wait(1); m.View(m.now).SecondServer != "" {
		t.Error("it outlasts its cause")
	}
}

func TestLagMakesAnHCSlow(t *testing.T) {
	m := play(t, 4, 5)
	for _, step := range []struct {
		lag     float64
		seconds int
		state   registry.HCState
	}{{10, 30, registry.StateLive}, {11, 10, registry.StateLive}, {11, 1, registry.StateSlow}, {0, 10, registry.StateSlow}, {0, 1, registry.StateLive}} {
		m.lag[4] = step.lag
		m.wait(step.seconds)
		if m.wantState(4, step.state); step.state == registry.StateSlow {
			m.wantOnly(5)
		}
	}
	if text := m.eventsOf(registry.EventSlow)[0].Text; !strings.Contains(text, "11 s late") {
		t.Error(text)
	}
}

func TestBeatWithTheSameSequenceShowsLife(t *testing.T) {
	m := play(t, 4)
	delete(m.groups, 4)
	relay := m.nextReport(4, "")
	beat := relay
	beat.BeatTo = "alpha"
	m.send(relay)
	for range 20 {
		m.wait(1)
		if m.wantState(4, registry.StateLive); !m.send(beat) {
			t.Fatal("the beat did not count")
		}
	}
	m.Hangup(Hangup{m.id, 4, beat.Sequence})
	m.wantState(4, registry.StateSuspect)
	m.send(beat)
	m.wantState(4, registry.StateLive)
}

func TestDrainMustLeaveAnHCThatWorks(t *testing.T) {
	m := play(t, 4, 5, 6)
	m.create(5, 50)
	m.create(6, 50)
	m.stall(4)
	m.send(m.nextReport(5, "beta"))
	m.NodeLost("beta")
	if got := m.Workers(m.now); !slices.Equal(got, []string{"HC-6"}) {
		t.Errorf("got %v", got)
	}
	m.drain("HC-6")
	if got := m.Workers(m.now); !slices.Equal(got, []string{"HC-6", "HC-4", "HC-5"}) {
		t.Errorf("with none that works: got %v", got)
	}
}

func TestSuspectHCGetsNoTrial(t *testing.T) {
	m := playUneven(t)
	m.stall(4)
	m.wait(60)
	m.send(m.nextReport(4, "beta"))
	m.NodeLost("beta")
	m.wantPick("town", []int{8, 3}, 5, 5)
}

func TestOneOfAThingHasNoPlural(t *testing.T) {
	m := play(t, 4)
	m.create(4, 1)
	m.decide("team", 2)
	m.roster()
	if text := m.eventsOf(registry.EventGone)[0].Text; !strings.Contains(text, "1 unit in 1 group ") || !strings.Contains(text, "had not yet created 1 group of 2 units") {
		t.Error(text)
	}
}
