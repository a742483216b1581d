package sqf_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/delegation"
	"hcd/internal/config"
	"hcd/registry"
)

// steeredMatch returns a match of two HCs, in which work goes to HC-1 until the test calls open.
func steeredMatch(t *testing.T) *match {
	m := startMatch(t, startDaemon(t), 2)
	drain(m.daemon, "HC-2")
	return m
}

func (m *match) open() { m.daemon.change(registry.Change{Action: "undrain", Name: "HC-2"}) }

// handOver has the mission start a piece of work on HC-1, and plays for some seconds.
func (m *match) handOver(source string, seconds float64) {
	m.server.Spawn(source)
	m.Run(0.1)
	m.open()
	m.Run(seconds)
}

func (m *match) wantTally(want delegation.Tally) {
	m.t.Helper()
	if work := m.daemon.Fleet.Status().Work; !slices.Contains(work, want) {
		m.t.Errorf("the daemon counts %+v, want %+v", work, want)
	}
}

func TestWorkOnItsWayToAnHCThatGoesIsSentAgain(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.handOver(`[4] call standin_town`, 0.5)
	m.disconnect(m.hcs[0])
	m.Run(12)
	m.wantLoad(map[int]int{5: 4})
	m.wantTally(delegation.Tally{Kind: "town", Sent: 2, Confirmed: 1, Lost: 1, Resent: 1})
	wantLogged(t, m.server, 1, "work 0 (town Gorka) was not confirmed by owner 4; sent to owner 5")
}

func TestAnUnfinishedCopyIsRemovedByItsIdAlone(t *testing.T) {
	t.Parallel()
	for name, unnoticed := range map[string]float64{"the engine sees the crash": 0, "it sees it after the resend": 70} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := steeredMatch(t)
			m.delegate("town", 3)
			m.Run(4)
			m.hcs[0].Call(`standin_pace = 1`)
			m.handOver(`_cargo = ["Truck"]; [6] call standin_town`, 5)
			m.hcs[0].Crash()
			m.Run(unnoticed)
			m.disconnect(m.hcs[0])
			m.Run(15)
			m.wantLoad(map[int]int{2: 3, 5: 6})
			if trucks := m.vehicles("Truck"); len(trucks) != 1 || trucks[0].Owner != 5 || len(m.Groups("EAST")) != 2 {
				t.Errorf("%d trucks and %d groups stand", len(trucks), len(m.Groups("EAST")))
			}
		})
	}
}

func TestAVehicleThatHadNoMenYetIsRemovedToo(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`standin_pace = 5`)
	m.handOver(`_cargo = ["Truck"]; [2] call standin_patrol`, 1)
	m.hcs[0].Crash()
	m.Run(60)
	m.disconnect(m.hcs[0])
	m.Run(10)
	if trucks := m.vehicles("Truck"); len(trucks) != 1 || trucks[0].Owner != 5 {
		t.Errorf("%d trucks stand", len(trucks))
	}
}

// An empty group may be deleted under an HC that is about to fill it.
func TestALateOriginalIsRemovedThoughItsMenGotOtherGroups(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`standin_pace = 1`)
	m.handOver(`_cargo = ["Truck"]; [3] call standin_patrol`, 0.5)
	m.hcs[0].Frozen = true
	m.Run(70)
	m.hcs[0].Frozen = false
	m.Run(15)
	m.wantLoad(map[int]int{5: 3})
	if groups := len(m.Groups("EAST")); groups != 1 {
		t.Errorf("%d groups stand", groups)
	}
}

func (m *match) vehicles(class string) []*sqftest.Object {
	return slices.DeleteFunc(m.Vehicles(), func(v *sqftest.Object) bool { return v.Class != class })
}

func TestAPlayerAndHisVehicleAreNeverRemoved(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`standin_pace = 1`)
	m.handOver(`_cargo = ["Truck"]; [6] call standin_patrol`, 3)
	ann := m.Groups("EAST")[0].Add(&sqftest.Object{Name: "Ann", Owner: 9, Human: true, Vehicle: m.vehicles("Truck")[0]})
	m.disconnect(m.hcs[0])
	m.Run(15)
	m.wantLoad(map[int]int{5: 6})
	if ann.Deleted || ann.Vehicle.Deleted {
		t.Errorf("Ann is deleted: %v; her truck: %v", ann.Deleted, ann.Vehicle.Deleted)
	}
}

func TestALateOriginalIsRemovedBeforeTheMissionHearsOfIt(t *testing.T) {
	t.Parallel()
	for kind, list := range map[string]string{
		"town": `standin_place getVariable "wfbe_town_teams"`, "team": `WF_Logic getVariable "wfbe_teams"`, "patrol": "WFBE_ACTIVE_PATROLS",
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			m := steeredMatch(t)
			m.hcs[0].Call(`standin_pace = 1`)
			m.handOver(`[6] call standin_`+kind, 4)
			m.hcs[0].Frozen = true
			m.Run(60)
			m.hcs[0].Frozen = false
			m.Run(10)
			m.wantLoad(map[int]int{5: 6})
			wantValue(t, m.server, `[count (`+list+`), WF_Logic getVariable ["standin_refunds", 0]]`, "[1,0]")
			wantValue(t, m.hcs[0], "[standin_turns, standin_driven]", "[0,[]]")
			if duplicates := m.daemon.events(registry.EventDuplicate); len(duplicates) != 1 {
				t.Errorf("the duplicates are %q", duplicates)
			}
		})
	}
}

func TestAnOriginalThatFinishesFirstStands(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"on", "observe"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			m := steeredMatch(t)
			m.hcs[0].Call(`standin_pace = 3`)
			m.hcs[1].Call(`standin_pace = 10`)
			m.handOver(`_cargo = ["Truck"]; [6] call standin_team`, 2)
			m.hcs[0].Frozen = true
			m.Run(55)
			m.daemon.change(registry.Change{Action: "mode", Mode: mode})
			m.Run(15)
			m.hcs[0].Frozen = false
			m.Run(65)
			m.wantLoad(map[int]int{4: 6})
			wantLogged(t, m.hcs[1], 1, "removed copy 0.2")
		})
	}
}

func TestASlowHCKeepsItsWork(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`standin_pace = 15`)
	m.handOver(`[6] call standin_team`, 110)
	m.wantLoad(map[int]int{4: 6})
	wantLogged(t, m.server, 0, "was not confirmed")
}

func TestALongerLapseIsWaitedFor(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t, func(s *config.Config) { s.Delegation.LapseAfter = 150 * time.Second }), 2)
	drain(m.daemon, "HC-2")
	m.hcs[0].Call(`WFBE_CO_FNC_RunSidePatrol = {}`)
	m.handOver(`[4] call standin_patrol`, 145)
	m.wantLoad(map[int]int{})
	m.Run(15)
	m.wantLoad(map[int]int{5: 4})
	wantLogged(t, m.server, 1, "was not confirmed")
}

func TestAnHCRefusesWorkThatIsOldOrKnownOrNotTheServers(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.delegate("patrol", 2)
	m.Run(2)
	m.server.Call(`4 publicVariableClient "hcd_work"`)
	m.Run(2)
	wantLogged(t, m.hcs[0], 1, "refused work 0: it was here before")

	for _, other := range []string{`["1-2-3", "7", 1, 1e6, hcd_work select 4]`, `[]`, `7`} {
		m.server.Call(`_own = hcd_work; hcd_work = ` + other + `; 4 publicVariableClient "hcd_work"; hcd_work = _own`)
	}
	m.Run(2)
	m.wantLoad(map[int]int{4: 2})

	for i, stop := range []func(bool){
		func(on bool) { m.hcs[0].Frozen = on },
		func(on bool) { m.hcs[0].Budget = map[bool]int{false: 3000}[on] },
	} {
		stop(true)
		m.delegate("patrol", 2)
		m.Run(35)
		stop(false)
		m.Run(1)
		wantLogged(t, m.hcs[0], i+1, "it is past its time")
		m.Run(40)
		if load := m.load(); load[2]+load[4] != 4+2*i {
			t.Errorf("the load is %v", load)
		}
	}
}

func TestAReceiptCountsOnlyWithItsToken(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`WFBE_CO_FNC_RunSidePatrol = {}`)
	m.handOver(`[4] call standin_patrol`, 1)
	player := m.join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	player.Call(`hcd_report = ["1-2-3", "0", 1, "0.1", []]; publicVariableServer "hcd_report"`)
	m.Run(55)
	m.wantLoad(map[int]int{5: 4})
}

func TestWorkThatNoHCCreatesIsMadeOnTheServer(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	for _, hc := range m.hcs {
		hc.Call(`WFBE_CL_FNC_DelegateTownAI = {}`)
	}
	m.delegate("town", 4)
	m.Run(170)
	m.wantLoad(map[int]int{2: 4})
	wantLogged(t, m.server, 3, "was not confirmed")
	wantValue(t, m.server, "hcd_ledger", "[]")
}

func TestLostWorkIsSentAgainWithoutTheDaemonsHelp(t *testing.T) {
	t.Parallel()
	for _, returns := range []bool{false, true} {
		t.Run(fmt.Sprint("it returns without its data: ", returns), func(t *testing.T) {
			t.Parallel()
			m := steeredMatch(t)
			m.hcs[0].Frozen = true
			m.handOver(`[4] call standin_town`, 1)
			if m.daemon.stop(); returns {
				m.daemon.settings.DataDir = t.TempDir()
				m.daemon.start()
			}
			m.Run(72)
			m.hcs[0].Frozen = false
			m.Run(5)
			m.wantLoad(map[int]int{5: 4})
		})
	}
}

func TestTheDaemonIsToldOfWorkThatOnlyItCallsLost(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Extension = nil
	intercept(m.server, func(request string, ask func() string) string {
		if request[:8] == `["relay"` {
			return `["ok"]`
		}
		return ask()
	})
	m.handOver(`[4] call standin_patrol`, 1)
	m.disconnect(m.hcs[0])
	m.Run(15)
	m.wantLoad(map[int]int{2: 4})
	wantValue(t, m.server, `["lost", hcd_match] call hcd_call`, `["ok",[]]`)
}

func TestAGarrisonSentAgainIsRemovedIfItsTownHasJustGoneToSleep(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`hcd_on_create = {}`)
	m.handOver(`[4] call standin_town`, 0.5)
	m.runUntil("it is sent again", func() bool { return len(logged(m.server, "sent to owner 5")) > 0 })
	m.server.Call(`standin_place setVariable ["wfbe_episode_spawned", false]`)
	m.Run(20)
	m.wantLoad(map[int]int{})
	wantLogged(t, m.server, 1, "is no longer wanted")
	wantValue(t, m.server, `standin_place getVariable ["wfbe_town_teams", []]`, "[]")
	wantValue(t, m.server, `["lost", hcd_match] call hcd_call`, `["ok",[]]`)
}

func TestTheServersOwnGarrisonIsRemovedIfItsTownChangesMeanwhile(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"asleep":   `standin_place setVariable ["wfbe_episode_spawned", false]`,
		"captured": `standin_place setVariable ["sideID", 0]; standin_place setVariable ["wfbe_town_ai_epoch", 1]`,
	} {
		t.Run(name, func(t *testing.T) {
			m := startMatch(t, startDaemon(t), 1)
			m.server.Call(`standin_pace = 1`)
			m.handOver(`[6] call standin_town`, 0.5)
			m.disconnect(m.hcs[0])
			m.runUntil("the server begins", func() bool { return m.load()[2] > 0 })
			m.server.Call(change + `; standin_place setVariable ["wfbe_town_teams", []]`)
			m.Run(60)
			m.wantLoad(map[int]int{})
			wantValue(t, m.server, `count (standin_place getVariable "wfbe_town_teams")`, "0")
		})
	}
}
