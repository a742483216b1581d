package sqf_test

import (
	"bytes"
	"fmt"
	"testing"

	"hcd/bridge/sqf"
	"hcd/bridge/sqf/internal/sqftest"
)

func TestALoadedHCMakesNoGroupTwice(t *testing.T) {
	t.Parallel()
	for _, turn := range []float64{0, 0.25, 1} {
		t.Run(fmt.Sprint("a turn of ", turn, " s"), func(t *testing.T) {
			t.Parallel()
			m := startMatch(t, startDaemon(t), 2)
			made := map[*sqftest.Group]bool{}
			m.OnCreate = func(unit *sqftest.Object, _ []string) { made[unit.Group()] = true }
			for _, hc := range m.hcs {
				hc.Turn = turn
				hc.Call(`standin_pace = 0.1`)
			}
			for range 12 {
				m.server.Spawn(`_town = _this select 0; [8, 8, 7, 7, 7] call standin_town`, &sqftest.Object{Name: "town"})
			}
			m.Run(180)
			if len(made) != 60 || len(m.Groups("EAST")) != 60 {
				t.Errorf("%d groups were made and %d stand, want 60", len(made), len(m.Groups("EAST")))
			}
			wantValue(t, m.hcs[0], "standin_received", "[]")
			m.wantFleet("HC-1 live", "HC-2 live")
			m.wantFailed()
		})
	}
}

func TestACorpseInASeatAndItsVehicleAreLeftToTheMission(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*match){
		"the HC leaves": func(m *match) { m.disconnect(m.hcs[0]) },
		"the HC is late": func(m *match) {
			m.hcs[0].Frozen = true
			m.Run(60)
			m.hcs[0].Frozen = false
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := steeredMatch(t)
			m.hcs[0].Call(`standin_pace = 1`)
			m.handOver(`_cargo = ["Truck"]; [6] call standin_patrol`, 4)
			corpse := m.Groups("EAST")[0].Units[0]
			corpse.Dead = true
			lose(m)
			m.Run(90)
			m.wantLoad(map[int]int{5: 6})
			if corpse.Deleted || corpse.Vehicle.Deleted {
				t.Errorf("the corpse is deleted: %v; its truck: %v", corpse.Deleted, corpse.Vehicle.Deleted)
			}
		})
	}
}

func TestAMachineThatLeavesLeavesNoTrigger(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	player := m.join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	m.Run(10)
	wantLogged(t, player, 1, "timer: trigger")
	m.disconnect(player)
	m.disconnect(m.hcs[0])
	m.Run(20)
	if triggers := len(m.Triggers()); triggers != 1 {
		t.Errorf("%d triggers are left, want only the server's own", triggers)
	}
}

func TestALostHCsTeamIsLeftToTheMission(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.delegate("team", 5)
	m.Run(4)
	m.disconnect(m.hcs[0])
	m.Run(2.5)
	wantValue(t, m.server, `(WF_Logic getVariable "wfbe_teams" select 0) getVariable "wfbe_aicom_hc"`, "false")
	m.Run(70)
	m.wantLoad(map[int]int{2: 5})
	wantValue(t, m.server, `[count (WF_Logic getVariable "wfbe_teams"), standin_driven]`, "[1,[]]")
}

// groupOwners returns the owner of each group that the daemon knows, and fails the test if it counts one twice.
func (m *match) groupOwners() map[string]int {
	m.t.Helper()
	owners := map[string]int{}
	for _, group := range m.daemon.Fleet.Groups() {
		if _, twice := owners[group.Group]; twice {
			m.t.Fatalf("at %v s the group %s counts twice", m.Time(), group.Group)
		}
		owners[group.Group] = group.Owner
	}
	return owners
}

func TestALostHCsGroupKeepsItsIdAndCountsOnce(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.delegateEachKind()
	m.Run(2)
	before := m.groupOwners()
	// The groups fall to the server while the HC is still in the roster.
	m.hcs[0].Crash()
	for _, unit := range m.Units() {
		if !unit.Human {
			unit.Owner = 2
		}
	}
	for range 70 {
		m.Run(1)
		if got := m.groupOwners(); len(got) != 5 {
			t.Fatalf("at %v s the groups are %v, want those of %v", m.Time(), got, before)
		}
	}
	after := m.groupOwners()
	for id := range before {
		if after[id] != 2 {
			t.Errorf("the group %s is not the server's: %v", id, after)
		}
	}
}

// In the game, taking the value of such a function is an error, which would end the mission's own script.
func TestAWrappedFunctionMayEndInAnAssignment(t *testing.T) {
	t.Parallel()
	files := mission(t)
	files["server.sqf"].Data = bytes.Replace(files["server.sqf"].Data, []byte("serverInitComplete = true"), []byte(`
		standin_send = WFBE_CO_FNC_SendToClient;
		WFBE_CO_FNC_SendToClient = {call standin_send; standin_sent = true};
		serverInitComplete = true`), 1)
	m := freshMatch(t, startDaemon(t), files, 1, 1)
	m.Run(10)
	m.delegate("patrol", 4)
	m.Run(5)
	wantValue(t, m.server, "standin_sent", "true")
	m.wantLoad(map[int]int{4: 4})
}

func TestAnyMissionIsOnlyWatched(t *testing.T) {
	t.Parallel()
	files := missionWith(t, sqf.AnyMission)
	files["initjipcompatible.sqf"].Data = []byte(`
		[] execVM "hcd\init.sqf";
		if (hasInterface) exitWith {};
		for "_i" from 1 to 3 do {
			_group = createGroup east;
			for "_j" from 1 to 4 do {_group createUnit ["Soldier", [100, 100, 0], [], 0, "NONE"]};
		}`)
	m := newMatch(t, startDaemon(t), files, 1, 2)
	m.hcs[1].Extension = nil
	player := m.join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	calls := record(player, "")
	m.OnOrder = func(_ *sqftest.Object, command string, _ any) { t.Error("hcd gave the order", command) }
	m.Run(70)
	m.server.Call(`5 call hcd_warnEveryone`)
	m.Run(1)
	if len(*calls) > 0 || player.Loops() > 0 || len(player.Titles) != 1 {
		t.Errorf("a player's machine made the calls %q, runs %d loops, and showed %q", *calls, player.Loops(), player.Titles)
	}
	m.wantFleet("HC-1 live", "HC-2 live")
	m.wantFailed()
	m.wantPlacing("")
	if status := m.daemon.Fleet.Status(); status.Server.Units != 12 || *status.Players != 1 {
		t.Errorf("the server has %d units and %d players, want 12 and 1", status.Server.Units, *status.Players)
	}

	m.hcs[0].Frozen = true
	m.Run(20)
	m.wantFleet("HC-1 silent", "HC-2 live")
	m.disconnect(m.hcs[0])
	m.Run(20)
	m.wantFleet("HC-2 live")
	m.wantLoad(map[int]int{2: 24, 5: 12})
	if units := m.daemon.Fleet.Status().Server.Units; units != 24 {
		t.Errorf("the server has %d units, want 24", units)
	}
}
