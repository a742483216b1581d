package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/standin"
	"hcd/internal/testkit/wine"
	"hcd/registry"
)

// supervisedHost is a node, a game server, and a supervisor in a process of its own.
type supervisedHost struct {
	*standin.Games
	t        *testing.T
	settings config.Config
	node     *agent.Agent
	stopNode func()
	dir      string
	file     string
	// windows is nil unless the games and the supervisor run under Wine.
	windows *windowsHost
	// killSupervisor is kill -9.
	killSupervisor func()
}

// windowsHost is a Windows machine with hcd on it.
type windowsHost struct {
	*wine.Machine
	hcd string
}

func newSupervisedHost(t *testing.T) *supervisedHost { return newSupervisedHostOn(t, nil) }

func newSupervisedHostOn(t *testing.T, windows *windowsHost) *supervisedHost {
	t.Parallel()
	h := (&supervisedHost{t: t, windows: windows}).neighbour(agenttest.Config(t, "box"))
	h.Games = standin.New(t, h.install(), h.settings.Bridge)
	return h
}

// neighbour returns another node with a supervisor of its own, for the same games.
func (h *supervisedHost) neighbour(settings config.Config) *supervisedHost {
	settings.Delegation.SuspectAfter = time.Second
	settings.Delegation.SilentAfter = 2 * time.Second
	settings.Alerts.Grace = 2 * time.Second
	other := &supervisedHost{Games: h.Games, t: h.t, windows: h.windows, settings: settings, dir: h.t.TempDir()}
	other.file = filepath.Join(other.dir, "hcd.yaml")
	other.startNode()
	return other
}

// install returns a stand-in with a name of its own.
func (h *supervisedHost) install() string {
	if h.windows == nil {
		return standin.Install(h.t, h.dir, "linux")
	}
	path := standin.Install(h.t, h.dir, "windows")
	wine.Patch(h.t, path)
	return wine.Path(path)
}

// path returns a path as the games and the supervisor see it.
func (h *supervisedHost) path(path string) string {
	if h.windows == nil {
		return path
	}
	return wine.Path(path)
}

// newHostOfHCs has a game server that the operator has started.
func newHostOfHCs(t *testing.T) *supervisedHost {
	h := newSupervisedHost(t)
	h.startByHand(standin.Server)
	return h
}

func yamlText(text string) string { return "'" + text + "'" }

func yamlList(items ...string) string { return "['" + strings.Join(items, "', '") + "']" }

func (h *supervisedHost) startNode() {
	h.node, h.stopNode = agenttest.Start(h.t, h.settings, agent.Options{})
}

// entry lists an HC that is started directly. More lines may follow it.
func (h *supervisedHost) entry(name string, more ...string) string {
	return fmt.Sprintf("{name: %s, start: %s, %s}", name, yamlList(append(h.Command(name), "-password=sesame")...), strings.Join(more, ", "))
}

func (h *supervisedHost) configure(settings string, entries ...string) {
	text := fmt.Sprintf("http: %s\nsupervisor: {state_dir: state, stable_after: 0s, stagger: 100ms, backoff: 100ms, hcs: [%s], %s}\n", h.settings.HTTP, strings.Join(entries, ", "), settings)
	if err := os.WriteFile(h.file, []byte(text), 0o600); err != nil {
		h.t.Fatal(err)
	}
}

func (h *supervisedHost) command(arguments ...string) *exec.Cmd {
	return exec.Command(agenttest.Program(h.t), append(arguments, "--config", h.file)...)
}

// hcd runs a command, which must print want, and reports whether it succeeded.
func (h *supervisedHost) hcd(want string, arguments ...string) bool {
	h.t.Helper()
	output, err := h.command(arguments...).CombinedOutput()
	if !strings.Contains(string(output), want) || strings.Contains(string(output), "sesame") {
		h.t.Fatalf("hcd %v (%v) printed a password, or not %q:\n%s", arguments, err, want, output)
	}
	return err == nil
}

// background starts a command, and returns what kills it and what it has printed.
func (h *supervisedHost) background(cmd *exec.Cmd) (kill func(), output func() string) {
	log, err := os.CreateTemp(h.t.TempDir(), "")
	if cmd.Stdout, cmd.Stderr = log, log; err == nil {
		defer log.Close()
		err = cmd.Start()
	}
	if err != nil {
		h.t.Fatal(err)
	}
	kill = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	output = func() string { text, _ := os.ReadFile(log.Name()); return string(text) }
	h.t.Cleanup(func() {
		if kill(); h.t.Failed() || strings.Contains(output(), "DATA RACE") || strings.Contains(output(), "sesame") {
			h.t.Errorf("%v printed:\n%s", cmd.Args, output())
		}
	})
	return kill, output
}

func (h *supervisedHost) supervise() {
	cmd := h.command("supervise")
	if h.windows != nil {
		cmd = h.windows.Command(h.windows.hcd, "supervise", "--config", h.path(h.file))
	}
	h.killSupervisor, _ = h.background(cmd)
}

func (h *supervisedHost) startByHand(name string, arguments ...string) {
	cmd := exec.Command(h.Program, append(h.Command(name)[1:], arguments...)...)
	if h.windows != nil {
		cmd = h.windows.Command(cmd.Args...)
	}
	cmd.Dir = h.dir
	cmd.Env = append(cmd.Environ(), "SteamAppId=33930", "HCD_EXTENSION_TIMEOUT_MS=9")
	h.Start(h.t, name, cmd)
}

func (h *supervisedHost) status() api.Status {
	status, _ := api.Client{Address: h.settings.HTTP}.Status(h.t.Context())
	return status
}

// await waits until the HC has had that many processes and is in that state, and returns it.
func (h *supervisedHost) await(name string, runs int, state supervisor.HCState) (hc supervisor.Supervised) {
	h.t.Helper()
	testkit.Await(h.t, name, fmt.Sprint(runs, " runs, ", state), func() string {
		all, list := h.Runs(name), h.node.Monitor.Snapshot().Supervised
		if i := slices.IndexFunc(list, func(hc supervisor.Supervised) bool { return hc.Name == name }); i >= 0 {
			hc = list[i]
		}
		if hc.State == supervisor.Running && (len(all) == 0 || hc.PID != all[len(all)-1].PID) {
			return "an old process"
		}
		return fmt.Sprint(len(all), " runs, ", hc.State)
	})
	return hc
}

func (h *supervisedHost) awaitEvent(kind registry.EventKind, text string) {
	h.t.Helper()
	testkit.Eventually(h.t, "the event "+text, func() bool {
		return slices.ContainsFunc(h.node.Fleet.Events(), func(e registry.Event) bool { return e.Kind == kind && strings.Contains(e.Text, text) })
	})
}

func (h *supervisedHost) signal(name string, signal syscall.Signal) {
	for _, p := range h.Alive(name) {
		process, _ := os.FindProcess(p.PID)
		_ = process.Signal(signal)
		h.t.Cleanup(func() { _ = process.Kill() })
	}
}
