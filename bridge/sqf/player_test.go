package sqf_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hcd/bridge/sqf"
	"hcd/bridge/sqf/internal/sqftest"
)

const (
	recoverTitle  = "<t color='#11ec52'>Recover my AI movement</t>"
	diagnoseTitle = "<t color='#ffbd4c'>Diagnose my AI</t>"
)

// squad is a player with one AI unit that never moves.
type squad struct {
	*game
	player *sqftest.Machine
	group  *sqftest.Group
	unit   *sqftest.Object
	orders []string
}

func newSquad(t *testing.T, d *daemon) *squad {
	s := &squad{game: newGame(t, d, mission(t), 1)}
	s.group = s.NewGroup("WEST")
	s.player = s.join(sqftest.Player, 9, s.group.Add(&sqftest.Object{Name: "Ann", Owner: 9, Human: true}))
	s.unit = s.group.Add(&sqftest.Object{
		Name: "Rifleman", Owner: 9, Command: "MOVE", Position: [3]float64{1000, 1000}, Destination: []any{1500, 1000, 0},
	})
	s.OnOrder = func(_ *sqftest.Object, command string, argument any) {
		if _, isObject := argument.(*sqftest.Object); isObject || argument == nil {
			s.orders = append(s.orders, command)
		} else {
			s.orders = append(s.orders, fmt.Sprint(command, " ", argument))
		}
	}
	return s
}

func (s *squad) drive() {
	s.unit.Vehicle = &sqftest.Object{Name: "Truck", Owner: 9, Driver: s.unit}
}

// runUntilOrder plays until the nth order of this kind, and forgets the orders so far.
func (s *squad) runUntilOrder(order string, nth int) {
	s.t.Helper()
	for deadline := s.Time() + 100; strings.Count(strings.Join(s.orders, ";"), order) < nth; s.Run(0.05) {
		if s.Time() > deadline {
			s.t.Fatalf("no %s among %q", order, s.orders)
		}
	}
	s.orders = nil
}

func (s *squad) wantOrders(want ...string) {
	s.t.Helper()
	if !slices.Equal(s.orders, want) {
		s.t.Errorf("orders are %q, want %q", s.orders, want)
	}
}

// watchdogs plays 20 s, and returns how many of the mission's watchdogs ran and whether hcd's did.
func (s *squad) watchdogs() (missions int, hcds bool) {
	s.player.Call(`standin_passes = 0; standin_audit = []`)
	s.Run(20)
	return int(s.player.Call(`round (standin_passes / 20)`).(float64)), s.player.Call(`count standin_audit > 0`) == true
}

func TestOneWatchdogRunsAtATime(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, asClient)
	d.stop()
	s := newSquad(t, d)
	for round := 1; round <= 3; round++ {
		s.Run(30)
		if missions, hcds := s.watchdogs(); missions != 1 || hcds {
			t.Errorf("round %d, no daemon: %d of the mission's watchdogs, and hcd's: %v", round, missions, hcds)
		}
		d.start()
		s.Run(45)
		if missions, hcds := s.watchdogs(); missions != 0 || !hcds {
			t.Errorf("round %d: %d of the mission's watchdogs, and hcd's: %v", round, missions, hcds)
		}
		wantLogged(t, s.player, round, "the mission's watchdog runs: no answer")
		wantLogged(t, s.player, round, "hcd's watchdog runs")
		d.stop()
	}
	wantLogged(t, s.player, 1, fmt.Sprintf(`player started; hooks: ["watchdog","actions"]; timer: trigger; scripts %v, game 164, daemon absent; extension: bridge as tested`, sqf.Version))
}

func TestAMissingExtensionIsSeldomLookedFor(t *testing.T) {
	t.Parallel()
	s := newSquad(t, nil)
	s.Run(10)
	s.player.Extension = func(string) string { return "" }
	calls := record(s.player, "")
	if s.Run(600); len(*calls) != 2 {
		t.Errorf("%d calls in ten minutes", len(*calls))
	}
	wantLogged(t, s.player, 1, "daemon absent; extension: not loaded")
}

func TestAWatchdogThatStartedFirstStays(t *testing.T) {
	t.Parallel()
	files := mission(t)
	files["hcd/late.sqf"] = files["hcd/init.sqf"]
	g := newGame(t, startDaemon(t, asClient), withoutHcd(files), 1)
	s := &squad{game: g, player: g.join(sqftest.Player, 9, g.human("WEST", "Ann", 9))}
	s.Run(1)
	s.player.Call(`[] execVM "hcd\late.sqf"`)
	s.Run(40)
	if missions, hcds := s.watchdogs(); missions != 1 || hcds {
		t.Errorf("%d of the mission's watchdogs, and hcd's: %v", missions, hcds)
	}
	wantLogged(t, s.player, 1, "started before hcd loaded")
}

func TestOneLostCallHandsNothingOver(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.Run(10)
	calls := 0
	intercept(s.player, func(_ string, ask func() string) string {
		if calls++; calls == 1 {
			return ""
		}
		return ask()
	})
	s.runUntilOrder("doMove", 1)
	wantLogged(t, s.player, 0, "the mission's watchdog runs")
}

func TestSilenceInMidRecoveryLeavesNothingHalfDone(t *testing.T) {
	t.Parallel()
	const move = "doMove [1500 1000 0]"
	moments := []struct {
		after string
		nth   int
		want  []string
	}{
		{"disableAI", 1, []string{"enableAI FSM", move}},
		{"doStop", 1, []string{"enableAI FSM", move}},
		{"disableAI", 2, []string{"enableAI FSM", move}},
		{"doFollow", 1, []string{move}},
		{"doStop", 2, []string{"enableAI FSM", move}},
	}
	faults := map[string]func(*squad){
		"killed":             func(s *squad) { s.daemon.stop() },
		"killed and starved": func(s *squad) { s.daemon.stop(); s.player.Budget = 0 },
		"failing":            func(s *squad) { s.player.Extension = func(string) string { return `["error","limit","too many"]` } },
	}
	for name, fault := range faults {
		for _, moment := range moments {
			t.Run(fmt.Sprint(name, " after ", moment.after, " ", moment.nth), func(t *testing.T) {
				s := newSquad(t, startDaemon(t, asClient))
				s.drive()
				s.Run(5)
				s.player.Choose("Recover")
				s.runUntilOrder(moment.after, moment.nth)
				// The engine forgets the destination of a unit that was stopped or told to follow.
				if s.unit.Destination = []any{0, 0, 1e9}; moment.after == "doStop" {
					s.unit.Command = "STOP"
				}
				fault(s)
				s.Run(2)
				s.wantOrders(moment.want...)
				s.Run(30)
				s.wantOrders(moment.want...)
			})
		}
	}
}

func TestARestartInMidRecoveryLeavesNothingHalfDone(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.runUntilOrder("disableAI", 1)
	s.daemon.stop()
	s.daemon.start()
	s.Run(2)
	s.wantOrders("enableAI FSM", "doMove [1500 1000 0]")
}

func TestSilenceRespectsAStopThatThePlayerGave(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.runUntilOrder("disableAI", 1)
	s.unit.Command = "STOP"
	s.daemon.stop()
	s.Run(2)
	s.wantOrders("enableAI FSM")
}

// After hours, the game prints the time too coarsely to tell a recovery's steps apart.
func TestRecoveryIsWholeLateInAMatch(t *testing.T) {
	t.Parallel()
	var transcripts [2][]string
	for i, start := range []float64{0, 20 * 3600} {
		s := newSquad(t, startDaemon(t, asClient))
		s.drive()
		s.Skip(start)
		s.Run(5)
		s.player.Choose("Recover")
		s.Run(20)
		for _, order := range s.orders {
			transcripts[i] = append(transcripts[i], strings.Split(order, " [")[0])
		}
	}
	if len(transcripts[0]) < 20 || !slices.Equal(transcripts[0], transcripts[1]) {
		t.Errorf("at the start: %q\nlater: %q", transcripts[0], transcripts[1])
	}
}

func TestOnlyTheSevenCommandsRun(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.Run(5)
	s.player.Extension = func(string) string {
		return `["ok",60,[["setDamage",1,["Rifleman#1"]],["deleteVehicle","",["Rifleman#1"]],["doMove","here",["Rifleman#1"]],["doMove",[0,0,1e9],["Rifleman#1"]],` +
			`["enableAI",7,["Rifleman#1"]],["doStop","",["nobody"]],["setUnitPos","AUTO",["Rifleman#1"]]],[["a later notice",1]]]`
	}
	s.player.Choose("Recover")
	s.Run(1)
	s.wantOrders("setUnitPos AUTO")
}

func TestActionsAreReplacedOnceAndAgainOnRespawn(t *testing.T) {
	t.Parallel()
	for debug, want := range map[bool][]string{false: {recoverTitle}, true: {recoverTitle, diagnoseTitle}} {
		s := newSquad(t, startDaemon(t, asClient))
		if debug {
			s.player.Call(`WF_Debug = true`)
		}
		wantActions := func(when string, want []string) {
			if got := s.player.Unit.Actions(); !slices.Equal(got, want) {
				t.Errorf("%s, debug %v: the actions are %q, want %q", when, debug, got, want)
			}
		}
		s.Run(2)
		wantActions("at the start", want)
		s.player.Call(`player call WFBE_CL_FNC_AddPlayerAIActions`)
		wantActions("added again", want)

		s.player.Unit.Dead = true
		s.player.Call(`call standin_onKilled`)
		wantActions("dead", nil)

		s.player.Unit = s.group.Add(&sqftest.Object{Name: "Ann", Owner: 9, Human: true})
		s.player.Call(`player call WFBE_CL_FNC_AddPlayerAIActions`)
		wantActions("respawned", want)
		if s.player.Choose("Recover") {
			t.Error("the action shows for a player who does not lead")
		}
		s.group.Leader = s.player.Unit
		if !s.player.Choose("Recover") {
			t.Error("the action does not show for the leader")
		}
		s.runUntilOrder("doMove", 1)
	}
}

func TestAUnitsIdHasItsName(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.drive()
	for _, name := range []string{"Rifleman", `Jiří "Ace" Novák`, strings.Repeat("Я", 100)} {
		s.group.Add(&sqftest.Object{Name: name, Owner: 9, Command: "MOVE", Destination: s.unit.Destination})
	}
	s.Run(2)
	s.player.Choose("Recover")
	s.runUntilOrder("doMove", 4)
	wantValue(t, s.player, "hcd_ids", `["Rifleman#1","Rifleman#3","Jiří Ace Novák#4","`+strings.Repeat("Я", 20)+`#5"]`)
	wantLogged(t, s.player, 0, "the mission's watchdog runs")
}

func TestDiagnosisNamesEveryUnitOfALargeGroup(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.player.Call(`WF_Debug = true`)
	for i := range 119 {
		s.group.Add(&sqftest.Object{Name: fmt.Sprint("Man", i), Owner: 9, Command: "MOVE", Destination: s.unit.Destination})
	}
	s.Run(2)
	pages := record(s.player, `["diagnose"`)
	s.player.Choose("Diagnose")
	s.Run(1)
	for _, unit := range s.group.Units[1:] {
		wantLogged(t, s.player, 1, "hcd: "+unit.Name+": ")
	}
	if len(*pages) < 2 || len(s.player.Chat) != 1 || !strings.Contains(s.player.Chat[0], "120 AI") {
		t.Errorf("%d pages; chat: %q", len(*pages), s.player.Chat)
	}
}

func TestWithoutHcdTheActionsRunTheMissionsScripts(t *testing.T) {
	t.Parallel()
	for name, d := range map[string]*daemon{"no extension": nil, "a daemon that has just died": startDaemon(t, asClient)} {
		t.Run(name, func(t *testing.T) {
			s := newSquad(t, d)
			s.player.Call(`WF_Debug = true`)
			s.Run(5)
			if d != nil {
				d.stop()
			}
			for _, action := range []string{"Diagnose", "Recover"} {
				s.player.Choose(action)
				s.Run(1.5)
			}
			wantValue(t, s.player, "standin_actions", `["diagnose Ann","recover Ann"]`)
			s.wantOrders()
		})
	}
}

func TestPassesFeedPerformanceAuditIfItIsOn(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.Run(40)
	const first = `[["player_ai_watchdog",0,"groupUnits:2;watched:1;recovered:0","CLIENT"]]`
	wantValue(t, s.player, "standin_audit", first)
	for _, off := range []string{`PerformanceAuditEnabled = false`, `PerformanceAuditEnabled = true; PerformanceAudit_Record = nil`} {
		s.player.Call(off)
		s.Run(15)
		wantValue(t, s.player, "standin_audit", first)
	}
}

func TestTheMatchEndsInMidRecovery(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.drive()
	s.Run(5)
	s.player.Choose("Recover")
	s.runUntilOrder("doFollow", 1)
	s.player.Call(`WFBE_GameOver = true`)
	s.Run(10)
	s.wantOrders("doMove [1500 1000 0]")
	if loops := s.player.Loops(); loops != 0 {
		t.Errorf("%d loops still run", loops)
	}
}

func TestAUnitOrThePlayerIsDeletedInMidRecovery(t *testing.T) {
	t.Parallel()
	s := newSquad(t, startDaemon(t, asClient))
	s.runUntilOrder("disableAI", 1)
	s.unit.Delete()
	s.Run(5)
	wantValue(t, s.player, "hcd_held", "[]")
	s.player.Unit.Delete()
	s.Run(20)
	s.wantOrders()
	wantLogged(t, s.player, 0, "the mission's watchdog runs")
}
