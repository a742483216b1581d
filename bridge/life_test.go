package bridge

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"hcd/internal/protocol/literal"
	"hcd/internal/testkit"
)

func TestRosterBringsItsFacts(t *testing.T) {
	fleet, address := serveFleet(t)
	game, matches := testkit.Dial(t, address), 0
	for facts, want := range map[string]string{
		`[["world","Chernarus"],["mission","Warfare"],["scripts",2],["players",0],["groups",[["WEST",30],["EAST",any]]]]`: `{"world":"Chernarus","mission":"Warfare","scripts":"2","players":0,"groups":{"WEST":30}}`,
		`[["groups",[30,27]],["timeouts",[["pick",2]]],["hooks",[["town",false]]]]`:                                       `{"groups":{"EAST":27,"WEST":30},"timeouts":{"pick":2},"hooks":{"town":false}}`,
		`[["players",-1],["weather","rain"],["world"],7,["mission","Warfare"]]`:                                           `{"mission":"Warfare"}`,
		`any`: `{}`,
	} {
		matches++
		dialogue(t, game, `["roster","m`+fmt.Sprint(matches)+`",[[4,"A",true,"CIV",false],[5,"B",true]],`+facts+`] -> ["ok"]`)
		view := fleet.view()
		if got, _ := json.Marshal(view.Facts); string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", facts, got, want)
		}
		if a, b := view.HCs[0], view.HCs[1]; a.Side != "CIV" || a.Registered == nil || *a.Registered || b.Side != "" || b.Registered != nil {
			t.Errorf("got %+v", view.HCs)
		}
	}
	dialogue(t, game, `
		["roster","last",[],[["world","Utes"],["players",3]]] -> ["ok"]
		["roster","last",[]] -> ["ok"]
		["end","last","WEST"] -> ["ok"]`)
	if view := fleet.view(); view.World != "Utes" || view.Players != nil || view.Phase != "ended" || view.Result != "WEST" {
		t.Errorf("got %+v", view)
	}
}

func TestFourteenDayOldMatchKeepsItsHCsLive(t *testing.T) {
	fleet, address := serveFleet(t)
	game := testkit.Dial(t, address)
	game.Call(`["roster","m1",[[4,"A",true]]]`)
	for range 9 {
		game.Call(`["beat","m1",4,1.2096e+006,46,[]]`)
		fleet.clock.Advance(time.Second)
		expectHCs(t, fleet, "4 A live 0+0")
	}
}

func TestCrashIsSeenThoughARelayOvertookTheLastBeat(t *testing.T) {
	fleet, address := serveFleet(t)
	server, hc := testkit.Dial(t, address), testkit.Dial(t, address)
	server.Call(`["roster","m1",[[4,"A",true]]]`)
	server.Call(`["relay","m1",4,7,46,[]]`)
	hc.Call(`["beat","m1",4,7,46,[]]`)
	hc.Close()
	testkit.Await(t, "the HC", "4 A suspect 0+0", fleet.summary)
}

func TestWorkWithIDs(t *testing.T) {
	fleet, address := serveFleet(t)
	dialogue(t, testkit.Dial(t, address), `
		["roster","m1",[[4,"A",true]]] -> ["ok"]
		["pick","m1","town","",[8,4,2],["w1","w2","w3"]] -> ["ok",[4,4,4]]
		["beat","m1",4,1,46,[["g1",4]],0,["w2"]] -> ["ok"]
		["lost","m1"] -> ["ok",[]]
		["roster","m1",[[5,"B",true]]] -> ["ok"]
		["lost","m1"] -> ["ok",["w1","w3"]]
		["cancel","m1",["w3"]] -> ["ok"]
		["pick","m1","town","",[8],["w1"]] -> ["ok",[5]]
		["lost","m1"] -> ["ok",[]]`)
	expectHCs(t, fleet, "5 B live 0+8")
}

func TestLostWorkThatDoesNotFitFollows(t *testing.T) {
	_, address := serveFleet(t)
	game := testkit.Dial(t, address)
	game.Call(`["roster","m1",[[4,"A",true]]]`)
	for i := range 100 {
		game.Call(string(literal.Append(nil, []any{"pick", "m1", "team", "", []int{1}, []any{fmt.Sprint(i, strings.Repeat(`"`, 100))}})))
	}
	game.Call(`["roster","m1",[]]`)
	told := 0
	for range 10 {
		reply, err := literal.Parse(game.Call(`["lost","m1"]`))
		if err != nil || reply[0] != "ok" {
			t.Fatal(reply, err)
		}
		told += len(reply[1].([]any))
		game.Call(string(literal.Append(nil, []any{"cancel", "m1", reply[1]})))
	}
	if told != 100 {
		t.Errorf("it told of %d", told)
	}
}
