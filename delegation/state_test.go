package delegation

import (
	"errors"
	"strings"
	"testing"

	"hcd/internal/game"
	"hcd/registry"
)

func TestSilenceCountsFromJoining(t *testing.T) {
	m := play(t, 4)
	m.wait(60)
	m.roster(listed(4, 5)...)
	m.wait(14)
	m.wantState(5, registry.StateLive)
	m.wait(1)
	m.wantState(5, registry.StateSilent)
}

func TestOnlyAHigherReportCounts(t *testing.T) {
	m := play(t, 4)
	m.groups[4]["old"] = 9
	stale := m.nextReport(4, "")
	m.groups[4] = map[string]int{"new": 2}
	latest := m.nextReport(4, "")
	m.send(latest)
	delete(m.groups, 4)
	m.wait(15)
	if m.send(stale) || m.send(latest) {
		t.Error("a stale or repeated report counted")
	}
	m.wantState(4, registry.StateSilent)
	m.wantLoad(4, 2, 0)
}

func TestSuspicion(t *testing.T) {
	for name, cause := range map[string]func(*match){
		"three seconds pass":    func(m *match) { m.wait(2); m.wantState(4, registry.StateLive); m.wait(1) },
		"the connection closes": func(m *match) { m.Hangup(Hangup{m.id, 4, m.sequence}) },
		"its node is lost":      func(m *match) { m.NodeLost("gamma"); m.wantState(4, registry.StateLive); m.NodeLost("beta") },
	} {
		t.Run(name, func(t *testing.T) {
			m := play(t, 4, 5)
			delete(m.groups, 4)
			beat := m.nextReport(4, "beta")
			m.send(beat)
			cause(m)
			m.wantState(4, registry.StateSuspect)
			m.wantOnly(5)

			beat.BeatTo = ""
			m.send(beat) // the same report, by the slower route
			m.wantState(4, registry.StateSuspect)
			m.relay(4)
			m.wait(10)
			m.wantState(4, registry.StateLive)
		})
	}
}

func TestHangupOfAnEarlierConnectionIsHarmless(t *testing.T) {
	m := play(t, 4)
	first := m.nextReport(4, "alpha")
	m.send(first)
	m.send(m.nextReport(4, "alpha"))
	m.Hangup(Hangup{m.id, 4, first.Sequence})
	m.wantState(4, registry.StateLive)
}

func TestSlowNeedsTenSecondsEachWay(t *testing.T) {
	m := play(t, 4)
	for _, step := range []struct {
		fps     float64
		seconds int
		state   registry.HCState
	}{
		{9, 9, registry.StateLive}, {12, 1, registry.StateLive}, {9, 10, registry.StateLive}, {9, 1, registry.StateSlow},
		{14, 30, registry.StateSlow}, {15, 9, registry.StateSlow}, {14, 1, registry.StateSlow}, {15, 10, registry.StateSlow}, {15, 1, registry.StateLive},
	} {
		m.fps[4] = step.fps
		m.wait(step.seconds)
		m.wantState(4, step.state)
	}
}

func TestOrderOfPreference(t *testing.T) {
	m := play(t, 3, 4, 5, 6, 7, 8)
	for owner := 4; owner <= 8; owner++ {
		m.create(owner, 50)
	}
	m.fps[5] = 5
	delete(m.groups, 7)
	m.drain("HC-8", "HC-7")
	m.stall(3)
	m.send(m.nextReport(4, "beta"))
	m.NodeLost("beta")
	for owner, state := range map[int]registry.HCState{3: registry.StateStalled, 4: registry.StateSuspect, 5: registry.StateSlow, 6: registry.StateLive, 7: registry.StateSilent, 8: registry.StateDraining} {
		m.wantState(owner, state)
	}
	left := []int{7, 8, 3, 4, 5, 6}
	for ; len(left) > 2; left = left[:len(left)-1] {
		m.roster(listed(left...)...)
		m.wantOnly(left[len(left)-1])
	}
	m.roster(listed(left...)...)
	m.wantOnly()
}

func TestStalledHCGetsOneTrialAMinute(t *testing.T) {
	m := play(t, 4, 5)
	m.create(5, 100)
	m.stall(4)
	for range 2 {
		m.wait(59)
		m.wantPick("town", []int{8, 3}, 5, 5)
		m.create(5, 8)
		m.create(5, 3)
		m.wait(1)
		m.wantPick("static", []int{1}, 5)
		m.wantPick("town", []int{8, 3}, 5, 4)
		m.wantPick("town", []int{3}, 5)
		m.create(5, 12)
	}
	m.create(4, 3)
	m.wantState(4, registry.StateLive)
}

func TestWhatDoesNotStall(t *testing.T) {
	for name, run := range map[string]func(*match){
		"one burst": func(m *match) {
			for range 9 {
				m.decide("team", 1)
				m.wait(1)
			}
		},
		"static gunners": func(m *match) {
			for range 9 {
				m.decide("static", 1)
				m.wait(20)
			}
		},
		"a new group since the first": func(m *match) {
			for range 2 {
				m.decide("town", 1, 1)
				m.wait(20)
			}
			m.create(4, 1)
			m.decide("team", 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := play(t, 4)
			run(m)
			m.wait(60)
			m.wantState(4, registry.StateLive)
		})
	}
}

func TestReplacedMatchIsRefusedWhileItsSuccessorRuns(t *testing.T) {
	m := play(t, 4)
	m.id = "m2"
	m.roster(listed(5)...)
	m.wait(9)
	if err := m.Roster(m.now, "m1", listed(4)); !errors.Is(err, ErrMatch) {
		t.Fatalf("got %v", err)
	}
	if _, err := m.Peek(m.now, Request{Match: "m1"}); !errors.Is(err, ErrMatch) {
		t.Fatalf("got %v", err)
	}
	m.wantOnly(5)
	m.wait(1)
	m.id = "m1"
	m.roster(listed(4)...)
	m.wantOnly(4)
}

func TestBeatThatChangesNothingNeedsNoWrite(t *testing.T) {
	m := play(t, 4)
	m.create(4, 8)
	before := m.Revision()
	m.fps[4] = 30
	m.wait(100)
	m.roster(listed(4)...)
	if m.Revision() != before {
		t.Error("the revision changed")
	}
}

func TestView(t *testing.T) {
	m := play(t, 4, 5, 6)
	m.create(4, 50)
	m.create(5, 25)
	m.drain("HC-6")
	m.groups[game.ServerOwner] = map[string]int{}
	m.create(game.ServerOwner, 25)
	if view := m.View(m.now); view.Imbalance != 25 || view.Server.Share != 0.25 || len(m.Groups(m.now)) != 3 {
		t.Errorf("got %+v", view)
	}
}

func TestConfigFaultsAreNamed(t *testing.T) {
	config := DefaultConfig()
	if err := config.Validate(); err != nil {
		t.Fatal(err)
	}
	config.SilentAfter, config.SlowUntilFPS, config.Kinds["town"] = 0, 3, Kind{Spread: "even", Fallback: "none"}
	for _, key := range []string{"silent_after", "slow_until_fps", "kinds.town.spread", "kinds.town.fallback"} {
		if err := config.Validate(); err == nil || !strings.Contains(err.Error(), "delegation."+key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
