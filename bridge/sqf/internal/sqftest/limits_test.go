package sqftest_test

import (
	"strings"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
)

func TestAScriptThatRunsAwayIsStopped(t *testing.T) {
	for source, want := range map[string]string{
		`for "_i" from 0 to 1 step 0 do {}`:                                      "blocks run without a pause",
		`isNil {for [{}, {true}, {}] do {}}`:                                     "blocks run without a pause",
		`f = {call f}; call f`:                                                   "blocks open at once",
		`a = [1]; {a set [count a, 1]} forEach a`:                                "items in an array",
		`a = [1]; while {true} do {a = a + a}`:                                   "items in an array",
		`[] resize 1e9`:                                                          "items in an array",
		`[] set [1e9, 1]`:                                                        "items in an array",
		`a = []; for "_i" from 1 to 50 do {a = [a, a]}; +a`:                      "items in an array",
		`a = []; a set [0, a]; str a`:                                            "arrays inside each other",
		`a = []; a set [0, a]; publicVariable "a"`:                               "arrays inside each other",
		`s = "x"; while {true} do {s = s + s}`:                                   "bytes in a text",
		`s = "x"; for "_i" from 1 to 23 do {s = s + s}; str [s, s]`:              "bytes in a text",
		`while {true} do {[] spawn {sleep 100}}`:                                 "scripts on one machine",
		`while {true} do {"Ural" createVehicle [0, 0, 0]}`:                       "objects created",
		`isNil {for "_i" from 1 to 2e5 do {4 publicVariableClient "hcd_flood"}}`: "public variables on their way",
	} {
		w, m := newServer(t)
		w.Join(sqftest.HC, 4, nil)
		got := "no error"
		w.OnError = func(err error) { got = err.Error() }
		m.Spawn(source)
		w.Run(10)
		if !strings.HasPrefix(got, "test:1: the script runs away") || !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %q", source, got, want)
		}
	}
}

func TestALoopThatPausesMayGoOnForEver(t *testing.T) {
	w, m := newServer(t)
	m.Spawn(`while {true} do {for "_i" from 1 to 2e5 do {}; sleep 1}`)
	w.Run(10)
	if m.Loops() != 1 {
		t.Error("the loop has ended")
	}
}
