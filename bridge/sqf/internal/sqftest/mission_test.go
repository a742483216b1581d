package sqftest_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hcd/bridge/sqf/internal/sqftest"
)

// These tests hold what only a real mission needs, since CI has none.

func newMission(t *testing.T, files map[string]string) (*sqftest.World, *sqftest.Machine) {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	w := sqftest.NewWorld(t, tree, 1)
	w.Tolerate = true
	return w, w.Join(sqftest.Server, 2, nil)
}

func TestOnlyAMissionsOwnFilesAreTolerated(t *testing.T) {
	for source, want := range map[string]string{
		`isNil {undefined + 1}`:                                  `true`,
		`call {1, 2}`:                                            `2`,
		`format ["%1%2", 1]`:                                     `"1"`,
		`{{} forEach [1]; _x} forEach [2]`:                       `2`,
		`isNil {createGroup west getVariable ["a", 1]}`:          `true`,
		`[surfaceIsWater [0, 0], isNil {objNull setSkill 1}]`:    `[false,true]`,
		`objNull addEventHandler ["Killed", {}]`:                 `0`,
		`systemChat "a command that is modelled for Arma 3"; 17`: `17`,
	} {
		w, m := newMission(t, map[string]string{"own.sqf": source, "hcd/ours.sqf": source})
		if got := m.Call(`str call compile preprocessFile "own.sqf"`); got != want {
			t.Errorf("%s = %v, want %s", source, got, want)
		}
		refused := false
		w.OnError = func(error) { refused = true }
		m.Call(`call compile preprocessFile "hcd\ours.sqf"`)
		if !refused {
			t.Errorf("%s passes in a file of hcd's", source)
		}
	}
}

func TestACommandThatIsNotModelledFailsOnlyWhenItRuns(t *testing.T) {
	w, m := newMission(t, map[string]string{"own.sqf": "before = 1;\nif (false) then {closeDialog 0};\ncloseDialog 0"})
	got := "no error"
	w.OnError = func(err error) { got = err.Error() }
	m.Call(`call compile preprocessFile "own.sqf"`)
	if !strings.HasPrefix(got, "own.sqf:3: closedialog is not modelled") || m.Call(`before`) != 1.0 {
		t.Error(got)
	}
}

func TestAMissionStartsFromItsEditorsFiles(t *testing.T) {
	w, m := newMission(t, map[string]string{
		"rsc/lobby.hpp": "#define FUNDS 800",
		"description.ext": `#include "Rsc\Lobby.hpp"
			class Params {
			#ifdef FUNDS
				class Funds {values[] = {0, FUNDS}; default = FUNDS;};
			#else
				class Funds {default = 0;};
			#endif
			};`,
		"mission.sqm": `class Mission {
			class Groups {items = 1; class Item0 {side = "LOGIC"; class Vehicles {
				class Item0 {id = 0; vehicle = "Logic"; text = "Village"; position[] = {100, 5, 200}; synchronizations[] = {1};
					init = "this setVariable [""name"", ""Gorka""]";};
				class Item1 {id = 1; vehicle = "LocationLogicCamp"; position[] = {130, 5, 240};};
			};};};
			class Markers {class Item0 {name = "Harbour"; position[] = {7, 0, 9};};};
		};`,
	})
	if err := w.Load(); err != nil {
		t.Fatal(err)
	}
	m.RunInitFields()
	got := m.Call(`str [paramsArray, Village getVariable "name", Village distance (synchronizedObjects Village select 0), getMarkerPos "harbour"]`)
	if want := `[[800],"Gorka",50,[7,9,0]]`; got != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestACreationNamesTheFilesThatLedToIt(t *testing.T) {
	w, m := newMission(t, map[string]string{
		"outer.sqf": `[] execVM "inner.sqf"`,
		"inner.sqf": `createGroup west createUnit ["Soldier", [0, 0, 0], [], 0, "NONE"]`,
	})
	var got []string
	w.OnCreate = func(_ *sqftest.Object, files []string) { got = files }
	m.Call(`call compile preprocessFile "outer.sqf"`)
	w.Run(1)
	if want := []string{"test", "outer.sqf", "inner.sqf"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMissionSweepsAnHCsEmptyGroupOnlyOnceTheHCHasGone(t *testing.T) {
	w, server := newMission(t, nil)
	hc := w.Join(sqftest.HC, 4, w.NewGroup("CIV").Add(&sqftest.Object{Owner: 4}))
	group := hc.Call(`createGroup west`)
	const sweep = `deleteGroup (_this select 0); isNull (_this select 0)`
	if server.Call(sweep, group) == true {
		t.Error("the server has deleted the HC's group")
	}
	hc.Disconnect()
	if server.Call(sweep, group) == false {
		t.Error("the group outlives its HC")
	}
}
