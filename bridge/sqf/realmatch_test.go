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

// realPiece is a piece of work as a test can tell it from others, without asking hcd.
// A garrison's group and a gunner have their positions. Teams and patrols have only their sides.
type realPiece struct{ kind, which string }

// creation is a group, or a gunner, that the mission's code has made for a piece.
type creation struct {
	realPiece
	units []*sqftest.Object
	byHcd bool
}

func (c *creation) stands() bool {
	return slices.ContainsFunc(c.units, func(unit *sqftest.Object) bool { return !unit.Deleted })
}

// kindsByMaker names the file of the mission that makes each kind of work.
var kindsByMaker = map[string]string{
	`Common\Functions\Common_CreateTownUnits.sqf`:            "town",
	`Common\Functions\Common_CreateUnitForStaticDefence.sqf`: "static",
	`Common\Functions\Common_RunCommanderTeam.sqf`:           "team",
	`Common\Functions\Common_RunSidePatrol.sqf`:              "patrol",
}

// realMatch is the real mission on a server and some HCs. The mission decides on all its work itself:
// a test plays only the players' part, and watches from outside the scripts.
type realMatch struct {
	*game
	server    *sqftest.Machine
	hcs       []*sqftest.Machine
	asked     []realPiece
	lastAsked float64
	made      []*creation
	madeFor   map[*sqftest.Group]*creation
	used      map[any]bool // towns
}

// startRealMatch returns a match whose HCs the mission has registered.
func startRealMatch(t *testing.T, d *daemon, files fs.FS, hcs int) *realMatch {
	m := &realMatch{game: newGame(t, d, files, 1), used: map[any]bool{}, madeFor: map[*sqftest.Group]*creation{}}
	m.Tolerate = true
	m.OnCall = m.noteAsking
	m.OnCreate = m.noteUnit
	if err := m.Load(); err != nil {
		t.Fatal(err)
	}
	m.server = m.boot(sqftest.Server, 2, nil)
	for i := range hcs {
		body := m.human("CIV", fmt.Sprint("HC-AI-Control-", i+1), 4+i)
		body.UID = fmt.Sprint(100 + i)
		m.hcs = append(m.hcs, m.boot(sqftest.HC, body.Owner, body))
	}
	m.runUntil("the mission has started and registered its HCs", 120, func() bool {
		return m.server.Call(`townInitServer && {count WFBE_HEADLESSCLIENTS_ID == _this select 0}`, hcs) == true
	})
	return m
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

// noteAsking sees the mission's calls for work, before hcd's wrappers do.
func (m *realMatch) noteAsking(on *sqftest.Machine, function string, argument any) {
	if on != m.server {
		return
	}
	ask := func(kind, which string) {
		m.asked = append(m.asked, realPiece{kind, which})
		m.lastAsked = m.Time()
	}
	element := func(i int) []any { return sqftest.Plain(argument).([]any)[i].([]any) }
	switch function {
	case "wfbe_co_fnc_delegateaitownheadless":
		for _, position := range element(3) {
			ask("town", spot(position.([]any)[0], position.([]any)[1]))
		}
	case "wfbe_co_fnc_delegateaistaticdefenceheadless":
		for _, position := range element(2) {
			ask("static", spot(position.([]any)[0], position.([]any)[1]))
		}
	case "wfbe_co_fnc_sendtoclient":
		body, _ := sqftest.Plain(argument).([]any)[2].([]any)
		if len(body) < 2 {
			return
		}
		if kind := map[any]string{"delegate-aicom-team": "team", "delegate-sidepatrol": "patrol"}[fmt.Sprint(body[0])]; kind != "" {
			ask(kind, []string{"WEST", "EAST", "GUER"}[int(body[1].(float64))])
		}
	}
}

func spot(x, y any) string { return fmt.Sprintf("at %.2f, %.2f", x, y) }

func (m *realMatch) noteUnit(unit *sqftest.Object, files []string) {
	maker := slices.IndexFunc(files, func(file string) bool { return kindsByMaker[file] != "" })
	if maker < 0 {
		return
	}
	kind := kindsByMaker[files[maker]]
	c := m.madeFor[unit.Group()]
	// Gunners share groups.
	if c == nil || kind == "static" {
		c = &creation{realPiece: realPiece{kind, string(unit.Group().Side)}, byHcd: placedByHcd(files)}
		if kind == "town" || kind == "static" {
			c.which = spot(unit.Position[0], unit.Position[1])
		}
		m.made = append(m.made, c)
		m.madeFor[unit.Group()] = c
	}
	c.units = append(c.units, unit)
}

// placedByHcd says whether work came through hcd's scripts, and not by the mission's own channel to an HC.
func placedByHcd(files []string) bool {
	return !slices.Contains(files, `Client\Functions\Client_HandlePVF.sqf`) &&
		slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, `hcd\`) })
}

// timesAsked counts the pieces of a kind that the mission has asked for.
func (m *realMatch) timesAsked(kind string) (n int) {
	for _, p := range m.asked {
		if p.kind == kind {
			n++
		}
	}
	return n
}

// timesMade counts the creations of a kind, and those of them that hcd placed.
func (m *realMatch) timesMade(kind string) (all, byHcd int) {
	for _, c := range m.made {
		if c.kind != kind {
			continue
		}
		all++
		if c.byHcd {
			byHcd++
		}
	}
	return all, byHcd
}

// settle plays until the mission has asked for nothing new for some seconds.
func (m *realMatch) settle(seconds float64) {
	m.t.Helper()
	m.runUntil("the mission pauses", 600, func() bool { return m.Time() > m.lastAsked+seconds })
}

// shortfall returns, for each piece that does not stand as often as it was asked for, how many are missing.
func (m *realMatch) shortfall() map[realPiece]int {
	missing := map[realPiece]int{}
	for _, p := range m.asked {
		missing[p]++
	}
	for _, c := range m.made {
		if c.stands() {
			missing[c.realPiece]--
		}
	}
	for p, n := range missing {
		if n == 0 {
			delete(missing, p)
		}
	}
	return missing
}

// anyTown returns a town on land that is asleep, and that the test has not used yet.
func (m *realMatch) anyTown() *sqftest.Object { return m.takeTown(slices.MinFunc) }

// armedTown is anyTown for one with guns, which in newer missions few have.
func (m *realMatch) armedTown() *sqftest.Object { return m.takeTown(slices.MaxFunc) }

func (m *realMatch) takeTown(choose func([]any, func(a, b any) int) any) *sqftest.Object {
	guns := func(town any) float64 {
		return m.server.Call(`{!isNil {_x getVariable "wfbe_defense"}} count ((_this select 0) getVariable "wfbe_town_defenses")`, town).(float64)
	}
	free := slices.DeleteFunc(m.server.Call(`towns`).([]any), func(town any) bool {
		return m.used[town] || m.server.Call(`_town = _this select 0;
			_town getVariable ["wfbe_active", false] || _town getVariable ["wfbe_is_naval_hvt", false]`, town) == true
	})
	town := choose(free, func(a, b any) int {
		return cmp.Or(cmp.Compare(guns(a), guns(b)), cmp.Compare(a.(*sqftest.Object).Position[0], b.(*sqftest.Object).Position[0]))
	})
	m.used[town] = true
	return town.(*sqftest.Object)
}

// intrude puts an enemy into a town, for the mission to notice.
func (m *realMatch) intrude(town *sqftest.Object) {
	position := town.Position
	position[0] += 300 // too far out to capture it
	m.NewGroup("WEST").Add(&sqftest.Object{Class: "USMC_Soldier", Owner: 2, Position: position})
}

// researchPatrols gives a side what it needs to send patrols: a town, and the upgrade.
func (m *realMatch) researchPatrols(side sqftest.Side) {
	m.server.Call(`_side = _this select 0;
		(_this select 1) setVariable ["sideID", _side call WFBE_CO_FNC_GetSideID, true];
		(_side call WFBE_CO_FNC_GetSideUpgrades) set [WFBE_UP_PATROLS, 1]`, side, m.anyTown())
}
