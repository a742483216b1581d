package box

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"hcd/internal/supervisor"
	"hcd/internal/testkit"
)

func TestAScriptThatKeepsTheServerRunningIsARival(t *testing.T) {
	for form, races := range map[string]bool{"while :; do %s -port=1; done": true, "%s -port=1; exit": false} {
		dir := t.TempDir()
		program := filepath.Join(dir, "game-"+rand.Text())
		for path, text := range map[string]string{program: "sleep 600; exit", dir + "/run.sh": fmt.Sprintf(form, program)} {
			if err := os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		script := exec.Command("sh", "run.sh")
		script.Dir = dir
		script.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := script.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = syscall.Kill(-script.Process.Pid, syscall.SIGKILL)
			_ = script.Wait()
		})

		var found Box
		testkit.Eventually(t, "the game runs", func() bool {
			found = Inspect([]supervisor.Target{{Entry: supervisor.Entry{Start: []string{program, "-port=1"}, Port: 1}}})
			return found.Games[0].PID != 0
		})
		named := slices.ContainsFunc(found.Rivals, func(r Rival) bool { return r.Name == fmt.Sprint(script.Process.Pid) })
		if named != races || found.Games[0].Account == "" {
			t.Errorf("%s: got %+v", form, found)
		}
	}
}
