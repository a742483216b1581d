package watchdog

import (
	"testing"
	"time"
)

func TestIncidentCrawlingAddsUp(t *testing.T) {
	g := newGame(t, DefaultConfig(), soldier("a"))
	for at := 0.0; at < 900; at += 15 {
		g.runTo(at)
		g.Units[0].Position[1] += 3
	}
	g.expect(started, "")
	if watched := g.dog.Counters().Watched; watched != 57 {
		t.Errorf("watched in %d passes", watched)
	}
}

func TestIncidentWedgedForGood(t *testing.T) {
	g := newGame(t, DefaultConfig(), soldier("a"))
	g.runTo(460)
	g.expect(started, "80 200 320 440")
	g.expect("failed a", "89.5 209.5 329.5 449.5")
	g.expect("recovered", "")
}

func TestIncidentPlayerInTheStuckTank(t *testing.T) {
	driver, gunner := truck("crew 1"), truck("crew 2")
	gunner.Vehicle, gunner.Driver = driver.Vehicle, false
	g := newGame(t, DefaultConfig(), driver, gunner)
	g.Player.Vehicle = driver.Vehicle
	g.press(100)
	g.runTo(300)
	g.expect("crew", "")
	g.expect("no-units", "100")
}

func TestStuckTimeOfOneTickMatchesTheMissionsScript(t *testing.T) {
	config := DefaultConfig()
	config.StuckTime = 15 * time.Second
	g := newGame(t, config, soldier("a"))
	g.runTo(100)
	g.expect(started, "50")
}

func TestCloseDestination(t *testing.T) {
	units := []Unit{soldier("close"), soldier("ready"), soldier("attacking"), soldier("there"), soldier("far")}
	for i, x := range []float64{1050, 1030, 1030, 1010} {
		units[i].Destination[0] = x
	}
	units[1].Ready, units[2].Command = true, "ATTACK"

	config := DefaultConfig()
	dormant := newGame(t, config, units...)
	dormant.runTo(190)
	dormant.expect(started, "80")

	config.MinCloseDestinationDistance = 10
	g := newGame(t, config, units...)
	g.runTo(190)
	g.expect(started, "80 110")
	g.expect("close doMove", "110.25 115.5")
}

func TestTimerStartsAfreshAfterAPassThatDidNotWatch(t *testing.T) {
	for name, hide := range map[string]func(*game){
		"player dead": func(g *game) { g.Player.Alive = false },
		"not leader":  func(g *game) { g.Player.Leader = false },
		"out of list": func(g *game) { g.Units = nil },
		"not local":   func(g *game) { g.Units[0].Local = false },
		"unreadable":  func(g *game) { g.Units[0].Fault = "odd" },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, DefaultConfig(), soldier("a"))
			for _, pass := range []float64{65, 140} { // the second is within the cooldown, which stays
				g.runTo(pass - 1)
				before := g.view(0)
				hide(g)
				g.runTo(pass)
				g.View = before
			}
			g.runTo(260)
			g.expect(started, "125 245")
		})
	}
}

func TestPassStartsNothingOnTopOfARecovery(t *testing.T) {
	for _, at := range []float64{78, 80} {
		g := newGame(t, DefaultConfig(), soldier("a"))
		g.press(at)
		g.runTo(100)
		g.expect("pass {2 1 1}", "95")
	}
}

func TestEarlyAndLateCalls(t *testing.T) {
	g := newGame(t, DefaultConfig(), soldier("a"))
	for _, c := range []struct{ at, wait float64 }{
		{1000, 35}, {1010, 25}, {1010, 25}, {1007, 28}, // a small step back is an early call
		{1040, 15}, {1100, 0.25}, {1100.1, 0.15}, {1109, 5}, {1114.5, 0.1},
	} {
		if got := g.call(seconds(c.at), false).Wait; got != seconds(c.wait) {
			t.Errorf("at %v: wait %v, want %v s", c.at, got, c.wait)
		}
	}
	g.expect("pass", "1040 1100")
	g.expect("doMove", "1109")
}
