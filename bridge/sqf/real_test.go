package sqf_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/registry"
)

var realKinds = []string{"team", "patrol", "static", "town"}

// TestRealMission plays WASP Warfare's own files, from its init fields on:
//
//	go test ./bridge/sqf -run RealMission -mission DIR
func TestRealMission(t *testing.T) {
	installed := realMission(t)
	alone := withoutHcd(maps.Clone(installed))

	t.Run("alone it loses the work of HCs that crash", func(t *testing.T) {
		t.Parallel()
		m := startRealMatch(t, nil, alone, 3)
		m.askForEachKind()
		m.wantEachPieceOnce()
		m.awaitAsking("town")
		m.crashTogether(slices.Clone(m.hcs))
		m.settle(20)
		if len(m.shortfall()) == 0 {
			t.Error("nothing is missing, so a crash does not test hcd")
		}
		m.logTotals()
	})

	for _, upset := range upsets {
		t.Run("each piece stands once when "+upset.name, func(t *testing.T) {
			t.Parallel()
			playThrough(t, installed, upset)
		})
	}

	for _, turn := range []float64{0, 0.1, 0.25, 0.5, 1} {
		t.Run(fmt.Sprintf("no more groups are made at a turn of %g s", turn), func(t *testing.T) {
			t.Parallel()
			without := groupsMadeInARush(t, nil, alone, turn)
			with := groupsMadeInARush(t, startDaemon(t), installed, turn)
			t.Logf("%d groups with hcd, %d without", with, without)
			if with > without {
				t.Errorf("hcd makes %d groups, and the mission alone %d", with, without)
			}
		})
	}
}

// playThrough has hcd take over, and then upsets a piece of each kind in turn.
func playThrough(t *testing.T, files fs.FS, u upset) {
	const hcs = 3
	m := startRealMatch(t, startDaemon(t), files, hcs)
	m.askForEachKind()
	m.wantEachPieceOnce()
	for _, kind := range realKinds {
		m.startHCs(hcs)
		m.waitForHCsToBeLive()
		m.waitForHcdToPlace(realKinds...)
		m.waitForChecksToPass()
		m.setBudgets(busyBudget)
		u.befalls(m, u.at(m, kind))
		m.setBudgets(m.server.Budget)
		m.Run(20)
		m.settle(20)
		m.wantEachPieceOnce()
		if countByHcd(m.made[kind]) == 0 {
			t.Errorf("hcd has placed no %s", kind)
		}
	}
	m.waitForHcdToPlace(realKinds...)
	m.waitForChecksToPass()
	m.logTotals()
}

// busyBudget is so few commands in a frame that an HC can be caught between two men of a group.
const busyBudget = 200

func (m *realMatch) setBudgets(commands int) {
	for _, hc := range m.hcs {
		hc.Budget = commands
	}
}

func (m *realMatch) askForEachKind() {
	m.t.Helper()
	for _, kind := range realKinds {
		m.awaitAsking(kind)
	}
	m.settle(20)
}

func (m *realMatch) waitForHcdToPlace(kinds ...string) {
	m.t.Helper()
	m.runUntil(fmt.Sprint("hcd places ", kinds), 120, func() bool {
		placing := m.daemon.Fleet.Status().Placing
		return !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(placing, kind) })
	})
}

func (m *realMatch) waitForHCsToBeLive() {
	m.t.Helper()
	m.runUntil("every HC is live", 120, func() bool {
		live := 0
		for _, hc := range m.daemon.Fleet.Status().HCs {
			if hc.State == "live" {
				live++
			}
		}
		return live == len(m.hcs)
	})
}

// waitForChecksToPass lets the check of destinations wait on, since nothing moves in the mock engine.
func (m *realMatch) waitForChecksToPass() {
	m.t.Helper()
	open := func() []registry.Check {
		return slices.DeleteFunc(slices.Clone(m.daemon.Fleet.Status().Checks), func(check registry.Check) bool {
			return check.State == "passed" || check.State == "waiting" && check.Name == "destination"
		})
	}
	for end := m.Time() + 120; len(open()) > 0; m.Run(1) {
		if m.Time() > end {
			m.t.Fatalf("at %.0f s these checks have not passed: %v", m.Time(), open())
		}
	}
}

// groupsMadeInARush has twelve towns of five groups wake at once, just as two HCs slow down to a scheduler turn.
// The mission's own loop would size each garrison by chance, so this hands the same ones to its delegation each time.
func groupsMadeInARush(t *testing.T, d *daemon, files fs.FS, turn float64) int {
	m := startRealMatch(t, d, files, 2)
	m.awaitAsking("static")
	m.settle(20)
	if d != nil {
		m.waitForHcdToPlace("town")
	}

	for _, hc := range m.hcs {
		hc.Turn = turn
		// At the longer turns, the mission's queue then outlasts the time after which hcd calls work lost.
		hc.Budget = 750
	}
	const towns, groups = 12, 5
	var woken []any
	for range towns {
		town := m.anyTown()
		m.intrude(town)
		woken = append(woken, town)
	}
	m.server.Spawn(wakeTowns, woken, groups)
	// The mission may wake other towns meanwhile. The groups of these lie due north of them.
	made := func() []*creation {
		return slices.DeleteFunc(slices.Clone(m.made["town"]), func(c *creation) bool {
			return !slices.ContainsFunc(woken, func(town any) bool { return town.(*sqftest.Object).Position[0] == c.units[0].Position[0] })
		})
	}
	began := m.Time()
	m.runUntil("every group is begun", 500, func() bool { return len(made()) >= towns*groups })
	t.Logf("%d groups are begun after %.0f s", towns*groups, m.Time()-began)
	m.Run(90)
	m.settle(30)

	// In such a rush the mission's own scripts race to write a town's list, so that is not judged.
	if missing := m.shortfall(); len(missing) > 0 {
		t.Errorf("these pieces do not stand once: %v", missing)
	}
	for _, kind := range realKinds {
		if len(m.made[kind]) > m.asked[kind] {
			t.Errorf("a %s was begun %d times, but asked for %d times", kind, len(m.made[kind]), m.asked[kind])
		}
	}
	if d != nil && countByHcd(made()) != len(made()) {
		t.Errorf("hcd has placed only %d of the %d groups", countByHcd(made()), len(made()))
	}
	return len(made())
}

// wakeTowns takes [towns, groups for each].
const wakeTowns = `{
	_town = _x;
	_town setVariable ["wfbe_active", true];
	_town setVariable ["wfbe_episode_spawned", true];
	_town setVariable ["wfbe_inactivity", time];
	_order = [_town, resistance, [], [], []];
	for "_i" from 0 to (_this select 1) - 1 do {
		(_order select 2) set [_i, ["GUE_Soldier_CO", "GUE_Soldier_1", "GUE_Soldier_2", "GUE_Soldier_AT", "GUE_Soldier_MG"]];
		(_order select 3) set [_i, _town modelToWorld [0, 10 * _i, 0]];
		(_order select 4) set [_i, grpNull];
	};
	_order call WFBE_CO_FNC_DelegateAITownHeadless;
} forEach (_this select 0)`
