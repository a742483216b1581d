package sqf_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
)

// realMatch is the real mission on a server and some HCs. The mission decides on all its work itself:
// a test plays only the players' part, and watches from outside the scripts.
type realMatch struct {
	*game
	tally
	server      *sqftest.Machine
	hcs         []*sqftest.Machine // those that run
	lastOwner   int
	usedTowns   map[any]bool
	unpatrolled []sqftest.Side
}

// startRealMatch returns a match whose HCs the mission has registered.
func startRealMatch(t *testing.T, d *daemon, files fs.FS, hcs int) *realMatch {
	m := &realMatch{
		game: newGame(t, d, files, *missionSeed), tally: newTally(),
		lastOwner: 3, usedTowns: map[any]bool{}, unpatrolled: []sqftest.Side{"WEST", "EAST"},
	}
	m.Tolerate = true
	m.OnCall = m.noteAsking
	m.OnCreate = m.noteCreation
	if err := m.Load(); err != nil {
		t.Fatal(err)
	}
	m.server = m.boot(sqftest.Server, 2, nil)
	m.startHCs(hcs)
	// The newer mission's commanders retire a team every ten minutes, which could be one that is yet to be counted.
	m.server.Call(`WFBE_C_AICOM_DISBAND_LOWTIER_ENABLE = 0`)
	return m
}

// startHCs connects new HCs until so many run, and waits for the mission to register them.
func (m *realMatch) startHCs(wanted int) {
	m.t.Helper()
	for len(m.hcs) < wanted {
		m.lastOwner++
		body := m.human("CIV", fmt.Sprint("HC-AI-Control-", m.lastOwner), m.lastOwner)
		body.UID = fmt.Sprint(100 + body.Owner)
		m.hcs = append(m.hcs, m.boot(sqftest.HC, body.Owner, body))
	}
	m.runUntil("the mission has registered its HCs", 120, func() bool {
		return m.server.Call(`townInitServer && {count WFBE_HEADLESSCLIENTS_ID == _this select 0}`, wanted) == true
	})
}

func (m *realMatch) hcOf(owner int) *sqftest.Machine {
	i := slices.IndexFunc(m.hcs, func(hc *sqftest.Machine) bool { return hc.Owner == owner })
	if i < 0 {
		m.t.Fatalf("at %.0f s owner %d is not an HC", m.Time(), owner)
	}
	return m.hcs[i]
}

// boot starts the mission on a machine as the game does.
func (m *realMatch) boot(role sqftest.Role, owner int, unit *sqftest.Object) *sqftest.Machine {
	machine := m.Join(role, owner, unit)
	if m.daemon != nil {
		machine.Extension = m.daemon.extension()
	}
	// go test -artifacts keeps each machine's log.
	logFile, err := os.CreateTemp(m.t.ArtifactDir(), fmt.Sprintf("owner%d-*.rpt", owner))
	if err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() {
		_, err := logFile.WriteString(strings.Join(machine.Log, "\n"))
		if err := errors.Join(err, logFile.Close()); err != nil {
			m.t.Error(err)
		}
	})
	machine.RunInitFields()
	// The game's module of functions sets this.
	machine.Call(`BIS_fnc_init = true; execVM "initJIPCompatible.sqf"`)
	return machine
}

// runUntil plays until something holds, for some seconds at most.
func (m *realMatch) runUntil(what string, seconds float64, holds func() bool) {
	m.t.Helper()
	end := m.Time() + seconds
	for !holds() {
		if m.Time() >= end {
			m.t.Fatalf("at %.0f s, after %.0f s, it is not true that %s; hcd has logged:\n%s",
				m.Time(), seconds, what, strings.Join(logged(m.server, "hcd: "), "\n"))
		}
		m.Run(sqftest.Frame.Seconds())
	}
}

// settle plays until the mission has asked for nothing new for some seconds.
func (m *realMatch) settle(seconds float64) {
	m.t.Helper()
	m.runUntil("the mission pauses", 600, func() bool { return m.Time() > m.lastAsked+seconds })
}

// provoke gives the mission a reason for a piece of a kind. Its commanders found teams without one.
func (m *realMatch) provoke(kind string) {
	switch kind {
	case "town", "static":
		m.intrude(m.armedTown())
	case "patrol":
		m.researchPatrols()
	}
}

// awaitAsking provokes a piece of a kind, and plays until the mission asks for it.
func (m *realMatch) awaitAsking(kind string) {
	m.t.Helper()
	before := m.asked[kind]
	m.provoke(kind)
	m.runUntil("the mission asks for a "+kind, longestWait, func() bool { return m.asked[kind] > before })
}

// longestWait is the seconds that a commander may take to found a team.
const longestWait = 900

// anyTown returns a town on land that is asleep, and that the test has not used yet.
func (m *realMatch) anyTown() *sqftest.Object { return m.takeTown(slices.MinFunc) }

// armedTown is anyTown for one with guns, which in newer missions few have.
func (m *realMatch) armedTown() *sqftest.Object { return m.takeTown(slices.MaxFunc) }

func (m *realMatch) takeTown(choose func([]any, func(a, b any) int) any) *sqftest.Object {
	guns := func(town any) float64 {
		return m.server.Call(`{!isNil {_x getVariable "wfbe_defense"}} count ((_this select 0) getVariable "wfbe_town_defenses")`, town).(float64)
	}
	free := slices.DeleteFunc(m.server.Call(`towns`).([]any), func(town any) bool {
		return m.usedTowns[town] || m.server.Call(`_town = _this select 0;
			_town getVariable ["wfbe_active", false] || _town getVariable ["wfbe_is_naval_hvt", false]`, town) == true
	})
	town := choose(free, func(a, b any) int {
		return cmp.Or(cmp.Compare(guns(a), guns(b)), cmp.Compare(a.(*sqftest.Object).Position[0], b.(*sqftest.Object).Position[0]))
	})
	m.usedTowns[town] = true
	return town.(*sqftest.Object)
}

// intrude puts an enemy into a town, for the mission to notice.
func (m *realMatch) intrude(town *sqftest.Object) {
	position := town.Position
	position[0] += 300 // too far out to capture it
	m.NewGroup("WEST").Add(&sqftest.Object{Class: "USMC_Soldier", Owner: 2, Position: position})
}

// researchPatrols gives the next side what it needs to send a patrol: a town, and the upgrade.
func (m *realMatch) researchPatrols() {
	m.server.Call(`_side = _this select 0;
		(_this select 1) setVariable ["sideID", _side call WFBE_CO_FNC_GetSideID, true];
		(_side call WFBE_CO_FNC_GetSideUpgrades) set [WFBE_UP_PATROLS, 1]`, m.unpatrolled[0], m.anyTown())
	m.unpatrolled = m.unpatrolled[1:]
}
