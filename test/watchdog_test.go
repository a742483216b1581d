package test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"hcd/internal/api"
	"hcd/internal/protocol/literal"
	"hcd/internal/testkit"
	"hcd/internal/testkit/watchcase"
)

func startClient(t *testing.T, settings string) node {
	n := newNode(t, settings, "player")
	n.Role = "client"
	return n.Start()
}

// squad is a player and a truck that never moves, with its gunner and a soldier under orders to stop.
const squad = `[true,true,""],[` +
	`["truck",true,false,"v1",true,true,true,true,"MOVE",[1000,2000,0],[1500,2000,0],false],` +
	`["gunner",true,false,"v1",false,true,true,true,"",[1000,2000,0],[0,0,1e+009],true],` +
	`["sentry",true,false,"",false,true,true,true,"STOP",[30,40,0],[900,40,0],true]]`

// watchSquad calls as a punctual game does, from one mission time to another.
func watchSquad(t *testing.T, n node, from, until float64) (got watchcase.Transcript) {
	t.Helper()
	for time := from; time <= until; {
		reply, err := literal.Parse(tell(t, n, fmt.Sprintf(`["watch","s1",%.6g,false,%s]`, time, squad)))
		if err != nil {
			t.Fatal(err)
		}
		time += got.Record(time, reply)
	}
	return got
}

func TestClientServesTheWatchdogWithoutAFleet(t *testing.T) {
	t.Parallel()
	n := newNode(t, "", "player")
	n.Role, n.DataDir = "client", filepath.Join(n.DataDir, "absent")
	for _, address := range []string{n.Gossip, n.Raft} {
		taken, err := net.Listen("tcp", address) // a fleet's node would refuse to start
		if err != nil {
			t.Fatal(err)
		}
		defer taken.Close()
	}
	game := testkit.Dial(t, n.Start().Bridge)

	for _, c := range watchcase.All() {
		var got watchcase.Transcript
		c.Play(func(time float64, pressed bool) float64 {
			reply, err := literal.Parse(game.Call(c.Request(time, pressed)))
			if err != nil || reply[0] != "ok" {
				t.Fatalf("%s: %v, %v", c.Name, reply, err)
			}
			return got.Record(time, reply)
		})
		if err := c.Check(got); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}

	if reply := game.Call(`["roster","m1",[]]`); !strings.HasPrefix(reply, `["error","role",`) {
		t.Errorf("a roster got %s", reply)
	}
	refused(t, n, "client node", "drain", "A")
	if files, _ := os.ReadDir(n.DataDir); len(files) > 0 {
		t.Errorf("its data directory holds %v", files)
	}
}

func TestWatchdogCommandExplainsEachUnit(t *testing.T) {
	t.Parallel()
	for role, n := range map[string]node{"client": startClient(t, ""), "server": newNode(t, "", "alpha").Start()} {
		t.Run(role, func(t *testing.T) {
			prints(t, n, "watchdog", `No player's game has called`)
			prints(t, n, "watchdog --json", `"sessions": \[\]`)

			watchSquad(t, n, 0, 50)
			prints(t, n, "watchdog", `^Session s1, .*mission time 50 s.*watching 1 of 3 units`,
				`^truck +1000, 2000 +has stood for 15 s; recovery is due in 30 s$`,
				`^gunner .* a passenger$`, `^sentry +30, 40 .* STOP order$`)

			watchSquad(t, n, 65, 80)
			prints(t, n, "watchdog", `^truck .* in phase 1 of automatic recovery$`, `^truck +1000, 2000 +80 s +automatic +1 +running$`)

			watchSquad(t, n, 80.25, 95)
			prints(t, n, "watchdog", `^truck .* due in 105 s, after its cooldown$`, `^truck +1000, 2000 +80 s +automatic +2 +failed$`)
		})
	}
}

func TestWatchdogRouteKeepsItsFields(t *testing.T) {
	t.Parallel()
	n := startClient(t, "")
	watchSquad(t, n, 0, 95)
	var answer map[string]any
	if err := (api.Client{Address: n.HTTP}).Get(t.Context(), "/v1/watchdog", &answer); err != nil {
		t.Fatal(err)
	}
	if printed := decode[map[string]any](t, n.Must("watchdog", "--json")); !reflect.DeepEqual(printed, answer) {
		t.Errorf("--json prints %v, and the route gives %v", printed, answer)
	}

	got := answer["sessions"].([]any)[0].(map[string]any)
	want := decode[map[string]any](t, `{
		"session": "s1", "time": 95, "next_pass_in": 15, "text": "watching 1 of 3 units; next pass in 15 s",
		"last_pass": {"group_units": 4, "watched": 1, "recovered": 0},
		"units": [
			{"id": "truck", "state": "standing", "stood": 15, "due_in": 105, "position": [1000, 2000, 0],
			 "text": "has stood for 15 s; recovery is due in 105 s, after its cooldown"},
			{"id": "gunner", "state": "gated", "gate": "passenger", "position": [1000, 2000, 0], "text": "not watched: a passenger"},
			{"id": "sentry", "state": "gated", "gate": "stopped", "position": [30, 40, 0], "text": "not watched: under a STOP order"}],
		"recoveries": [
			{"unit": "truck", "time": 80, "position": [1000, 2000, 0], "mode": "automatic", "phase": 2, "outcome": "failed", "non_local": false}]}`)
	for field := range want {
		if !reflect.DeepEqual(got[field], want[field]) {
			t.Errorf("%s is %v, want %v", field, got[field], want[field])
		}
	}
}

func TestWatchdogSettingsComeFromTheFile(t *testing.T) {
	t.Parallel()
	orders := watchSquad(t, startClient(t, "watchdog: {stuck_time: 15s}"), 0, 50).Orders["truck"]
	if len(orders) == 0 || orders[0].Time != 50 {
		t.Errorf("one tick after the first pass, the truck's orders are %v", orders)
	}
	refusesToStart(t, newNode(t, "watchdog: {tick: 0s}", "alpha"), "watchdog.tick")
}

func TestTheServersNodeGivesEveryPlayerTheSameOrders(t *testing.T) {
	t.Parallel()
	n := newNode(t, "", "alpha").Start()
	game := testkit.Dial(t, n.Bridge)
	for i, c := range watchcase.All() {
		var got watchcase.Transcript
		c.Play(func(time float64, pressed bool) float64 {
			request := strings.Replace(c.Request(time, pressed), c.Name, "the same for all", 1)
			reply, err := literal.Parse(game.Call(fmt.Sprintf(`["for-player",%d,"Player %d",%s]`, 10+i, i, request)))
			if err != nil || reply[0] != "ok" {
				t.Fatalf("%s: %v, %v", c.Name, reply, err)
			}
			return got.Record(time, reply)
		})
		if err := c.Check(got); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
	if shown := n.Must("watchdog"); strings.Count("\n"+shown, "\nPlayer Player ") != len(watchcase.All()) || !strings.Contains(shown, "Player 3 (owner 13), as of") {
		t.Errorf("not every player is shown:\n%s", shown)
	}
	for _, request := range []string{`["roster","m2",[]]`, `["for-player",4,"",["ping"]]`, `["watch"]`, `[]`, `[[]]`, `"watch"`, `<null>`} {
		if reply := game.Call(`["for-player",9,"Ann",` + request + `]`); !strings.HasPrefix(reply, `["error","arguments",`) {
			t.Errorf("a player's %s got %s", request, reply)
		}
	}
}

func TestASessionPastTheLimitIsRefusedAloud(t *testing.T) {
	t.Parallel()
	n := startClient(t, "watchdog: {max_sessions: 1}")
	watchSquad(t, n, 0, 50)
	if reply := testkit.Dial(t, n.Bridge).Call(`["watch","s2",0,false,` + squad + `]`); !strings.HasPrefix(reply, `["error","limit",`) || !strings.Contains(reply, "watchdog.max_sessions") {
		t.Errorf("a second session got %s", reply)
	}
	prints(t, n, "watchdog", `refused for lack of room: 1\.`, `^truck .* has stood for 15 s`)
}

func TestTheCommandsToLeaveAloneAreWrittenInEitherWay(t *testing.T) {
	t.Parallel()
	for _, list := range []string{"attack, Move", "[ATTACK, MOVE]", "\n    - ATTACK\n    - MOVE"} {
		n := startClient(t, "watchdog:\n  leave_alone: "+list)
		if orders := watchSquad(t, n, 0, 95).Orders; len(orders) > 0 {
			t.Errorf("with %q, the orders are %v", list, orders)
		}
		prints(t, n, "watchdog", `^truck .* in watchdog.leave_alone: MOVE$`, `^sentry .* STOP order$`)
	}
}
