package sqf_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
)

var realKinds = []string{"town", "static", "team", "patrol"}

// TestRealMission plays WASP Warfare's own files, from its init fields on:
//
//	go test ./bridge/sqf -run RealMission -mission DIR
func TestRealMission(t *testing.T) {
	installed := realMission(t)
	alone := withoutHcd(maps.Clone(installed))

	t.Run("alone it loses the work of an HC that crashes", func(t *testing.T) {
		t.Parallel()
		m := startRealMatch(t, nil, alone, 3)
		m.askForEachKind("WEST")
		m.wantEachPieceOnce()
		m.crashAsATownWakes(m.hcs[0])
		if missing := m.shortfall(); len(missing) == 0 {
			t.Error("nothing is missing, so the crash does not test hcd")
		}
		m.logTotals()
	})

	t.Run("hcd takes over and each piece stands once", func(t *testing.T) {
		t.Parallel()
		m := startRealMatch(t, startDaemon(t), installed, 3)
		m.askForEachKind("WEST")
		m.waitForHcdToPlace(realKinds...)
		m.askForEachKind("EAST")
		for _, kind := range realKinds {
			if _, byHcd := m.timesMade(kind); byHcd == 0 {
				t.Errorf("hcd has placed no %s", kind)
			}
		}
		m.wantEachPieceOnce()
		m.wantChecksPassed()

		m.crashAsATownWakes(m.hcs[0])
		m.wantEachPieceOnce()
		m.wantChecksPassed()
		m.waitForHcdToPlace(realKinds...)
		m.logTotals()
	})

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

// askForEachKind waits for a commander to found a team, has a side send a patrol, and wakes two towns.
func (m *realMatch) askForEachKind(patrolling sqftest.Side) {
	m.t.Helper()
	m.whenAsked("team", 900, func() {})
	m.whenAsked("patrol", 60, func() { m.researchPatrols(patrolling) })
	for range 2 {
		m.whenAsked("static", 120, func() { m.intrude(m.armedTown()) })
	}
	m.settle(20)
}

// whenAsked does something, and plays until the mission asks for one more piece of a kind.
func (m *realMatch) whenAsked(kind string, seconds float64, cause func()) {
	m.t.Helper()
	before := m.timesAsked(kind)
	cause()
	m.runUntil("the mission asks for a "+kind, seconds, func() bool { return m.timesAsked(kind) > before })
}

// crashAsATownWakes ends an HC while work is on its way to it. The server learns of that only later.
func (m *realMatch) crashAsATownWakes(hc *sqftest.Machine) {
	m.t.Helper()
	m.whenAsked("town", 120, func() { m.intrude(m.armedTown()) })
	hc.Crash()
	m.Run(30)
	hc.Disconnect()
	m.Run(30)
	m.settle(20)
	wantValue(m.t, m.server, "count WFBE_HEADLESSCLIENTS_ID", fmt.Sprint(len(m.hcs)-1))
}

func (m *realMatch) waitForHcdToPlace(kinds ...string) {
	m.t.Helper()
	m.runUntil(fmt.Sprint("hcd places ", kinds), 120, func() bool {
		placing := m.daemon.Fleet.Status().Placing
		return !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(placing, kind) })
	})
}

func (m *realMatch) wantChecksPassed() {
	m.t.Helper()
	checks := m.daemon.Fleet.Status().Checks
	if len(checks) == 0 {
		m.t.Error("the status has no checks")
	}
	for _, check := range checks {
		if check.State != "passed" {
			m.t.Errorf("at %.0f s the check %s is %s: %s", m.Time(), check.Name, check.State, check.Detail)
		}
	}
}

func (m *realMatch) wantEachPieceOnce() {
	m.t.Helper()
	for p, missing := range m.shortfall() {
		m.t.Errorf("at %.0f s the %s %s stands %+d times too often", m.Time(), p.kind, p.which, -missing)
	}
}

func (m *realMatch) logTotals() {
	m.t.Helper()
	for _, kind := range realKinds {
		made, byHcd := m.timesMade(kind)
		m.t.Logf("%s: %d asked for, %d made, %d of them placed by hcd", kind, m.timesAsked(kind), made, byHcd)
	}
	m.t.Logf("%.0f s played; missing: %v", m.Time(), m.shortfall())
}

// groupsMadeInARush has twelve towns of five groups wake at once, just as two HCs slow down to a scheduler turn.
// The mission's own loop would size each garrison by chance, so this hands the same ones to its delegation each time.
func groupsMadeInARush(t *testing.T, d *daemon, files fs.FS, turn float64) int {
	m := startRealMatch(t, d, files, 2)
	m.whenAsked("static", 120, func() { m.intrude(m.armedTown()) })
	m.settle(20)
	if d != nil {
		m.waitForHcdToPlace("town")
	}
	before, _ := m.timesMade("town")

	for _, hc := range m.hcs {
		hc.Turn = turn
	}
	for range 12 {
		town := m.anyTown()
		m.intrude(town)
		m.server.Spawn(`_town = _this select 0;
			{_town setVariable [_x, true]} forEach ["wfbe_active", "wfbe_episode_spawned"];
			_town setVariable ["wfbe_inactivity", time];
			_order = [_town, resistance, [], [], []];
			for "_i" from 0 to 4 do {
				(_order select 2) set [_i, ["GUE_Soldier_CO", "GUE_Soldier_1", "GUE_Soldier_2", "GUE_Soldier_AT", "GUE_Soldier_MG"]];
				(_order select 3) set [_i, _town modelToWorld [0, 10 * _i, 0]];
				(_order select 4) set [_i, grpNull];
			};
			_order call WFBE_CO_FNC_DelegateAITownHeadless`, town)
	}
	m.Run(180)
	m.settle(30)

	m.wantEachPieceOnce()
	made, byHcd := m.timesMade("town")
	if d != nil && byHcd == 0 {
		t.Error("hcd placed none of the groups")
	}
	return made - before
}
