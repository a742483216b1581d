package demo_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hcd/internal/api"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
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

// watch runs a demo, and calls back for each line that it prints, with the address of its page.
func watch(t *testing.T, cmd *exec.Cmd, see func(line, page string)) (output string, err error) {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var page string
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		output += lines.Text() + "\n"
		if address, found := strings.CutPrefix(lines.Text(), "Watch it at http://"); found {
			page = address
		}
		see(lines.Text(), page)
	}
	return output, cmd.Wait()
}

func expectGamesGone(t *testing.T, dir string) {
	t.Helper()
	testkit.Eventually(t, "the games are gone", func() bool {
		groups, err := host.Discover(nil)
		return err == nil && !slices.ContainsFunc(groups, func(g host.Group) bool {
			isOurs := func(hc supervisor.HC) bool { return strings.HasPrefix(hc.Dir, dir) }
			return slices.ContainsFunc(g.HCs, isOurs) || g.Server != nil && strings.HasPrefix(g.Server.Dir, dir)
		})
	})
}

// numbers returns what a pattern's first group matches, each time.
func numbers(pattern, text string) (found []int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1])
		found = append(found, number)
	}
	return found
}

func TestDemoTellsTheWholeStory(t *testing.T) {
	cmd, dir := command(t, "--duration", "1s")
	output, err := watch(t, cmd, func(line, page string) {
		// After the second of these lines, the demo has a whole start of the box to go.
		if strings.Contains(line, "HC-2 freezes") || strings.Contains(line, "archived the server's log") {
			if _, err := (api.Client{Address: page}).Status(t.Context()); err != nil {
				t.Errorf("the page is down at %q: %v", line, err)
			}
		}
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	story := []string{
		`hcd only watches`, `checks have passed`, `[1-9]\d* AI: HC-1 has [1-9]`,
		`HC-2 freezes`, `ALERT  HC-2 `, `ALL CLEAR  HC-2 is back`, `Nothing needs attention`,
		`ALERT  the game server is down.*C0000005 in HiveExt.dll`, `ALL CLEAR  the game server is back`, `[1-9]\d* AI: HC-1 has [1-9]`,
		`The server crashed in HiveExt.dll`, `HC-2 left the game`, `data is removed`,
	}
	if !regexp.MustCompile("(?s)" + strings.Join(story, ".*")).MatchString(output) {
		t.Fatalf("a scene is missing:\n%s", output)
	}
	held := numbers(`stopped reporting, with (\d+) unit`, output)[0]
	if onServer := numbers(`which holds (\d+) unit`, output)[0]; onServer == 0 || onServer > held {
		t.Errorf("HC-2 held %d units, and the server got %d:\n%s", held, onServer, output)
	}
	if fps := numbers(`(\d+) fps`, output); slices.Max(fps)-slices.Min(fps) < 5 {
		t.Errorf("the fps is flat: %v", fps)
	}
	expectEmpty(t, dir)
	expectGamesGone(t, dir)
}

func TestDemoCutShortLeavesNoGame(t *testing.T) {
	signals := []os.Signal{os.Kill}
	if runtime.GOOS != "windows" { // which cannot send one process an interrupt
		signals = append(signals, os.Interrupt)
	}
	for _, signal := range signals {
		t.Run(signal.String(), func(t *testing.T) {
			cmd, dir := command(t, "--duration", "10m")
			output, err := watch(t, cmd, func(line, _ string) {
				if line == "AI is placed" {
					_ = cmd.Process.Signal(signal)
				}
			})
			if err == nil || !strings.Contains(output, "AI is placed") {
				t.Errorf("it ended with %v:\n%s", err, output)
			}
			expectGamesGone(t, dir)
			if signal == os.Interrupt {
				expectEmpty(t, dir)
			}
			testkit.Eventually(t, "the games let go of their files", func() bool { return os.RemoveAll(dir) == nil })
		})
	}
}
