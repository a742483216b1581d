package host

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
)

// startScript runs a game that is a script, until the test ends.
func startScript(t *testing.T) (supervisor.Target, Process) {
	path := filepath.Join(t.TempDir(), "a game with a long name.sh")
	hc := supervisor.Target{Name: t.Name(), Entry: supervisor.Entry{Start: []string{path, `-NAME="` + t.Name() + `"`}, Port: 2302}}
	if err := os.WriteFile(path, []byte("#!/bin/sh\nread line\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path, hc.Start[1:]...)
	_, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start it:", err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	var games []Process
	testkit.Eventually(t, "it is found", func() bool { games, _ = Find([]supervisor.Target{hc}); return len(games) == 1 })
	return hc, games[0]
}

func TestAProcessWithAReusedIDIsNotEnded(t *testing.T) {
	_, game := startScript(t)
	earlier, priority := supervisor.Process{PID: game.PID, Born: game.Born - 1}, describe(game).Priority
	if alive(earlier) || end(earlier) != nil || tune(earlier, nil, "idle") != nil || describe(game).Priority != priority || !alive(game.Process) {
		t.Fatal("the process was taken for an earlier one of its id")
	}
	if err := end(game.Process); err != nil {
		t.Fatal(err)
	}
	// Nobody has waited for it, so it stays in the list of processes.
	testkit.Eventually(t, "it counts as ended", func() bool { return !alive(game.Process) })
}

func TestOnlyTheWholeNameAndTheProgramMatch(t *testing.T) {
	hc, game := startScript(t)
	for _, other := range []supervisor.Target{{Name: hc.Name[:len(hc.Name)-1], Entry: hc.Entry}, {Name: hc.Name + "0", Entry: hc.Entry}, {Name: hc.Name, Entry: supervisor.Entry{Start: []string{"game"}}}} {
		if game.Is(other) {
			t.Errorf("it is taken for %s of %s", other.Name, other.Game())
		}
	}
}

func TestOutputIsKeptShortAndFreeOfPasswords(t *testing.T) {
	hc := command{hide: supervisor.Entry{Start: []string{"game", "-password=sesame"}}.Hide, output: filepath.Join(t.TempDir(), "output")}
	if err := os.WriteFile(hc.output, []byte(strings.Repeat("tried sesame\r\n", 100_000)+"\x1b[31mthe end\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	hc.tidyOutput()
	kept, _ := os.ReadFile(hc.output)
	if want := strings.Repeat("tried (hidden)\n", 4) + "[31mthe end"; hc.launch.Output != want || len(kept) > 2*maxOutput || strings.Contains(string(kept), "ame") {
		t.Errorf("%d bytes are kept, and end in %q", len(kept), hc.launch.Output)
	}
}

func TestADamagedStateIsDoneWithoutAndANewerOneRefused(t *testing.T) {
	store := Peek(t.TempDir())
	for text, refused := range map[string]bool{"": false, `{"format":1,"hcs":{"A":{"fail`: false, "\x00\x00": false, `{"format":2,"hcs":[]}`: true} {
		if err := os.WriteFile(store.statePath(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if memory, err := store.load(slog.New(slog.DiscardHandler)); (err != nil) != refused || len(memory.HCs) > 0 {
			t.Errorf("%q gives %v, %v", text, memory, err)
		}
	}
}

func TestTheStateOfAReleaseWithoutTheServerIsRead(t *testing.T) {
	const stored = `{"format":1,"last_start":"2026-01-01T00:00:00Z","hcs":{"A":{"process":{"pid":7,"born":9},"known":true,
		"has_reported":true,"match":"m1","owner":4,"trying":true,"restarts":5,"failures":2,"gave_up":"why","restart":{"id":"r","ended":true}}}}`
	store := Peek(t.TempDir())
	if err := os.WriteFile(store.statePath(), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	state, err := store.load(slog.New(slog.DiscardHandler))
	a := state.HCs["A"]
	if err != nil || a.Process.PID != 7 || !a.HasReported || a.Owner != 4 || !a.Trying || a.Restarts != 5 || a.Failures != 2 || a.GaveUp != "why" || !a.Restart.Ended {
		t.Errorf("%+v, %v", a, err)
	}
}

func processOf(line string) Process {
	arguments := strings.Fields(line)
	return Process{Command: game.ReadCommand(arguments), arguments: arguments, programs: arguments[:1]}
}

func TestWhatIsNotTakenForAnEntrysProcess(t *testing.T) {
	for start, other := range map[string]string{
		"arma2oaserver.exe -ip=192.0.2.1":                "arma2oaserver.exe -ip=192.0.2.2",
		"arma3server.exe":                                "arma3server.exe -par=hc.txt -connect=127.0.0.1",
		"arma2oa.exe -client -connect=127.0.0.2 -name=A": "arma2oa.exe -client -connect=127.0.0.3 -name=A",
	} {
		target := supervisor.Target{Name: processOf(start).name(), Entry: supervisor.Entry{Start: strings.Fields(start), Port: 2302}}
		if !processOf(start).Is(target) || processOf(other).Is(target) {
			t.Errorf("%s is not told from %s", start, other)
		}
	}
	launched := supervisor.Target{Entry: supervisor.Entry{Start: []string{"server.cmd"}, Program: "ArmA2OA.exe", Port: 2302}}
	if !processOf("arma2oa.exe -server").Is(launched) || processOf("arma2oa.exe").Is(launched) {
		t.Error("a launcher's server is not told from a player's game")
	}
}

func TestServersThatShareAPortAreNotMixed(t *testing.T) {
	var processes []Process
	for _, line := range []string{"game -client -connect=127.0.0.3 -name=B", "game -server -ip=127.0.0.2", "game -server -ip=127.0.0.3", "game -client -connect=127.0.0.2 -name=A"} {
		processes = append(processes, processOf(line))
	}
	groups := groupByServer(processes, func(p Process) bool { return p.Command.Role == game.HC })
	if len(groups) != 2 || fmt.Sprint(groups[0].HCs, groups[1].HCs) != "[A] [B]" {
		t.Fatalf("the groups are %+v", groups)
	}
	if _, err := Choose(groups, 2302, supervisor.Config{}, "127.0.0.1:7460"); err == nil || !strings.Contains(err.Error(), "several servers use port 2302") {
		t.Errorf("choosing gives %v", err)
	}
}

func TestWhoseProcessItIs(t *testing.T) {
	server := supervisor.Target{Entry: supervisor.Entry{Start: []string{"ArmA2OA.exe", "-server", "-port=2302"}, Port: 2302}}
	hc := supervisor.Target{Name: "A", Entry: supervisor.Entry{Start: []string{"ArmA2OA.exe", "-client", "-connect=localhost", "-name=A"}, Port: 2302}}
	for line, want := range map[string]string{
		`C:\Arma\arma2oa.exe -server`:                    "the game server",
		"arma2oa.exe -server -port=2402":                 "",
		"arma2oa.exe":                                    "",
		"arma2oa.exe -client -port=2302 -name=A":         "A",
		"arma2oa.exe -client -port=2402 -name=A":         "",
		"arma2oa.exe -client -connect=192.0.2.1 -name=A": "",
		"other.exe -server -port=2302":                   "",
	} {
		var got string
		for _, target := range []supervisor.Target{server, hc} {
			if processOf(line).Is(target) {
				got += target.String()
			}
		}
		if got != want {
			t.Errorf("%s is taken for %q", line, got)
		}
	}
}
