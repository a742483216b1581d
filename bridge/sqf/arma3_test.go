package sqf_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"hcd/bridge/sqf"
	"hcd/bridge/sqf/internal/sqftest"
	games "hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// An Arma 3 HC's owner, and the id of its process, which has more digits than the game prints of a number.
var arma3PIDs = map[int]int{4: 4194301, 5: 4194302, 6: 4194303}

// arma3Match returns a match with hcd's addon on the server alone, and three HCs of one name.
func arma3Match(t testing.TB) *match {
	files := missionWith(t, sqf.Addon)
	maps.DeleteFunc(files, func(name string, _ *fstest.MapFile) bool { return !strings.HasPrefix(name, "hcd/") })
	m := &match{game: newGame(t, startDaemon(t), files, 1)}
	m.Game = sqftest.Arma3
	m.server = m.Join(sqftest.Server, games.ServerOwner, nil)
	m.server.Extension = m.daemon.extension()
	m.OnOrder = func(_ *sqftest.Object, command string, _ any) { t.Error("hcd gave the order", command) }

	config, err := fs.ReadFile(sqf.Addon, "config.cpp")
	if err != nil {
		t.Fatal(err)
	}
	m.server.Call(`call compile preprocessFileLineNumbers (_this select 0)`, string(regexp.MustCompile(`file = "(.*)"`).FindSubmatch(config)[1]))
	for _, owner := range slices.Sorted(maps.Keys(arma3PIDs)) {
		m.hcs = append(m.hcs, m.joinArma3HC(owner, arma3PIDs[owner]))
	}
	return m
}

func (m *match) joinArma3HC(owner, pid int) *sqftest.Machine {
	return m.Join(sqftest.HC, owner, m.NewHeadlessUnit("headlessclient", fmt.Sprint("HC", pid), owner))
}

// addGroups puts groups of six on the HCs in turn.
func (m *match) addGroups(count int) {
	for i := range count {
		group := m.NewGroup("EAST")
		for range 6 {
			group.Add(&sqftest.Object{Class: "Soldier", Owner: m.hcs[i%len(m.hcs)].Owner})
		}
	}
}

// moveGroup is another mod, which gives a random group to one of these owners.
func (m *match) moveGroup(random *rand.Rand, owners ...int) {
	groups := m.Groups("EAST")
	owner := owners[random.IntN(len(owners))]
	for _, unit := range groups[random.IntN(len(groups))].Units {
		unit.Owner = owner
	}
}

// wantTrueLoads wants the daemon to count on each machine just what it holds.
func (m *match) wantTrueLoads() {
	m.t.Helper()
	status := m.daemon.Fleet.Status()
	counted := map[int]int{games.ServerOwner: status.Server.Units}
	for _, hc := range status.HCs {
		counted[hc.Owner] = hc.Units
	}
	maps.DeleteFunc(counted, func(_, units int) bool { return units == 0 })
	m.wantLoad(counted)
}

func TestArma3CountsEachGroupOnceWhileAnotherModMovesThem(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	m.Join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	m.addGroups(30)
	m.Run(20)
	m.wantFleet("headlessclient live", "headlessclient live", "headlessclient live")
	status := m.daemon.Fleet.Status()
	if status.Game != games.Arma3 || *status.Players != 1 {
		t.Errorf("the game is %q, with %d players", status.Game, *status.Players)
	}
	for _, hc := range status.HCs {
		if hc.PID != arma3PIDs[hc.Owner] {
			t.Errorf("owner %d has the process %d", hc.Owner, hc.PID)
		}
	}

	random := rand.New(rand.NewPCG(1, 1))
	for range 12 {
		for range 10 {
			m.moveGroup(random, 2, 4, 5, 6)
			m.Run(1)
			m.groupOwners()
		}
		// A group is on its way until its new owner's next report.
		m.Run(6.5)
		m.wantTrueLoads()
		if known := len(m.groupOwners()); known != 30 {
			t.Fatalf("at %v s the daemon knows %d groups, of 30", m.Time(), known)
		}
	}

	m.disconnect(m.hcs[0])
	m.joinArma3HC(7, 77)
	m.Run(25)
	m.wantFleet("headlessclient live", "headlessclient live", "headlessclient live")
	m.wantTrueLoads()
	m.wantFailed()
	if units := len(m.Units()); units != 30*6+1 {
		t.Errorf("%d units are left", units)
	}
}

func TestArma3FrozenHCIsTheOnlyOneEnded(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	m.addGroups(30)
	config := supervisor.DefaultConfig()
	local := map[string]supervisor.Local{}
	for owner, pid := range arma3PIDs {
		// These names are on the command lines. The game's are all the same.
		name := fmt.Sprint("HC-", owner)
		config.HCs = append(config.HCs, supervisor.HC{Name: name, Entry: supervisor.Entry{Start: []string{"arma3server_x64", "-client", "-name=" + name}}})
		local[name] = supervisor.Local{Scanned: true, Age: time.Hour, Processes: []supervisor.Process{{PID: pid, Born: 1}}}
	}
	policy := supervisor.New(config, supervisor.Memory{}, m.daemon.clock.Now())
	random := rand.New(rand.NewPCG(1, 1))
	supervise := func(seconds int) (ended []int) {
		for range seconds {
			m.moveGroup(random, 2, 4, 5, 6)
			m.Run(1)
			now := m.daemon.clock.Now()
			status := m.daemon.Fleet.Status()
			report := policy.Report()
			report.RosterWithin = config.RosterWithin
			actions, _ := policy.Step(now, supervisor.FactsOf(now, status.View, status.Settings, supervisor.Overview{}, report), local)
			for _, action := range actions {
				if action.Verb == supervisor.End {
					ended = append(ended, action.Process.PID)
				}
			}
		}
		return slices.Compact(ended)
	}

	if ended := supervise(120); len(ended) > 0 {
		t.Fatalf("the healthy processes %v are ended", ended)
	}
	m.hcs[1].Frozen = true
	if ended := supervise(int(config.KillAfter.Seconds()) + 30); !slices.Equal(ended, []int{arma3PIDs[5]}) {
		t.Errorf("the processes %v are ended, want only %d: %+v", ended, arma3PIDs[5], policy.Report().HCs)
	}
	for _, hc := range m.daemon.Fleet.Status().HCs {
		if (hc.State == registry.StateSilent) != (hc.Owner == 5) {
			t.Errorf("owner %d is %s", hc.Owner, hc.State)
		}
	}
}

func TestArma3CostsTheServerUnder3000CommandsAMinute(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	for owner := 10; owner < 50; owner++ {
		m.human("WEST", "Ann", owner)
	}
	m.addGroups(100)
	m.openStuckMap()
	m.Run(70)
	surveys := m.surveys()
	before := m.server.Commands
	random := rand.New(rand.NewPCG(1, 1))
	const minutes = 3
	for range minutes * 6 {
		m.moveGroup(random, 4, 5, 6)
		m.Run(10)
	}
	perMinute := (m.server.Commands - before) / minutes
	t.Logf("%d commands a minute", perMinute)
	if perMinute >= 3000 || len(*surveys) < 3*minutes {
		t.Errorf("that is too many, or %d surveys are too few", len(*surveys))
	}
}

func TestArma3MissionAsksWhereToCreateItsAI(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	const pick = `(["patrol", "north", [6, 6]] call hcd_fnc_pick) apply {[_x select 0, owner (_x select 1)]}`
	wantValue(t, m.server, pick, `[["mission",0],["mission",0]]`)
	m.addGroups(5)
	m.Run(20)
	for _, unit := range m.Units() {
		unit.Owner = min(unit.Owner, 5)
	}
	m.Run(10)
	wantValue(t, m.server, pick, `[["hc",6],["hc",6]]`)
	m.daemon.stop()
	wantValue(t, m.server, pick, `[["mission",0],["mission",0]]`)
}

func TestArma3WarnsPlayersWhoHaveNothingInstalled(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	player := m.Join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	intercept(m.server, func(request string, ask func() string) string {
		if request == `["briefing"]` {
			return strings.Replace(ask(), ",-1,[", ",300,[", 1)
		}
		return ask()
	})
	m.Run(30)
	want := []string{"The server restarts in 5 minutes."}
	if !slices.Equal(player.Titles, want) || !slices.Equal(player.Chat, want) {
		t.Errorf("the player saw %q, and in the chat %q", player.Titles, player.Chat)
	}
}

func TestArma3FindsAGroupThatIsStuckOnAnHC(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	m.addGroups(6)
	for _, unit := range m.Units() {
		unit.Position = [3]float64{1000, 1000, 0}
		unit.Destination = []any{20000, 1000, 0}
	}
	for range 100 {
		for _, group := range m.Groups("EAST")[1:] {
			group.Units[0].Position[0] += 20
		}
		m.Run(5)
	}
	m.wantFailed()
	if stuck := m.stuckReport().Stuck; len(stuck) != 1 || stuck[0].Owner != 4 {
		t.Errorf("the stuck groups are %+v", stuck)
	}
}

func TestArma3NamesHCsThatCannotReport(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	m.OnSend = func(*sqftest.Machine, int, string, any) (float64, bool) { return 0, true }
	m.Run(200)
	m.wantFailed("hcs")
	if players := *m.daemon.Fleet.Status().Players; players != 0 {
		t.Errorf("%d HCs count as players", players)
	}
}

func TestArma3BlamesNoHCThatLeftBeforeItCouldReport(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	m.OnSend = func(*sqftest.Machine, int, string, any) (float64, bool) { return 0, true }
	m.Run(20)
	for _, hc := range m.hcs {
		hc.Disconnect()
	}
	m.Run(300)
	m.wantFailed()
}

// A mission's "kill every player" also kills the logic that stands for an HC, which works on.
func TestArma3KeepsAnHCWhoseUnitIsKilled(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	m.addGroups(6)
	m.Run(20)
	m.hcs[0].Unit.Dead = true
	m.Run(130)
	m.wantFleet("headlessclient live", "headlessclient live", "headlessclient live")
	m.wantTrueLoads()
}

func TestArma3TellsOfTheMissionsEnd(t *testing.T) {
	t.Parallel()
	m := arma3Match(t)
	m.Run(20)
	m.server.Raise("Ended", "END1")
	m.server.Raise("MPEnded", nil)
	m.Run(10)
	if status := m.daemon.Fleet.Status(); status.Phase != "ended" || status.Result != "END1" {
		t.Errorf("the match is %s, with the result %q", status.Phase, status.Result)
	}
	for _, machine := range m.everyMachine() {
		if machine.Loops() != 0 {
			t.Errorf("owner %d still has %d loops", machine.Owner, machine.Loops())
		}
	}
}
