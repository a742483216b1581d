package box

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/game"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
)

var targets = supervisor.Config{
	Server: supervisor.NewServer(supervisor.Entry{Start: []string{`C:\Arma\arma2oaserver.exe`, "-port=2302"}}),
	HCs:    []supervisor.HC{{Name: "HC-1", Entry: supervisor.Entry{Start: []string{"schtasks", "/Run", "/TN", "HC One"}, Program: "ArmA2OA.exe"}}},
}.Targets()

func TestWhatWouldRaceTheSupervisor(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my scripts")
	for name, content := range map[string]string{
		"chain.ps1":  "\xff\xfe" + strings.Join(strings.Split("& \"$PSScriptRoot\\launch.cmd\"\r\n", ""), "\x00") + "\x00",
		"launch.cmd": "call %~dp0launch.cmd\r\nset EXE=arma2oaserver.exe\r\nstart \"\" %EXE% -config=server.cfg\r\n",
		"notes.cmd":  "rem arma2oaserver.exe -port=2302\r\n:: taskkill /im ArmA2OA.exe\r\n",
	} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{
		`"C:\Arma\arma2oaserver.exe" -port=2302`:           "also starts arma2oaserver.exe",
		`"C:\Arma\arma2oaserver.exe" -port=2402`:           "",
		`powershell -File "` + dir + `/chain.ps1"`:         "also starts arma2oaserver.exe",
		`"` + dir + `/notes.cmd"`:                          "",
		`taskkill /F /IM ArmA2OA.exe`:                      "ends every ArmA2OA.exe",
		`Get-Process arma2oaserver | Stop-Process`:         "ends every arma2oaserver",
		`taskkill /IM ArmA2OA.exe /FI "WINDOWTITLE eq HC"`: "",
		`(Get-Process ArmA2OA).ProcessorAffinity = 3`:      "",

		"Get-Process ArmA2OA\nif ($line -match ' -client') { $cores = 3 }":           "",
		"foreach ($n in 'ArmA2OA') {\nGet-Process $n | Stop-Process\n}":              "ends every ArmA2OA",
		"set GAME=arma2oaserver.exe\ntaskkill /f /im %GAME%":                         "ends every arma2oaserver.exe",
		"$hc = Get-Process ArmA2OA\nGet-Process -Id $hc[0].Id | Stop-Process -Force": "",
		`if ($all -notmatch 'arma') { arma2oaserver.exe -port=2302 }`:                "also starts arma2oaserver.exe",
	} {
		rivals := rivalsAmong([]Autostart{{Kind: "service", Name: "Theirs", command: command}}, targets)
		if got := fmt.Sprint(Box{Rivals: rivals}.Hazards(service.Login{})); !strings.Contains(got, want) || want == "" && rivals != nil {
			t.Errorf("%s: got %s, want %q", command, got, want)
		}
	}
	if rivals := rivalsAmong([]Autostart{{Name: "HC One", command: "ArmA2OA.exe -client"}}, targets); rivals != nil {
		t.Errorf("the task that the supervisor itself runs counts as a rival: %v", rivals)
	}
}

func TestEachHazardIsNamedOnce(t *testing.T) {
	server := Game{Target: targets[0], Command: game.Command{Role: game.Server, AutoInit: true}}
	hc := Game{Target: supervisor.Target{Name: "HC-2", Entry: supervisor.Entry{Start: []string{"ArmA2OA.exe"}}}}
	for want, change := range map[string]func(b *Box, server, hc *Game){
		"":                                 func(*Box, *Game, *Game) {},
		"Steam runs as an administrator":   func(b *Box, _, _ *Game) { b.SteamElevated = true },
		"until gamer logs on":              func(b *Box, _, _ *Game) { b.NeedsLogon = true },
		"without -autoInit":                func(_ *Box, server, _ *Game) { server.Command.AutoInit = false },
		"HC-2 runs in a Sandboxie box":     func(_ *Box, _, hc *Game) { hc.Sandboxed = true },
		"runs as other and the supervisor": func(_ *Box, server, _ *Game) { server.Account = "other" },
		"remote desktop that is disconnected": func(_ *Box, server, hc *Game) {
			server.Disconnected = true
			hc.Disconnected = true
		},
		"add -serverMod=@ace;@hcd to": func(_ *Box, server, _ *Game) {
			server.Command.Game = game.Arma3
			server.Command.ServerMods = []string{"@ace"}
			server.Library = "hcd_x64.dll"
		},
	} {
		b := Box{Games: []Game{server, hc}}
		change(&b, &b.Games[0], &b.Games[1])
		got := b.Hazards(service.Login{User: "gamer"})
		if len(got) != min(len(want), 1) || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}
