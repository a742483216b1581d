package delegation

import (
	"fmt"
	"slices"
	"testing"

	"hcd/registry"
)

func (m *match) pickWork(kind string, ids ...string) Decision {
	m.t.Helper()
	decision, _, err := m.Pick(m.now, Request{Match: m.id, Kind: kind, Sizes: slices.Repeat([]int{5}, len(ids)), IDs: ids})
	if err != nil {
		m.t.Fatal(err)
	}
	return decision
}

func (m *match) wantWork(kind, id string, owner int) {
	m.t.Helper()
	if got := m.pickWork(kind, id); got.Fallback != "" || !slices.Equal(got.Owners, []int{owner}) {
		m.t.Fatalf("%s: got %+v, want owner %d", id, got, owner)
	}
}

// carryOut creates a group on an HC, and reports it with its receipt.
func (m *match) carryOut(owner int, id string) {
	m.receipts[owner] = append(slices.Clip(m.receipts[owner]), id)
	m.create(owner, 5)
}

func (m *match) wantLost(ids ...string) {
	m.t.Helper()
	if got, err := m.Lost(m.now, m.id); err != nil || !slices.Equal(got, ids) {
		m.t.Fatalf("lost: got %v, %v, want %v", got, err, ids)
	}
}

func (m *match) wantTallies(tallies ...Tally) {
	m.t.Helper()
	if got := m.View(m.now).Work; !slices.Equal(got, tallies) {
		m.t.Fatalf("got %+v, want %+v", got, tallies)
	}
}

// playUneven starts a match in which HC 4 is by far the lighter.
func playUneven(t *testing.T) *match {
	m := play(t, 4, 5)
	m.create(5, 100)
	return m
}

func TestWorkWithAnIDIsSettledByThatAloneAndSettlesNothingElse(t *testing.T) {
	m := play(t, 4)
	m.pickWork("static", "gun")
	m.decide("team", 7)
	m.pickWork("town", "town")
	m.carryOut(4, "town")
	m.wantLoad(4, 5, 12)
	m.create(4, 7)
	m.create(4, 1)
	m.wantLoad(4, 13, 5)
	m.wait(45)
	m.wantLost("gun")
	m.wantTallies(Tally{"static", 1, 0, 1, 0}, Tally{"team", 1, 1, 0, 0}, Tally{"town", 1, 1, 0, 0})
}

func TestRepeatedPickNamesTheSameHCAndReservesNothing(t *testing.T) {
	m := playUneven(t)
	m.wantWork("team", "w1", 4)
	m.create(4, 200)
	m.wantWork("team", "w1", 4)
	m.wantLoad(4, 200, 5)
	m.carryOut(4, "w1")
	m.drain("HC-4", "HC-5")
	m.wantWork("team", "w1", 4)
	m.drain()
	if got := m.pickWork("team", "w2", "w1"); !slices.Equal(got.Owners, []int{5, 4}) {
		t.Errorf("got %+v", got)
	}
	m.wantLoad(4, 205, 0)
}

func TestLostWorkGoesToAnotherHCAndThenToTheFallback(t *testing.T) {
	m := playUneven(t)
	for _, owner := range []int{4, 5, 4} {
		m.wantWork("team", "w1", owner)
		m.wantLost()
		m.wait(45)
		m.wantLost("w1")
	}
	for range 2 {
		if got := m.pickWork("team", "w1"); got.Fallback != fallbackLocal {
			t.Fatalf("got %+v", got)
		}
		m.wantLost()
	}
	if m.wantTallies(Tally{"team", 3, 0, 3, 2}); len(m.eventsOf(registry.EventLost)) != 1 {
		t.Errorf("got %+v", m.events)
	}
}

func TestWorkIsLostWithItsHCUntilItIsCancelled(t *testing.T) {
	m := playUneven(t)
	m.pickWork("town", "w1", "w2", "w3")
	_ = m.Cancel(m.now, m.id, []string{"w1", "unknown"})
	m.wantLoad(4, 0, 10)
	m.roster(listed(5)...)
	m.wantLost("w2", "w3")
	_ = m.Cancel(m.now, m.id, []string{"w2"})
	m.wantLost("w3")
}

func TestLateReceipt(t *testing.T) {
	for name, test := range map[string]struct {
		meanwhile  func(*match)
		duplicates int
	}{
		"before it is sent again":    {func(*match) {}, 0},
		"after it is sent again":     {func(m *match) { m.wantWork("team", "w1", 5) }, 1},
		"after the copy is created":  {func(m *match) { m.wantWork("team", "w1", 5); m.carryOut(5, "w1") }, 1},
		"after it fell to the game":  {func(m *match) { m.drain("HC-4", "HC-5"); m.pickWork("team", "w1") }, 1},
		"after it is sent to itself": {func(m *match) { m.drain("HC-5"); m.wantWork("team", "w1", 4) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := playUneven(t)
			m.wantWork("team", "w1", 4)
			m.wait(45)
			test.meanwhile(m)
			m.carryOut(4, "w1")
			m.wait(60)
			if m.wantLost(); len(m.eventsOf(registry.EventDuplicate)) != test.duplicates || m.View(m.now).Work[0].Confirmed != 1 {
				t.Errorf("the events are %+v, and the work %+v", m.events, m.View(m.now).Work)
			}
		})
	}
}

func TestHCThatIgnoresOneKindGetsOnlyTrialsOfIt(t *testing.T) {
	m := playUneven(t)
	for i := range 3 {
		m.wantWork("static", fmt.Sprint("gun", i), 4)
		m.wait(10)
	}
	m.wait(35)
	m.wantState(4, registry.StateLive)
	m.wantWork("static", "gun3", 5)
	m.wantWork("town", "town", 4)
	m.carryOut(5, "gun3")
	m.carryOut(4, "town")
	if len(m.eventsOf(registry.EventIgnoring)) != 1 || m.hc(4).Reason != "reports through the game server; it ignores static work" {
		t.Errorf("the events are %+v, and the HC %+v", m.events, m.hc(4))
	}

	m.wait(60)
	m.wantWork("static", "trial", 4)
	m.wantWork("static", "gun4", 5)
	m.carryOut(4, "trial")
	m.wantWork("static", "gun5", 4)
}

func TestLedgerIsReplicated(t *testing.T) {
	m := playUneven(t)
	f := m.follower("beta")
	f.wantWork("team", "w1", 4)
	m.wantWork("team", "w2", 4)
	m.roster(listed(5)...)
	m.Take(m.now, f.Inputs(f.now, "beta", 0))
	f.Adopt(f.now, m.Record(m.now))
	f.wantLost("w1", "w2")
}

func TestLedgerIsBounded(t *testing.T) {
	config := DefaultConfig()
	config.MaxReservations = 50
	m := playWith(t, config, 4)
	for i := range 1000 {
		m.receipts[4] = []string{fmt.Sprint("w", i)}
		m.pickWork("team", m.receipts[4]...)
		if m.relay(4); len(m.Record(m.now).Work) > 51 {
			t.Fatalf("it has %d entries", len(m.Record(m.now).Work))
		}
	}
	m.wait(301)
	if m.roster(listed(4)...); len(m.Record(m.now).Work) > 0 {
		t.Errorf("it still has %v", m.Record(m.now).Work)
	}
}

func TestFallbackForABatchMakesItsReservedWorkADuplicate(t *testing.T) {
	m := play(t, 4)
	m.wantWork("town", "w1", 4)
	m.drain("HC-4")
	m.pickWork("town", "w1", "w2")
	if m.carryOut(4, "w1"); len(m.eventsOf(registry.EventDuplicate)) != 1 {
		t.Errorf("got %+v", m.events)
	}
}

func TestNewAttemptOutlastsAChangeOfWriter(t *testing.T) {
	m := playUneven(t)
	m.wantWork("team", "w1", 4)
	f := m.follower("beta")
	f.wait(45)
	f.wantWork("team", "w1", 5)
	f.roster(listed(4, 5)...)
	f.wantWork("team", "w1", 5)
	f.wantLoad(4, 0, 0)
}
