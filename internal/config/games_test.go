package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hcd/internal/supervisor"
)

const cleanHCs = `supervisor:
  hcs:
    - name: HC-1
      start: ['C:\Arma 2\ArmA2OA.exe', -client, -mod=@a;@b, -port=2302, -name="HC-1", -password=sesame]
      env: [SteamAppId=33930]
      cpus: [4, 5]
      priority: above-normal
    - name: HC-10
      start: [launch.cmd]
      dir: games
      program: ArmA2OA.exe
  stagger: 5s
`

func TestHCsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	path := fileOf(t, cleanHCs)
	want := []supervisor.HC{{
		Name: "HC-1", Entry: supervisor.Entry{Start: []string{`C:\Arma 2\ArmA2OA.exe`, "-client", "-mod=@a;@b", "-port=2302", `-name="HC-1"`, "-password=sesame"},
			Env: []string{"SteamAppId=33930"}, CPUs: []int{4, 5}, Priority: "above-normal"},
	}, {Name: "HC-10", Entry: supervisor.Entry{Start: []string{"launch.cmd"}, Dir: filepath.Join(filepath.Dir(path), "games"), Program: "ArmA2OA.exe"}}}
	if !filepath.IsAbs(want[0].Start[0]) {
		want[0].Dir = filepath.Dir(path)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanHCs, "\n", "\r\n"))
	texts := []string{cleanHCs, utf16, "```yaml\n" + cleanHCs + "```\n", strings.ReplaceAll(cleanHCs, ": ", ":\u00a0"), "\uFEFF" + strings.ReplaceAll(cleanHCs, "\n", "  \r\n\r\n"), strings.ReplaceAll(cleanHCs, "\n    ", "\n  ")}
	for _, change := range [][2]string{
		{"name: HC-1\n", "Name: 'HC-1' # the first\n"}, {"[4, 5]", "4-5"}, {"[4, 5]", "4, 5"}, {"cpus", "CPUs"}, {"above-normal", "AboveNormal"}, {"above-normal", "Above Normal"},
		{"[SteamAppId=33930]", "SteamAppId=33930"}, {"[SteamAppId=33930]", "{SteamAppId: 33930}"}, {"[launch.cmd]", "launch.cmd"}, {"[launch.cmd]", "\n        - launch.cmd"},
		{"-port=2302, ", "-port=2302,\n        "}, {`'C:\Arma 2\ArmA2OA.exe'`, `C:\Arma 2\ArmA2OA.exe`}, {"      dir", "      cpus:\n      dir"},
	} {
		texts = append(texts, strings.Replace(cleanHCs, change[0], change[1], 1))
	}
	for _, text := range texts {
		if got := mustLoad(t, save(t, path, text)).Supervisor.HCs; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives\n%s", text, formatHCs(got))
		}
	}
}

func TestABadHCIsNamedWithItsLineAndNoPassword(t *testing.T) {
	for _, c := range []struct {
		from, to string
		line     int
		want     string
	}{
		{"name: HC-10", "name: HC-1", 8, "already listed on line 3"},
		{"name: HC-10", "name:", 8, "name is missing"},
		{"      start: [launch.cmd]\n", "", 8, "start is missing"},
		{`-name="HC-1"`, "-name=HC-10", 4, "has -name=HC-10, but this entry is for HC-1"},
		{`-name="HC-1", `, "", 4, "lacks the argument -name=HC-1"},
		{"      program: ArmA2OA.exe\n", "", 9, "add `program: ArmA2OA.exe`"},
		{"[launch.cmd]", "game.exe -password=sesame -name=HC-10", 9, "start is a list"},
		{"[launch.cmd]", "[game, -password=sesame: x]", 9, "start takes one plain value"},
		{"[launch.cmd]", `["C:\new\launch.cmd"]`, 9, "backslash"},
		{"[launch.cmd]", "[‘launch.cmd’]", 9, "curly quotes"},
		{"[SteamAppId=33930]", "[sesame]", 5, "NAME=value"},
		{"[4, 5]", "0x30", 6, "no mask"},
		{"[4, 5]", "[64]", 6, "from 0 to 63"},
		{"above-normal", "realtime", 7, "not one of idle"},
		{"priority", "priorty", 7, "did you mean priority?"},
		{"priority: above-normal", "kill_after: 1m", 7, "is for all HCs"},
		{"dir: games", "dir: '%Games%'", 10, "not expanded"},
		{"    - name: HC-10", "      name: HC-10", 8, "lack its dash"},
		{"    - name: HC-10\n", "    - -password=sesame\n    - name: HC-10\n", 8, "an entry is"},
		{"    - name: HC-10\n", "    - {name: A, start: a, -password=sesame}\n    - name: HC-10\n", 8, "square brackets"},
		{"  hcs:\n", "  hcs:\n   all:\n", 3, "is a list"},
		{"  hcs:\n", "  hcs:\n" + strings.Repeat("    - name: A\n", 31), 3, "the limit is 32"},
		{"stagger: 5s", "kill_after: 0s", 12, "above zero"},
	} {
		path := fileOf(t, strings.Replace(cleanHCs, c.from, c.to, 1))
		_, err := Load(flagsOf(t, "--config", path), ForSupervisor)
		wantError(t, err, fmt.Sprintf("%s:%d: ", path, c.line))
		if wantError(t, err, c.want); strings.Contains(fmt.Sprint(err), "sesame") {
			t.Errorf("the password is in %q", err)
		}
	}
}

func TestOnlyTheFileNamesAProgramAndNoPasswordIsShown(t *testing.T) {
	path := fileOf(t, cleanHCs)
	c := mustLoad(t, path)
	if shown := fmt.Sprintf("%v %+v", c.Values(), c.Supervisor); strings.Contains(shown, "sesame") || !strings.Contains(shown, "-password=(hidden)") {
		t.Errorf("it shows %s", shown)
	}
	t.Setenv("HCD_SUPERVISOR_HCS", "game")
	_, err := Load(flagsOf(t, "--config", path), ForSupervisor)
	wantError(t, err, "only the file can list HCs")
}

func TestAddingHCsKeepsTheRestOfTheFile(t *testing.T) {
	added := supervisor.HC{Name: "it's 2", Entry: supervisor.Entry{Start: []string{"/a b/game", "-mod=a,b", "", "-name=it's 2"}, Dir: t.TempDir(), Env: []string{"A=#"}, CPUs: []int{0, 1}, Priority: "high"}}
	server := supervisor.NewServer(supervisor.Entry{Start: []string{"/a b/server", "-port=2402"}, Dir: t.TempDir()})
	for _, text := range []string{
		"", "# mine\nname: box", "supervisor:\nname: box\n", "supervisor: # mine\n\n    stagger: 5s\n", "supervisor:\n  hcs: []\n", read(t, "../../configs/server.yaml"),
		cleanHCs, strings.ReplaceAll(cleanHCs, "\n    ", "\n  "),
	} {
		path := fileOf(t, text)
		before := mustLoad(t, path)
		if err := before.AddGames(server, []supervisor.HC{added}); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		after := mustLoad(t, path)
		if hcs := after.Supervisor.HCs; !reflect.DeepEqual(hcs, append(before.Supervisor.HCs, added)) || strings.Count(read(t, path), "#") != strings.Count(text, "#")+1 {
			t.Errorf("%q became\n%s", text, read(t, path))
		}
		if !reflect.DeepEqual(after.Supervisor.Server, server) {
			t.Errorf("%q became\n%s", text, read(t, path))
		}
		after.Supervisor.Server = nil
		after.Supervisor.HCs = before.Supervisor.HCs
		sameSettings(t, after, before)
	}
	text := "supervisor: {hcs: [{name: A, start: [a, -name=A]}]}\n"
	path := fileOf(t, text)
	if wantError(t, mustLoad(t, path).AddGames(nil, []supervisor.HC{added}), "in an editor"); read(t, path) != text {
		t.Error("a file that could not be edited was changed")
	}
}

const cleanServer = `supervisor:
  server:
    start: ['C:\Arma\arma2oaserver.exe', -port=2402, -config=server.cfg, -autoInit, -password=sesame]
    port: 2402
    query: 127.0.0.1:2403
    log: srv/arma2oaserver.RPT
    start_within: 20m
    kill_after: 4m
    hcs_after: 0s
    restart_at: ['04:00', 'sun 12:00']
    restart_within: 1h
    restart_after_match: true
    before_start: [C:\Arma\next-map.cmd]
    after_start: [schtasks, /Run, /TN, DismissACR]
    keep_logs: 7
  stable_after: 5m
`

func TestTheServerReadsTheSameHoweverItIsTyped(t *testing.T) {
	path := fileOf(t, cleanServer)
	c := mustLoad(t, path)
	want := c.Supervisor.Server
	const shown = "-password=(hidden); start_within 20m0s; kill_after 4m0s; hcs_after 0s; restart_at [04:00 sun 12:00]; restart_within 1h0m0s; restart_after_match true; keep_logs 7"
	if values := fmt.Sprintf("%v %+v", c.Values(), c.Supervisor); !strings.Contains(values, shown) || strings.Contains(values, "sesame") {
		t.Errorf("it shows %s", values)
	}
	if want.Log != filepath.Join(filepath.Dir(path), "srv", "arma2oaserver.RPT") || want.Query != "127.0.0.1:2403" || len(want.BeforeStart) != 1 || len(want.AfterStart) != 4 {
		t.Errorf("it reads %#v", want)
	}
	for _, change := range [][2]string{
		{"['04:00', 'sun 12:00']", "4:00, Sunday 12:00"}, {"['04:00', 'sun 12:00']", "[04:00, SUN  12:00]"}, {"true", "yes"},
		{"start_within", "Start-Within"}, {`[C:\Arma\next-map.cmd]`, `C:\Arma\next-map.cmd`}, {"\n", "\r\n"},
	} {
		if got := mustLoad(t, save(t, path, strings.ReplaceAll(cleanServer, change[0], change[1]))).Supervisor.Server; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %#v", change[1], got)
		}
	}
	t.Setenv("HCD_SUPERVISOR_SERVER", "game")
	_, err := Load(flagsOf(t, "--config", path), ForSupervisor)
	wantError(t, err, "only the file can name the game server")
}

func TestABadServerIsNamedWithItsLineAndNoPassword(t *testing.T) {
	for _, c := range []struct {
		from, to string
		line     int
		want     string
	}{
		{"-autoInit", "-client", 3, "starts an HC"},
		{"arma2oaserver.exe'", "server.cmd'", 3, "add `program: arma2oaserver.exe`"},
		{"port: 2402", "port: 2302", 4, "start has -port=2402"},
		{"127.0.0.1:2403", "2403", 5, "an address and a port"},
		{"20m", "20", 7, "has no unit"},
		{"kill_after: 4m", "kill_after: 0s", 8, "above zero"},
		{"sun 12:00", "sun 25:00", 10, "24-hour clock"},
		{"sun 12:00", "4 am", 10, "24-hour clock"},
		{"keep_logs", "keep_log", 15, "did you mean keep_logs?"},
		{"  stable_after", "    stable_after", 16, "indent it"},
	} {
		path := fileOf(t, strings.Replace(cleanServer, c.from, c.to, 1))
		_, err := Load(flagsOf(t, "--config", path), ForSupervisor)
		wantError(t, err, fmt.Sprintf("%s:%d: ", path, c.line))
		if wantError(t, err, c.want); strings.Contains(fmt.Sprint(err), "sesame") {
			t.Errorf("the password is in %q", err)
		}
	}
}
