package sqf_test

import (
	"fmt"
	"strings"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/delegation"
)

func TestTheServerMakesATownInOneCall(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	drain(m.daemon, "HC-1")
	m.server.Call(`standin_pace = 0.5; standin_other = _this select 0`, &sqftest.Object{Name: "other"})
	m.server.Spawn(`[4, 4, 4] call standin_town; _town = standin_other; [2, 2] call standin_town`)
	m.Run(4)
	wantValue(t, m.server, "standin_townCalls", "1")
	m.Run(8)
	wantValue(t, m.server, `[standin_townCalls, count (standin_other getVariable "wfbe_town_teams")]`, "[2,2]")
	m.wantLoad(map[int]int{2: 16})
}

func TestAGarrisonThatIsNoLongerWantedIsNotMade(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"captured":    `standin_place setVariable ["wfbe_town_ai_epoch", 1]`,
		"other side":  `standin_place setVariable ["sideID", 0]`,
		"asleep":      `standin_place setVariable ["wfbe_episode_spawned", false]`,
		"woken again": `[] call standin_town`,
		"game over":   `WFBE_GameOver = true`,
	} {
		t.Run(name+", on the server", func(t *testing.T) {
			t.Parallel()
			m := startMatch(t, startDaemon(t), 1)
			drain(m.daemon, "HC-1")
			m.server.Spawn(`[4, 4] call standin_town; ` + change)
			m.Run(4)
			m.wantLoad(map[int]int{})
		})
		t.Run(name+", after a loss", func(t *testing.T) {
			t.Parallel()
			m := steeredMatch(t)
			m.handOver(`_town = standin_place; [4] call standin_town; call standin_static; `+change, 0.2)
			m.disconnect(m.hcs[0])
			m.Run(12)
			m.wantLoad(map[int]int{})
		})
	}
}

func TestGunnersOnTheServerShareGroupsOfTwelve(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	drain(m.daemon, "HC-1")
	m.server.Spawn(`for "_i" from 1 to 14 do {call standin_static}`)
	m.Run(4)
	if groups := m.Groups("EAST"); len(groups) != 2 || len(groups[0].Units) != 12 || len(groups[1].Units) != 2 {
		t.Errorf("%d groups, of %v units", len(groups), m.load())
	}
}

func TestDroppedWorkFreesItsSlotOnce(t *testing.T) {
	t.Parallel()
	for _, fallback := range []string{"drop", "skip"} {
		// The newer mission refunds a team by itself.
		for old, want := range map[bool]string{true: "[0,1]", false: "[0,0]"} {
			t.Run(fmt.Sprint(fallback, ", older mission: ", old), func(t *testing.T) {
				t.Parallel()
				m := startMatch(t, startDaemon(t, withFallback(fallback)), 1)
				drain(m.daemon, "HC-1")
				m.server.Call(`standin_old = _this select 0`, old)
				for _, kind := range []string{"team", "wildcard", "patrol"} {
					m.delegate(kind, 4)
				}
				m.Run(2)
				m.wantLoad(map[int]int{})
				wantValue(t, m.server, `[WF_Logic getVariable "wfbe_side_patrols", WF_Logic getVariable ["standin_refunds", 0]]`, want)
			})
		}
	}
}

func TestAnHCThatGoesInMidBatchLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	intercept(m.server, func(request string, ask func() string) string {
		reply := ask()
		if strings.HasPrefix(request, `["pick"`) && m.hcs[0].Unit.Human {
			m.hcs[0].Unit.Human, m.hcs[0].Unit.Dead, m.hcs[0].Frozen = false, true, true
		}
		return reply
	})
	m.delegate("town", 1, 2, 4, 8)
	m.Run(12)
	m.wantLoad(map[int]int{5: 15})
}

func TestAnHCWhoseStartUpStoppedGetsNoWork(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 1)
	m.join(sqftest.HC, 5, m.human("WEST", "HC-2", 5)).Call(`standin_stopsEarly = true`)
	m.Run(120)
	m.delegateEachKind()
	m.wantLoad(map[int]int{4: 27})
	m.wantFleet("HC-1 live")
}

func TestAMemberOfAListedGroupIsNotRegistered(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 2)
	m.Groups("CIV")[0].Add(m.hcs[1].Unit)
	m.Run(50)
	for _, hc := range m.daemon.Fleet.Status().HCs {
		if *hc.Registered != (hc.Name == "HC-1") {
			t.Errorf("%s is registered: %v", hc.Name, *hc.Registered)
		}
	}
	wantLogged(t, m.server, 0, "handing it over")

	m.NewGroup("CIV").Add(m.hcs[1].Unit)
	m.Run(6)
	wantValue(t, m.server, "count WFBE_HEADLESSCLIENTS_ID", "2")
}

func TestALongLoadIsNoNewsAboutTheTimer(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 1)
	m.Loading = true
	m.Run(60)
	m.wantFleet("HC-1 live")
	m.Loading = false
	m.Run(20)
	for _, machine := range append(m.hcs, m.server) {
		wantLogged(t, machine, 0, "scheduler")
		wantLogged(t, machine, 0, "the timer is now")
	}
}

func TestTheManualNamesWhatBattlEyeMustLetThrough(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 1)
	m.hcs[0].Extension = nil
	page := manual(t)
	sent := 0
	m.OnSend = func(from *sqftest.Machine, _ int, name string, _ any) (float64, bool) {
		if from != m.server && strings.HasPrefix(name, "hcd_") {
			if sent++; !strings.Contains(page, `!="`+name+`"`) {
				t.Fatalf("the manual has no exception for %s", name)
			}
		}
		return 0, false
	}
	m.Run(10)
	m.delegateEachKind()
	if m.Run(40); sent == 0 {
		t.Error("the HC sent nothing")
	}
}

func TestAGunIsMannedThoughADeadHCLeftItsLatch(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`standin_pace = 5`)
	m.handOver(`call standin_static`, 2)
	wantValue(t, m.server, `standin_gun getVariable "WFBE_StaticDefenseManningInProgress"`, "true")
	m.disconnect(m.hcs[0])
	m.Run(12)
	wantValue(t, m.server, "owner gunner standin_gun", "5")
}

func TestTheMissionsOwnRetriesAreNotDoubled(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Frozen = true
	m.handOver(`_base = true; call standin_static; [5] call standin_team`, 5)
	// The mission gives the team up, and refunds it.
	m.server.Call(`1 call standin_settle`)
	m.Run(70)
	m.hcs[0].Frozen = false
	m.Run(5)
	m.wantLoad(map[int]int{2: 1})
	wantLogged(t, m.server, 2, "is no longer wanted")
	wantValue(t, m.server, `WF_Logic getVariable ["standin_refunds", 0]`, "0")
	m.wantFleet("HC-1 live", "HC-2 live")
}

func TestTheServerDrivesTheGarrisonsAndPatrolsOfAnHCThatHasGone(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.server.Call(`towns = _this; (towns select 0) setVariable ["sideID", 1]`,
		&sqftest.Object{Position: [3]float64{10, 0, 0}}, &sqftest.Object{Position: [3]float64{900, 0, 0}}, &sqftest.Object{Position: [3]float64{500, 0, 0}})
	m.delegateEachKind()
	m.disconnect(m.hcs[0])
	m.Run(8)
	m.wantLoad(map[int]int{2: 27})
	// The team is the mission's to heal, and the gunner needs no script.
	wantValue(t, m.server, `[count standin_driven, count WFBE_ACTIVE_PATROLS, count (standin_place getVariable "wfbe_town_teams")]`, "[3,1,2]")
	const goal = `group (WFBE_ACTIVE_PATROLS select 0 select 0) getVariable "standin_goal"`
	wantValue(t, m.server, goal, "[500,0,0]")

	m.server.Call(`(towns select 2) setVariable ["sideID", 1]`)
	m.Run(70)
	wantValue(t, m.server, "[count standin_driven, "+goal+"]", "[4,[900,0,0]]")
	for _, unit := range m.Units() {
		unit.Dead = true
	}
	m.Run(31)
	wantValue(t, m.server, `WF_Logic getVariable "wfbe_side_patrols"`, "0")
}

func TestTheServerAnnouncesWhatAnHCMadeButNeverAnnounced(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.hcs[0].Call(`standin_tell = {}`)
	m.server.Spawn(`[3] call standin_team; [3] call standin_patrol; _cargo = ["Truck"]; [3] call standin_town`)
	m.Run(4)
	m.disconnect(m.hcs[0])
	m.Run(8)
	m.wantLoad(map[int]int{2: 9})
	wantValue(t, m.server, `[
		count (standin_place getVariable "wfbe_town_teams"), standin_place getVariable "wfbe_active_vehicles", count WFBE_ACTIVE_PATROLS,
		count (WF_Logic getVariable "wfbe_teams"), WF_Logic getVariable "wfbe_aicom_pending_ids"
	]`, "[1,[Truck],1,1,[]]")
}

func TestAPicketIsStillWantedWhenGroundTroopsCome(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`standin_pace = 4`)
	m.handOver(`standin_place setVariable ["wfbe_active_air", true]; [5] call standin_town`, 2)
	m.server.Spawn(`standin_place setVariable ["wfbe_active", true]; [2] call standin_town`)
	m.Run(35)
	m.wantLoad(map[int]int{4: 5, 5: 2})
}

func TestAGunWhoseManHasGotOutIsNoLoss(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.server.Call(`call standin_static; standin_gun setVariable ["WFBE_StaticDefenseAssignedUnit", leader (["Soldier"] call standin_create), true]`)
	m.Run(60)
	m.wantLoad(map[int]int{2: 1})
	m.wantTally(delegation.Tally{Kind: "static", Sent: 1})
}

func TestAGarrisonThatItsTownHasForgottenGetsNoScript(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.delegate("town", 3)
	m.Run(4)
	m.server.Call(`standin_place setVariable ["wfbe_town_teams", []]; standin_place setVariable ["wfbe_episode_spawned", false]`)
	m.disconnect(m.hcs[0])
	m.Run(8)
	m.wantLoad(map[int]int{2: 3})
	wantValue(t, m.server, "standin_driven", "[]")
}
