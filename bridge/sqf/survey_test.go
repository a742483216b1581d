package sqf_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/internal/config"
	"hcd/internal/protocol/literal"
	"hcd/registry"
	"hcd/watchdog/groups"
)

func recovering(s *config.Config) { s.Watchdog.Groups.Recover = true }

// convoy is a group whose commander and driver sit in a truck that never moves.
type convoy struct {
	group                    *sqftest.Group
	commander, driver, truck *sqftest.Object
}

func (m *match) wedge(name string, owner int) convoy {
	c := convoy{group: m.NewGroup("EAST"), truck: &sqftest.Object{Name: "truck", Class: "Ural", Owner: owner}}
	man := func(name string) *sqftest.Object {
		return c.group.Add(&sqftest.Object{
			Name: name, Owner: owner, Vehicle: c.truck, Command: "MOVE", Position: [3]float64{1230, 1540}, Destination: []any{5000, 1000, 0},
		})
	}
	c.commander, c.driver = man(name+"'s commander"), man(name)
	c.truck.Driver = c.driver
	return c
}

// orders returns each unit's orders from now on. The game shows our own doStop as a STOP.
func (m *match) orders() map[string][]string {
	orders := map[string][]string{}
	m.OnOrder = func(unit *sqftest.Object, command string, argument any) {
		if text, isText := argument.(string); isText {
			command += " " + text
		}
		orders[unit.Name] = append(orders[unit.Name], command)
		if now, changes := map[string]string{"doStop": "STOP", "doMove": "MOVE"}[command]; changes {
			unit.Command = now
		}
	}
	return orders
}

func (m *match) runUntil(what string, happened func() bool) {
	m.t.Helper()
	for deadline := m.Time() + 200; !happened(); m.Run(0.05) {
		if m.Time() > deadline {
			m.t.Fatalf("waited in vain until %s", what)
		}
	}
}

// isSurvey knows the server's own, and a relay that carries an HC's.
func isSurvey(request string) bool {
	values, _ := literal.Parse(request)
	return values[0] == "standing" || values[0] == "relay" && len(values) > 8
}

// surveys returns those that the server sends from now on.
func (m *match) surveys() *[]string {
	var surveys []string
	intercept(m.server, func(request string, ask func() string) string {
		if isSurvey(request) {
			surveys = append(surveys, request)
		}
		return ask()
	})
	return &surveys
}

func (m *match) stuckReport() groups.Status { return m.daemon.Stuck.Status("") }

// newSurveyedMatch is newMatch, as if the scripts had already seen leaders move towards their destinations.
func newSurveyedMatch(t *testing.T, d *daemon, hcs int) *match {
	m := newMatch(t, d, mission(t), 1, hcs)
	m.openStuckMap()
	return m
}

func (m *match) openStuckMap() {
	m.server.Spawn(`waitUntil {!isNil "hcd_checkHeadings"}; "destination" call hcd_pass`)
}

// newWedgedMatch has a convoy on the server, one on HC-1, and one on HC-2, which has no node.
func newWedgedMatch(t *testing.T, d *daemon) *match {
	m := newSurveyedMatch(t, d, 2)
	m.hcs[1].Extension = nil
	for _, owner := range []int{2, 4, 5} {
		m.wedge(fmt.Sprint("driver ", owner), owner)
	}
	return m
}

func TestEveryMachinesStuckGroupsAreFoundAndNothingChanges(t *testing.T) {
	t.Parallel()
	m := newWedgedMatch(t, startDaemon(t))
	m.wedge("fighter", 4).commander.Behaviour = "COMBAT"
	m.wedge("parked", 5).commander.Destination = nil
	m.wedge("a player's", 4).commander.Human = true
	orders := m.orders()
	m.Run(190)

	r := m.stuckReport()
	var got []string
	for _, g := range r.Stuck {
		got = append(got, fmt.Sprint(g.Machine, " ", g.Vehicle, " ", g.Grid, " ", g.Near()))
	}
	slices.Sort(got)
	const where = " Ural 012138 50 m from Millbrook"
	if !slices.Equal(got, []string{"HC-1" + where, "HC-2" + where, "server" + where}) || r.Groups != 6 || len(r.Unwatched) > 0 {
		t.Errorf("%q of %d groups; unwatched: %q", got, r.Groups, r.Unwatched)
	}
	if fmt.Sprint(r.Towns) != "[{Port Royal [6700 2500]} {Millbrook [1200 1500]}]" || len(r.Spots) != 1 || r.Name == "" {
		t.Errorf("the world is %+v", r.Chart)
	}
	m.Run(60)
	if len(orders) > 0 {
		t.Errorf("the orders were %q", orders)
	}
}

var (
	phase1 = []string{"enableAI MOVE", "enableAI ANIM", "enableAI TARGET", "enableAI AUTOTARGET", "setUnitPos AUTO", "doWatch", "disableAI FSM", "enableAI FSM", "doMove"}
	phase2 = []string{"doStop", "enableAI MOVE", "enableAI ANIM", "setUnitPos AUTO", "doWatch", "disableAI FSM", "enableAI FSM", "doMove", "doFollow"}
)

func TestAGroupsDriverGetsBothPhasesOnceInEachCooldown(t *testing.T) {
	t.Parallel()
	m := newWedgedMatch(t, startDaemon(t, recovering))
	orders := m.orders()
	for round, seconds := range []float64{210, 120} {
		m.Run(seconds)
		for _, driver := range []string{"driver 2", "driver 4", "driver 5"} {
			if want := slices.Repeat(slices.Concat(phase1, phase2), round+1); !slices.Equal(orders[driver], want) || len(orders) != 3 {
				t.Fatalf("at %v s, the orders are %q", m.Time(), orders)
			}
		}
	}
	wantLogged(t, m.hcs[1], 2, ": failed")
}

func TestRecoveryLeavesSomeGroupsAlone(t *testing.T) {
	t.Parallel()
	m := newSurveyedMatch(t, startDaemon(t, recovering), 1)
	hc, logic := m.hcs[0], &sqftest.Object{Name: "logic"}
	hc.Call(`standin_logic = _this select 0; WFBE_CO_FNC_GetSideLogic = {standin_logic}`, logic)
	mark := func(name string) func(convoy) {
		return func(c convoy) { hc.Call(`(_this select 0) setVariable [_this select 1, true]`, c.group, name) }
	}
	reasons := map[string][]func(convoy){
		"it is fighting":                      {func(c convoy) { c.driver.Behaviour = "COMBAT" }, func(c convoy) { c.driver.Command = "ATTACK" }},
		"it is not local":                     {func(c convoy) { c.truck.Owner = 2 }},
		"a player is with it":                 {func(c convoy) { c.driver.Human = true }},
		"no one of the group is at the wheel": {func(c convoy) { m.NewGroup("EAST").Add(c.driver).Destination = nil }},
		"the mission recovers it": {
			mark("wfbe_aicom_hc"), mark("WFBE_SidePatrol"), mark("wfbe_usv_flotilla"),
			func(c convoy) { hc.Call(`(_this select 0) setVariable ["wfbe_aicom_supply", true]`, c.truck) },
			func(c convoy) { hc.Call(`standin_logic setVariable ["wfbe_hq", _this select 0]`, c.truck) },
			func(c convoy) { hc.Call(`standin_logic setVariable ["wfbe_teams", _this]`, c.group) },
		},
	}
	for reason, changes := range reasons {
		for _, change := range changes {
			change(m.wedge(reason, 4))
		}
	}
	orders := m.orders()
	if m.Run(170); len(orders) > 0 {
		t.Errorf("the orders are %q", orders)
	}
	for reason, changes := range reasons {
		wantLogged(t, hc, len(changes), "left alone: "+reason)
	}
}

func TestWhatHappensInAGroupsRecovery(t *testing.T) {
	t.Parallel()
	freed := []string{"enableAI FSM", "doMove"}
	for name, c := range map[string]struct {
		after   int // orders
		change  func(*match, convoy)
		want    []string
		outcome string
	}{
		"it moves":             {9, func(_ *match, c convoy) { c.driver.Position[0] += 2 }, nil, "recovered in phase 1"},
		"it moves later":       {17, func(_ *match, c convoy) { c.driver.Position[0] += 2 }, []string{"doFollow"}, "recovered in phase 2"},
		"our own stop lasts":   {17, func(_ *match, c convoy) { c.driver.Command = "STOP" }, []string{"doFollow"}, "left alone"},
		"a player takes over":  {17, func(_ *match, c convoy) { c.commander.Human = true }, nil, "left alone: a player is with it"},
		"a fight begins":       {7, func(_ *match, c convoy) { c.commander.Behaviour = "COMBAT" }, freed[:1], "left alone: it is fighting"},
		"it breaks down":       {7, func(_ *match, c convoy) { c.truck.Immobile = true }, freed[:1], "left alone: it cannot move"},
		"it is told to stop":   {7, func(_ *match, c convoy) { c.driver.Command = "STOP" }, freed[:1], "left alone: it is under a STOP order"},
		"one begins later":     {10, func(_ *match, c convoy) { c.commander.Behaviour = "COMBAT" }, phase2[1:], "left alone: it is fighting"},
		"a new order comes":    {9, func(_ *match, c convoy) { c.commander.Destination = []any{5000, 1030, 0} }, nil, "left alone: it has a new order"},
		"the group is gone":    {10, func(m *match, c convoy) { m.DeleteGroup(c.group) }, nil, "left alone"},
		"the scheduler halts":  {15, func(m *match, _ convoy) { m.hcs[0].Budget = 0 }, freed, ""},
		"it halts for a while": {15, func(m *match, _ convoy) { m.hcs[0].Budget = 0; m.Run(3); m.hcs[0].Budget = 3000 }, append(freed, "doFollow"), "too late"},
		"the match ends":       {10, func(m *match, _ convoy) { m.hcs[0].Call(`call hcd_stop`) }, append(freed, "doFollow"), "left alone"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newSurveyedMatch(t, startDaemon(t, recovering, func(s *config.Config) { s.Watchdog.Groups.StuckTime /= 9 }), 1)
			truck, orders := m.wedge("driver", 4), m.orders()
			m.runUntil("recovery gets that far", func() bool { return len(orders["driver"]) >= c.after })
			c.change(m, truck)
			if m.Run(12); !slices.Equal(orders["driver"][c.after:], c.want) {
				t.Errorf("the orders are %q", orders["driver"][c.after:])
			}
			if outcomes := strings.Join(logged(m.hcs[0], "recovery of group"), "\n"); !strings.Contains(outcomes, c.outcome) {
				t.Errorf("the outcome is %q", outcomes)
			}
		})
	}
}

func TestNoGroupIsRecoveredInObserveModeOrAtAPlayersWord(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, recovering)
	d.change(registry.Change{Action: registry.ActionMode, Mode: "observe"})
	m := newWedgedMatch(t, d)
	player, orders := m.join(sqftest.Player, 9, m.human("WEST", "HC-2", 9)), m.orders()
	m.Run(190)
	name := m.hcs[1].Call(`(hcd_censusGroups select 0) call hcd_nameOf`)
	player.Call(`
		hcd_recover = ["", [["mayAct", true]], _this]; 5 publicVariableClient "hcd_recover";
		hcd_report = [player, "", "999,50,[],0,[],[" + str time + ",[],0]]"]; publicVariableServer "hcd_report"`, name)
	if m.Run(0.5); len(orders) > 0 || len(m.stuckReport().Stuck) != 3 {
		t.Errorf("the orders are %q, and %d groups are stuck", orders, len(m.stuckReport().Stuck))
	}
}

func TestASurveyIsSpreadOverFrames(t *testing.T) {
	t.Parallel()
	m := newSurveyedMatch(t, startDaemon(t), 1)
	hc := m.hcs[0]
	for i := range 144 {
		m.wedge(fmt.Sprint(i), 4)
	}
	m.Run(70)
	// Only the survey runs, and nothing but itself holds it back.
	hc.Budget = 1e6
	hc.Call(`hcd_due = 1e10; call hcd_startSurvey`)
	surveys := m.surveys()
	most := 0
	for range 20 {
		before := hc.Commands
		m.Run(sqftest.Frame.Seconds())
		most = max(most, hc.Commands-before)
	}
	hc.Call(`hcd_due = 0`)
	m.Run(6)
	if most > 1500 || len(*surveys) != 1 || strings.Count((*surveys)[0], "Ural") != 144 {
		t.Errorf("%d commands in one frame; surveys: %q", most, *surveys)
	}
}

// drive has a convoy go on at some metres a second, towards its destination or else away from it.
func (m *match) drive(c convoy, speed float64) {
	others := m.OnFrame
	m.OnFrame = func() {
		others()
		c.commander.Position[0] += speed * sqftest.Frame.Seconds()
		c.driver.Position = c.commander.Position
	}
}

func TestSurveysListOnlyTheGroupsThatStandAndArePosted(t *testing.T) {
	t.Parallel()
	m := newWedgedMatch(t, startDaemon(t))
	for _, owner := range []int{2, 4, 5} {
		m.drive(m.wedge("moving", owner), 5)
		m.wedge("arrived", owner).commander.Destination = []any{1240, 1540, 0}
	}
	m.Run(130)
	surveys := m.surveys()
	waited := m.server.Waits
	intercept(m.server, func(request string, ask func() string) string {
		if m.server.Waits > waited && isSurvey(request) {
			t.Errorf("the server waited for %s", request)
		}
		waited = m.server.Waits
		return ask()
	})
	m.Run(60)
	for _, survey := range *surveys {
		if strings.Count(survey, "Ural") != 1 {
			t.Errorf("a survey is %s", survey)
		}
	}
	if r := m.stuckReport(); len(*surveys) != 1+2+2 || r.Groups != 9 || len(r.Stuck) != 3 {
		t.Errorf("%d surveys; %d of %d groups are stuck", len(*surveys), len(r.Stuck), r.Groups)
	}
}

func TestGroupsThatHoldOrCannotMoveAreCountedApart(t *testing.T) {
	t.Parallel()
	m := newSurveyedMatch(t, startDaemon(t, recovering), 1)
	idle := func(c convoy) {
		c.commander.Planning = "DoNotPlan"
		c.driver.Command = ""
	}
	m.wedge("stopped", 4).driver.Command = "STOP"
	idle(m.wedge("on guard", 4))
	m.wedge("wrecked", 4).truck.Immobile = true
	m.wedge("put to sleep by the mission", 4).truck.Dormant = true
	m.wedge("gone", 4).truck.Driver = nil
	m.wedge("stuck with no plan", 4).commander.Planning = "DoNotPlan"
	gaveUp := m.wedge("gave up", 4)
	orders := m.orders()
	m.Run(60)
	idle(gaveUp)
	m.Run(110)

	r := m.stuckReport()
	intents := map[groups.Intent]int{}
	for _, g := range slices.Concat(r.Stuck, r.Apart) {
		intents[g.Intent]++
	}
	want := map[groups.Intent]int{groups.Trying: 2, groups.Holding: 2, groups.CannotMove: 3}
	if !maps.Equal(intents, want) || len(r.Stuck) != 2 || r.Episodes != 2 {
		t.Errorf("%d episodes; stuck: %+v\napart: %+v", r.Episodes, r.Stuck, r.Apart)
	}
	if got := slices.Sorted(maps.Keys(orders)); !slices.Equal(got, []string{"gave up", "stuck with no plan"}) {
		t.Errorf("%q got orders", got)
	}
}

func TestALeaderMayBeDeletedWhileHisDestinationIsChecked(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 1)
	m.Run(10)
	hc := m.hcs[0]
	hc.Budget = 5
	for frames := range 40 {
		c := m.wedge("doomed", 4)
		hc.Call(`call hcd_census; looking = [] spawn hcd_lookAtHeadings`)
		m.Run(float64(frames) * sqftest.Frame.Seconds())
		c.commander.Delete()
		c.driver.Delete()
		m.Run(3)
		wantValue(t, hc, "scriptDone looking", "true")
	}
}

func TestTheStuckMapOpensOnlyOnceLeadersApproachTheirDestinations(t *testing.T) {
	t.Parallel()
	for speed, want := range map[float64]registry.CheckState{5: registry.CheckPassed, 0: registry.CheckWaiting, -3: registry.CheckFailed} {
		for _, owner := range []int{2, 4} {
			t.Run(fmt.Sprint(want, " on owner ", owner), func(t *testing.T) {
				m := newMatch(t, startDaemon(t, recovering), mission(t), 1, 1)
				m.wedge("driver", 4)
				for range 6 {
					m.drive(m.wedge("moving", owner), speed)
				}
				orders := m.orders()
				m.Run(420)

				checks := m.daemon.Monitor.Snapshot().Checks
				i := slices.IndexFunc(checks, func(c registry.Check) bool { return c.Name == "destination" })
				if i < 0 || checks[i].State != want {
					t.Fatalf("the checks are %v", checks)
				}
				isOpen := want == registry.CheckPassed
				if r := m.stuckReport(); r.Watching != isOpen || (r.Episodes > 0) != isOpen || (len(orders) > 0) != isOpen {
					t.Errorf("watching: %v; %d episodes; orders: %q", r.Watching, r.Episodes, orders)
				}
			})
		}
	}
}
