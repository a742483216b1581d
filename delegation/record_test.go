package delegation

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"hcd/internal/game"
	"hcd/registry"
)

// follower returns another node's copy of the match, on a host whose clock is hours off.
func (m *match) follower(node string) *match {
	f := *m
	f.now, f.events = m.now.Add(7*time.Hour), nil
	f.Tracker = newTracker(DefaultConfig(), node, f.now.Add(-time.Hour))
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
	f.wantState(4, registry.StateSilent)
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

	m.place(placements[0])
	record := m.Record(m.now)
	beta.Adopt(beta.now, record)
	gamma.Adopt(gamma.now, record)
	gamma.place(placements[0]) // overtaken by the record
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
	m.place(placements[0])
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

// restart replaces the tracker with one that starts from a checkpoint, and then hears its peers.
func (m *match) restart(checkpoint registry.Match, peers ...*match) {
	m.Tracker = newTracker(DefaultConfig(), "alpha", m.now)
	m.Restore(m.now, checkpoint)
	for _, peer := range peers {
		m.Adopt(m.now, peer.LastRecord(peer.now))
		m.Take(m.now, peer.Inputs(peer.now, "", 0))
	}
	m.Resume()
}

func TestRestartEndsNeitherSilentNorStalled(t *testing.T) {
	m := play(t, 4, 5, 6)
	m.create(5, 50)
	m.create(6, 50)
	delete(m.groups, 5)
	m.stall(4)
	m.send(m.nextReport(6, "alpha"))
	clear(m.groups)

	checkpoint := m.Record(m.now)
	m.now = m.now.Add(time.Second)
	m.restart(checkpoint)
	m.wait(13)
	m.wantState(4, registry.StateStalled)
	m.wantState(5, registry.StateSilent)
	m.wantState(6, registry.StateLive)
	m.wait(2)
	if events := m.eventsOf(registry.EventSilent); len(events) != 2 {
		t.Errorf("got %+v", events)
	}
}

func TestAgesAreTrueAfterARestart(t *testing.T) {
	m := play(t, 4)
	m.groups[game.ServerOwner] = map[string]int{}
	m.create(game.ServerOwner, 5)
	m.decide("team", 7)
	checkpoint := m.Record(m.now)
	clear(m.groups)
	m.now = m.now.Add(70 * time.Second)
	m.restart(checkpoint)

	view := m.View(m.now)
	if hc := m.hc(4); view.RosterAge != 70 || hc.ReportAge != 70 || view.Server.ReportAge != 70 || !view.Stale || !hc.Stale || !view.Server.Stale {
		t.Errorf("got %+v", view)
	}
	// hcd could not hear it, so it has its time afresh, as does its reservation. But it is not shown as live.
	m.wait(14)
	m.wantState(4, registry.StateSuspect)
	m.wantLoad(4, 0, 7)
	m.wait(1)
	m.wantState(4, registry.StateSilent)
}

func TestPicksMadeWhileTheWriterIsDownCountOnce(t *testing.T) {
	m := play(t, 4)
	f := m.follower("beta")
	checkpoint := m.Record(m.now) // stamped higher than anything that beta has
	_, placements, _ := f.Pick(f.now, Request{Match: m.id, Sizes: []int{30}})
	m.restart(checkpoint, f, f)
	m.place(placements[0])
	m.wantLoad(4, 0, 30)
}

func TestFollowersTimeOutsReachNoOtherNode(t *testing.T) {
	m := play(t, 4, 6)
	delete(m.groups, 6)
	m.wait(15)
	f := m.follower("beta")
	checkpoint := m.Record(m.now)
	clear(f.groups)
	f.wait(16)
	f.wantState(4, registry.StateSilent)

	m.now = m.now.Add(16 * time.Second)
	m.restart(checkpoint, f)
	m.roster(listed(4, 6)...)
	f.Adopt(f.now, m.Record(m.now))
	for _, node := range []*match{m, f} {
		node.wantState(4, registry.StateSuspect) // its relays had nowhere to go
		node.wantState(6, registry.StateSilent)  // it fell silent before
	}
}

func TestFollowerKeepsItsInputsUntilARecordCoversThem(t *testing.T) {
	m := play(t, 4, 5)
	m.wait(100)
	f := m.follower("beta")
	f.send(f.nextReport(5, "beta"))
	f.Hangup(Hangup{f.id, 5, f.sequence})
	f.groups[game.ServerOwner] = map[string]int{}
	f.create(game.ServerOwner, 9)
	f.decide("team", 7)
	clear(f.groups)
	f.wait(2)
	m.wait(2)

	check := func(node *match) {
		t.Helper()
		node.wantState(5, registry.StateSuspect)
		node.wantLoad(4, 0, 7)
		if view := node.View(node.now); view.Server.Units != 9 || view.Server.ReportAge != 2 || node.hc(5).ReportAge != 2 {
			t.Errorf("got %+v", view)
		}
	}
	f.Adopt(f.now, m.Record(m.now))
	check(f)
	m.Take(m.now, f.Inputs(f.now, "beta", 0))
	check(m)
	f.Adopt(f.now, m.Record(m.now))
	if check(f); f.Uncovered() > 0 {
		t.Errorf("it still keeps %+v", f.Inputs(f.now, "", 0))
	}
}

func TestInputAfterAGapWaitsToBeSentAgain(t *testing.T) {
	m := play(t, 4)
	f := m.follower("beta")
	f.decide("team", 1)
	f.decide("team", 2)
	both := f.Inputs(f.now, "beta", 0)
	m.Take(m.now, both[1:])
	m.wantLoad(4, 0, 0)
	m.Take(m.now, both)
	m.Take(m.now, both)
	m.wantLoad(4, 0, 3)
}

func TestInputsOfOneMatchChangeNoOther(t *testing.T) {
	m := play(t, 4)
	f := m.follower("beta")
	f.groups[4]["g"] = 8
	f.send(f.nextReport(4, "beta"))
	f.decide("team", 7)
	f.Hangup(Hangup{f.id, 4, f.sequence})
	m.id = "m2"
	m.roster(listed(4)...)
	f.Adopt(f.now, m.Record(m.now))
	m.Take(m.now, f.Inputs(f.now, "", 0))
	for _, node := range []*match{m, f} {
		node.wantLoad(4, 0, 0)
		node.send(ReceivedReport{"m2", 4, "beta", registry.Report{Sequence: 1, FPS: 46, Groups: map[string]int{}}})
		node.wantState(4, registry.StateLive)
	}
}

func TestInputsStayFewWithoutAWriter(t *testing.T) {
	f := play(t, 4, 5).follower("beta")
	for range 600 {
		f.decide("static", 1)
		f.wait(1)
		f.PruneInputs()
	}
	if kept := f.Uncovered(); kept > 50 {
		t.Errorf("it keeps %d inputs", kept)
	}
}

func TestStoredRecordDoesNotGoByAnotherHostsTimeOfDay(t *testing.T) {
	m := play(t, 4)
	f := m.follower("beta")
	m.create(4, 8)
	f.Restore(f.now, m.Record(m.now))
	f.wantLoad(4, 8, 0)
	f.wantState(4, registry.StateLive)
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

func TestSuspectHCStaysSoOnANodeThatStartsOrTakesOver(t *testing.T) {
	m := play(t, 4, 5)
	delete(m.groups, 4)
	m.send(m.nextReport(4, "alpha"))
	m.wait(10)
	checkpoint := m.Record(m.now)
	f := m.follower("beta")
	f.roster(listed(4, 5)...)
	f.wantState(4, registry.StateSuspect)
	m.restart(checkpoint)
	m.wantState(4, registry.StateSuspect)
}

// place hands over another node's pick, and none of that node's other inputs.
func (m *match) place(p Placement) {
	m.Take(m.now, []Input{{Node: p.Node, Number: p.Number, Placements: []Placement{p}}})
}
