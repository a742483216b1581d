package delegation

import (
	"testing"
	"time"

	"hcd/internal/game"
	"hcd/registry"
)

func TestGroupThatChangesHandsCountsOnce(t *testing.T) {
	m := play(t, 4, 5)
	report := func(owner int, sequence int64, groups map[string]int) {
		m.now = m.now.Add(time.Second)
		m.send(ReceivedReport{Match: m.id, Owner: owner, Report: registry.Report{Sequence: 100 + sequence, FPS: 45, Groups: groups}})
	}
	report(4, 1, map[string]int{"a": 10, "b": 7})
	report(5, 1, map[string]int{"c": 3})
	report(game.ServerOwner, 1, map[string]int{"a": 10})
	report(5, 2, map[string]int{"b": 7, "c": 3})

	m.wantLoad(4, 0, 0)
	m.wantLoad(5, 10, 0)
	if server := m.View(m.now).Server; server.Units != 10 || server.Share != 0.5 {
		t.Errorf("the server has %+v", server)
	}
	if groups := m.Groups(m.now); len(groups) != 3 {
		t.Errorf("the groups are %+v", groups)
	}
}

func TestOldReportIsLeftOutOfTheImbalance(t *testing.T) {
	m := play(t, 4, 5)
	m.create(4, 10)
	m.create(5, 90)
	record := m.Record(m.now)

	// HC 5 dies while the node is down.
	m.now = m.now.Add(time.Minute)
	m.Tracker = newTracker(DefaultConfig(), m.node, m.now)
	m.Restore(m.now, record)
	m.roster(listed(4, 5)...)
	m.relay(4)
	if view := m.View(m.now); view.Imbalance != 0 || !m.hc(5).TakesWork() {
		t.Errorf("got %+v", view)
	}
}
