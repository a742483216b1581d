package sqf_test

import (
	"flag"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hcd/bridge/sqf/internal/sqftest"
)

var everyError = flag.Bool("every-error", false, "put an error into each function of the scripts, and not only into some")

// wantTheMissionToPlace wants a piece of this kind to come by the mission's own channel, to the HC of its own choice.
func (m *match) wantTheMissionToPlace(kind string) {
	m.t.Helper()
	received := func() (count float64) {
		for _, hc := range m.hcs {
			count += hc.Call("count standin_received").(float64)
		}
		return count
	}
	before := received()
	m.server.Call("standin_scans = 0")
	m.delegate(kind, 2)
	m.Run(6)
	if got := received() - before; got != 1 {
		m.t.Errorf("the mission sent %v pieces of the kind %s itself, want 1", got, kind)
	}
	wantValue(m.t, m.server, "standin_scans", "1")
}

func TestAKindThatIsMadeWithNoReceiptGoesBackToTheMission(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	for _, hc := range m.hcs {
		hc.Call(`WFBE_CO_FNC_RunSidePatrol = {(_this select 1) call standin_create}`)
	}
	for range 3 {
		m.wantFailed()
		m.delegate("patrol", 4)
		m.Run(30)
	}
	m.wantFailed("kind-patrol")
	m.wantPlacing("town static team wildcard")
	wantLogged(t, m.server, 1, "3 pieces went wrong, the last made with no receipt; the mission places each patrol itself")
	m.wantTheMissionToPlace("patrol")
	m.Run(120)
	if got := m.army()["Soldier"]; got != 3*4+2 {
		t.Errorf("%d men stand, of 14", got)
	}
}

func TestAKindThatNoHCConfirmsGoesBackToTheMission(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	for _, hc := range m.hcs {
		hc.Call(`hcd_on_create = {}`)
	}
	m.delegate("town", 4, 4, 4)
	m.Run(200)
	m.wantLoad(map[int]int{2: 12})
	m.wantFailed("kind-town")
	m.wantTheMissionToPlace("town")
}

func TestAKindThatIsMadeTwiceGoesBackToTheMission(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	m.hcs[0].Call(`standin_pace = 1`)
	for range 3 {
		m.wantFailed()
		drain(m.daemon, "HC-2")
		m.handOver(`[6] call standin_team`, 3)
		m.hcs[0].Frozen = true
		m.Run(60)
		m.hcs[0].Frozen = false
		m.Run(30)
	}
	m.wantLoad(map[int]int{5: 18})
	m.wantFailed("kind-team")
	m.wantPlacing("town static patrol")
	m.wantTheMissionToPlace("team")
}

func TestAGarrisonThatTheServerCannotMakeGoesToAnHC(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	drain(m.daemon, "HC-1")
	m.server.Call(`WFBE_CO_FNC_CreateTownUnits = {[[], []]}`)
	for range 4 {
		m.delegate("town", 3, 2)
		m.Run(10)
	}
	m.wantLoad(map[int]int{4: 20})
	m.wantFailed("kind-town")
}

// tolerateErrors lets the match go on after a script error, as the game does, and returns how many there have been.
func (m *match) tolerateErrors() *int {
	var count int
	m.OnError = func(error) { count++ }
	return &count
}

// withErrorIn puts an error at the start of each function of that name.
func withErrorIn(files fstest.MapFS, function string) fstest.MapFS {
	start := regexp.MustCompile(`(?m)^\t?` + function + ` = \{`)
	for name, file := range files {
		files[name] = &fstest.MapFile{Data: start.ReplaceAll(file.Data, []byte("${0}call hcd_undefined;"))}
	}
	return files
}

// unguarded are the wrappers, what they run before they can leave the rest to a script of hcd's own, and the
// two functions that both an HC and the server's last attempt need. With an error in those two, only the kind comes back.
var unguarded = regexp.MustCompile(`^hcd_(on_create|try\w*|isOpen|isListed|wasp_(arguments|wrapped\w+|route|leave\w*|callMission|stateOf|isGuessing|\w+AndSend|watch\w*|prove|assignedTo))$`)

func TestAnErrorInHcdsScriptsCostsTheMissionNoUnit(t *testing.T) {
	t.Parallel()
	functions := []string{"hcd_serverStart", "hcd_wasp_split", "hcd_place", "hcd_dispatch", "hcd_reviewLedger", "hcd_census", "hcd_carryOut", "hcd_wasp_createCopy", "hcd_fnc_mark"}
	if *everyError {
		functions = nil
		for _, file := range mission(t) {
			for _, found := range regexp.MustCompile(`(?m)^\t?(hcd_\w+) = \{`).FindAllSubmatch(file.Data, -1) {
				functions = append(functions, string(found[1]))
			}
		}
		slices.Sort(functions)
		functions = slices.DeleteFunc(slices.Compact(functions), unguarded.MatchString)
	}
	alone := freshMatch(t, nil, withoutHcd(mission(t)), 1, 2)
	alone.Run(10)
	alone.playRounds(1, 3)
	want := alone.army()
	for _, function := range functions {
		t.Run(function, func(t *testing.T) {
			t.Parallel()
			m := freshMatch(t, startDaemon(t), withErrorIn(mission(t), function), 1, 2)
			errors := m.tolerateErrors()
			m.Run(10)
			m.playRounds(1, 3)
			for !maps.Equal(m.army(), want) && m.Time() < 500 {
				m.Run(10)
			}
			if got := m.army(); !maps.Equal(got, want) {
				t.Errorf("the units are\n%v with hcd, and\n%v without", got, want)
			}
			if *errors == 0 && !*everyError {
				t.Error("the function was never called")
			}
		})
	}
}

func TestAnErrorInHcdsScriptsIsAFailedCheck(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*match){
		"as the server places": func(m *match) { m.server.Call(`hcd_place = {call hcd_undefined}`) },
		"in the server's tick": func(m *match) {
			m.server.Call(`hcd_chores = hcd_chores + [{hcd_chores resize (count hcd_chores - 1); call hcd_undefined}]`)
		},
		"in an HC's tick": func(m *match) { m.hcs[0].Call(`hcd_reviewTasks = {call hcd_undefined}`) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := startMatch(t, startDaemon(t), 2)
			m.tolerateErrors()
			fault(m)
			m.delegate("town", 3)
			m.Run(20)
			m.wantFailed("scripts")
			m.wantPlacing("")
			m.wantFleet("HC-1 live", "HC-2 live")
			m.wantTheMissionToPlace("team")
		})
	}
}

func TestAnErrorOnAPlayersMachineLeavesTheMissionsWatchdogRunning(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]fstest.MapFS{
		"as the scripts load":  withErrorIn(mission(t), "hcd_load"),
		"as they start":        withErrorIn(mission(t), "hcd_playerStart"),
		"after they took over": withErrorIn(mission(t), "hcd_obey"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := &match{game: newGame(t, startDaemon(t), files, 1)}
			errors := m.tolerateErrors()
			player := m.join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
			m.Run(70)
			player.Call("standin_passes = 0")
			m.Run(10)
			wantValue(t, player, "standin_passes", "10")
			if *errors == 0 {
				t.Errorf("no error was met:\n%s", strings.Join(player.Log, "\n"))
			}
		})
	}
}

func TestStuckGroupsAreFoundThoughTheGameGivesNoGrid(t *testing.T) {
	t.Parallel()
	m := newWedgedMatch(t, startDaemon(t))
	errors := m.tolerateErrors()
	m.Run(1)
	m.server.Call(`hcd_gridEdges = {call hcd_undefined}`)
	m.Run(250)
	if stuck := m.stuckReport().Stuck; len(stuck) != 3 || *errors == 0 {
		t.Errorf("after %d errors, the stuck groups are %+v", *errors, stuck)
	}
	m.wantFailed()
}
