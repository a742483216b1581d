package watchdog

import (
	"math"
	"testing"
)

// interruptions are the changes for which a recovery leaves a unit, by their reason.
var interruptions = map[gate]func(*game){
	gateStopped:    func(g *game) { g.Units[0].Command = "STOP" },
	gatePassenger:  func(g *game) { g.Units[0].Driver = false },
	gateCannotMove: func(g *game) { g.Units[0].CanMove = false },
	gateHuman:      func(g *game) { g.Units[0].Human = true },
	gateUnreadable: func(g *game) { g.Units[0].Fault = "odd" },
	gateLeftGroup:  func(g *game) { g.Units = nil },
	gateWithPlayer: func(g *game) { g.Player.Vehicle = g.Units[0].Vehicle },
}

func TestRecoveryLeavesNothingHalfDone(t *testing.T) {
	for reason, interrupt := range interruptions {
		for _, c := range []struct {
			at                    float64
			fsmOn, stopped, moved string
		}{
			{0.1, "0.25", "", ""},
			{1, "0.25", "", "0.25"},
			{5.3, "0.25 5.5", "5.25", "0.25 5.5"},
			{5.4, "0.25 5.5", "5.25", "0.25 5.5"},
			{7, "0.25 5.5", "5.25", "0.25 5.5"},
			{10, "0.25 5.5 9.5", "5.25", "0.25 5.5"},
			{14.6, "0.25 5.5 9.5 14.7", "5.25 14.5", "0.25 5.5 14.7"},
		} {
			t.Run(string(reason), func(t *testing.T) {
				g := newGame(t, DefaultConfig(), truck("a"))
				g.press(0)
				g.runTo(c.at)
				interrupt(g)
				g.runTo(30)
				g.expect("enableAI FSM", c.fsmOn)
				g.expect("doStop", c.stopped)
				g.expect("doMove", c.moved)
				g.expect("failed", "")
				if r := g.dog.Sessions()[0].Recoveries[0]; r.Outcome != Left || r.Reason != string(reason) {
					t.Errorf("interrupted at %v: %+v", c.at, r)
				}
			})
		}
	}
}

func TestMovementCountsOnlyIfItIsTheUnitsOwn(t *testing.T) {
	for reason, want := range map[gate]string{gateStopped: "5.25", gateCannotMove: "5.25", gatePassenger: "", gateWithPlayer: ""} {
		g := newGame(t, DefaultConfig(), truck("a"))
		g.press(0)
		g.runTo(1)
		g.Units[0].Position[0] += 10
		interruptions[reason](g)
		g.runTo(30)
		g.expect("recovered", want)
	}
}

func TestNewOrderAfterPhase2(t *testing.T) {
	for destination, want := range map[Position]string{{1526, 1000, 0}: "", {1525, 1000, 0}: "9.5", {0, 0, 1e9}: "9.5"} {
		g := newGame(t, DefaultConfig(), truck("a"))
		g.press(0)
		g.runTo(7)
		g.Units[0].Destination = destination
		g.runTo(30)
		g.expect("doFollow", want)
	}
}

func TestPhase3NeedsALivingPlayerAndALocalDriver(t *testing.T) {
	for name, change := range map[string]func(*game){
		"player died":    func(g *game) { g.Player.Alive = false },
		"driver got out": func(g *game) { g.Units[0].Vehicle = "" },
		"vehicle remote": func(g *game) { g.Units[0].VehicleLocal = false },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, DefaultConfig(), truck("a"))
			g.press(0)
			g.runTo(1)
			change(g)
			g.runTo(30)
			g.expect("doMove", "0.25 5.5")
			g.expect("failed a", "9.5")
		})
	}
}

func TestPressWaitsForOurOwnDoStop(t *testing.T) {
	g := newGame(t, DefaultConfig(), soldier("a"))
	g.runTo(85.25)
	g.Units[0].Command, g.Units[0].Destination = "STOP", g.Units[0].Position
	g.press(85.3)
	g.runTo(85.5)
	g.Units[0] = soldier("a")
	g.runTo(90)
	g.expect(started, "80 85.75")
	g.expect("doMove", "80.25 85.5 86")
	g.expect("doMove [1500 1000 0]", "80.25 86")
}

func TestPressDuringDoFollowKeepsThePlayersDestination(t *testing.T) {
	for command, want := range map[string]string{"": "0.25 11.25", "MOVE": "0.25"} {
		g := newGame(t, DefaultConfig(), truck("a"))
		g.press(0)
		g.runTo(9.5)
		g.Units[0].Command, g.Units[0].Destination = command, Position{990, 990, 0}
		g.press(11)
		g.runTo(12)
		g.expect("doMove", "0.25 5.5 11.25")
		g.expect("doMove [1500 1000 0]", want)
	}
}

func TestRewindStartsAfreshAndTidiesUp(t *testing.T) {
	for _, c := range []struct {
		at           float64
		fsmOn, moved bool
	}{{100.1, true, false}, {102, false, false}, {105.3, false, true}, {105.4, true, true}, {111, false, true}} {
		g := newGame(t, DefaultConfig(), truck("a"))
		g.press(100)
		g.runTo(c.at)
		g.log = nil
		if wait := g.call(seconds(95), false).Wait; wait != seconds(35) {
			t.Errorf("from %v: wait %v", c.at, wait)
		}
		g.runTo(175)
		if c.fsmOn {
			g.expect("enableAI FSM", "95")
		} else {
			g.expect("enableAI FSM", "")
		}
		if c.moved {
			g.expect("doMove", "95")
		} else {
			g.expect("doMove", "")
		}
		g.expect(started, "175") // the cooldown from 80 s is forgotten too
	}
}

func TestShiftStaysValidAndNear(t *testing.T) {
	config := DefaultConfig()
	for _, from := range []Position{{0, 1, 0}, {0.01, 0, 5}, {50000, 50000, -100}, {1234.56, 7.89, 0}} {
		for _, draw := range []float64{0, 0.001, 0.5, 0.9999999} {
			to := config.shifted(from, func() float64 { return draw })
			if !config.IsDestination(to) || math.Abs(to[0]-from[0]) > 4.000001 || math.Abs(to[1]-from[1]) > 4.000001 || to[2] != from[2] {
				t.Errorf("%v shifted to %v", from, to)
			}
		}
	}
	if to := config.shifted(Position{100, 100, 0}, func() float64 { return 0.75 }); to != (Position{102, 102, 0}) {
		t.Errorf("shifted to %v", to)
	}
}
