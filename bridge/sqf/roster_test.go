package sqf_test

import (
	"regexp"
	"strings"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/registry"
)

func TestAnHCThatTheMissionMissedIsRegistered(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	d.change(registry.Change{Action: "mode", Mode: "observe"})
	m := newMatch(t, d, mission(t), 1, 1)
	m.hcs[0].Call(`standin_unannounced = true`)
	m.Run(60)
	wantValue(t, m.server, "count WFBE_HEADLESSCLIENTS_ID", "0")

	d.change(registry.Change{Action: "mode", Mode: "on"})
	m.Run(6)
	m.delegateEachKind()
	m.wantLoad(map[int]int{4: 27})
	m.Run(120)
	wantLogged(t, m.server, 1, "the mission has not registered the HC with owner 4")
}

func TestTwoHCsInOneGroupBothGetWork(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 2)
	m.Groups("CIV")[0].Add(m.hcs[1].Unit)
	m.Run(10)
	wantValue(t, m.server, "count WFBE_HEADLESSCLIENTS_ID", "1")
	m.delegate("town", 8, 8, 8, 8)
	m.Run(4)
	m.wantLoad(map[int]int{4: 16, 5: 16})
	m.wantFleet("HC-1 live", "HC-2 live")
}

func TestAnHCIsListedOnlyWhileItHasAnOwner(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 0)
	hc := m.joinHC(`"HC-1"`+"\n", 4)
	for _, owner := range []int{0, 4, 2, 4, 0} {
		hc.Unit.Owner = owner
		m.Run(12)
		if owner == 4 {
			m.wantFleet("HC-1 live")
		} else {
			m.wantFleet()
		}
	}
}

func TestAnHCThatStartsAgainUnderItsOwnerIsOneHC(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.Run(60)
	m.hcs[0].Crash()
	m.joinHC("HC-new", 4)
	m.Run(5)
	m.delegateEachKind()
	m.wantFleet("HC-new live")
}

func TestAnHCThatGetsItsBodyBackUnderANewOwnerIsOneHC(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.hcs[0].Crash()
	m.hcs[0].Unit.Owner = 7
	m.join(sqftest.HC, 7, m.hcs[0].Unit)
	m.Run(5)
	m.delegateEachKind()
	m.wantLoad(map[int]int{7: 27})
	m.wantFleet("HC-1 live")
	wantValue(t, m.server, "call hcd_fnc_hcs", "[HC-1]")
}

func TestAnHCOutsideItsCivilianSeatJoinsInTheEnd(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 0)
	m.join(sqftest.HC, 4, m.human("WEST", "HC-1", 4))
	m.Run(60)
	m.wantFleet()
	m.Run(40)
	m.wantFleet("HC-1 live")
}

func TestTheMissionKeepsItsHCsIfNoReportEverArrives(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 1)
	m.Run(0.2)
	m.hcs[0].Call(`hcd_sendReport = {}`)
	m.Run(30)
	m.delegateEachKind()
	m.wantLoad(map[int]int{4: 27})
}

func TestAReportCountsOnlyWithItsToken(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	player := m.join(sqftest.Player, 9, m.Groups("CIV")[0].Add(&sqftest.Object{Name: "HC-3", Owner: 9, Human: true}))
	m.hcs[0].Crash()
	m.Run(1)
	relays := record(m.server, `["relay"`)
	const report = `[900000, 50, [["wrong", 99]], 0]`
	for _, message := range []string{
		`[_this select 0, "", ` + report + `]`,
		`[_this select 0, "1-2-3", ` + report + `]`,
		`[_this select 1, "1-2-3", ` + report + `]`,
		`[player, "1-2-3", ` + report + `]`,
		`["1-2-3", ["body", [_this select 0, "1-2-3", ` + report + `]]]`,
		`[objNull, 7, 7]`, `["HC-1", [], []]`, `[_this select 0]`, `"text"`,
	} {
		player.Call(`hcd_report = `+message+`; publicVariableServer "hcd_report"`, m.hcs[0].Unit, m.hcs[1].Unit)
		m.Run(2)
	}
	m.wantFleet("HC-1 silent", "HC-2 live")
	if all := strings.Join(*relays, "\n"); all == "" || strings.Contains(all, "wrong") {
		t.Errorf("the server relayed:\n%s", all)
	}
	wantValue(t, player, `hcd_welcome select 2`, "9")
}

func TestAnHCHeedsOnlyTheServersWelcome(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	player := m.join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	for _, welcome := range []string{`["", "", 4, "", 0]`, `["1-2-3", "other", 8, "token", 0]`, `[]`, `7`} {
		player.Call(`hcd_welcome = ` + welcome + `; 4 publicVariableClient "hcd_welcome"`)
		m.Run(5)
	}
	m.wantFleet("HC-1 live")
}

func TestAnHCCountsItsOwnLivingAI(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	beats := record(m.hcs[0], `["beat"`)
	m.server.Call(`["Soldier"] call standin_create`)
	m.delegate("town", 3, 2)
	m.Run(4)
	groups := m.Groups("EAST")
	groups[1].Units[0].Dead = true
	groups[2].Units[0].Dead, groups[2].Units[1].Dead = true, true
	m.Run(1)
	if last := (*beats)[len(*beats)-1]; !regexp.MustCompile(`,20,\[\["4\.\d+\.1",2]],`).MatchString(last) {
		t.Errorf("the last beat is %s", last)
	}

	// More than format could print.
	m.hcs[0].Call(`for "_i" from 1 to 288 do {["Soldier"] call standin_create}`)
	m.Run(1)
	m.wantFleet("HC-1 live")
}

// traffic plays a minute, and counts the rosters, the beats and relays of owner 4, and the server's own reports.
func (m *match) traffic() [4]int {
	relay := `["relay","` + m.daemon.Fleet.Status().Match + `",`
	rosters, beats := record(m.server, `["roster"`), record(m.hcs[0], `["beat"`)
	relays, own := record(m.server, relay+"4,"), record(m.server, relay+"2,")
	m.Run(60)
	return [4]int{len(*rosters), len(*beats), len(*relays), len(*own)}
}

func TestAStarvedSchedulerStopsNoRosterOrReport(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	lag := func() float64 { return m.daemon.Fleet.Status().HCs[0].Lag }
	want := [4]int{24, 60, 12, 12}
	if got := m.traffic(); got != want || lag() > 0.1 {
		t.Errorf("the traffic is %v, want %v; the lag is %v", got, want, lag())
	}
	m.server.Budget, m.hcs[0].Budget = 0, 0
	if got := m.traffic(); got != want || lag() < 50 {
		t.Errorf("starved, the traffic is %v, want %v; the lag is %v", got, want, lag())
	}
	m.wantFleet("HC-1 slow")
	m.server.Budget, m.hcs[0].Budget = 3000, 3000
	if m.Run(12); lag() > 0.1 {
		t.Errorf("fed again, the lag is %v", lag())
	}
	wantLogged(t, m.server, 0, "the timer is now")
}

func TestTheSchedulerStandsInForATriggerThatDoesNotRun(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 1)
	machines := []*sqftest.Machine{m.server, m.hcs[0]}
	for _, machine := range machines {
		machine.NoTriggers = true
	}
	m.Run(20)
	if got := m.traffic(); got[0] < 20 || got[1] < 59 || got[2] < 11 || got[3] < 10 {
		t.Errorf("the traffic is %v", got)
	}
	m.delegateEachKind()
	m.wantFleet("HC-1 live")
	for _, machine := range machines {
		machine.NoTriggers = false
		m.Run(10)
		wantLogged(t, machine, 1, "the timer is now the scheduler")
		wantLogged(t, machine, 1, "the timer is now the trigger")
	}
}

func TestAnHCsBodyIsDeletedOrReplaced(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	m.hcs[0].Crash()
	m.hcs[0].Unit.Delete()
	// The other respawns, and its corpse keeps the owner.
	corpse := m.hcs[1].Unit
	corpse.Dead, m.hcs[1].Unit = true, m.Groups("CIV")[1].Add(&sqftest.Object{Name: "HC-2", Owner: 5, Human: true})
	m.Run(6)
	corpse.Delete()
	m.delegateEachKind()
	m.wantLoad(map[int]int{5: 27})
	m.wantFleet("HC-2 live")
}
