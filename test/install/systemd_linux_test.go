package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"hcd/internal/install/service"
	"hcd/internal/testkit"
)

// boot starts a real systemd with its own files, processes and network, and
// returns a shell inside. The release is in /mnt.
func boot(t *testing.T) shell {
	t.Helper()
	for _, tool := range []string{"systemctl", "unshare", "nsenter", "setpriv", "ip", "dpkg"} {
		testkit.Need(t, tool)
	}
	if exec.Command("unshare", "-Cmpnf", "true").Run() != nil {
		testkit.Skip(t, "making namespaces takes root")
	}
	group, output := newCgroup(t), new(strings.Builder)
	cmd := exec.Command("unshare", "-Cmpnuif", "--kill-child", "testdata/boot.sh", t.TempDir(), release(t))
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(group.Fd()), Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if t.Failed() {
			t.Logf("systemd printed:\n%s", output)
		}
	})
	sh := shell{t: t, env: []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "TMPDIR=/tmp"}}
	testkit.Eventually(t, "systemd is up", func() bool {
		child, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", cmd.Process.Pid))
		pid := strings.TrimSpace(string(child))
		// Until then, the files inside are still this machine's own.
		if name, _ := os.ReadFile("/proc/" + pid + "/comm"); string(name) != "systemd\n" {
			return false
		}
		sh.container = pid
		sh.prefix = []string{"nsenter", "--target", pid, "-m", "-p", "-n", "-u", "-i"}
		_, err := sh.try("systemctl", "is-active", "multi-user.target")
		return err == nil
	})
	return sh
}

// newCgroup makes a cgroup below this process's own, for as long as the test runs.
func newCgroup(t *testing.T) *os.File {
	t.Helper()
	mounts, _ := os.ReadFile("/proc/self/mounts")
	groups, _ := os.ReadFile("/proc/self/cgroup")
	mount, own := regexp.MustCompile(`(\S+) cgroup2 rw`).FindSubmatch(mounts), regexp.MustCompile(`(?m)^0::(.*)`).FindSubmatch(groups)
	if mount == nil || own == nil {
		testkit.Skip(t, "there is no writable cgroup2")
	}
	dir := filepath.Join(string(mount[1]), string(own[1]), fmt.Sprint("hcd-", t.Name(), os.Getpid()))
	if err := os.Mkdir(dir, 0o755); err != nil {
		testkit.Skip(t, err.Error())
	}
	group, err := os.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		group.Close()
		testkit.Eventually(t, "the cgroup is empty", func() bool {
			return exec.Command("find", dir, "-depth", "-type", "d", "-delete").Run() == nil
		})
	})
	return group
}

func (s shell) status(hcd string, flags ...string) (status service.Status) {
	s.t.Helper()
	output, _ := s.try(append([]string{hcd, "service", "status", "--json"}, flags...)...)
	if err := json.NewDecoder(strings.NewReader(output)).Decode(&status); err != nil {
		s.t.Fatalf("%v in %q", err, output)
	}
	return status
}

// comesBack sends the service a signal, and waits until systemd has replaced it.
func (s shell) comesBack(signal string) {
	s.t.Helper()
	old := s.status("hcd").PID
	if old == 0 {
		s.t.Fatal("the service is not running")
	}
	s.sh("kill -" + signal + " " + strconv.Itoa(old))
	testkit.Eventually(s.t, "the service runs again after SIG"+signal, func() bool {
		now := s.status("hcd")
		return now.State == service.Running && now.PID != old
	})
}

func (s shell) sh(script string) string {
	s.t.Helper()
	return s.run("bash", "-ec", script)
}

func TestSystemdService(t *testing.T) {
	t.Parallel()
	sh := boot(t)
	sh.sh("cd /tmp && tar -xf /mnt/" + linux + ".tar.gz")
	unpacked := "/tmp/" + linux + "/hcd"
	sh.refuses("not installed", unpacked, "service", "start")
	sh.sh("userdel hcd || true; groupadd -f --system hcd") // a group without its user
	sh.refuses("sudo", "setpriv", "--reuid=65534", unpacked, "service", "install")
	output := sh.run(unpacked, "service", "install")
	sh.run("rm", "-r", filepath.Dir(unpacked))
	sh.answersPick("hcd")
	sh.run("hcd", "weight", "HC-1", "3")
	sh.run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", "hcd.service")
	sh.run("systemd-analyze", "security", "--threshold=20", "hcd.service")
	sh.says("enabled", "systemctl", "is-enabled", "hcd")
	sh.says("hcd 600\nhcd 700\nhcd ", "stat", "-Lc", "%U %a", "/etc/hcd/fleet.key", "/var/lib/hcd", fmt.Sprint("/proc/", sh.status("hcd").PID))

	log := sh.sh("cat /var/log/hcd/hcd.log")
	if key := strings.TrimSpace(sh.sh("cat /etc/hcd/fleet.key")); !strings.Contains(log, "hcd is ready") || strings.Contains(log+output, key) {
		t.Errorf("want a log of the start, without the key:\n%s%s", output, log)
	}
	if seen := output + log + sh.sh("cat /etc/hcd/hcd.yaml; hcd status"); strings.Contains(strings.ToLower(seen), "raft") {
		t.Errorf("the operator of one box meets Raft:\n%s", seen)
	}
	anyone := []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "hcd"}
	sh.says("HC-1", append(anyone, "status")...)
	sh.refuses("the configuration is private", append(anyone, "config", "check")...)

	// A secret closes an open file, even one that has lost its group, and costs nobody the status.
	sh.sh("echo 'alerts.webhook: http://127.0.0.1:9/secret' >>/etc/hcd/hcd.yaml; chgrp root /etc/hcd/hcd.yaml; chmod 644 /etc/hcd/hcd.yaml")
	sh.says("holds a secret", "hcd", "service", "restart")
	sh.says("root hcd 640", "stat", "-c", "%U %G %a", "/etc/hcd/hcd.yaml")
	sh.says("HC-1", append(anyone, "events")...)

	// What an alert's command has started lives in the service's cgroup, and must outlive the agent.
	sh.sh(`setsid sleep 600 >/dev/null 2>&1 & echo $! >/tmp/started; echo $! >"$(find /sys/fs/cgroup -type d -name hcd.service)/cgroup.procs"`)
	sh.comesBack("KILL")
	sh.sh(`grep -q '^State:.S' "/proc/$(cat /tmp/started)/status"`)
	sh.says("-10", "cut", "-d", " ", "-f19", fmt.Sprintf("/proc/%d/stat", sh.status("hcd").PID))
	sh.says("weight 3", "hcd", "events")

	// A frozen agent is ended by the watchdog, and one that answers is not.
	sh.sh(`mkdir /etc/systemd/system/hcd.service.d; printf '[Service]\nWatchdogSec=4\nTimeoutAbortSec=1\nRestartSec=0\n' >/etc/systemd/system/hcd.service.d/quick.conf`)
	sh.sh("systemctl daemon-reload; hcd service restart")
	fed := func() string { return sh.run("systemctl", "show", "-p", "WatchdogTimestampMonotonic", "hcd") }
	first, pid := fed(), sh.status("hcd").PID
	testkit.Eventually(t, "the watchdog is fed", func() bool { return fed() != first })
	if sh.status("hcd").PID != pid {
		t.Error("an agent that answers was restarted")
	}
	sh.comesBack("STOP")
	sh.sh("rm -r /etc/systemd/system/hcd.service.d; systemctl daemon-reload")

	sh.sh("cp /etc/hcd/hcd.yaml /tmp; echo 'brigde: 127.0.0.1:1' >>/etc/hcd/hcd.yaml")
	sh.refuses("did you mean bridge?", "hcd", "service", "restart")
	sh.says("running", "hcd", "service", "status")
	sh.sh("cp /tmp/hcd.yaml /etc/hcd")

	// What root writes to the data directory does not lock the service out.
	sh.sh("hcd service stop; hcd recover; hcd service start")
	sh.says("weight 3", "hcd", "events")

	sh.run("hcd", "leave", "--force")
	testkit.Eventually(t, "the service stays down", func() bool { return sh.status("hcd").State == service.Stopped })
	sh.run("hcd", "service", "uninstall")
	sh.refuses("not installed", "hcd", "service", "status")
	sh.sh("test -f /etc/hcd/fleet.key; test -z \"$(find /etc/systemd/system -name 'hcd*')\"")
}

// Two game servers on one box are two fleets; a player's machine has no key.
func TestSystemdInstances(t *testing.T) {
	t.Parallel()
	sh := boot(t)
	sh.sh("tar -C /usr/local/bin --strip-components=1 -xf /mnt/" + linux + ".tar.gz " + linux + "/hcd")
	sh.run("hcd", "service", "install")
	sh.refuses("hcd init --instance second", "hcd", "status", "--instance", "second")
	sh.says("bridge = 127.0.0.1:7470", "hcd", "service", "install", "--instance", "second", "--no-start", "--data-dir", "/srv/second's 100%")
	sh.says("bridge = 127.0.0.1:7480", "hcd", "service", "install", "--instance", "player", "--role", "client")
	sh.run("hcd", "service", "start", "--instance", "second")

	sh.answersPick("hcd", "--instance", "second")
	sh.says(`"match": "m1"`, "hcd", "status", "--json", "--instance", "second")
	sh.says(`"match": ""`, "hcd", "status", "--json")
	sh.refuses(`"role"`, "hcd", "call", `['roster','m1',[]]`, "--instance", "player")
	sh.sh(`test ! -e /etc/hcd-player/fleet.key; test -f "/srv/second's 100%/node.json"; test -s /var/log/hcd-second/hcd.log`)

	sh.refuses("port in use", "hcd", "service", "install", "--instance", "clash", "--bridge", "127.0.0.1:7470")
	sh.refuses("cannot see /tmp/fleet.key", "hcd", "service", "install", "--instance", "copied", "--key-file", "/tmp/fleet.key")
	sh.refuses("chown", "hcd", "service", "install", "--instance", "clash", "--data-dir", "/srv")
	sh.run("hcd", "service", "uninstall", "--instance", "second")
	sh.says("running", "hcd", "service", "status")
}

// The command that init prints joins an hc node, beyond loopback. The other
// host is an instance, on an address of the container's own.
func TestSystemdJoin(t *testing.T) {
	t.Parallel()
	sh := boot(t)
	sh.sh("dpkg -i /mnt/" + deb + "; ip address add 10.9.0.1/24 dev lo; hcd service install --name alpha; hcd weight HC-1 3")
	join := regexp.MustCompile(`hcd init --role hc .*`).FindString(sh.run("hcd", "init", "--advertise", "10.9.0.1"))
	sh.sh("hcd service install; " + join + " --instance beta --name beta; hcd service install --instance beta")
	testkit.Eventually(t, "beta has alpha's data", func() bool {
		return strings.Contains(sh.run("hcd", "events", "--instance", "beta"), "weight 3")
	})
}

func TestDebianPackage(t *testing.T) {
	t.Parallel()
	sh := boot(t)
	sh.sh("userdel hcd || true; groupadd -f --system hcd") // a group without its user
	sh.says("hcd service install", "dpkg", "-i", "/mnt/"+deb)
	sh.refuses("not installed", "hcd", "service", "status")
	// With no configuration, for a user who may write nothing but their home.
	sh.says("/tmp/home/.local/state/hcd", "setpriv", "--reuid=65534", "env", "-i", "HOME=/tmp/home", "/usr/bin/hcd", "config", "check")

	sh.sh("hcd service install; hcd service install --instance second; test ! -e /etc/systemd/system/hcd.service")
	sh.installsIntoBothGames("hcd", "/usr/lib/hcd")
	sh.answersPick("hcd")
	sh.run("hcd", "weight", "HC-1", "3")

	first, second := sh.status("hcd"), sh.status("hcd", "--instance", "second")
	if output := sh.run("dpkg", "-i", "/mnt/"+deb); strings.Contains(output, "To start") {
		t.Errorf("an upgrade tells to start what runs:\n%s", output)
	}
	for old, now := range map[service.Status]service.Status{first: sh.status("hcd"), second: sh.status("hcd", "--instance", "second")} {
		if now.State != service.Running || now.PID == old.PID {
			t.Errorf("an upgrade turned %+v into %+v", old, now)
		}
	}
	sh.says("weight 3", "hcd", "events")

	sh.sh("dpkg --remove hcd; test -f /etc/hcd/fleet.key; test -f /var/lib/hcd/node.json")
	sh.says("sudo hcd setup\nTo start hcd-second, now and at each boot: sudo hcd service install --instance second\n", "dpkg", "-i", "/mnt/"+deb)
	sh.run("dpkg", "--purge", "hcd")
	if left := sh.sh("find /etc /var/lib /var/log /usr/bin /usr/lib /usr/share/doc /lib/systemd -maxdepth 4 -name 'hcd*'; grep -l '^hcd$' /proc/*/comm || true"); left != "" {
		t.Errorf("a purge left:\n%s", left)
	}
}
