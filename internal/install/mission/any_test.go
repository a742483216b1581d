package mission

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/game/pbo"
)

// otherMission returns a fixture whose mission is not WASP Warfare.
func otherMission(t *testing.T, files ...string) *fixture {
	f := newFixture(t)
	f.Mission = filepath.Join(f.root, "MPMissions", "co10.utes")
	f.write(editorFile, "version=11;")
	for i := 0; i < len(files); i += 2 {
		f.write(files[i], files[i+1])
	}
	return f
}

func TestAnyMissionGetsTheScriptsThatWatch(t *testing.T) {
	for name, c := range map[string]struct {
		files         []string
		init, started string
	}{
		"an init file":        {[]string{"Init.SQF", "\ufeff#include \"a\"\nwaitUntil {b};"}, "Init.SQF", "\ufeff" + anyLine + "\n#include \"a\"\nwaitUntil {b};"},
		"an empty one":        {[]string{usualInit, ""}, usualInit, anyLine + "\r\n"},
		"none":                {nil, usualInit, anyLine + "\r\n" + madeByHcd + "\r\n"},
		"only the other kind": {[]string{waspInit, standInInit}, waspInit, anyLine + "\r\n" + standInInit},
	} {
		t.Run(name, func(t *testing.T) {
			f := otherMission(t, c.files...)
			original := f.snapshot()
			f.refuses(Job.Check, "not installed")
			f.succeeds(Job.Install, "hcd only watches")
			f.expectFile(c.init, c.started)
			f.expectFile("hcd/init.sqf", "watch;\n")
			f.succeeds(Job.Check)
			f.succeeds(Job.Uninstall)
			f.expectSnapshot(original)
		})
	}
}

func TestInitFileThatHcdMadeIsKeptOnceAddedTo(t *testing.T) {
	f := otherMission(t)
	f.succeeds(Job.Install)
	f.write(usualInit, anyLine+"\r\n"+madeByHcd+"\r\nmine;")
	f.succeeds(Job.Uninstall)
	f.expectFile(usualInit, madeByHcd+"\r\nmine;")
}

func TestMissionWithItsOwnAdapterGetsNoLine(t *testing.T) {
	const adapter = `call compile preprocessFileLineNumbers "hcd\core\load.sqf";`
	f := otherMission(t, usualInit, adapter)
	f.succeeds(Job.Install, "init.sqf loads hcd's core itself")
	f.expectFile(usualInit, adapter)
	f.refuses(Job.Uninstall, "remove that first")
}

func TestArma3MissionIsSentToTheAddon(t *testing.T) {
	for _, content := range []string{"version=54;", "\x00raP\x00A3_Characters_F\x00"} {
		otherMission(t, editorFile, content).refuses(Job.Install, "hcd addon install")
	}
}

func packedMission(t *testing.T, files ...string) *fixture {
	archive := pbo.New("")
	for i := 0; i < len(files); i += 2 {
		archive.Set(files[i], []byte(files[i+1]))
	}
	f := newFixture(t)
	f.Mission = filepath.Join(f.root, "[8]co10.utes.pbo")
	must(t, os.WriteFile(f.Mission, archive.Bytes(), 0o640))
	return f
}

func TestPackedMissionGoesToHcdAndBack(t *testing.T) {
	for script, files := range map[string][]string{
		"watch;\n": {editorFile, "", `Pics\a.paa`, "picture"},
		"start;\n": {"initjipcompatible.sqf", standInInit, `common\a.sqf`, waspHooks[0]},
	} {
		f := packedMission(t, files...)
		original := f.snapshot()
		f.refuses(Job.Check, "not installed", "hcd/init.sqf: missing")
		f.succeeds(Job.Install, "from its next start")
		content, err := os.ReadFile(f.Mission)
		must(t, err)
		archive, err := pbo.Read(content)
		must(t, err)
		if got, _ := archive.Get(`hcd\init.sqf`); string(got) != script {
			t.Errorf("hcd\\init.sqf is %q, want %q", got, script)
		}
		f.succeeds(Job.Check)
		f.succeeds(Job.Uninstall)
		f.expectSnapshot(original)
	}
}

func TestPBOThatMustNotChangeIsLeftAlone(t *testing.T) {
	f := packedMission(t, editorFile, "", usualInit, "start;").withGame()
	held, err := os.Open(f.Mission)
	must(t, err)
	f.refuses(Job.Install, "is in use")
	must(t, held.Close())

	signature := f.Mission + ".clan.BISIGN"
	must(t, os.WriteFile(signature, nil, 0o666))
	f.refuses(Job.Install, "is signed by "+filepath.Base(signature))
	must(t, os.Rename(signature, filepath.Join(f.root, "other.pbo.clan.bisign")))
	f.succeeds(Job.Install)

	// What changes nothing works beside a running server.
	held, err = os.Open(f.Mission)
	must(t, err)
	f.succeeds(Job.Check)
	f.succeeds(Job.Install, "already installed")
	f.refuses(Job.Uninstall, "is in use")
	must(t, held.Close())

	must(t, os.Truncate(f.Mission, 300))
	f.refuses(Job.Install, "ends too early")
	packedMission(t, "config.cpp", "").refuses(Job.Install, "is no mission")
}

func TestFilterThatKicksLetsTheVariablesThrough(t *testing.T) {
	const both = ` !="hcd_report" !="hcd_work"` + endMark
	// Without its @, each is the filter before install.
	for filter, added := range map[string]string{
		"//new\r\n5 \"kick me\"\r\n5 \"\"@ !=\"mine\" !\"a \\\"b\"\r\n": both,
		"5@ !=mine_(a|b) !AH_\n1=x  \n":                                 both,
		"\ufeff7 \"\"@":                                                 both,
		"4 \"(?!mine)\"@\n6 _@\n":                                       both,
		"5 \"\"@ !=\"hcd_report\"\n":                                    ` !="hcd_work"` + endMark,
		"5 REPORT@\n5=report\n":                                         ` !="hcd_report"` + endMark,
		"5 \"\"@ !hcd_\n":                                               "",
		"1 \"\"@\n// 5 \"\"\n":                                          "",
	} {
		f := newFixture(t).withGame()
		f.succeeds(Job.Install)
		const name = "../../game/profile/battleye/PublicVariable.txt"
		before := strings.ReplaceAll(filter, "@", "")
		f.write(name, before)
		if added != "" {
			f.refuses(Job.Check, "not up to date", "kicks HCs and players")
		}
		f.succeeds(Job.Install)
		f.expectFile(name, strings.ReplaceAll(filter, "@", added))
		f.succeeds(Job.Check)

		f.Variables = append(f.Variables, "hcd_later")
		f.succeeds(Job.Install)
		f.succeeds(Job.Uninstall)
		f.expectFile(name, before)
	}
}

func TestFilterOutsideTheGameAndFilterForScripts(t *testing.T) {
	f := newFixture(t)
	f.BattlEye = filepath.Join(f.root, "be")
	f.refuses(Job.Install, "does not exist")
	f.write("../../be/"+variableFilter, "5 work")
	f.write("../../be/"+scriptFilter, "5 PICK\n1 start\n5 other\n")
	f.succeeds(Job.Install, "for these words in hcd's scripts: PICK;")
	f.expectFile("../../be/"+variableFilter, `5 work !="hcd_work"`+endMark)
}
