package sqf_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hcd/bridge/sqf/internal/sqftest"
)

// realPiece is a piece of work as a test can tell it from others, without asking hcd.
// A garrison's group and a gunner have their positions. Teams and patrols have only their sides.
type realPiece struct{ kind, which string }

// creation is a group, or a gunner, that the mission's code has made for a piece.
type creation struct {
	realPiece
	group *sqftest.Group
	units []*sqftest.Object
	byHcd bool
}

func (c *creation) stands() bool {
	return slices.ContainsFunc(c.units, func(unit *sqftest.Object) bool { return !unit.Deleted })
}

func countByHcd(creations []*creation) (n int) {
	for _, c := range creations {
		if c.byHcd {
			n++
		}
	}
	return n
}

// tally is what the mission has asked for, and what its code has made.
type tally struct {
	asked     map[string]int // by kind
	made      map[string][]*creation
	lastAsked float64
	byGroup   map[*sqftest.Group]*creation
	fresh     unjudged
}

// unjudged is what is new since the last judgement. Older work is not judged again, since the mission ends it in time.
type unjudged struct {
	asked    []realPiece
	made     []*creation
	vehicles []*sqftest.Object
}

func newTally() tally {
	return tally{asked: map[string]int{}, made: map[string][]*creation{}, byGroup: map[*sqftest.Group]*creation{}}
}

// kindsByTag names the message that asks for each kind of work.
var kindsByTag = map[string]string{
	"delegate-townai":            "town",
	"delegate-ai-static-defence": "static",
	"delegate-aicom-team":        "team",
	"delegate-sidepatrol":        "patrol",
}

// kindsByMaker names the files of the mission that make each kind of work.
var kindsByMaker = map[string]string{
	`Common\Functions\Common_CreateTownUnits.sqf`:            "town",
	`Common\Functions\Common_CreateUnitForStaticDefence.sqf`: "static",
	`Server\Functions\Server_HandleDefense.sqf`:              "static", // when no HC has manned a base's gun
	`Common\Functions\Common_RunCommanderTeam.sqf`:           "team",
	`Common\Functions\Common_RunSidePatrol.sqf`:              "patrol",
}

// timesListed is, for each kind, how often the mission's own accounts on the server hold a group and its first man.
var timesListed = map[string]string{
	"town":   `_n = 0; {_n = _n + ({_x == _group} count (_x getVariable ["wfbe_town_teams", []]))} forEach towns; _n`,
	"static": `{gunner _x == _man} count vehicles`,
	"team":   `{_x == _group} count ((side _group call WFBE_CO_FNC_GetSideLogic) getVariable "wfbe_teams")`,
	"patrol": `{group (_x select 0) == _group} count WFBE_ACTIVE_PATROLS`,
}

// noteAsking sees the mission's calls for work, before hcd's wrappers do.
func (m *realMatch) noteAsking(on *sqftest.Machine, function string, argument any) {
	if on != m.server {
		return
	}
	element := func(i int) []any {
		list, _ := sqftest.Plain(argument).([]any)[i].([]any)
		return list
	}
	switch function {
	case "wfbe_co_fnc_delegateaitownheadless":
		m.askAt("town", element(3))
	case "wfbe_co_fnc_delegateaistaticdefenceheadless":
		m.askAt("static", element(2))
	case "wfbe_co_fnc_sendtoclient":
		body := element(2)
		if kind := kindOfBody(body); kind == "team" || kind == "patrol" {
			m.ask(kind, []string{"WEST", "EAST", "GUER"}[int(body[1].(float64))])
		}
	}
}

// kindOfBody takes one of the mission's messages, and returns "" if it asks for no work.
func kindOfBody(body []any) string {
	if len(body) == 0 {
		return ""
	}
	return kindsByTag[fmt.Sprint(body[0])]
}

func (m *realMatch) askAt(kind string, positions []any) {
	for _, position := range positions {
		m.ask(kind, spot(position.([]any)[0], position.([]any)[1]))
	}
}

func (m *realMatch) ask(kind, which string) {
	m.asked[kind]++
	m.fresh.asked = append(m.fresh.asked, realPiece{kind, which})
	m.lastAsked = m.Time()
}

func spot(x, y any) string { return fmt.Sprintf("at %.2f, %.2f", x, y) }

func (m *realMatch) noteCreation(o *sqftest.Object, files []string) {
	maker := slices.IndexFunc(files, func(file string) bool { return kindsByMaker[file] != "" })
	if maker < 0 {
		return
	}
	if o.Group() == nil {
		m.fresh.vehicles = append(m.fresh.vehicles, o)
		return
	}
	piece := pieceOf(kindsByMaker[files[maker]], o)
	byHcd := placedByHcd(files)
	// While it has no HC, the mission makes work on the server without asking.
	if !byHcd && !slices.Contains(files, missionsChannel) && !slices.Contains(m.fresh.asked, piece) {
		return
	}
	c := m.byGroup[o.Group()]
	// Gunners share groups.
	if c == nil || piece.kind == "static" {
		c = &creation{realPiece: piece, group: o.Group(), byHcd: byHcd}
		m.made[c.kind] = append(m.made[c.kind], c)
		m.fresh.made = append(m.fresh.made, c)
		m.byGroup[o.Group()] = c
	}
	c.units = append(c.units, o)
}

func pieceOf(kind string, unit *sqftest.Object) realPiece {
	if kind == "town" || kind == "static" {
		return realPiece{kind, spot(unit.Position[0], unit.Position[1])}
	}
	return realPiece{kind, string(unit.Group().Side)}
}

// missionsChannel is the file through which an HC gets the mission's own messages.
const missionsChannel = `Client\Functions\Client_HandlePVF.sqf`

// placedByHcd says whether work came through hcd's scripts, which also watch what comes by the mission's channel.
func placedByHcd(files []string) bool {
	return !slices.Contains(files, missionsChannel) &&
		slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, `hcd\`) })
}

// shortfall returns, for each piece that does not stand as often as it was asked for, how many are missing.
func (m *realMatch) shortfall() map[realPiece]int {
	missing := map[realPiece]int{}
	for _, p := range m.fresh.asked {
		missing[p]++
	}
	for _, c := range m.fresh.made {
		if c.stands() {
			missing[c.realPiece]--
		}
	}
	maps.DeleteFunc(missing, func(_ realPiece, n int) bool { return n == 0 })
	return missing
}

// wantEachPieceOnce also wants the mission to know of each, and no vehicle left behind by an attempt that failed.
func (m *realMatch) wantEachPieceOnce() {
	m.t.Helper()
	for p, missing := range m.shortfall() {
		if missing > 0 {
			m.t.Errorf("at %.0f s %d of the %s %s are missing", m.Time(), missing, p.kind, p.which)
		} else {
			m.t.Errorf("at %.0f s %d too many of the %s %s stand", m.Time(), -missing, p.kind, p.which)
		}
	}
	for _, c := range m.fresh.made {
		if !c.stands() {
			continue
		}
		times := m.server.Call(`_group = _this select 0; _man = _this select 1; `+timesListed[c.kind], c.group, c.units[0])
		if times != 1.0 {
			m.t.Errorf("at %.0f s the mission lists the %s %s %v times", m.Time(), c.kind, c.which, times)
		}
	}
	for _, vehicle := range m.fresh.vehicles {
		if m.server.Call(`_hull = _this select 0; alive _hull && count crew _hull == 0`, vehicle) == true {
			m.t.Errorf("at %.0f s a %s is left with no crew", m.Time(), vehicle.Class)
		}
	}
	m.fresh = unjudged{}
}

func (m *realMatch) logTotals() {
	m.t.Helper()
	for _, kind := range realKinds {
		m.t.Logf("%s: %d asked for, %d begun, %d of them placed by hcd", kind, m.asked[kind], len(m.made[kind]), countByHcd(m.made[kind]))
	}
	m.t.Logf("%.0f s played; %d pieces missing", m.Time(), len(m.shortfall()))
}
