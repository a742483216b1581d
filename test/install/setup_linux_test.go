package install

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"hcd/internal/health/notify"
	"hcd/internal/sim/program"
	"hcd/internal/testkit/standin"
)

// webhook keeps the kinds of the alerts that it gets.
type webhook struct {
	url   string
	mu    sync.Mutex
	kinds []string
}

func newWebhook(t *testing.T) *webhook {
	w := new(webhook)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/secret" {
			reply.WriteHeader(http.StatusNotFound)
			return
		}
		var alert notify.Alert
		body, _ := io.ReadAll(request.Body)
		_ = json.Unmarshal(body, &alert)
		t.Logf("the webhook got %s", body)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.kinds = append(w.kinds, string(alert.Kind))
	}))
	t.Cleanup(server.Close)
	w.url = server.URL + "/secret"
	return w
}

func (w *webhook) heard() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.kinds, " ")
}

// inNetwork has listen open its sockets in the network of a container.
func (s shell) inNetwork(listen func()) {
	runtime.LockOSThread()
	enter := func(path string) {
		namespace, err := os.Open(path)
		if err == nil {
			defer namespace.Close()
			err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
		}
		if err != nil {
			s.t.Fatal(err) // The thread stays locked, and so ends with the test.
		}
	}
	enter("/proc/" + s.container + "/ns/net")
	listen()
	enter(fmt.Sprintf("/proc/%d/ns/net", os.Getppid()))
	runtime.UnlockOSThread()
}

// comesBackWithItsHCs has the server killed, and waits for as long as the default settings take.
func (s shell) comesBackWithItsHCs(hcd string, games *standin.Games, hcs []string, alerts *webhook, kill func(pid string)) {
	s.t.Helper()
	s.run(hcd, "wait", "--hcs", fmt.Sprint(len(hcs)), "--timeout", "1m")
	kill(fmt.Sprint(games.Alive(standin.Server)[0].PID))
	for deadline := time.Now().Add(3 * time.Minute); !strings.Contains(alerts.heard(), "resolved") && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
	}
	if heard := alerts.heard(); heard != "test server-down resolved" {
		s.t.Fatalf("the webhook heard %q\n%s%s", heard, s.run(hcd, "status"), s.run(hcd, "events"))
	}
	for _, name := range append(hcs, standin.Server) {
		if runs, alive := len(games.Runs(name)), len(games.Alive(name)); runs != 2 || alive != 1 {
			s.t.Errorf("%q has had %d processes, and has %d", name, runs, alive)
		}
	}
	s.run(hcd, "wait", "--hcs", fmt.Sprint(len(hcs)), "--timeout", "10s")
}

func expectAll(t *testing.T, output string, parts ...string) {
	t.Helper()
	t.Log(output)
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("the output lacks %q", part)
		}
	}
}

func TestSetupIsAllThatABoxNeeds(t *testing.T) {
	t.Parallel()
	sh := boot(t)
	sh.sh("useradd -m gamer; install -d -o gamer /opt/arma /opt/first /opt/second /opt/third; tar -C /tmp -xf /mnt/" + linux + ".tar.gz")
	unpacked := "/tmp/" + linux + "/hcd"
	sh.refuses("start them as you always do", unpacked, "setup", "--yes")

	game := "/opt/arma/" + filepath.Base(standin.Install(t, "/proc/"+sh.container+"/root/opt/arma", "linux"))
	var first, second, third *standin.Games
	var alerts *webhook
	sh.inNetwork(func() {
		first = standin.New(t, game, "127.0.0.1:7460")
		second = standin.New(t, game, "127.0.0.1:7470")
		third = standin.New(t, "/opt/third/arma3server_x64", "127.0.0.1:7480")
		alerts = newWebhook(t)
	})
	hcs := []string{"HC-1", "HC-2"}
	start := func(games *standin.Games, dir string) {
		for _, name := range append([]string{standin.Server}, hcs...) {
			games.Start(t, name, sh.command(slices.Concat([]string{"setpriv", "--reuid=gamer", "env", "-C", dir}, games.Command(name))...))
		}
	}
	start(first, "/opt/first")
	sh.sh(fmt.Sprintf(`printf '#!/bin/sh\nexec %s\n' >/opt/arma/run; chmod 755 /opt/arma/run
		printf '[Service]\nExecStart=/opt/arma/run\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/arma.service
		systemctl enable arma; systemctl daemon-reload`, strings.Join(first.Command(standin.Server), " ")))
	state := func() string {
		return sh.sh(`find /etc/hcd* /etc/systemd/system /usr/local/bin /usr/lib/hcd /opt/arma -type f -printf '%p %T@ %m\n' 2>&1 || true
			systemctl show -P MainPID hcd hcd-supervisor`)
	}

	untouched := state()
	sh.says("Dry run", unpacked, "setup", "--dry-run", "--webhook", alerts.url)
	sh.refuses("add --yes", unpacked, "setup")
	sh.refuses("404", unpacked, "setup", "--yes", "--webhook", alerts.url+"-mistyped")
	if now := state(); now != untouched {
		t.Errorf("a set-up that did not go ahead turned\n%s\ninto\n%s", untouched, now)
	}

	output := sh.run(unpacked, "setup", "--yes", "--webhook", alerts.url)
	expectAll(t, output, "HC-2: "+game, "runs as gamer", "the service arma.service also starts")
	sh.says("enabled", "systemctl", "is-enabled", "arma")
	sh.says("root hcd 640", "stat", "-c", "%U %G %a", "/etc/hcd/hcd.yaml")
	if seen := output + sh.sh("setpriv --reuid=65534 --regid=65534 --clear-groups grep -rs secret /etc/hcd /var/log/hcd || true"); strings.Contains(seen, "/secret") {
		t.Errorf("the webhook can be read:\n%s", seen)
	}

	// A second server, with HCs of the same names.
	sh.refuses("belong to another instance", unpacked, "setup", "--yes", "--instance", "second")
	start(second, "/opt/second")
	settled := state()
	sh.says("already set up", unpacked, "setup", "--yes", "--webhook", alerts.url)
	if now := state(); now != settled {
		t.Errorf("running it again turned\n%s\ninto\n%s", settled, now)
	}
	output = sh.sh("printf '\\nyes\\n' | hcd setup --instance second")
	expectAll(t, output, fmt.Sprint("-port=", second.Port), "Where should alerts go?", "hcd-second-supervisor")
	sh.says("HCD_BRIDGE=127.0.0.1:7470", "cat", "/etc/hcd-second/hcd.yaml")
	if strings.Contains(output, fmt.Sprint("-port=", first.Port)) || strings.Contains(output, "arma.service") {
		t.Error("the second set-up names what is the first server's")
	}

	sh.comesBackWithItsHCs("hcd", first, hcs, alerts, func(pid string) { sh.sh("kill -9 " + pid) })
	for _, name := range append(hcs, standin.Server) {
		if runs := second.Runs(name); len(runs) != 1 || runs[0].Ended {
			t.Errorf("the second server's %q has had these processes: %+v", name, runs)
		}
	}

	// Arma 3, where the addon is left to do.
	sh.run("cp", game, third.Program)
	third.Plan(standin.Server, func(o *standin.Orders) { o.NoScripts = true })
	start(third, "/opt/third")
	output = sh.run("hcd", "setup", "--yes", "--instance", "third")
	expectAll(t, output, "HC-2: "+third.Program, `hcd addon install "/opt/third"`, "hcd restart --server --instance third")
	sh.run("hcd", "addon", "install", "/opt/third")
	sh.says("add -serverMod=@hcd", "hcd", "setup", "--yes", "--instance", "third")

	// A change of the settings reaches the supervisor, and disturbs no game.
	sh.sh("echo 'supervisor.stagger: 5s' >>/etc/hcd/hcd.yaml")
	sh.says("1. Install and start hcd-supervisor", "hcd", "setup", "--yes")
	if runs := first.Runs(standin.Server); len(runs) != 2 || runs[1].Ended {
		t.Errorf("the server has had these processes: %+v", runs)
	}
}

// runTask stands in for the Task Scheduler, since Wine accepts a task and never runs it.
func (s shell) runTask(file string, command ...string) {
	ctx := s.t.Context()
	ended := make(chan struct{})
	s.t.Cleanup(func() { <-ended })
	go func() {
		defer close(ended)
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			cmd := s.command(command...)
			if !exists(file) || cmd.Start() != nil {
				continue
			}
			stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
			_ = cmd.Wait()
			stop()
		}
	}()
}

func TestSetupOnWindows(t *testing.T) {
	t.Parallel()
	sh, driveC := startWine(t)
	const hcd = "hcd.exe"
	ports := addresses(t)
	games := standin.New(t, installStandIn(t, driveC), ports[1])
	for _, name := range []string{standin.Server, "HC-1"} {
		games.Start(t, name, sh.command(games.Command(name)...))
	}
	// Under Wine every process is elevated, so any program of this name is an elevated Steam.
	games.Plan(program.Launcher+standin.Server, func(o *standin.Orders) { o.Hang = true })
	shell{t: t, dir: driveC}.sh("cp arma2oaserver-*.exe steam.exe")
	games.Start(t, program.Launcher+standin.Server, sh.command(`C:\steam.exe`, games.Command(standin.Server)[2], "-launch=nothing"))
	const wrapped = `HKLM\System\CurrentControlSet\Services\Arma\Parameters`
	sh.run("reg", "add", wrapped, "/v", "Application", "/d", games.Program)
	sh.run("reg", "add", wrapped, "/v", "AppParameters", "/d", fmt.Sprint("-port=", games.Port))
	// Wine's schtasks drops most of a task, so a script stores it whole.
	const tasks = "windows/system32/tasks"
	sh.env = append(sh.env, `WINEPATH=C:\tools`)
	shell{t: t, dir: driveC}.sh(`mkdir -p tools ` + tasks + `
		echo 'if "%1"=="/create" copy /b /y %5 C:\windows\system32\tasks\%3' >tools/schtasks.cmd
		echo '<Task><Actions><Exec><Command>C:\daily.cmd</Command></Exec></Actions></Task>' >` + tasks + `/Daily
		echo 'taskkill /f /im ` + games.Program[3:] + `' >daily.cmd`)

	alerts := newWebhook(t)
	sh.runTask(driveC+"/"+tasks+"/hcd-supervisor", `C:\Program Files\hcd\hcd.exe`, "supervise", "--background", "--config", `C:\ProgramData\hcd\hcd.yaml`)
	setup := append([]string{hcd, "setup", "--yes", "--webhook", alerts.url}, ports...)
	expectAll(t, sh.run(setup...), "since Steam does", "the service Arma also starts", "the scheduled task Daily ends every", "logs on")
	sh.says("already set up", setup...)
	if info, err := os.Stat(driveC + "/ProgramData/hcd/hcd.yaml"); err != nil || info.Mode()&0o007 != 0 {
		t.Errorf("the webhook's file is not private: %v, %v", info, err)
	}
	sh.comesBackWithItsHCs(hcd, games, []string{"HC-1"}, alerts, func(pid string) { sh.run("taskkill", "/f", "/pid", pid) })
}
