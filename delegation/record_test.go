package delegation

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"hcd/registry"
)

// follower returns another node's copy of the match, on a host whose clock is hours off.
func (m *match) follower(node string) *match {
	f := *m
	f.Tracker, f.now, f.events = newTracker(DefaultConfig(), node), m.now.Add(7*time.Hour), nil
	f.Adopt(f.now, m.Record(m.now))
	return &f
}

func TestFollowerSeesWhatTheWriterSeesAndRaisesNothing(t *testing.T) {
	m := play(t, 4, 5)
	m.create(4, 8)
	m.decide("town", 3, 4)
	m.wait(5)
	f := m.follower("beta")
	if diff := cmp.Diff(m.View(m.now), f.View(f.now)); diff != "" {
		t.Error(diff)
	}
	clear(f.groups)
	f.wait(15)
	f.wantState(4, stateSilent)
	if events := f.TakeEvents(); len(events) > 0 {
		t.Errorf("got %+v", events)
	}
}

func TestAnotherNodesPickCountsOnceInAnyOrder(t *testing.T) {
	m := play(t, 4)
	beta, gamma := m.follower("beta"), m.follower("gamma")
	_, placements, _ := beta.Pick(beta.now, Request{Match: m.id, Sizes: []int{7}})

	beta.Adopt(beta.now, m.Record(m.now)) // a record from before the pick
	beta.wantLoad(4, 0, 7)

	m.Place(m.now, placements[0])
	record := m.Record(m.now)
	beta.Adopt(beta.now, record)
	gamma.Adopt(gamma.now, record)
	gamma.Place(gamma.now, placements[0]) // overtaken by the record
	for _, node := range []*match{m, beta, gamma} {
		node.wantLoad(4, 0, 7)
	}
}

func TestReportThatAPickOvertookDoesNotSettleIt(t *testing.T) {
	m := play(t, 4)
	f := m.follower("beta")
	f.groups[4]["early"] = 3
	report := f.nextReport(4, "")
	f.send(report)
	_, placements, _ := f.Pick(f.now, Request{Match: m.id, Sizes: []int{7}})
	m.Place(m.now, placements[0])
	m.send(report)
	m.wantLoad(4, 3, 7)
}

func TestOlderRecordOrReportNeverWins(t *testing.T) {
	m := play(t, 4)
	old := m.Record(m.now)
	m.create(4, 8)
	f := m.follower("beta")
	f.Adopt(f.now, old)
	f.wantLoad(4, 8, 0)
	f.create(4, 2)
	f.Adopt(f.now, m.Record(m.now))
	f.wantLoad(4, 10, 0)
}

func TestNodeThatGetsTheRostersTakesOver(t *testing.T) {
	m := play(t, 4)
	f := m.follower("beta")
	f.roster(listed(4, 5)...)
	m.Adopt(m.now, f.Record(f.now))
	if m.wantOnly(4, 5); m.Writing() {
		t.Error("two nodes write")
	}
	m.roster(listed(4)...) // its clock is behind, and it still wins the match back
	f.Adopt(f.now, m.Record(m.now))
	f.wantOnly(4)
}

func TestRestartEndsNeitherSilentNorStalled(t *testing.T) {
	m := play(t, 4, 5, 6)
	m.create(5, 50)
	m.create(6, 50)
	delete(m.groups, 5)
	m.stall(4)
	m.send(m.nextReport(6, "alpha"))
	clear(m.groups)
	m.wait(14)

	record := m.Record(m.now)
	m.Tracker, m.now = newTracker(DefaultConfig(), "alpha"), m.now.Add(time.Hour)
	m.Restore(m.now, record)
	m.Resume()
	m.wait(14)
	m.wantState(4, stateStalled)
	m.wantState(5, stateSilent)
	m.wantState(6, stateLive)
	m.wait(1)
	if events := m.eventsOf(stateSilent); len(events) != 2 {
		t.Errorf("got %+v", events)
	}
}

// restart replaces the tracker with one that starts from a checkpoint and then greets its peers.
func (m *match) restart(checkpoint registry.Match, peers ...*match) {
	m.Tracker = newTracker(DefaultConfig(), "alpha")
	m.Restore(m.now, checkpoint)
	for _, peer := range peers {
		m.Adopt(m.now, peer.Record(peer.now))
	}
	m.Resume()
}

func TestPicksMadeWhileTheWriterIsDownCountOnce(t *testing.T) {
	m := play(t, 4)
	f := m.follower("beta")
	checkpoint := m.Record(m.now) // stamped higher than anything that beta has
	_, placements, _ := f.Pick(f.now, Request{Match: m.id, Sizes: []int{30}})
	m.restart(checkpoint, f, f)
	m.Place(m.now, placements[0])
	m.wantLoad(4, 0, 30)
}

func TestWritersDowntimeIsNotHeldAgainstHCs(t *testing.T) {
	for _, checkpointIsNewer := range []bool{false, true} {
		m := play(t, 4, 5, 6)
		delete(m.groups, 6)
		m.wait(15)
		m.send(m.nextReport(5, "beta"))
		checkpoint := m.Record(m.now)
		f := m.follower("beta")
		if checkpointIsNewer {
			checkpoint = m.Record(m.now)
		}
		clear(f.groups)
		f.wait(16)
		f.wantState(4, stateSilent)

		m.restart(checkpoint, f)
		m.roster(listed(4, 5, 6)...)
		f.Adopt(f.now, m.Record(m.now))
		for _, node := range []*match{m, f} {
			node.wantState(4, stateLive)   // its relays had nowhere to go
			node.wantState(5, stateSilent) // beta would have heard its beats
			node.wantState(6, stateSilent) // it fell silent before
		}
	}
}

func TestHCThatRejoinsInheritsNothingFromOldRecords(t *testing.T) {
	m := play(t, 4)
	m.create(4, 8)
	old, f := m.Record(m.now), m.follower("beta")
	m.roster()
	m.roster(listed(4)...)
	m.Adopt(m.now, old)
	f.Adopt(f.now, m.Record(m.now))
	m.wantLoad(4, 0, 0)
	f.wantLoad(4, 0, 0)
}
