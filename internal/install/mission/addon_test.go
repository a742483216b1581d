package mission

import (
	"os"
	"path/filepath"
	"testing"

	"hcd/internal/game/pbo"
)

// asAddon runs a command of the addon's on a fixture's game.
func asAddon(command func(Addon) error) func(Job) error {
	return func(j Job) error {
		return command(Addon{Files: j.AnyMission, Variables: j.Variables[:1], LibraryDirs: j.LibraryDirs, Game: j.Game, DryRun: j.DryRun, Out: j.Out})
	}
}

func arma3(t *testing.T) *fixture {
	f := newFixture(t)
	f.AnyMission = release("config.cpp", "class CfgPatches {};", "core/watch.sqf", "watch;")
	f.Game = filepath.Join(f.root, "Arma 3")
	f.write("../../Arma 3/arma3server_x64", "game")
	f.write("../../release/hcd_x64.dll", "for Windows")
	f.write("../../release/hcd_x64.so", "for Linux")
	return f
}

func TestAddonGoesInAndOut(t *testing.T) {
	f := arma3(t)
	const filter = "../../Arma 3/battleye/publicvariable.txt"
	f.write(filter, "5 \"\"\r\n")
	before := f.snapshot()
	f.refuses(asAddon(Addon.Check), "hcd addon install", "hcd.pbo: missing")
	f.DryRun = true
	f.succeeds(asAddon(Addon.Install), "add ", "Dry run")
	f.expectSnapshot(before)

	f.DryRun = false
	f.succeeds(asAddon(Addon.Install), "-serverMod=@hcd")
	f.succeeds(asAddon(Addon.Check))
	f.succeeds(asAddon(Addon.Install), "already installed")
	f.expectFile("../../Arma 3/@hcd/hcd_x64.dll", "for Windows")
	f.expectFile("../../Arma 3/@hcd/hcd_x64.so", "for Linux")
	f.expectFile(filter, `5 "" !="hcd_report"`+endMark+"\r\n")
	packed, err := os.ReadFile(filepath.Join(f.Game, "@hcd", "addons", "hcd.pbo"))
	must(t, err)
	archive, err := pbo.Read(packed)
	must(t, err)
	if script, _ := archive.Get(`core\watch.sqf`); string(script) != "watch;" || len(archive.Names()) != 2 {
		t.Errorf("the PBO has %q, and the script is %q", archive.Names(), script)
	}

	f.succeeds(asAddon(Addon.Uninstall), "Uninstalled")
	f.expectSnapshot(before)
	f.succeeds(asAddon(Addon.Uninstall), "nothing to remove")
}

func TestAddonIsUpgradedWholeOrNotAtAll(t *testing.T) {
	f := arma3(t)
	f.succeeds(asAddon(Addon.Install))
	f.write("../../Arma 3/@hcd/hcd.ini", "bridge = 127.0.0.1:7470")
	f.write("../../release/hcd_x64.so", "newer")
	f.AnyMission = release("config.cpp", "newer")
	f.refuses(asAddon(Addon.Check), "not up to date", "hcd_x64.so: not this release's", "hcd.pbo: not this release's")

	held, err := os.Open(filepath.Join(f.Game, "@hcd", "addons", "hcd.pbo"))
	must(t, err)
	f.refuses(asAddon(Addon.Install), "is in use, so nothing was changed: stop the games first; if hcd looks after them, run `hcd maintenance 20m`")
	must(t, held.Close())
	f.succeeds(asAddon(Addon.Install), "replace")
	f.succeeds(asAddon(Addon.Uninstall))
	f.expectFile("../../Arma 3/@hcd/hcd.ini", "bridge = 127.0.0.1:7470")
}

func TestAddonSaysWhatIsWrongWithAFolder(t *testing.T) {
	f := arma3(t)
	for folder, cause := range map[string]string{
		"game": "hcd mission install", "release": "holds no Arma 3 server", "nowhere": "does not exist", "Arma 3/arma3server_x64": "is a file",
	} {
		f.Game = filepath.Join(f.root, folder)
		f.refuses(asAddon(Addon.Install), cause)
	}
	f.Game = filepath.Join(f.root, "Arma 3")
	must(t, os.Remove(f.path("../../release/hcd_x64.so")))
	f.refuses(asAddon(Addon.Install), "there is no hcd_x64.so")
}
