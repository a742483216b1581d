package sqftest_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"hcd/bridge/sqf/internal/sqftest"
)

func newServer(t *testing.T) (*sqftest.World, *sqftest.Machine) {
	w := sqftest.NewWorld(t, fstest.MapFS{"hcd/leak.sqf": {Data: []byte("// a comment\n_leak = 1")}}, 1)
	return w, w.Join(sqftest.Server, 2, nil)
}

func TestEvaluatesAsTheGameDoes(t *testing.T) {
	for source, want := range map[string]string{
		`1 + 2 * 3 - 4 min 2`:                                                           `2`,
		`[[1, 2], 3] select 0 select 0 + 1 == 2`:                                        `true`,
		`[1e9, 1234567, 0.1 + 0.2, 1e39, 0.00001]`:                                      `[1e+009,1.23457e+006,0.3,1.#INF,1e-005]`,
		`16777216 + 1 == 16777216`:                                                      `true`,
		`["a""b"]`:                                                                      `["a"b"]`,
		`["a" == "A", "a" in ["A"], objNull == objNull]`:                                `[true,false,false]`,
		`if (true) then {if (true) exitWith {1}; 2}; 3`:                                 `3`,
		`{if (_x > 1) exitWith {_x}; 0} forEach [1, 2, 3]`:                              `2`,
		`n = 0; false && call {n = 1; true}; false && {n = 2; true}; n`:                 `1`,
		`_a = [1]; _b = _a; _c = +_a; _b set [2, 3]; [_a, _c]`:                          `[[1,<null>,3],[1]]`,
		`_a = 1; call {_a = 2}; call {private "_a"; _a = 3}; _a`:                        `2`,
		`{call {private "_x"; {} forEach [1]}; _x} forEach [2]`:                         `2`,
		`7 call {call {_this}}`:                                                         `7`,
		`[[1], 2] - [[1], 2]`:                                                           `[[1]]`,
		`switch ("b") do {case "B": {1}; case "b": {2}; default {3}}`:                   `2`,
		`s = "x"; for "_i" from 1 to 12 do {s = s + s}; count toArray format ["%1", s]`: `2048`,
	} {
		_, m := newServer(t)
		if got := m.Call("str call {" + source + "}"); got != want {
			t.Errorf("%s = %v, want %s", source, got, want)
		}
	}
}

func TestRejects(t *testing.T) {
	for source, want := range map[string]string{
		`params ["_a"]`:                         "missing ;",
		`[] pushBack 1`:                         "missing ;",
		`1 isEqualTo 1`:                         "missing ;",
		`parseSimpleArray "[]"`:                 "missing ;",
		`[] remoteExec ["f"]`:                   "missing ;",
		`addMissionEventHandler ["Ended", {}]`:  "missing ;",
		`systemChat "hello"`:                    "does not take STRING",
		`clientOwner`:                           "undefined variable",
		`private _a = 1`:                        "missing ;",
		`[1] # 0`:                               "invalid text",
		`[1, 2] select [0, 1]`:                  "does not take ARRAY and ARRAY",
		`"ab" find "a"`:                         "does not take STRING and STRING",
		`count "ab"`:                            "does not take STRING",
		`true == true`:                          "does not take BOOL and BOOL",
		`[] == []`:                              "does not take ARRAY and ARRAY",
		`[1, 2,]`:                               "unexpected",
		`'a"b'`:                                 "invalid text",
		`1 // comments need the preprocessor`:   "unexpected",
		`local createGroup west`:                "does not take GROUP",
		`createGroup west getVariable ["a", 1]`: "does not take GROUP and ARRAY",
		`missionNamespace setVariable ["a", 1, true]`:       "3 elements provided, 2 expected",
		`createTrigger ["EmptyDetector", [0, 0, 0], false]`: "3 elements provided, 2 expected",
		`{{true} count [1]; _x} forEach [2]`:                "rebound _x",
		`{call {{} forEach [1]}; _x} forEach [2]`:           "rebound _x",
		`{{} forEach [1]; _forEachIndex} forEach [2]`:       "rebound _foreachindex",
		`[1] select 2`:       "1 elements provided",
		`1 / 0`:              "zero divisor",
		`time = 1`:           "reserved",
		`sleep 1`:            "outside the scheduler",
		`while {true} do {}`: "10000 rounds",
		`call compile preprocessFileLineNumbers "hcd\leak.sqf"`: `hcd\leak.sqf:2: _leak is not private`,
	} {
		w, m := newServer(t)
		got := "no error"
		w.OnError = func(err error) { got = err.Error() }
		if m.Call(source); !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %q", source, got, want)
		}
	}
}

func TestSchedulerPausesScriptsButNotTriggersOrIsNil(t *testing.T) {
	w, m := newServer(t)
	m.Budget = 10
	m.Call(`tests = 0; createTrigger ["EmptyDetector", [0, 0, 0]] setTriggerStatements ["tests = tests + 1; false", "", ""]`)
	m.Spawn(`isNil {for "_i" from 1 to 500 do {whole = _i}}; for "_i" from 1 to 500 do {paused = _i}`)
	w.Run(1)
	m.Budget = 0
	w.Run(9)
	if got := m.Call(`str [tests, whole, paused < 200]`); got != "[20,500,true]" {
		t.Errorf("got %v", got)
	}
}

func TestMachinesShareOnlyWhatIsSent(t *testing.T) {
	w, server := newServer(t)
	hc := w.Join(sqftest.HC, 4, w.NewGroup("CIV").Add(&sqftest.Object{Owner: 4}))
	server.Call(`heard = []; "v" addPublicVariableEventHandler {heard = heard + [_this select 1]}; v = 1; publicVariableServer "v"`)
	hc.Call(`player setVariable ["mine", 1]; v = [player, owner player]; publicVariableServer "v"; v set [1, 9]`)
	w.Run(1)
	got := server.Call(`_unit = heard select 0 select 0; str [count heard, heard select 0 select 1, owner _unit, _unit getVariable ["mine", 0]]`)
	if got != "[1,0,4,0]" {
		t.Errorf("got %v", got)
	}
}
