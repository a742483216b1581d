package doctor

import (
	"os"
	"path/filepath"
	"testing"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/registry"
)

func TestWhetherTheServerWouldComeBack(t *testing.T) {
	for want, server := range map[string]*supervisor.ServerStatus{
		"warning supervisor: nothing restarts the game server.*hcd setup": nil,
		"ok server: node alpha looks after it, as process 7":              {Node: "alpha", PID: 7, State: supervisor.ServerRunning, Query: &supervisor.ServerQuery{}},
		"warning server: it does not answer its Steam query":              {State: supervisor.ServerRunning},
		"warning server: it would not be restarted: two look alike":       {State: supervisor.ServerHeld, Reason: "two look alike"},
	} {
		var status api.Status
		status.SupervisedServer = server
		e := new(exam)
		e.supervisedServer(status)
		expect(t, e.Diagnosis, want)
	}
}

func TestLauncherThatEndsGamesByNameAndAnOldDLL(t *testing.T) {
	const oldDLL = "warning box: .*hcd.dll is of another release.*hcd mission install"
	dir := t.TempDir()
	for name, content := range map[string]string{"hc.cmd": "taskkill /F /IM arma2oaserver-doctor.exe\r\n", "hcd.dll": "states no version"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	program := filepath.Join(dir, "arma2oaserver-doctor.exe")
	e := new(exam)
	e.Settings.Supervisor = supervisor.Config{
		Server: supervisor.NewServer(supervisor.Entry{Start: []string{program}}),
		HCs:    []supervisor.HC{{Name: "HC-1", Entry: supervisor.Entry{Start: []string{filepath.Join(dir, "hc.cmd")}, Program: program}}},
	}
	e.listedGames()
	expect(t, e.Diagnosis, "problem supervisor: the game server cannot be started", "warning box: .* without -autoInit",
		"problem box: a script that starts HC-1 ends every arma2oaserver-doctor.exe", oldDLL)

	e = &exam{Target: Target{Unlisted: e.Settings.Supervisor.Targets()}}
	e.unlistedGames()
	expect(t, e.Diagnosis, oldDLL)
}

func TestFailedSelfCheckIsNamedWithWhatStaysOff(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	running, _ := start(t, settings)
	testkit.Dial(t, running.Bridge).Call(`["roster","m1",[],[["placing",["team"]],` +
		`["checks",[["echo","passed"],["town","failed","no receipt came, so towns stay with the mission"],["patrol","waiting"]]]]]`)
	expect(t, examine(t, settings), "problem scripts: .*check town has failed: .*towns stay with the mission",
		"ok checks: these have passed: echo", "ok checks: these still wait.*patrol", "ok checks: hcd places: team")
}

func TestArma3sHCsNeedNoNodeAndNoNameOfTheirOwn(t *testing.T) {
	var status api.Status
	status.Game = game.Arma3
	status.HCs = []delegation.HC{{Name: "headlessclient", Owner: 4, Reported: true, State: registry.StateLive}}
	status.Supervised = []supervisor.Supervised{{Name: "HC-1", Owner: 4}}
	e := new(exam)
	e.hcs(status)
	expect(t, e.Diagnosis, "ok hcs: .* reports through the game server")
	if left := unsupervised(status); left != nil {
		t.Errorf("%v counts as unsupervised", left)
	}
}
