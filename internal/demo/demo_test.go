package demo_test

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

// command prepares a demo whose temporary and home folder is dir, for a user
// whose own settings would stop any agent.
func command(t *testing.T, flags ...string) (cmd *exec.Cmd, dir string) {
	dir = t.TempDir()
	cmd = exec.Command(agenttest.Program(t), append([]string{"demo"}, flags...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "HCD_ROLE=none", "HCD_CONFIG="+filepath.Join(dir, "missing.yaml"))
	for _, variable := range []string{"TMPDIR", "TMP", "HOME", "XDG_CONFIG_HOME", "AppData", "ProgramData"} {
		cmd.Env = append(cmd.Env, variable+"="+dir)
	}
	return cmd, dir
}

func expectEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func expectNodesGone(t *testing.T, output string) {
	t.Helper()
	bridges := regexp.MustCompile(`bridge (\S+),`).FindAllStringSubmatch(output, -1)
	if len(bridges) != 3 {
		t.Fatalf("not three nodes in:\n%s", output)
	}
	for _, bridge := range bridges {
		testkit.Eventually(t, "the node at "+bridge[1]+" is gone", func() bool {
			listener, err := net.Listen("tcp", bridge[1])
			return err == nil && listener.Close() == nil
		})
	}
}

func TestDemoTellsTheWholeStory(t *testing.T) {
	cmd, dir := command(t, "--duration", "1s")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	story := []string{
		`a town wants \d groups: \S+ to HC-`,
		`HC-2 is a real process, \d+. It is killed, with [1-9]\d* units`, `no node prefers it: suspect`,
		`started it again, as process \d+`, `[1-9]\d* groups were placed since`, `it is back`,
		`the Raft leader, is killed`, `ms later \w+ leads`,
		`is wedged`, `doStop`, `doMove`, `it is recovered`, `found one stuck \d+ times`, `times at grid \d{6}`,
		`hcd +\d+\.\d`, `the mission's own +\d+\.\d`, `a coin flip +\d+\.\d`, `data is removed`,
	}
	if !regexp.MustCompile("(?s)" + strings.Join(story, ".*")).Match(output) {
		t.Errorf("a scene is missing:\n%s", output)
	}
	for _, tally := range regexp.MustCompile(`(\d+) of (\d+) picks`).FindAllStringSubmatch(string(output), -1) {
		if tally[1] != tally[2] {
			t.Errorf("only %s named an HC", tally[0])
		}
	}
	expectEmpty(t, dir)
	expectNodesGone(t, string(output))
}

func TestDemoCutShortLeavesNoNode(t *testing.T) {
	signals := []os.Signal{os.Kill}
	if runtime.GOOS != "windows" { // which cannot send one process an interrupt
		signals = append(signals, os.Interrupt)
	}
	for _, signal := range signals {
		t.Run(signal.String(), func(t *testing.T) {
			cmd, dir := command(t, "--duration", "10m")
			stdout, err := cmd.StdoutPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			var output strings.Builder
			for lines := bufio.NewScanner(stdout); lines.Scan(); {
				if output.WriteString(lines.Text() + "\n"); lines.Text() == "Towns activate" {
					_ = cmd.Process.Signal(signal)
				}
			}
			if cmd.Wait() == nil {
				t.Error("it claimed success")
			}
			expectNodesGone(t, output.String())
			if signal == os.Interrupt {
				expectEmpty(t, dir)
			}
			testkit.Eventually(t, "the nodes let go of their data", func() bool { return os.RemoveAll(dir) == nil })
		})
	}
}
