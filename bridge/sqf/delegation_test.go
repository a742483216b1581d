package sqf_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hcd/internal/config"
	"hcd/registry"
)

func withFallback(fallback string) func(*config.Config) {
	return func(s *config.Config) {
		for name, kind := range s.Delegation.Kinds {
			kind.Fallback = fallback
			s.Delegation.Kinds[name] = kind
		}
	}
}

func drain(d *daemon, name string) { d.change(registry.Change{Action: "drain", Name: name}) }

func TestEachDelegationIsReservedOnceAndPassesUnchanged(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	m := startMatch(t, d, 2)
	drain(d, "HC-1")
	picks := record(m.server, `["pick"`)
	m.hcs[1].Call(`
		{
			missionNamespace setVariable ["own_" + _x, missionNamespace getVariable _x];
			missionNamespace setVariable [_x, compile format ["calls = calls + str _this; call own_%1", _x]];
		} forEach ["WFBE_CL_FNC_DelegateTownAI", "WFBE_CL_FNC_DelegateAIStaticDefence", "WFBE_CO_FNC_RunCommanderTeam", "WFBE_CO_FNC_RunSidePatrol"]`)
	for _, c := range []struct{ send, pick, calls string }{
		{`[2, 1] call standin_town`, `"town","Gorka",[2,1],["0","1"]`,
			`[town,EAST,[["Soldier","Soldier"]],[[0,0,0]],[<group>],0][town,EAST,[["Soldier"]],[[1,0,0]],[<group>],0]`},
		{`call standin_static`, `"static","EAST",[1],["2"]`, `[EAST,["Soldier"],[[0,0,0]],<group>,Gun,true]`},
		{`[2] call standin_team`, `"team","1",[2],["3"]`, `[1,["Soldier","Soldier"],[0,0,0],0,0,"",0,false,-1,1]`},
		{`[1] call standin_patrol`, `"patrol","1",[1],["4"]`, `[1,["Soldier"],town]`},
		{`[2] call standin_wildcard`, `"wildcard","1",[2],["5"]`, `[1,["Soldier","Soldier"],[0,0,0],0]`},
		{`_w19HcUnit = objNull; [1] call standin_patrol`, `"wildcard","1",[1],["6"]`, `[1,["Soldier"],town]`},
		// A reward with a vehicle, and a patrol that is only a key.
		{`_rHc = _this select 0; [_rHc, "HandleSpecial", ["delegate-aicom-team", 0, ["Tank", "Soldier"], "more"]] call WFBE_CO_FNC_SendToClient`,
			`"wildcard","0",[4],["7"]`, `[0,["Tank","Soldier"],"more"]`},
		{`[_this select 0, "HandleSpecial", ["delegate-sidepatrol", 0, "LIGHT"]] call WFBE_CO_FNC_SendToClient`,
			`"patrol","0",[0],["8"]`, `[0,"LIGHT"]`},
	} {
		*picks = nil
		m.hcs[1].Call(`calls = ""`)
		m.server.Spawn(c.send, m.hcs[0].Unit)
		m.Run(4)
		if want := fmt.Sprintf(`["pick","%s",%s]`, d.Fleet.Status().Match, c.pick); !slices.Equal(*picks, []string{want}) {
			t.Errorf("%s: the picks are %s, want %s", c.send, *picks, want)
		}
		wantValue(t, m.hcs[1], "calls", `"`+c.calls+`"`)
	}
	wantValue(t, m.hcs[0], "standin_received", "[]")
	wantValue(t, m.server, `count (standin_place getVariable "wfbe_town_teams")`, "2")
	m.wantFleet("HC-1 draining", "HC-2 live")
}

func TestOtherMessagesAreLeftAlone(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	drain(m.daemon, "HC-1")
	m.hcs[0].Call(`WFBE_CL_FNC_HandlePVF = {}`)
	picks := record(m.server, `["p`)
	for _, message := range []string{
		`"HandleSpecial", ["delegate-townai", 1, 2, [["Soldier"]], [0], [0]]`, // outside a batch, as to a player
		`"HandleSpecial", ["cleanup-townai", 1, 2]`,
		`"HandleSpecial", [["delegate-aicom-team"], 1, 2]`,
		`"HandleSpecial", []`,
		`"HandleSpecial", "text"`,
		`"LocalizeMessage", ["delegate-aicom-team", 1, 2]`,
	} {
		m.server.Call(`[_this select 0, `+message+`] call WFBE_CO_FNC_SendToClient`, m.hcs[0].Unit)
	}
	m.Run(1)
	wantValue(t, m.hcs[0], "count standin_received", "6")
	if len(*picks) > 0 {
		t.Errorf("asked %s", *picks)
	}
}

func TestEachFallbackIsCarriedOut(t *testing.T) {
	t.Parallel()
	for fallback, want := range map[string]map[int]int{
		"local": {2: 27}, "first-live": {4: 27}, "mission": {4: 23, 5: 4}, "drop": {}, "skip": {},
	} {
		t.Run(fallback, func(t *testing.T) {
			t.Parallel()
			m := startMatch(t, startDaemon(t, withFallback(fallback)), 2)
			drain(m.daemon, "HC-1")
			drain(m.daemon, "HC-2")
			m.delegateEachKind()
			m.wantLoad(want)
			wantLogged(t, m.server, map[string]int{"drop": 4}[fallback], "warning: no HC for ")
		})
	}
}

func TestOnlyDeadHCsAreLeftInTheMissionsList(t *testing.T) {
	t.Parallel()
	for _, fallback := range []string{"local", "first-live"} {
		for name, lifetime := range map[string]float64{"after reporting": 10, "before reporting": 0.2} {
			t.Run(fallback+" "+name, func(t *testing.T) {
				t.Parallel()
				m := newMatch(t, startDaemon(t, withFallback(fallback)), mission(t), 1, 1)
				m.Run(lifetime)
				m.disconnect(m.hcs[0])
				m.Run(6)
				wantValue(t, m.server, "count WFBE_HEADLESSCLIENTS_ID", "1")
				m.delegateEachKind()
				m.wantLoad(map[int]int{2: 27})
				// The town cleans up by this list.
				wantValue(t, m.server, `count (standin_place getVariable "wfbe_town_teams")`, "2")
			})
		}
	}
}

func TestAGarrisonMadeOnTheServerEntersTheTownsLedger(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	drain(m.daemon, "HC-1")
	for _, ground := range []bool{true, false} {
		m.server.Call(`standin_place setVariable ["wfbe_ctl_ground_wave", _this select 0]`, ground)
		m.delegate("town", 8, 4)
		m.Run(4)
		wantValue(t, m.server, `standin_place getVariable "wfbe_ctl_lastspawn"`, "12")
	}
	m.wantLoad(map[int]int{2: 24})
}

func TestAMissionThatLacksAFunctionPlacesItsOwnWork(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 1)
	m.Run(0.2)
	m.server.Call(`WFBE_CO_FNC_RunCommanderTeam = nil`)
	m.Run(10)
	drain(m.daemon, "HC-1")
	m.delegateEachKind()
	m.wantLoad(map[int]int{4: 27})
	wantLogged(t, m.server, 1, "the check hooks failed: the mission lacks WFBE_CO_FNC_RunCommanderTeam")
	if hooks := fmt.Sprint(m.daemon.Fleet.Status().Hooks); strings.Count(hooks, "false") != 4 {
		t.Errorf("the hooks are %s", hooks)
	}
}

func TestAReplyIsCheckedAgainstTheGame(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	var reply string
	intercept(m.server, func(request string, ask func() string) string {
		if strings.HasPrefix(request, `["p`) {
			return reply
		}
		return ask()
	})
	m.human("WEST", "Ann", 9)
	want := 0
	for _, reply = range []string{
		`["ok",[9]]`, `["ok",[2]]`, `["ok",[77,77]]`, `["ok",["4"]]`, `["ok",[]]`, `["ok",4]`, `["ok"]`,
		`["none","a later fallback"]`, `["none",7]`, `["none","mission",[77]]`, `["error","match","no match"]`, `["error",1]`, `["later","drop"]`,
	} {
		m.delegateEachKind()
		if want += 27; m.load()[4] != want {
			t.Fatalf("after %s the load is %v, want %d on the HC", reply, m.load(), want)
		}
	}
}

func TestARosterGoesBeforeAPickIfItChanged(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	m.delegate("team", 10)
	m.Run(4)
	idle, busy := m.hcs[0], m.hcs[1]
	if m.load()[idle.Owner] > 0 {
		idle, busy = busy, idle
	}
	m.disconnect(idle)
	m.server.Call(`[5] call standin_team`)
	m.Run(4)
	m.wantLoad(map[int]int{busy.Owner: 15})
	wantValue(t, m.server, "standin_scans", "0")
}

func TestADaemonThatLostItsDataAnswersTheNextPick(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	m.daemon.stop()
	m.daemon.settings.DataDir = t.TempDir()
	m.daemon.start()
	m.server.Call(`[5] call standin_team`)
	wantValue(t, m.server, "standin_scans", "0")
	m.Run(4)
	m.wantFleet("HC-1 live", "HC-2 live")
}

func TestObserveModeLogsBothChoicesAndChangesNothing(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	m := startMatch(t, d, 2)
	drain(d, "HC-1")
	d.change(registry.Change{Action: "mode", Mode: "observe"})
	observed := record(m.server, `["observed"`)
	m.delegateEachKind()
	m.wantLoad(map[int]int{4: 23, 5: 4})
	m.wantFleet("HC-1 draining", "HC-2 live")
	for _, want := range []string{`"town",[[8,4,5]]]`, `"town",[[4,5,5]]]`, `"static",[[1,4,5]]]`, `"team",[[10,4,5]]]`, `"patrol",[[4,4,5]]]`} {
		if len(*observed) != 5 || !slices.Contains(*observed, `["observed","`+d.Fleet.Status().Match+`",`+want) {
			t.Errorf("%s is not one of five in %s", want, *observed)
		}
	}
	for _, choice := range []string{"town Gorka: the mission chose owner 4", "town Gorka: the mission chose owner 5",
		"static EAST: the mission chose owner 4", "team 1: the mission chose owner 4", "patrol 1: the mission chose owner 4"} {
		wantLogged(t, m.server, 1, "observe: "+choice+", hcd would choose owner 5")
	}

	drain(d, "HC-2")
	m.delegate("team", 10)
	m.Run(4)
	m.wantLoad(map[int]int{4: 23, 5: 14})
	wantLogged(t, m.server, 1, "observe: team 1: the mission chose owner 5, hcd would choose no HC")
}

func TestThePickerTakesAnyCallersArguments(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	picks := record(m.server, `["pick"`)
	wantPicked := func(want string) {
		t.Helper()
		for _, arguments := range []string{"west", "[]", `[[1], "a"]`, "nil", "objNull"} {
			wantValue(t, m.server, "call {_this = "+arguments+"; call WFBE_CO_FNC_PickLeastLoadedHC}", want)
		}
	}
	wantPicked("HC-1")
	m.disconnect(m.hcs[0])
	wantPicked("<NULL-object>")
	m.daemon.stop()
	wantPicked("<NULL-object>")
	if len(*picks) > 0 {
		t.Errorf("the picker reserved: %s", *picks)
	}
}

func TestACallersLoopKeepsItsElement(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	for _, call := range []string{
		`call WFBE_CO_FNC_PickLeastLoadedHC`,
		`[standin_place, east, [["Soldier"]], [[0, 0, 0]], [grpNull]] call WFBE_CO_FNC_DelegateAITownHeadless`,
		`[east, ["Soldier"], [[0, 0, 0]], grpNull, WF_Logic, true] call WFBE_CO_FNC_DelegateAIStaticDefenceHeadless`,
		`[objNull, "HandleSpecial", ["delegate-aicom-team", 1, ["Soldier"]]] call WFBE_CO_FNC_SendToClient`,
	} {
		wantValue(t, m.server, "{"+call+"; _x} forEach [7]", "7")
	}
}

func TestBatchesOfAnySizeAndLabelArePlaced(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	picks := record(m.server, `["pick"`)
	const placed = `{_x select 0 == "hc"} count (["convoy", "Camp ""A""" + toString [10], _this] call hcd_fnc_pick)`
	for _, sizes := range [][]any{{}, {0}, slices.Repeat([]any{1}, 600)} {
		if got := m.server.Call(placed, sizes...); got != float64(len(sizes)) {
			t.Errorf("%v of %.40s are placed", got, fmt.Sprint(sizes))
		}
	}
	if !strings.HasSuffix((*picks)[0], `"convoy","Camp A",[0]]`) {
		t.Errorf("the first pick is %s", (*picks)[0])
	}
}

func TestPicksFromScriptsThatPauseDoNotMix(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 3)
	m.server.Budget = 7
	picks := record(m.server, `["pick"`)
	m.delegateEachKind()
	m.delegateEachKind()
	m.Run(60)
	if load := m.load(); len(*picks) != 8 || load[4]+load[5]+load[6] != 54 {
		t.Errorf("%d picks, and the load is %v", len(*picks), load)
	}
	m.wantFleet("HC-1 live", "HC-2 live", "HC-3 live")
}
