package watchdog

import (
	"reflect"
	"strings"
	"testing"
)

func (g *game) diagnose(at float64) Diagnosis {
	g.t.Helper()
	g.runTo(at)
	d, err := g.dog.Diagnose(g.view(seconds(at)))
	if err != nil {
		g.t.Fatal(err)
	}
	return d
}

func TestDiagnosisNamesTheGate(t *testing.T) {
	changes := map[gate]func(*game){
		gatePlayerDead:      func(g *game) { g.Player.Alive = false },
		gateNotLeader:       func(g *game) { g.Player.Leader = false },
		gateDead:            func(g *game) { g.Units[0].Alive, g.Units[0].CanMove = false, false },
		gateNotLocal:        func(g *game) { g.Units[0].Local, g.Units[0].Command = false, "STOP" },
		gateVehicleNotLocal: func(g *game) { g.Units[0].VehicleLocal = false },
		gateBusy:            func(g *game) { g.dog.config.LeaveAlone, g.Units[0].Command = "ATTACK", "ATTACK" },
	}
	for want, text := range gateTexts {
		change := changes[want]
		if change == nil {
			change = interruptions[want]
		}
		g := newGame(t, DefaultConfig(), truck("a"))
		change(g)
		if got := g.diagnose(40).Units[0]; got.State != "gated" || got.Gate != string(want) || !strings.Contains(got.Text, text) {
			t.Errorf("%s: %+v", want, got)
		}
	}
}

func TestDiagnosisForetellsRecovery(t *testing.T) {
	g := newGame(t, DefaultConfig(), soldier("a"))
	for _, c := range []struct {
		at   float64
		want string
	}{
		{10, "its timer starts at the next pass"},
		{42, "has stood for 7 s; recovery is due in 38 s"},
		{86, "in phase 2 of automatic recovery"},
		{100, "has stood for 20 s; recovery is due in 100 s, after its cooldown"},
	} {
		if got := g.diagnose(c.at).Units[0].Text; got != c.want {
			t.Errorf("at %v: %q, want %q", c.at, got, c.want)
		}
	}
	want := []Recovery{{Unit: "a", Time: 80, Position: Position{1000, 1000, 0}, Result: Result{"automatic", 2, "failed"}}}
	if got := g.diagnose(199).Recoveries; !reflect.DeepEqual(got, want) {
		t.Errorf("recoveries: %+v", got)
	}
	g.runTo(200)
	g.expect(started, "80 200")
}

func TestReportAfterAPassTellsMovingFromStanding(t *testing.T) {
	g := newGame(t, DefaultConfig(), soldier("a"), soldier("b"), soldier("c"), soldier("d"), soldier("e"))
	g.runTo(35)
	g.Units[1].Position[0] += 20
	g.Units[2].Destination[0] += 100
	g.Units[3].Destination = Position{0, 0, 1e9}
	g.Units[4].Destination[0] = 1020
	g.runTo(50)
	for i, want := range []State{"standing", "moving", "new-order", "no-destination", "near-destination"} {
		if got := g.dog.Sessions()[0].Units[i]; got.State != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestDiagnoseChangesNothing(t *testing.T) {
	g := newGame(t, DefaultConfig(), soldier("a"))
	g.runTo(82)
	before := g.dog.Sessions()
	for _, view := range []View{{Session: "other"}, g.view(0), g.view(seconds(500)), {Session: "s", Time: seconds(83)}} {
		if _, err := g.dog.Diagnose(view); err != nil {
			t.Fatal(err)
		}
	}
	if after := g.dog.Sessions(); !reflect.DeepEqual(after, before) {
		t.Errorf("got %+v, want %+v", after, before)
	}
}
