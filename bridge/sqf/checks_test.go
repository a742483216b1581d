package sqf_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/internal/api"
	"hcd/internal/render"
	"hcd/registry"
)

// checks returns the names of the daemon's checks that are in this state.
func (m *match) checks(state registry.CheckState) (names []string) {
	for _, check := range m.daemon.Fleet.Status().Checks {
		if check.State == state {
			names = append(names, check.Name)
		}
	}
	return names
}

// wantFailed wants these checks and no others to have failed, and hcd status to name them.
func (m *match) wantFailed(want ...string) {
	m.t.Helper()
	if got := m.checks(registry.CheckFailed); !slices.Equal(got, want) {
		m.t.Errorf("the failed checks are %q, want %q:\n%s", got, want, strings.Join(m.server.Log, "\n"))
	}
	var printed strings.Builder
	render.Status(&printed, api.Status{Snapshot: m.daemon.Monitor.Snapshot()})
	if len(want) > 0 && !strings.Contains(printed.String(), "failed: "+strings.Join(want, ", ")) {
		m.t.Errorf("the status does not name %q:\n%s", want, &printed)
	}
}

func (m *match) wantPlacing(want string) {
	m.t.Helper()
	if got := strings.Join(m.daemon.Fleet.Status().Placing, " "); got != want {
		m.t.Errorf("hcd places %q, want %q", got, want)
	}
}

const everyKind = "town static team patrol wildcard"

// playRounds asks for each kind of work in each round of 50 s. Every piece has a class of its own.
func (m *match) playRounds(first, last int) {
	for round := first; round <= last; round++ {
		for _, kind := range []string{"town", "static", "team", "patrol"} {
			m.server.Spawn(fmt.Sprintf(`_class = "Soldier_%s%d"; _town = _this select 0; [3, 2] call standin_%[1]s`, kind, round), &sqftest.Object{Name: "town"})
		}
		m.Run(50)
	}
}

// army counts the AI of each class.
func (m *match) army() map[string]int {
	return countAI(m, func(unit *sqftest.Object) string { return unit.Class })
}

func (m *match) everyMachine() []*sqftest.Machine {
	return append([]*sqftest.Machine{m.server}, m.hcs...)
}

func TestHcdWatchesFirstAndThenTakesOnEachKind(t *testing.T) {
	t.Parallel()
	m := freshMatch(t, startDaemon(t), mission(t), 1, 2)
	m.OnCreate = func(made *sqftest.Object, _ []string) {
		if made.Class != "Logic" {
			t.Error("a probe created", made.Class)
		}
	}
	m.OnOrder = func(*sqftest.Object, string, any) { t.Error("a probe gave an order") }
	m.Run(20)
	m.wantPlacing("")
	for _, name := range []string{"timer", "scripts", "hcs", "echo", "isNil", "marks", "hooks", "hc-4", "hc-5"} {
		if !slices.Contains(m.checks(registry.CheckPassed), name) {
			t.Errorf("the check %s has not passed", name)
		}
	}
	if groups := len(m.Groups("CIV")); groups != 2 {
		t.Errorf("the probes left %d groups beside the HCs' own", groups-2)
	}

	m.OnCreate = nil
	m.delegate("patrol", 4)
	m.Run(10)
	wantValue(t, m.server, "standin_scans", "1")
	m.wantPlacing("patrol")
	m.playRounds(1, 1)
	m.wantPlacing(everyKind)
	scans := m.server.Call("str standin_scans").(string)
	m.playRounds(2, 2)
	wantValue(t, m.server, "standin_scans", scans)
	m.wantFailed()
}

func withQuirk(quirk sqftest.Quirk) func(*match) {
	return func(m *match) {
		for _, machine := range m.everyMachine() {
			machine.Quirk = quirk
		}
	}
}

// onHCs changes the mission on each HC, before hcd attaches to it.
func onHCs(source string) func(*match) {
	return func(m *match) {
		for _, hc := range m.hcs {
			hc.Spawn(`waitUntil {!isNil "WFBE_CL_FNC_HandlePVF"}; ` + source)
		}
	}
}

func TestABrokenAssumptionFailsItsCheckAndChangesNoUnit(t *testing.T) {
	t.Parallel()
	const withoutCreateTeam = ` = {(_this select 1) call standin_create}`
	for _, c := range []struct {
		name    string
		fault   func(*match)
		failed  string
		placing string
	}{
		{"the server tests no trigger", func(m *match) { m.server.NoTriggers = true }, "timer", ""},
		{"an HC tests no trigger", func(m *match) { m.hcs[1].NoTriggers = true }, "timer", ""},
		{"an HC is no player", withQuirk(sqftest.NobodyIsAPlayer), "hcs", ""},
		{"str cuts long text", func(m *match) { withQuirk(sqftest.StrCutsLongText)(m); refuseCutRequests(m) }, "echo", ""},
		{"a number comes back changed", func(m *match) {
			if m.daemon != nil {
				intercept(m.server, func(_ string, ask func() string) string { return strings.Replace(ask(), "999999", "1e+06", 1) })
			}
		}, "echo", ""},
		{"isNil pauses", withQuirk(sqftest.IsNilPauses), "isNil", ""},
		{"isNil assigns no outer local", withQuirk(sqftest.IsNilKeepsItsLocals), "isNil", ""},
		{"a group's variables stay local", withQuirk(sqftest.GroupVariablesStayLocal), "marks", everyKind},
		{"a new group inherits variables", withQuirk(sqftest.GroupsInheritVariables()), "marks", everyKind},
		{"the server's wrapper is replaced", func(m *match) {
			m.server.Spawn(`waitUntil {!isNil "serverInitComplete"}; _own = WFBE_CO_FNC_SendToClient; sleep 9; WFBE_CO_FNC_SendToClient = _own`)
		}, "hooks", ""},
		{"an HC's wrapper is replaced", onHCs(`_own = WFBE_CO_FNC_CreateTeam; sleep 40; WFBE_CO_FNC_CreateTeam = _own`), "hooks", ""},
		{"work does not reach an HC", func(m *match) {
			m.OnSend = func(_ *sqftest.Machine, to int, name string, _ any) (float64, bool) {
				return 0, to == 5 && name == "hcd_work"
			}
		}, "hc-5", everyKind},
		{"a verdict does not reach an HC", func(m *match) {
			m.OnSend = func(_ *sqftest.Machine, to int, name string, _ any) (float64, bool) {
				return 0, to == 5 && name == "hcd_verdict"
			}
		}, "hc-5", everyKind},
		{"a patrol is made in another way", onHCs("WFBE_CO_FNC_RunSidePatrol" + withoutCreateTeam), "kind-patrol", "town static team wildcard"},
		{"a team is made in another way", onHCs("WFBE_CO_FNC_RunCommanderTeam" + withoutCreateTeam), "kind-team", "town static patrol"},
		{"a garrison is made in another way", onHCs(`WFBE_CO_FNC_CreateTownUnits = {(_this select 2 select 0) call standin_create; [[], []]}`), "kind-town", "static team patrol wildcard"},
		{"a gunner is made in another way", onHCs("WFBE_CO_FNC_CreateUnitForStaticDefence" + withoutCreateTeam), "kind-static", "town team patrol wildcard"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			play := func(d *daemon, files fs.FS) *match {
				m := freshMatch(t, d, files, 1, 2)
				c.fault(m)
				m.Run(10)
				m.playRounds(1, 5)
				if strings.HasPrefix(c.failed, "kind-") {
					m.Run(180) // the mission may take its time over a piece
				}
				return m
			}
			alone := play(nil, withoutHcd(mission(t)))
			m := play(startDaemon(t), mission(t))
			m.wantFailed(c.failed)
			m.wantPlacing(c.placing)
			if got, want := m.army(), alone.army(); len(want) != 20 || !maps.Equal(got, want) {
				t.Errorf("the units are\n%v with hcd, and\n%v without", got, want)
			}
		})
	}
}

func TestASlowStartFailsNoCheck(t *testing.T) {
	t.Parallel()
	for name, slowness := range map[string]func(*match){
		"the server cannot yet see four HCs' units": func(m *match) { m.server.Quirk = sqftest.NobodyIsAPlayer },
		"an HC shows a loading screen": func(m *match) {
			m.hcs[0].Quirk = sqftest.TimeStandsStill
			m.hcs[0].NoTriggers = true
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := freshMatch(t, startDaemon(t), mission(t), 1, 4)
			slowness(m)
			m.Run(90)
			m.wantFailed()
		})
	}
}

// refuseCutRequests answers a request that lacks its end as the node does, where the daemon's stand-in would fail the test.
func refuseCutRequests(m *match) {
	if m.daemon == nil {
		return
	}
	intercept(m.server, func(request string, ask func() string) string {
		if len(request) == 4096 {
			return `["error","syntax","the string has no end"]`
		}
		return ask()
	})
}

func TestWithoutTrueMarksNothingIsSentAgainOrTakenOver(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 2)
	withQuirk(sqftest.GroupVariablesStayLocal)(m)
	drain(m.daemon, "HC-2")
	m.Run(10)
	m.hcs[0].Call(`standin_pace = 1`)
	m.handOver(`[6] call standin_team`, 2.5)
	made := m.load()[4]
	m.disconnect(m.hcs[0])
	m.Run(90)
	m.wantLoad(map[int]int{2: made})
}

func TestEachHCIsCheckedWhenItJoins(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.OnSend = func(_ *sqftest.Machine, to int, name string, _ any) (float64, bool) {
		return 0, to == 5 && name == "hcd_work"
	}
	late := m.joinHC("HC-2", 5)
	drain(m.daemon, "HC-1")
	m.Run(70)
	m.wantFailed("hc-5")
	m.delegate("patrol", 4)
	m.Run(2)
	wantValue(t, late, "count standin_received", "1")

	m.OnSend = nil
	m.Run(15)
	m.wantFailed()
	m.delegate("patrol", 4)
	m.Run(2)
	wantValue(t, late, "count standin_received", "1")
	m.wantLoad(map[int]int{5: 8})
}
