package watchdog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// game is a punctual game whose units do not react to orders. It logs what it is told.
type game struct {
	t      testing.TB
	dog    *Watchdog
	random func() float64
	View
	next time.Duration
	log  []string // "80.25 a doMove [1500 1000 0]", or "85.25 recovered a"
}

func soldier(id string) Unit {
	return Unit{
		ID: id, Alive: true, Local: true, VehicleLocal: true, CanMove: true, Command: "MOVE",
		Position: Position{1000, 1000, 0}, Destination: Position{1500, 1000, 0},
	}
}

func truck(id string) Unit {
	u := soldier(id)
	u.Vehicle, u.Driver = "truck "+id, true
	return u
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Millisecond)
}

func newGame(t testing.TB, config Config, units ...Unit) *game {
	t.Helper()
	if err := config.Validate(); err != nil {
		t.Fatal(err)
	}
	return &game{
		t: t, dog: New(config), random: rand.New(rand.NewPCG(1, 1)).Float64,
		View: View{Session: "s", Player: Player{Alive: true, Leader: true}, Units: units},
	}
}

func (g *game) view(at time.Duration) View {
	return View{g.Session, at, g.Player, slices.Clone(g.Units)}
}

func (g *game) call(at time.Duration, pressed bool) Reply {
	g.t.Helper()
	reply, err := g.dog.Watch(Call{View: g.view(at), Pressed: pressed, Random: g.random})
	if err != nil {
		g.t.Fatal(err)
	}
	for _, c := range reply.Commands {
		for _, id := range c.Units {
			g.log = append(g.log, strings.TrimSpace(fmt.Sprintf("%g %s %s %v", at.Seconds(), id, c.Name, c.Argument)))
		}
	}
	for _, n := range reply.Notices {
		g.log = append(g.log, strings.TrimSpace(fmt.Sprintf("%g %s %v", at.Seconds(), n.Name, n.Value)))
	}
	g.next = at + reply.Wait
	return reply
}

// runTo makes every call that is due up to a time.
func (g *game) runTo(until float64) {
	for g.next <= seconds(until) {
		g.call(g.next, false)
	}
}

func (g *game) press(at float64) Reply {
	g.runTo(at - 0.001)
	return g.call(seconds(at), true)
}

// expect checks the times at which the log holds a text.
func (g *game) expect(text, times string) {
	g.t.Helper()
	var got []string
	for _, line := range g.log {
		if at, rest, _ := strings.Cut(line, " "); strings.Contains(rest, text) {
			got = append(got, at)
		}
	}
	if strings.Join(got, " ") != times {
		g.t.Errorf("%q at %v, want [%s], in:\n%s", text, got, times, strings.Join(g.log, "\n"))
	}
}

// started marks the first step of a recovery in the log.
const started = "enableAI AUTOTARGET"
