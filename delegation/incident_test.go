package delegation

import (
	"testing"

	"hcd/registry"
)

// Each test here restates a fault that operators have had in the field.

func TestHCReconnectsWithNewOwners(t *testing.T) {
	m := play(t, 3)
	m.drain("HC-1")
	for owner := 4; owner <= 9; owner++ {
		m.roster(Member{3, "other", true}, Member{owner, "HC-1", true})
		m.relay(owner - 1)
		if hcs := m.View(m.now).HCs; len(hcs) != 2 {
			t.Fatalf("got %+v", hcs)
		}
		m.wantState(owner, registry.StateDraining)
		m.wantOnly(3)
	}
	m.drain()
	m.wantOnly(3, 9)
}

func TestListedHCLosesItsOwner(t *testing.T) {
	for _, owner := range []int{0, 2} {
		m := play(t, 4, 5)
		m.roster(Member{owner, "HC-4", true}, Member{5, "HC-5", true})
		m.relay(4)
		m.wantOnly(5)
	}
}

func TestHCGetsItsOwnerLate(t *testing.T) {
	m := play(t)
	m.roster(Member{0, "HC-1", true})
	m.wantOnly()
	m.roster(Member{5, "HC-1", true})
	m.wantOnly(5)
}

func TestDeadHCThatHoldsNothingDoesNotWinEveryPick(t *testing.T) {
	m := play(t, 4, 5)
	m.create(5, 100)
	delete(m.groups, 4)
	m.wait(14)
	m.wantState(4, registry.StateLive)
	m.wait(1)
	m.wantState(4, registry.StateSilent)
	m.wantOnly(5)
	m.relay(4)
	m.wantPick("town", []int{8}, 4)
}

func TestEntriesThatShareAnOwnerGetOneShare(t *testing.T) {
	m := play(t)
	m.roster(Member{4, "old body", false}, Member{4, "HC-1", true}, Member{4, "HC-1 again", true}, Member{5, "HC-2", true})
	m.decide("town", 5, 5, 5, 5, 5, 5)
	m.wantLoad(4, 0, 15)
	m.wantLoad(5, 0, 15)
	if hcs := m.View(m.now).HCs; len(hcs) != 2 || hcs[0].Name != "HC-1" {
		t.Errorf("got %+v", hcs)
	}
}

func TestHCThatCreatesNothingStalls(t *testing.T) {
	m := play(t, 4, 5)
	m.create(5, 100)
	m.stall(4)
	if events := m.eventsOf(registry.EventStalled); len(events) != 1 || events[0].Owner != 4 {
		t.Errorf("got %+v", events)
	}
	m.wantPick("town", []int{8, 8}, 5, 5)
}

func TestLeavingHCIsOneEventWithItsLosses(t *testing.T) {
	m := play(t, 4)
	for range 4 {
		m.create(4, 10)
	}
	m.decide("town", 8, 6)
	m.roster()
	m.roster()
	events := m.eventsOf("gone")
	if len(events) != 1 {
		t.Fatalf("got %+v", events)
	}
	if e := events[0]; e.Name != "HC-4" || e.Groups != 4 || e.Units != 40 || e.Reservations != 2 || e.Pending != 14 {
		t.Errorf("got %+v", e)
	}
}

func TestMissionRestartsWithHCsConnected(t *testing.T) {
	m := play(t, 4)
	m.create(4, 10)
	m.decide("town", 8)
	late := m.nextReport(4, "")
	m.id, m.sequence, m.groups[4] = "m2", 0, map[string]int{}
	m.roster(listed(4)...)
	if m.send(late) {
		t.Error("a report of the old match counted")
	}
	m.wantLoad(4, 0, 0)
	m.create(4, 3) // with a lower sequence than the old match reached
	m.wantLoad(4, 3, 0)
}

func TestLightestHCIsSlow(t *testing.T) {
	m := play(t, 4, 5)
	m.create(5, 100)
	m.fps[4] = 9
	m.wait(11)
	m.wantState(4, registry.StateSlow)
	m.wantOnly(5)
	m.roster(listed(4)...)
	m.wantOnly(4)
}

func TestEightHCsAreAllUsed(t *testing.T) {
	owners := []int{3, 4, 5, 6, 7, 8, 9, 10}
	m := play(t, owners...)
	for range owners {
		m.decide("team", 10)
	}
	for _, owner := range owners {
		m.wantLoad(owner, 0, 10)
	}
}
