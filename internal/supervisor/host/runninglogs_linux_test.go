package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hcd/internal/testkit"
)

// idleServer starts a shell that goes by a server's command line, in a folder with these files.
func idleServer(t *testing.T, commandLine []string, files ...string) (server Process, folder string) {
	t.Helper()
	folder, _ = filepath.EvalSymlinks(t.TempDir())
	for _, file := range files {
		path := filepath.Join(folder, file)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write ", path)
		}
	}
	cmd := exec.CommandContext(t.Context(), testkit.Need(t, "sh"))
	cmd.Args = slices.Concat(commandLine[:1], []string{"-c", "echo; read line", "sh"}, commandLine[1:])
	cmd.Dir = folder
	cmd.Env = []string{"LOCALAPPDATA=" + filepath.Join(folder, "local")}
	_, _ = cmd.StdinPipe()
	started, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	_, _ = started.Read(make([]byte, 1))
	found, err := list(func(p Process) bool { return p.PID == cmd.Process.Pid && looksLikeServer(p.Command) })
	if err != nil || len(found) != 1 {
		t.Fatal(found, err)
	}
	return found[0], folder
}

func TestARunningServersLogsAreFound(t *testing.T) {
	const archived = "hcd-logs-45302/2030-01-01_10-00-00.000Z_arma2oaserver.RPT"
	plain, plainFolder := idleServer(t, []string{"arma2oaserver.exe", "-port=45302"}, "local/ArmA 2 OA/arma2oaserver.RPT", "local/ArmA 2 OA/ArmA2OA.RPT",
		"local/ArmA 2 OA/"+archived, "local/ArmA 2 OA/hcd-logs-45302/notes.txt")
	profiled, folder := idleServer(t, []string{"arma3server_x64.exe", "-port=45402", "-profiles=my server"},
		"my server/arma3server_x64_2030-01-01_10-00-00.rpt", "my server/arma3server_x64_2030-01-02_10-00-00.rpt", "my server/notes.txt")
	logless, _ := idleServer(t, []string{"arma3server_x64", "-port=45502", "-profiles=none"})
	for want, servers := range map[string][]Process{
		plainFolder + "/local/ArmA 2 OA/arma2oaserver.RPT":                                  {plain, logless},
		"01_10-00-00.rpt, " + folder + "/my server/arma3server_x64_2030-01-02_10-00-00.rpt": {profiled},
		archived:               {plain},
		"several game servers": {plain, profiled},
		"has no RPT log in":    {logless},
		"no game server runs":  nil,
	} {
		logs, err := logsOf(servers)
		got := strings.Join(logs, ", ")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "ArmA2OA.RPT") || strings.Contains(got, "notes") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
