package sqf_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/internal/config"
	"hcd/internal/testkit/watchcase"
)

func TestWatchdogCasesThroughThePlayersScripts(t *testing.T) {
	t.Parallel()
	d, files := startDaemon(t, asClient), mission(t)
	for i, c := range watchcase.All() {
		t.Run(c.Name, func(t *testing.T) {
			if err := c.Check(stage(newGame(t, d, files, uint64(i)), c).play()); err != nil {
				t.Error(err)
			}
		})
	}
}

var allCases = flag.Bool("all-cases", false, "play each watchdog case by way of the server at three latencies")

// The player's scripts take the steps themselves, so the network's latency moves no order and no notice.
func TestWatchdogCasesByWayOfTheServer(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	files := mission(t)
	for i, c := range watchcase.All() {
		for _, eachWay := range []float64{0, 0.15, 0.3} {
			if !*allCases && eachWay != 0.3 {
				continue
			}
			t.Run(fmt.Sprint(c.Name, "/", eachWay), func(t *testing.T) {
				s := stage(newGame(t, d, files, uint64(i)), c)
				s.player.Extension = nil
				s.join(sqftest.Server, 2, nil)
				s.OnSend = func(*sqftest.Machine, int, string, any) (float64, bool) { return eachWay, false }
				if err := c.Check(s.playByWayOfTheServer()); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

// The node and the scripts each hold the watchdog's steps. The reference cases have only the default settings.
func TestBothRoutesAgreeInRandomWorldsWithOtherSettings(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, func(s *config.Config) {
		w := &s.Watchdog
		w.StartDelay = 2 * time.Second
		w.Tick = 3 * time.Second
		w.StuckTime = 6 * time.Second
		w.CloseStuckTime = 9 * time.Second
		w.Cooldown = 18 * time.Second
		w.ManualCooldown = 4 * time.Second
		w.Phase1Check = 2 * time.Second
		w.MinCloseDestinationDistance = 10
		w.MinMovement = 8
		w.LeaveAlone = "attack, Heal"
		w.Shift = 0
	})
	files := mission(t)
	orders := 0
	for seed := range uint64(12) {
		c := randomCase(t, seed)
		c.Transcript = stage(newGame(t, d, files, seed), c).play()
		// The timer frees a unit that a recovery has left, up to half a second sooner by one route than by the other.
		for _, given := range c.Orders {
			orders += len(given)
			for i := range given {
				given[i].Time -= 0.5
			}
		}
		s := stage(newGame(t, d, files, seed), c)
		s.player.Extension = nil
		s.join(sqftest.Server, 2, nil)
		got := s.playByWayOfTheServer()
		if err := errors.Join(c.CheckOrders(got, 1), c.CheckNotices(got)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
	if orders < 1000 {
		t.Errorf("the worlds led to only %d orders", orders)
	}
}

// randomCase has five units, to which something happens every few seconds. It expects nothing.
func randomCase(t *testing.T, seed uint64) watchcase.Case {
	const until = 90
	random := rand.New(rand.NewPCG(seed, 2))
	happenings := []string{
		`"pos":[1000,1000,0]`, `"pos":[1003,1000,0]`, `"pos":[1010,1000,0]`,
		`"dest":[1030,1000,0]`, `"dest":[1500,1000,0]`, `"dest":[1500,1020,0]`, `"dest":[0,0,1e9]`,
		`"command":"STOP"`, `"command":"ATTACK"`, `"command":"MOVE"`, `"command":"MOVE"`, `"command":"MOVE"`,
		`"ready":true`, `"ready":false`, `"canMove":false`, `"canMove":true`, `"canMove":true`, `"local":false`, `"local":true`, `"local":true`,
	}
	// Whole seconds and a bit, so that nothing happens in the frame of a step.
	moment := func() float64 { return float64(random.IntN(until)) + 0.7 }
	var units []string
	for id := 1; id <= 5; id++ {
		changes := []string{fmt.Sprintf(`{"t":0,"pos":[1000,1000,0],"dest":[1500,1000,0],"vehicle":%d,"driver":%t}`, id%2*id, id%2 == 1)}
		for at := moment() / 10; at < until; at += moment() / 10 {
			changes = append(changes, fmt.Sprintf(`{"t":%d.9,%s}`, int(at), happenings[random.IntN(len(happenings))]))
		}
		units = append(units, fmt.Sprintf(`"%d":[%s]`, id, strings.Join(changes, ",")))
	}
	cases, err := watchcase.Parse(fmt.Appendf(nil, `{"until":%d,"manual":[%v,%v,%v],"units":{%s}}`, until, moment(), moment(), moment(), strings.Join(units, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return cases[0]
}

// scene is a case's world, built of the mock engine's objects.
type scene struct {
	*game
	watchcase.Case
	player   *sqftest.Machine
	group    *sqftest.Group
	units    map[string]*sqftest.Object
	vehicles map[int]*sqftest.Object
}

func stage(g *game, c watchcase.Case) *scene {
	s := &scene{game: g, Case: c, group: g.NewGroup("WEST"), units: map[string]*sqftest.Object{}, vehicles: map[int]*sqftest.Object{0: nil}}
	s.player = g.join(sqftest.Player, 9, s.group.Add(&sqftest.Object{Name: "player", Owner: 9, Human: true}))
	for _, id := range slices.Sorted(maps.Keys(c.Units)) {
		s.units[id] = s.group.Add(&sqftest.Object{Name: id})
	}
	g.Strings = map[string]string{"STR_WF_INFO_AI_Recovered": "recovered %1"}
	s.set(0)
	return s
}

func (s *scene) vehicle(number int) *sqftest.Object {
	if _, exists := s.vehicles[number]; !exists {
		s.vehicles[number] = &sqftest.Object{Name: fmt.Sprint("vehicle ", number), Owner: 9}
	}
	return s.vehicles[number]
}

// set makes the world what the case says it is at a time.
func (s *scene) set(time float64) {
	owner := map[bool]int{true: 9, false: 2}
	player, units := s.At(time)
	s.player.Unit.Dead, s.player.Unit.Vehicle = !player.Alive, s.vehicle(player.Vehicle)
	if s.group.Leader = nil; !player.Leader {
		s.group.Leader = &sqftest.Object{Name: "another leader"}
	}
	for number, vehicle := range s.vehicles {
		if number != 0 {
			vehicle.Driver = nil
		}
	}
	for _, u := range units {
		o := s.units[u.ID]
		o.Dead, o.Human, o.Owner, o.Immobile, o.Ready = !u.Alive, u.Human, owner[u.Local], !u.CanMove, u.Ready
		o.Command, o.Position, o.Destination, o.Vehicle = u.Command, u.Pos, u.Dest, s.vehicle(u.Vehicle)
		if o.Vehicle != nil && (u.Driver || o.Vehicle.Driver == nil) {
			o.Vehicle.Owner, o.Vehicle.Immobile = owner[u.VehicleLocal], !u.CanMove
		}
		if o.Vehicle != nil && u.Driver {
			o.Vehicle.Driver = o
		}
	}
}

// A case's clock starts at the first call.
func (s *scene) play() watchcase.Transcript {
	for calls := record(s.player, `["watch"`); len(*calls) == 0; {
		s.Run(sqftest.Frame.Seconds())
	}
	return s.playFrom(s.Time())
}

// A case's clock starts when the rules reach the player.
func (s *scene) playByWayOfTheServer() watchcase.Transcript {
	for len(logged(s.player, viaServer)) == 0 {
		if s.Time() > 30 {
			s.t.Fatal("the rules never reach the player")
		}
		s.Run(sqftest.Frame.Seconds())
	}
	return s.playFrom(s.Time())
}

// playFrom returns the orders that the engine got, and the notices as the player and the audit saw them.
func (s *scene) playFrom(start float64) (got watchcase.Transcript) {
	now := func() float64 { return s.Time() - start + 1e-6 }

	s.OnOrder = func(unit *sqftest.Object, command string, argument any) {
		switch argument {
		case nil, (*sqftest.Object)(nil), s.player.Unit:
			argument = ""
		}
		got.Order(now(), unit.Name, command, argument)
	}
	changes := slices.Concat(append(slices.Collect(maps.Values(s.Units)), s.Player)...)
	s.OnFrame = func() {
		justPassed := func(time float64) bool { return time <= now() && time > now()-sqftest.Frame.Seconds() }
		if slices.ContainsFunc(changes, func(c watchcase.Change) bool { return justPassed(c.T) }) {
			s.set(now())
		}
		if slices.ContainsFunc(s.Manual, justPassed) {
			s.player.Choose("Recover")
		}
	}
	s.player.Call(`PerformanceAudit_Record = {player groupChat (_this select 2)}`)
	for now() < s.Until {
		s.Run(sqftest.Frame.Seconds())
		for _, said := range s.player.Chat {
			name, value := noticeOf(said)
			got.Notice(now(), name, value)
		}
		s.player.Chat = nil
	}
	return got
}

func noticeOf(said string) (name string, value any) {
	var id string
	var a, b, c float64
	scans := func(format string, into ...any) bool {
		_, err := fmt.Sscanf(said, format, into...)
		return err == nil
	}
	switch {
	case scans("groupUnits:%g;watched:%g;recovered:%g", &a, &b, &c):
		return "pass", []any{a, b, c}
	case scans("recovered %s", &id):
		return "recovered", id
	case scans("Checked the movement of %g AI.", &a):
		return "checked", a
	case scans("Wait a few seconds"):
		return "cooldown", ""
	case scans("Only the group's leader"):
		return "not-leader", ""
	case scans("You have no AI"):
		return "no-units", ""
	}
	return said, ""
}
