package sqf_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/registry"
	"hcd/watchdog"
)

const viaServer = "hcd's watchdog runs, by way of the server"

// newGuest returns a squad whose player has no extension, and the server that it plays on.
func newGuest(t *testing.T, d *daemon) (*squad, *sqftest.Machine) {
	s := newSquad(t, d)
	s.player.Extension = nil
	return s, s.join(sqftest.Server, 2, nil)
}

// joinGuest adds another player with no extension and one unit that never moves.
func (s *squad) joinGuest(name string, owner int) *sqftest.Machine {
	group := s.NewGroup("EAST")
	m := s.join(sqftest.Player, owner, group.Add(&sqftest.Object{Name: name, Owner: owner, Human: true}))
	m.Extension = nil
	group.Add(&sqftest.Object{Name: name + "'s man", Owner: owner, Command: "STOP"})
	return m
}

// sent counts the public variables of this name from now on, by whom they go to.
func sent(g *game, name string) map[int]int {
	counts := map[int]int{}
	g.OnSend = func(_ *sqftest.Machine, to int, sent string, _ any) (float64, bool) {
		if strings.EqualFold(sent, name) {
			counts[to]++
		}
		return 0, false
	}
	return counts
}

func (s *squad) wantWatchdog(when string, hcd bool) {
	s.t.Helper()
	if missions, hcds := s.watchdogs(); hcds != hcd || (missions == 1) == hcd {
		s.t.Errorf("%s: %d of the mission's watchdogs, and hcd's: %v\n%s", when, missions, hcds, strings.Join(s.player.Log, "\n"))
	}
}

func TestTheServersNodeWatchesUnlessThePlayerHasOne(t *testing.T) {
	t.Parallel()
	own := startDaemon(t, asClient)
	own.stop()
	s, server := newGuest(t, startDaemon(t))
	s.player.Extension = own.extension()
	s.Run(40)
	s.wantWatchdog("with no node of its own", true)
	wantLogged(t, s.player, 1, viaServer)

	own.start()
	s.Run(15)
	calls := record(server, `["for-player"`)
	s.Run(30)
	if s.wantWatchdog("with its own", true); len(*calls) > 0 {
		t.Errorf("the server still passes on %q", *calls)
	}
	own.stop()
	s.Run(60)
	s.wantWatchdog("with its own gone", true)
	wantLogged(t, s.player, 2, viaServer)
}

func TestInObserveModeTheMissionsWatchdogRuns(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	d.change(registry.Change{Action: registry.ActionMode, Mode: "observe"})
	s, _ := newGuest(t, d)
	s.Run(100)
	s.wantWatchdog("observing", false)
	s.wantOrders()

	d.change(registry.Change{Action: registry.ActionMode, Mode: "on"})
	s.Run(65)
	s.wantWatchdog("on", true)
	d.change(registry.Change{Action: registry.ActionMode, Mode: "observe"})
	s.Run(11)
	s.orders = nil
	s.wantWatchdog("observing again", false)
	s.Run(200)
	s.wantOrders()
}

func TestAServerThatCannotHelpLeavesTheMissionsWatchdog(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]string{"no daemon": "", "a refusal": `["error","role","this is a client node"]`} {
		s, server := newGuest(t, nil)
		server.Extension = func(request string) string {
			return map[bool]string{true: "bridge as tested, version 2", false: answer}[request == "status"]
		}
		asks := sent(s.game, "hcd_question")
		s.Run(100)
		if s.wantWatchdog(name, false); asks[2] > 2 {
			t.Errorf("%s: %d asks in two minutes", name, asks[2])
		}
		wantLogged(t, s.player, 1, "the mission's watchdog runs")
	}
}

func TestOneCallThatTheServersNodeMissesHandsNothingOver(t *testing.T) {
	t.Parallel()
	s, server := newGuest(t, startDaemon(t))
	s.Run(10)
	missed := false
	intercept(server, func(request string, ask func() string) string {
		if !missed && request == `["briefing"]` {
			missed = true
			return ""
		}
		return ask()
	})
	s.runUntilOrder("doMove", 1)
	if !missed {
		t.Error("the server asked for no briefing")
	}
	wantLogged(t, s.player, 1, viaServer)
}

func TestAPlayerAsksOnlyWhenAUnitStandsAndOnceForARecovery(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	s, server := newGuest(t, d)
	s.Run(10)
	asks := sent(s.game, "hcd_question")
	wantAsks := func(when string, want int) {
		t.Helper()
		if asks[2] != want {
			t.Errorf("%s: %d asks, want %d", when, asks[2], want)
		}
		clear(asks)
	}

	s.unit.Human = true
	s.Run(60)
	wantAsks("with no AI", 0)

	s.unit.Human = false
	s.unit.Destination = []any{1010, 1000, 0}
	s.Run(60)
	wantAsks("near the destination", 0)

	s.unit.Destination = []any{1500, 1000, 0}
	for range 12 {
		s.unit.Position[0] += 10
		s.Run(5)
	}
	wantAsks("on the move", 0)

	s.runUntilOrder("disableAI", 1)
	wantAsks("standing", 1)
	if got := s.sessions()[0]; got.Player != "Ann" || got.Units[0].State != watchdog.Standing {
		t.Errorf("the node knows %+v", got)
	}

	server.Waits = 0
	s.Run(10)
	wantAsks("in a recovery of two phases", 1)
	want := watchdog.Result{Mode: watchdog.Automatic, Phase: 2, Outcome: watchdog.Failed}
	if got := s.sessions()[0].Recoveries; len(got) != 1 || got[0].Result != want || server.Waits > 2 {
		t.Errorf("the node knows of %+v, and the server waited %d times", got, server.Waits)
	}

	s.Run(600)
	wantAsks("stuck for good", 1)
	if got := s.sessions()[0].Recoveries; len(got) != 5 {
		t.Errorf("the node knows of %+v", got)
	}
}

// sessions returns what the node's API says of the players.
func (s *squad) sessions() []watchdog.Diagnosis {
	s.t.Helper()
	response, err := http.Get("http://" + s.daemon.HTTP + "/v1/watchdog")
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	var body struct{ Sessions []watchdog.Diagnosis }
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil || len(body.Sessions) == 0 {
		s.t.Fatalf("no sessions: %v", err)
	}
	return body.Sessions
}

func TestRecoverWithNoAISaysSo(t *testing.T) {
	t.Parallel()
	s, _ := newGuest(t, startDaemon(t))
	s.unit.Delete()
	s.Run(10)
	s.player.Choose("Recover")
	s.Run(1)
	if !slices.Contains(s.player.Chat, "You have no AI to recover.") {
		t.Errorf("chat: %q", s.player.Chat)
	}
}

func TestDiagnosisByWayOfTheServer(t *testing.T) {
	t.Parallel()
	s, _ := newGuest(t, startDaemon(t))
	s.player.Call(`WF_Debug = true`)
	for i := range 119 {
		s.group.Add(&sqftest.Object{Name: fmt.Sprint("Man", i), Owner: 9, Command: "MOVE", Destination: s.unit.Destination})
	}
	s.Run(3)
	s.player.Choose("Diagnose")
	s.Run(2)
	for _, unit := range s.group.Units[1:] {
		wantLogged(t, s.player, 1, "hcd: "+unit.Name+": ")
	}
}

func TestARespawnedPlayerGoesOnWithTheSameSession(t *testing.T) {
	t.Parallel()
	s, _ := newGuest(t, startDaemon(t))
	s.Run(40)
	s.player.Unit.Delete()
	s.player.Unit = s.group.Add(&sqftest.Object{Name: "Ann", Owner: 9, Human: true})
	s.group.Leader = s.player.Unit
	if s.runUntilOrder("disableAI", 1); s.Time() > 83 {
		t.Errorf("the unit is recovered at %v s", s.Time())
	}
	wantLogged(t, s.player, 1, viaServer)
}

// holds follows what a recovery has left undone on each unit, and fails the test if that lasts.
func holds(t *testing.T, g *game, longest float64) (doMoves *int) {
	since, doMoves := map[string]float64{}, new(int)
	g.OnOrder = func(unit *sqftest.Object, command string, argument any) {
		switch fsm, halted := unit.Name+" has its FSM off", unit.Name+" is halted"; {
		case command == "disableAI":
			since[fsm] = g.Time()
		case command == "enableAI" && argument == "FSM":
			delete(since, fsm)
		case command == "doStop":
			unit.Command, since[halted] = "STOP", g.Time()
		case command == "doMove":
			unit.Command = "MOVE"
			*doMoves++
			delete(since, halted)
		}
	}
	tick := g.OnFrame
	g.OnFrame = func() {
		tick()
		for what, at := range since {
			if g.Time()-at > longest {
				t.Fatalf("at %.2f s, %s since %.2f s", g.Time(), what, at)
			}
		}
	}
	return doMoves
}

func TestNoUnitIsLeftHeldWhateverTheNetworkDoes(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, server := newGuest(t, d)
		s.drive()
		// A hold is renewed once, by the order after doStop, and the timer may be half a second away.
		doMoves := holds(t, s.game, 2*1.25+0.6)
		loss, latency := 0.3*random.Float64(), 1.5*random.Float64()
		s.OnSend = func(*sqftest.Machine, int, string, any) (float64, bool) {
			return latency * random.Float64(), random.Float64() < loss
		}
		for range 25 {
			s.player.Choose("Recover")
			s.Run(12 * random.Float64())
			server.Frozen, s.player.Budget = random.IntN(6) == 0, 3000*min(1, random.IntN(4))
			s.Run(8 * random.Float64())
			server.Frozen, s.player.Budget = false, 3000
		}
		if *doMoves == 0 {
			t.Errorf("seed %d: no recovery got as far as a doMove", seed)
		}
	}
}

func TestARecoveryNeedsNothingOfTheServer(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	var orders [2][]string
	for i, crashes := range []bool{false, true} {
		s, server := newGuest(t, d)
		s.drive()
		s.Run(10)
		if crashes {
			server.Crash()
		}
		s.player.Choose("Recover")
		s.Run(25)
		orders[i] = s.orders
	}
	if !slices.Contains(orders[1], "doFollow") || len(orders[0]) != len(orders[1]) {
		t.Errorf("with the server: %q\nwithout: %q", orders[0], orders[1])
	}
}

func TestAHandBackInMidRecoveryLeavesNothingHalfDone(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	for _, moment := range []struct {
		after string
		nth   int
	}{{"disableAI", 1}, {"doStop", 1}, {"disableAI", 2}, {"doFollow", 1}, {"doStop", 2}} {
		s, server := newGuest(t, d)
		s.drive()
		s.Run(10)
		s.player.Choose("Recover")
		s.runUntilOrder(moment.after, moment.nth)
		// The third briefing in a row is missed just now.
		server.Extension = func(string) string { return "" }
		server.Call(`for "_i" from 1 to 3 do hcd_fetchBriefing`)
		s.Run(7)
		if got := strings.Join(s.orders, ";"); strings.TrimPrefix(got, "enableAI FSM;") != "doMove [1500 1000 0]" {
			t.Errorf("after %v: %s", moment, got)
		}
		s.wantWatchdog(fmt.Sprint("after ", moment), false)
	}
}

func TestThePlayersFollowTheNodeAwayAndBack(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	s, _ := newGuest(t, d)
	s.Run(10)
	d.stop()
	s.Run(35)
	s.wantWatchdog("with the node away", false)
	d.start()
	s.Run(50)
	s.wantWatchdog("with the node back", true)
}

func TestOnePlayerCannotActAsAnother(t *testing.T) {
	t.Parallel()
	s, server := newGuest(t, startDaemon(t))
	other := s.joinGuest("Ann", 10) // a name proves nothing
	s.Run(5)
	calls := record(server, `["for-player"`)
	var toOther []string
	s.OnSend = func(_ *sqftest.Machine, to int, _ string, value any) (float64, bool) {
		if to == 10 {
			toOther = append(toOther, fmt.Sprint(value))
		}
		return 0, false
	}
	session := s.player.Call(`hcd_session`)
	token := s.player.Call(`hcd_askToken`)
	secret := s.player.Call(`hcd_askSecret`)
	press := fmt.Sprintf(`["watch", "%s", time, true, [true, true, ""], [["Rifleman#1", true, false, "", false, true, true, true, "MOVE", [1, 1, 0], [900, 900, 0], false]]]`, session)
	for _, ask := range []string{
		`[_this select 0, hcd_askSecret]`,   // a greeting in the other's name
		`["", str ` + press + `, true]`,     // with no token
		`[hcd_askToken, str ` + press + `]`, // as itself, with the other's session and ids
		`[objNull, "", false]`, `[1, "", 3]`, `[hcd_askToken, 5, true]`, `[]`, `"text"`,
	} {
		other.Call(`hcd_question = `+ask+`; publicVariableServer "hcd_question"`, s.player.Unit)
		s.Run(1.1)
	}
	other.Call(`hcd_answer = [hcd_askToken, hcd_askSecret, "rules", "stop watching"]; 9 publicVariableClient "hcd_answer"`)
	s.Run(3)

	s.wantOrders()
	for _, call := range *calls {
		if !strings.HasPrefix(call, `["for-player",10,`) {
			t.Errorf("the server passed on %s", call)
		}
	}
	if seen := strings.Join(toOther, "\n"); len(*calls) == 0 || strings.Contains(seen, token.(string)) || strings.Contains(seen, secret.(string)) {
		t.Errorf("%d calls, and the other player was sent:\n%s", len(*calls), seen)
	}
	if s.runUntilOrder("disableAI", 1); s.Time() < 80 || s.Time() > 83 {
		t.Errorf("the unit is recovered at %v s", s.Time())
	}
}

func TestAFloodIsCutOffAndCostsOnlyItsSender(t *testing.T) {
	t.Parallel()
	s, server := newGuest(t, startDaemon(t))
	other := s.joinGuest("Bob", 10)
	s.player.Frozen = true // so that the flood in her name begins before she has a token
	s.Run(5)
	s.player.Frozen = false
	calls := record(server, `["for-player",10,`)
	for range 50 {
		other.Call(`for "_i" from 1 to 20 do {
			call hcd_sendAccount;
			[_this select 0, ""] call hcd_askServer;
		}`, s.player.Unit)
		s.Run(1)
	}
	if len(*calls) > 2*20 {
		t.Errorf("of 1,000 calls, %d reached the node", len(*calls))
	}
	wantValue(t, s.player, "hcd_watcher", `"server"`)
	if warnings := len(logged(server, "owner 10 calls the watchdog too often")); warnings < 1 || warnings > 2 {
		t.Errorf("%d warnings", warnings)
	}
	s.runUntilOrder("doMove", 1)
	wantLogged(t, s.player, 1, viaServer)
	s.Run(40)
	wantValue(t, other, "hcd_watcher", `"server"`)
}
