package game

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadsCommandLinesAsPeopleQuoteThem(t *testing.T) {
	for line, want := range map[string]Command{
		`"C:\Arma 2\arma2oaserver.exe"  -port=2402 "-config=C:\my srv\s.cfg" "-profiles=C:\my srv\" -AUTOINIT`: {
			Program: `C:\Arma 2\arma2oaserver.exe`, Game: Arma2OA, Role: Server, Port: 2402, Config: `C:\my srv\s.cfg`, Profiles: `C:\my srv\`, AutoInit: true,
		},
		`ArmA2OA.exe -client -connect=127.0.0.1 -name="HC 1" -password=x`: {Program: "ArmA2OA.exe", Game: Arma2OA, Role: HC, Name: "HC 1", Connect: "127.0.0.1"},
		`ArmA2OA.exe -name=Me -port=99999`:                                {Program: "ArmA2OA.exe", Game: Arma2OA, Role: Player, Name: "Me"},
		`ArmA2OA.exe -server`:                                             {Program: "ArmA2OA.exe", Game: Arma2OA, Role: Server},
		`arma2oaserver_2.exe`:                                             {Program: "arma2oaserver_2.exe", Game: Arma2OA, Role: Server},
		`./arma3server_x64 -serverMod=@a;@hcd`:                            {Program: "./arma3server_x64", Game: Arma3, Role: Server, ServerMods: []string{"@a", "@hcd"}},
		`./arma3server_x64 -client`:                                       {Program: "./arma3server_x64", Game: Arma3, Role: HC},
		`arma3launcher.exe -port=1`:                                       {Program: "arma3launcher.exe", Port: 1},
		``:                                                                {},
	} {
		if diff := cmp.Diff(want, ReadCommand(SplitCommand(line))); diff != "" {
			t.Errorf("%s:\n%s", line, diff)
		}
	}
	if got := ReadCommand([]string{"arma2oa", `-name="HC 1"`, `"-port=2402"`}); got.Name != "HC 1" || got.Port != 2402 {
		t.Errorf("quotes that a shell left in: %+v", got)
	}
}

func TestFindsTheLog(t *testing.T) {
	root := t.TempDir()
	for _, c := range []struct{ line, appData, want string }{
		{"arma2oaserver.exe", "data", filepath.Join("data", "ArmA 2 OA")},
		{"arma3server_x64.exe", "data", filepath.Join("data", "Arma 3")},
		{"arma3server_x64", "", ""},
		{"arma2oaserver.exe -profiles=srv", "data", filepath.Join("game", "srv")},
		{`arma2oaserver.exe "-profiles=` + root + `"`, "data", root},
	} {
		if got := ReadCommand(SplitCommand(c.line)).LogFolder("game", c.appData); got != c.want {
			t.Errorf("%s: %q, want %q", c.line, got, c.want)
		}
	}

	files := []string{"arma2oaserver.RPT", "arma2oaserver_old.RPT", "ArmA2OA.RPT", "arma3server_x64_2026-01-02_03-04-05.rpt"}
	for program, want := range map[string]string{
		`C:\a\arma2oaserver.exe`: "arma2oaserver.RPT",
		"arma3server_x64.exe":    "arma3server_x64_2026-01-02_03-04-05.rpt",
		"arma3server.exe":        "",
	} {
		for _, file := range files {
			if got := (Command{Program: program}).IsLog(file); got != (file == want) {
				t.Errorf("%s is a log of %s: %v", file, program, got)
			}
		}
	}
}
