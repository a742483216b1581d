package test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"hcd/bridge/sqf"
	"hcd/internal/testkit/agenttest"
)

const missionDir = "My Missions/[8-2hc]Stand In.utes"

// A desk is an operator's folder, with an unpacked release, a game and a mission.
type desk struct {
	t    *testing.T
	root string
}

// newDesk must come before t.Parallel: Linux will not run a new copy of a program
// while a process that another test is starting holds it open.
func newDesk(t *testing.T) desk {
	program, err := os.ReadFile(agenttest.Program(t))
	if err != nil {
		t.Fatal(err)
	}
	d := desk{t, t.TempDir()}
	if err := os.CopyFS(d.root, fstest.MapFS{
		"release/hcd.exe":                     {Data: program, Mode: 0o755},
		"release/hcd.dll":                     {Data: []byte("the library")},
		"Arma 2/arma2oaserver.exe":            {},
		"[55]warfarev2.tavi/Common/Init.sqf":  {},
		"war.utes.pbo":                        {},
		missionDir + "/Common.sqf":            {Data: []byte("WFBE_CO_FNC_SendToClient = {};")},
		missionDir + "/initJIPCompatible.sqf": {Data: []byte("isHeadLessClient = call StandIn_Probe;\r\nStandIn_Ready = true;\r\n")},
	}); err != nil {
		t.Fatal(err)
	}
	return d
}

// run checks the exit code and the output of an `hcd mission` command.
func (d desk) run(code int, says string, arguments ...string) {
	d.t.Helper()
	cmd := exec.Command(filepath.Join(d.root, "release", "hcd.exe"), append([]string{"mission"}, arguments...)...)
	cmd.Dir = d.root
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), says) {
		d.t.Fatalf("hcd mission %q: %v, want exit code %d and %q in:\n%s", arguments, err, code, says, output)
	}
}

// files returns the content of all but the program. Folders are there too, as empty files.
func (d desk) files() map[string]string { return contents(d.t, os.DirFS(d.root)) }

func contents(t *testing.T, root fs.FS) map[string]string {
	all := map[string]string{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() && entry.Name() != "hcd.exe" {
			content, err = fs.ReadFile(root, name)
		}
		all[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (d desk) expect(when string, want map[string]string) {
	d.t.Helper()
	if got := d.files(); !maps.Equal(got, want) {
		d.t.Fatalf("%s, the files are %.80q, want %.80q", when, got, want)
	}
}

func TestMissionGoesToHcdAndBack(t *testing.T) {
	d := newDesk(t)
	t.Parallel()
	original := d.files()
	d.run(1, "does not start hcd", "check", missionDir)
	d.run(0, "Dry run", "install", "--dry-run", missionDir, "--game", "Arma 2")
	d.expect("after a dry run", original)

	d.run(0, "Installed", "install", missionDir)
	installed := d.files()
	for name, shipped := range contents(t, sqf.WASP) {
		if name != "." && installed[missionDir+"/hcd/"+name] != shipped {
			t.Errorf("%s is not as shipped", name)
		}
	}
	if init := installed[missionDir+"/initJIPCompatible.sqf"]; !strings.Contains(init, "\"hcd\\init.sqf\";\r\nStandIn_Ready") {
		t.Errorf("the mission starts with %q", init)
	}
	d.run(0, "up to date", "check", strings.ToLower(missionDir))

	d.run(1, "hcd.dll: missing", "check", missionDir, "--game", "Arma 2")
	d.run(0, "Installed", "install", missionDir, "--game", "Arma 2")
	installed["Arma 2/hcd.dll"] = "the library"
	d.run(0, "up to date", "check", missionDir, "--game", "Arma 2")
	d.run(0, "already installed", "install", missionDir, "--game", `Arma 2"`)
	d.run(0, "remove  hcd/init.sqf", "uninstall", missionDir, "--game", "Arma 2", "--dry-run")
	d.expect("once installed", installed)

	d.run(0, "Uninstalled", "uninstall", missionDir, "--game", "Arma 2")
	d.expect("after uninstall", original)
}

func TestMissionMistakesChangeNothing(t *testing.T) {
	d := newDesk(t)
	t.Parallel()
	original := d.files()
	for says, arguments := range map[string][]string{
		"is damaged":                        {"install", "war.utes.pbo"},
		"has no mission.sqm":                {"install", "Arma 2"},
		"holds only a part of WASP Warfare": {"install", "[55]warfarev2.tavi"},
		// These three are what Windows makes of a quoted folder that ends in a backslash.
		`Stand In.utes\" ends in a backslash`: {"install", missionDir + `" --game Arma`, "2"},
		`utes\" ends in a backslash`:          {"install", missionDir + `" --dry-run`},
		`"Arma 2\" ends in a backslash`:       {"install", missionDir, "--game", `Arma 2" --dry-run`},
		"Stand In.utes":                       {"install", "My Missions"},
		"Usage: hcd mission install MISSION":  {"install"},
		"put it in quotes":                    append([]string{"install"}, strings.Fields(missionDir)...),
		`"instal"`:                            {"instal", missionDir},
		"--game is empty":                     {"install", missionDir, "--game", ""},
		"--game: Arma 3 does not exist":       {"install", missionDir, "--game", "Arma 3"},
		"unknown flag: --force":               {"check", missionDir, "--force"},
	} {
		d.run(1, says, arguments...)
	}
	d.expect("after the mistakes", original)
}
