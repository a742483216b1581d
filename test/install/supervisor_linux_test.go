package install

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/standin"
)

// awaitProcess waits until the HC is in that state with a process other than old, and returns its id.
func (s shell) awaitProcess(hcd, name string, state supervisor.HCState, old int) (pid int) {
	s.t.Helper()
	testkit.Await(s.t, name, string(state), func() string {
		var status supervisor.Overview
		output, _ := s.try(hcd, "status", "--json")
		_ = json.Unmarshal([]byte(output), &status)
		for _, hc := range status.Supervised {
			if pid = hc.PID; hc.Name == name && pid != old && pid != 0 {
				return string(hc.State)
			} else if hc.Name == name {
				return fmt.Sprintf("%+v", hc)
			}
		}
		return "not supervised"
	})
	return pid
}

func TestSystemdSupervisor(t *testing.T) {
	t.Parallel()
	sh := boot(t)
	sh.sh("dpkg -i /mnt/" + deb + "; hcd service install; useradd -m gamer")
	sh.sh(`printf '#!/bin/sh\nsleep 600 & wait\n' >/opt/game; chmod 755 /opt/game
		setsid setpriv --reuid=gamer nice -n 39 /opt/game -client -name=HC-1 -password=sesame >/dev/null 2>&1 &
		setsid sh -c 'while sleep 1; do hcd call "[\"roster\",\"m1\",[]]"; done' >/dev/null 2>&1 &
		until grep -qs '^game$' /proc/*/comm; do sleep 0.1; done`)
	sh.refuses("hcd supervise init", "hcd", "supervise", "install", "--user", "gamer")
	sh.says("only administrators and the service can read it", "hcd", "supervise", "init")
	sh.refuses("--user", "hcd", "supervise", "install", "--user", "nobody-at-all")
	sh.says("runs as gamer from each boot.\nIt is running", "hcd", "supervise", "install")
	sh.run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", "hcd-supervisor.service")

	first := sh.awaitProcess("hcd", "HC-1", supervisor.Starting, 0)
	sh.sh(fmt.Sprint("kill -9 ", first))
	second := sh.awaitProcess("hcd", "HC-1", supervisor.Starting, first)
	sh.says("gamer", "stat", "-c", "%U", fmt.Sprint("/proc/", second))
	testkit.Await(t, "its niceness", "19\n", func() string { return sh.sh(fmt.Sprintf("cut -d' ' -f19 /proc/%d/stat", second)) })

	// The HC outlives a crash of the supervisor, an upgrade and the removal.
	sh.sh("kill -9 $(systemctl show -P MainPID hcd-supervisor); dpkg -i /mnt/" + deb + "; hcd supervise install --user gamer")
	sh.says("games keep running", "hcd", "supervise", "uninstall")
	sh.sh(fmt.Sprintf(`grep -q '^State:.S' /proc/%d/status; test -z "$(find /etc/systemd/system -name 'hcd-supervisor*')"`, second))
	sh.says("has no supervisor any more", "hcd", "events")
	sh.refuses("hcd supervise forget", "hcd", "supervise", "uninstall")
	sh.sh("! grep -r sesame /home/gamer/.local/state /var/log/hcd")
}

// supervisesUnderWine needs a running service with its bridge at that address.
func supervisesUnderWine(t *testing.T, sh shell, driveC, bridge string) {
	const hcd = "hcd.exe"
	game := installStandIn(t, driveC)
	server := standin.New(t, game, bridge)
	start := func(env []string, words ...string) (kill func()) {
		cmd := sh.command(words...)
		cmd.Env = append(cmd.Env, env...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
		t.Cleanup(kill)
		return kill
	}
	start(nil, server.Command(standin.Server)...)
	start([]string{"SteamAppId=33930"}, append(server.Command("HC-1"), "-password=sesame")...)
	testkit.Eventually(t, "both run", func() bool { return len(server.Runs("HC-1")) == 1 && len(server.Runs(standin.Server)) == 1 })
	sh.says("HC-1: "+strings.Join(server.Command("HC-1"), " ")+" -password=(hidden)", hcd, "supervise", "init")

	script := "start " + strings.Join(server.Command("HC-10"), " ") + "\r\n"
	file := driveC + "/ProgramData/hcd/hcd.yaml"
	text, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(text), "SteamAppId=33930") {
		t.Fatalf("%v:\n%s", err, text)
	}
	entry := fmt.Sprintf("  hcs:\r\n    - {name: HC-10, start: ['C:\\hc 10.cmd'], program: '%s', cpus: [0], priority: below-normal}\r\n", game)
	for path, text := range map[string]string{driveC + "/hc 10.cmd": script, file: strings.Replace(string(text), "  hcs:\r\n", entry, 1)} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	quick := []string{"HCD_SUPERVISOR_KILL_AFTER=4s", "HCD_SUPERVISOR_STAGGER=0s", "HCD_SUPERVISOR_STABLE_AFTER=0s"}
	killSupervisor := start(quick, hcd, "supervise")
	first, tenth := sh.awaitProcess(hcd, "HC-1", supervisor.Running, 0), sh.awaitProcess(hcd, "HC-10", supervisor.Running, 0)
	sh.refuses("already running", hcd, "supervise")
	sh.run("taskkill", "/f", "/pid", strconv.Itoa(first))
	sh.awaitProcess(hcd, "HC-1", supervisor.Running, first)

	// Wine accepts a task and never runs it, so the test runs its command.
	sh.says("hcd-supervisor is installed", hcd, "supervise", "install")
	killSupervisor()
	start(quick, `C:\Program Files\hcd\hcd.exe`, "supervise", "--background", "--config", `C:\ProgramData\hcd\hcd.yaml`)
	server.Set("HC-10", func(o *standin.Orders) { o.Dropped = true })
	sh.awaitProcess(hcd, "HC-10", supervisor.Running, tenth)
	sh.says("HC-10 was ended: it was out of the roster", hcd, "events")
	if output := sh.run(hcd, "status"); strings.Contains(output, "cannot be set") {
		t.Errorf("its cores or priority were not set:\n%s", output)
	}
	sh.says("is removed", hcd, "supervise", "uninstall")
	testkit.Eventually(t, "the supervisor has stopped", func() bool { return strings.Contains(sh.run(hcd, "status", "--json"), `"supervisors": []`) })
	for _, name := range []string{"HC-1", "HC-10"} {
		if runs, alive := len(server.Runs(name)), len(server.Alive(name)); runs != 2 || alive != 1 {
			t.Errorf("%s has had %d processes, and has %d", name, runs, alive)
		}
	}
}
