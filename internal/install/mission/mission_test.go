package mission

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

const standInInit = "isHeadLessClient = false;\r\nisHeadLessClient = call StandIn_Probe;\r\nexecVM \"Common\\Start.sqf\";\r\n"

func release(files ...string) fs.FS {
	scripts := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		scripts[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return scripts
}

// A fixture is a stand-in mission, with a game's folder and a release's folder beside it.
type fixture struct {
	Job
	t    *testing.T
	root string
	out  strings.Builder
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, root: t.TempDir()}
	f.Job = Job{
		Mission: filepath.Join(f.root, "My Missions", "[8-2hc]Stand In.utes"),
		Release: Release{
			WASP:        release("init.sqf", "start;\n", "core/Pick.sqf", "pick;\n"),
			AnyMission:  release("init.sqf", "watch;\n"),
			Variables:   []string{"hcd_report", "hcd_work"},
			LibraryDirs: []string{filepath.Join(f.root, "nowhere"), filepath.Join(f.root, "release")},
		},
		Out: &f.out,
	}
	f.write(waspInit, standInInit)
	f.write("Common/Start.sqf", strings.Join(waspHooks, " = {};\n"))
	f.write("../../release/hcd.dll", "new library")
	f.write("../../game/ArmA2OAServer.exe", "game")
	return f
}

const gameLibrary = "../../game/hcd.dll"

func (f *fixture) withGame() *fixture {
	f.Game = filepath.Join(f.root, "game")
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.Mission, name) }

func (f *fixture) write(name, content string) {
	f.t.Helper()
	must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	must(f.t, os.WriteFile(f.path(name), []byte(content), 0o666))
}

func (f *fixture) expectFile(name, want string) {
	f.t.Helper()
	if got, err := os.ReadFile(f.path(name)); err != nil || string(got) != want {
		f.t.Errorf("%s is %q, %v; want %q", name, got, err, want)
	}
}

// snapshot has every file and folder of the fixture, with its permissions and content.
func (f *fixture) snapshot() map[string]string {
	all := map[string]string{}
	must(f.t, filepath.Walk(f.root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			all[path] = info.Mode().String() + " " + string(content)
		}
		return err
	}))
	return all
}

func (f *fixture) expectSnapshot(want map[string]string) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.snapshot()); diff != "" {
		f.t.Errorf("the files differ (-want +got):\n%s", diff)
	}
}

func (f *fixture) expectOutput(parts ...string) {
	f.t.Helper()
	for _, part := range parts {
		if !strings.Contains(f.out.String(), part) {
			f.t.Errorf("the output lacks %q:\n%s", part, &f.out)
		}
	}
}

func (f *fixture) succeeds(command func(Job) error, output ...string) {
	f.t.Helper()
	f.out.Reset()
	must(f.t, command(f.Job))
	f.expectOutput(output...)
}

// refuses checks that the command fails with the cause, and changes nothing.
func (f *fixture) refuses(command func(Job) error, cause string, output ...string) {
	f.t.Helper()
	f.out.Reset()
	before := f.snapshot()
	if err := command(f.Job); err == nil || !strings.Contains(err.Error(), cause) {
		f.t.Errorf("the error is %v, want one with %q", err, cause)
	}
	f.expectSnapshot(before)
	f.expectOutput(output...)
}

func TestInstallCheckUninstall(t *testing.T) {
	f := newFixture(t).withGame()
	original := f.snapshot()
	f.refuses(Job.Check, "run hcd mission install", "hcd/init.sqf: missing", "hcd.dll: missing", waspInit+": does not start hcd")

	f.succeeds(Job.Install, "add     hcd/core/Pick.sqf\n", "edit    initJIPCompatible.sqf: line 3 starts hcd\n", "Installed.")
	if strings.Contains(f.out.String(), "note:") {
		t.Errorf("a sound mission got a note:\n%s", &f.out)
	}
	f.expectFile(waspInit, strings.Replace(standInInit, "execVM", `[] call compile preprocessFileLineNumbers "hcd\init.sqf";`+"\r\nexecVM", 1))
	f.expectFile("hcd/core/Pick.sqf", "pick;\n")
	f.expectFile(gameLibrary, "new library")
	installed := f.snapshot()
	if added := len(installed) - len(original); added != 6 {
		t.Errorf("install added %d entries, want two folders, two scripts, the receipt and the DLL", added)
	}
	if got, want := installed[f.path("hcd/init.sqf")][:10], original[f.path(waspInit)][:10]; got != want {
		t.Errorf("a new script has permissions %s, want the usual %s", got, want)
	}

	f.succeeds(Job.Check, "up to date")
	f.succeeds(Job.Install, "already installed")
	f.expectSnapshot(installed)

	f.succeeds(Job.Uninstall, "remove  hcd/init.sqf\n", "Uninstalled.")
	f.expectSnapshot(original)
	f.succeeds(Job.Uninstall, "nothing to remove")
}

func TestDryRunPrintsThePlanAndChangesNothing(t *testing.T) {
	f := newFixture(t).withGame()
	for _, command := range []func(Job) error{Job.Install, Job.Uninstall} {
		before := f.snapshot()
		f.DryRun = true
		f.succeeds(command, "hcd/init.sqf", waspInit)
		f.expectSnapshot(before)
		planned, isDry := strings.CutSuffix(f.out.String(), "Dry run: nothing was changed.\n")
		if !isDry {
			t.Errorf("the output does not say that it was a dry run:\n%s", planned)
		}
		f.DryRun = false
		f.succeeds(command, planned)
	}
}

func TestFailureAtAnyStepChangesNothing(t *testing.T) {
	f := newFixture(t).withGame()
	expectAllOrNothing := func(makePlan func(Job) (*plan, error)) {
		t.Helper()
		p, err := makePlan(f.Job)
		must(t, err)
		writes, err := p.writes()
		must(t, err)
		for _, failing := range writes {
			f.refuses(func(Job) error {
				return applyAll(writes, func(c change) error {
					if c.name == failing.name {
						return errors.New("disk full")
					}
					return c.apply()
				})
			}, "disk full; nothing was changed")
		}
		must(t, applyAll(writes, change.apply))
	}
	expectAllOrNothing(Job.planInstall)
	f.WASP = release("init.sqf", "restart;\n", "wasp/deep/hooks.sqf", "")
	f.write("../../release/hcd.dll", "newer library")
	expectAllOrNothing(Job.planInstall)
	expectAllOrNothing(Job.planUninstall)
}

func TestInstallFinishesWhatAPowerCutLeft(t *testing.T) {
	f := newFixture(t)
	f.write("hcd/core/Pick.sqf", "pick;\n")
	f.write("hcd/init.sqf", "")
	f.succeeds(Job.Install)
	f.expectFile("hcd/init.sqf", "start;\n")
	f.succeeds(Job.Check)
}

func TestFileInTheWayOfAScriptChangesNothing(t *testing.T) {
	f := newFixture(t).withGame()
	f.write("hcd/core", "a file")
	f.refuses(Job.Install, "cannot change "+f.path("hcd/core/Pick.sqf"))
}

func TestAnotherReleaseIsReplacedOrRemoved(t *testing.T) {
	next := release("init.sqf", "restart;\n", "new.sqf", "new;\n")
	f := newFixture(t)
	first := f.WASP
	original := f.snapshot()
	f.WASP = next
	f.succeeds(Job.Install)
	fresh := f.snapshot()
	f.WASP = first
	f.succeeds(Job.Uninstall)
	f.expectSnapshot(original)

	f.succeeds(Job.Install)
	f.WASP = next
	f.refuses(Job.Check, "not up to date", "hcd/init.sqf: from another release")
	f.succeeds(Job.Install, "replace hcd/init.sqf", "remove  hcd/core/Pick.sqf")
	f.expectSnapshot(fresh)
}

func TestLaterEditsAreKept(t *testing.T) {
	f := newFixture(t)
	f.succeeds(Job.Install)
	installed, err := os.ReadFile(f.path(waspInit))
	must(t, err)
	f.write(waspInit, "first;\r\n"+string(installed)+"last;")
	f.write("hcd/mine.sqf", "mine")
	f.succeeds(Job.Check)

	f.write("hcd/init.sqf", "tuned")
	f.refuses(Job.Check, "install --force", "hcd/init.sqf: edited")
	f.refuses(Job.Install, "hcd/init.sqf: not as hcd installed it")
	f.succeeds(Job.Uninstall, "hcd/init.sqf is kept, since it was edited", "hcd/mine.sqf is kept")
	f.expectFile(waspInit, "first;\r\n"+standInInit+"last;")
	f.expectFile("hcd/init.sqf", "tuned")

	f.Force = true
	f.succeeds(Job.Install)
	f.expectFile("hcd/init.sqf", "start;\n")
	f.write("hcd/init.sqf", "tuned")
	f.succeeds(Job.Uninstall, "remove  hcd/init.sqf")
	f.expectFile("hcd/mine.sqf", "mine")
}

func TestCheckoutWithOtherLineEndsIsNoEdit(t *testing.T) {
	f := newFixture(t)
	original := f.snapshot()
	f.succeeds(Job.Install)
	for _, name := range []string{"hcd/init.sqf", receiptName} {
		content, err := os.ReadFile(f.path(name))
		must(t, err)
		f.write(name, strings.ReplaceAll(string(content), "\n", "\r\n"))
	}
	f.succeeds(Job.Check)
	f.WASP = release("init.sqf", "restart;\n")
	f.succeeds(Job.Uninstall)
	f.expectSnapshot(original)
}

func TestPathsAsTypedAndAsToolsLeaveThem(t *testing.T) {
	f := newFixture(t)
	must(t, os.Rename(f.path(waspInit), f.path(strings.ToLower(waspInit))))
	original := f.snapshot()
	f.succeeds(Job.Install)
	must(t, os.Rename(f.path("hcd/core/Pick.sqf"), f.path("hcd/core/pick.sqf")))
	must(t, os.Rename(f.path("hcd"), f.path("HCD")))

	dir := f.Mission
	for _, f.Mission = range []string{dir + string(filepath.Separator), dir + `"`, filepath.Join(f.root, "my missions", "[8-2HC]stand in.UTES")} {
		f.succeeds(Job.Check)
	}
	t.Chdir(dir)
	f.Mission = "."
	f.succeeds(Job.Uninstall)
	f.expectSnapshot(original)
}

func TestLinkedInitFileStaysALinkWithItsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making a link takes a privilege")
	}
	f := newFixture(t)
	must(t, os.Rename(f.path(waspInit), f.path("../linked.sqf")))
	must(t, os.Chmod(f.path("../linked.sqf"), 0o640))
	must(t, os.Symlink("../linked.sqf", f.path(waspInit)))
	original := f.snapshot()
	f.succeeds(Job.Install)
	f.succeeds(Job.Uninstall)
	f.expectSnapshot(original)
}

func TestWrongFolderSaysWhatToDo(t *testing.T) {
	f := newFixture(t)
	mission := f.Mission
	f.write("../../MPMissions/war.utes.PBO", "packed")
	f.write("../../other/init.sqf", "other")
	f.write("../../blocked/"+waspInit, standInInit)
	f.write("../../blocked/hcd", "a file")
	for name, want := range map[string]string{
		"MPMissions/war.utes.PBO": "is damaged, and was left as it is",
		"MPMissions":              "war.utes.PBO",
		"other":                   "has no mission.sqm",
		"other/init.sqf":          "is a file, but no .pbo",
		"absent":                  "absent does not exist",
		"blocked":                 "hcd needs that name for its folder",
		".":                       "\n  " + mission,
	} {
		f.Mission = filepath.Join(f.root, name)
		for _, command := range []func(Job) error{Job.Install, Job.Uninstall, Job.Check} {
			f.refuses(command, want)
		}
	}
	f.Mission = ""
	f.refuses(Job.Install, "name is empty")
}

func TestMissingHookIsNamed(t *testing.T) {
	f := newFixture(t)
	f.WASP = release("init.sqf", waspHooks[0]) // hcd's own use of a name is no sign of it.
	f.write("Common/Start.sqf", strings.ToUpper(strings.Join(waspHooks[1:], " = {};\n")))
	f.succeeds(Job.Install, "this mission has no "+waspHooks[0]+";")
	f.succeeds(Job.Check, "this mission has no "+waspHooks[0]+";")
}

func TestGameFolder(t *testing.T) {
	f := newFixture(t).withGame()
	f.write("../../game/HCD.DLL", "old library")
	f.write("../../game/hcd.ini", "settings")
	f.refuses(Job.Check, "not up to date", "not this release's")
	f.succeeds(Job.Install)
	f.expectFile("../../game/HCD.DLL", "new library")
	f.succeeds(Job.Uninstall)
	f.expectFile("../../game/hcd.ini", "settings")

	f.Game = filepath.Join(f.root, "release")
	f.succeeds(Job.Install, "has no arma2oa*.exe")
	f.succeeds(Job.Uninstall, "the release's own copy")
	f.expectFile("../../release/hcd.dll", "new library")

	f.Game = filepath.Join(f.root, "absent")
	f.refuses(Job.Install, "absent does not exist")
	f.Game = filepath.Join(f.root, "game", "ArmA2OAServer.exe")
	f.refuses(Job.Install, "give the folder")
	f.withGame().LibraryDirs = []string{f.root}
	f.refuses(Job.Install, "there is no hcd.dll in "+f.root)
}
