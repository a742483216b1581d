package sqf_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"hcd/bridge/sqf/internal/sqftest"
)

func manual(t *testing.T) string {
	text, err := os.ReadFile("../../docs/missions.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// manualsMission returns a mission of the core and one of the manual's adapters, counted from 0.
func manualsMission(t *testing.T, example int) fstest.MapFS {
	adapter := regexp.MustCompile("(?s)```sqf(.*?)```").FindAllStringSubmatch(manual(t), -1)[example][1]
	files := fstest.MapFS{"initjipcompatible.sqf": {Data: []byte(adapter)}}
	for name, file := range mission(t) {
		if strings.HasPrefix(name, "hcd/core/") {
			files[name] = file
		}
	}
	return files
}

func TestTheManualsLedgerWorksWithTheCoreAlone(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), manualsMission(t, 0), 1, 2)
	for _, machine := range append(m.hcs, m.server) {
		machine.Call(`my_patrols = 0; my_patrol = {my_patrols = my_patrols + 1}`)
	}
	const twice = `for "_i" from 1 to 2 do {[["Soldier", "Soldier"], [0, 0, 0]] call my_delegate}`
	m.Run(5)
	m.server.Call(twice)
	m.Run(2)
	m.server.Call(twice)
	m.disconnect(m.hcs[0])
	m.Run(10)
	m.wantLoad(map[int]int{2: 2, 5: 6})
	wantValue(t, m.server, "my_patrols", "1")
	m.daemon.stop()
	m.server.Call(twice)
	m.Run(1)
	m.wantLoad(map[int]int{2: 6, 5: 6})
}

func TestTheManualsAdapterWorksWithTheCoreAlone(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), manualsMission(t, 1), 1, 2)
	player := m.join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	delegateTwice := func() {
		m.server.Call(`for "_i" from 1 to 2 do {[["Soldier", "Soldier"], [0, 0, 0]] call my_delegate}`)
		m.Run(2)
	}
	m.Run(5)
	delegateTwice()
	m.wantFleet("HC-1 live", "HC-2 live")
	player.Call(`[player, "recover"] call hcd_fnc_addAction`)
	player.Choose("Recover")
	m.Run(1)

	m.daemon.stop()
	delegateTwice()
	m.wantLoad(map[int]int{2: 4, 4: 2, 5: 2})
	player.Choose("Recover")
	m.Run(2)
	if got := strings.Join(player.Chat, " "); got != "You have no AI to recover. hcd is not running on this computer." {
		t.Errorf("the player was told: %s", got)
	}
}

func TestACallbackMayLoop(t *testing.T) {
	t.Parallel()
	m := newMatch(t, nil, mission(t), 1, 0)
	m.Run(0.2)
	m.server.Call(`hcd_on_serverReady = {{true} forEach [1, 2]}`)
	m.Run(5)
	wantLogged(t, m.server, 1, "server started")
}

func TestTheManualNamesEveryPublicFunctionAndNoOther(t *testing.T) {
	t.Parallel()
	var core string
	for name, file := range mission(t) {
		if strings.HasPrefix(name, "hcd/core/") {
			core += string(file.Data)
		}
	}
	public := regexp.MustCompile(`hcd_(fnc|on)_\w+`)
	pages := manual(t)
	for _, pair := range [][2]string{{core, pages}, {pages, core}} {
		for _, name := range public.FindAllString(pair[0], -1) {
			if !strings.Contains(pair[1], name) {
				t.Errorf("%s is in only one of the core and the manual", name)
			}
		}
	}
}

// All scripts share one namespace, in which case does not count. A public variable overwrites whatever has its name.
func TestNoNameHasTwoMeanings(t *testing.T) {
	t.Parallel()
	var scripts string
	for name, file := range mission(t) {
		if strings.HasPrefix(name, "hcd/") {
			scripts += strings.ToLower(string(file.Data))
		}
	}
	meanings := map[string]int{}
	for _, defined := range regexp.MustCompile(`(?m)^(hcd_\w+) = `).FindAllStringSubmatch(scripts, -1) {
		meanings[defined[1]]++
	}
	sent := regexp.MustCompile(`publicvariable\w* "(\w+)"`).FindAllStringSubmatch(scripts, -1)
	for _, name := range sent {
		if meanings[name[1]] > 0 {
			t.Errorf("the public variable %s overwrites something else of that name", name[1])
		}
	}
	// These are defaults that another file replaces, lists that files add to, or differ by the machine's role.
	meantTwice := regexp.MustCompile(`^hcd_(on_\w+|fnc_mark|fnc_confirm|on[a-z]+|carriedout|passon|groupprefix|chores|rechecks|checklisteners|rulelisteners|roles|kinds|match|loaded|wasp_hooks)$`)
	for name, count := range meanings {
		if count > 1 && !meantTwice.MatchString(name) {
			t.Errorf("%s is defined %d times", name, count)
		}
	}
	if len(meanings) == 0 || len(sent) == 0 {
		t.Errorf("found %d definitions and %d public variables", len(meanings), len(sent))
	}
}
