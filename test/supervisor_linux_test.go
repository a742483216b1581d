package test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"

	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/standin"
	"hcd/registry"
)

func nextMatch(o *standin.Orders) {
	o.Match++
	o.Ended = false
}

func TestSupervisorBringsBackAKilledAndAFrozenHC(t *testing.T) {
	h := newHostOfHCs(t)
	var allowed unix.CPUSet
	_ = unix.SchedGetaffinity(0, &allowed)
	cpu := 0
	for !allowed.IsSet(cpu) {
		cpu++
	}
	h.configure("kill_after: 3s", h.entry("HC-1", fmt.Sprintf("cpus: [%d], priority: idle", cpu)), h.entry("HC-10"))
	h.startByHand("HC-10")
	h.supervise()
	h.await("HC-1", 1, supervisor.Running)

	killed := time.Now()
	h.signal("HC-1", syscall.SIGKILL)
	hc := h.await("HC-1", 2, supervisor.Running)
	t.Logf("started again %v after the kill", h.Runs("HC-1")[1].Started.Sub(killed))
	var cores unix.CPUSet
	_ = unix.SchedGetaffinity(hc.PID, &cores)
	if priority, _ := unix.Getpriority(unix.PRIO_PROCESS, hc.PID); cores.Count() != 1 || !cores.IsSet(cpu) || priority != 20-19 || hc.Restarts != 1 || hc.Node != "box" {
		t.Errorf("%+v has %d cores and the priority %d", hc, cores.Count(), priority)
	}

	frozen := time.Now()
	h.signal("HC-1", syscall.SIGSTOP)
	h.await("HC-1", 3, supervisor.Running)
	if waited := h.Runs("HC-1")[2].Started.Sub(frozen); waited < 3*time.Second {
		t.Errorf("it was ended after only %v", waited)
	}
	h.awaitEvent("hc-ended", "HC-1 was ended: it was silent for 3 s")
	h.awaitEvent("hc-back", "HC-1 is back after")

	// The server restarts, and only HC-10 joins again.
	h.killSupervisor()
	h.configure("join_within: 3s", h.entry("HC-1"), h.entry("HC-10"))
	h.Set("HC-1", func(o *standin.Orders) { o.Dropped = true })
	testkit.Eventually(t, "HC-1 has left", func() bool { return len(h.status().HCs) == 1 })
	h.Set(standin.Server, nextMatch)
	h.supervise()
	h.await("HC-1", 4, supervisor.Running)
	h.await("HC-10", 1, supervisor.Running)
	h.hcd("HC-10", "status")
	h.hcd("looks after HC-1, HC-10", "doctor")
	logs, _ := filepath.Glob(filepath.Join(h.dir, "state", "*"))
	for _, path := range logs {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "sesame") && !strings.HasSuffix(path, "HC-1.log") {
			t.Errorf("%s holds the password", path)
		}
	}
}

func TestSupervisorEndsTheGameAndNeverItsLauncher(t *testing.T) {
	h := newHostOfHCs(t)
	launcher := standin.Install(t, h.dir, "linux")
	entry := func(name, more string) string {
		start := slices.Concat([]string{launcher, "-launch=" + h.Program, more}, h.Command(name)[1:])
		return fmt.Sprintf("{name: %s, program: %s, start: %s}", name, filepath.Base(h.Program), yamlList(start...))
	}
	h.configure("kill_after: 2s", entry("Exits", "-noSound"), entry("Stays", "-stay"))
	h.supervise()
	h.await("Exits", 1, supervisor.Running)
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", h.await("Stays", 1, supervisor.Running).PID))
	parent := strings.Fields(string(stat))[3]
	for _, name := range []string{"Exits", "Stays"} {
		h.Set(name, func(o *standin.Orders) { o.Freeze = true })
	}
	h.await("Exits", 2, supervisor.Running)
	h.await("Stays", 2, supervisor.Running)
	if line, _ := os.ReadFile("/proc/" + parent + "/cmdline"); !strings.HasPrefix(string(line), launcher) {
		t.Errorf("the launcher that stays is now %q", line)
	}
}

func TestALaunchersHCNeedsNoPortInItsEntry(t *testing.T) {
	h := newHostOfHCs(t)
	neighbours := standin.New(t, h.Program, h.settings.Bridge)
	neighbours.Start(t, "Launched", exec.Command(h.Program, neighbours.Command("Launched")[1:]...))
	entry := func(name string) string {
		script := filepath.Join(h.dir, name+".sh")
		if err := os.WriteFile(script, []byte("'"+strings.Join(h.Command(name), "' '")+"' &\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("{name: %s, program: %s, start: [sh, %s]}", name, filepath.Base(h.Program), script)
	}
	h.configure("", entry("Launched"), entry("Adopted"))
	h.startByHand("Adopted")
	testkit.Eventually(t, "it reports", func() bool { return h.status().LiveHCs() == 1 })
	h.supervise()
	h.await("Adopted", 1, supervisor.Running)
	h.await("Launched", 1, supervisor.Running)

	h.killSupervisor()
	h.Set("Launched", crash)
	h.supervise()
	h.await("Launched", 2, supervisor.Running)
	if len(neighbours.Alive("Launched")) != 1 {
		t.Error("the other server's HC was ended")
	}
}

func TestSupervisorGivesUpWithTheCause(t *testing.T) {
	h := newHostOfHCs(t)
	h.Plan("Fails", func(o *standin.Orders) { o.Crash = true })
	h.Plan("Hangs", func(o *standin.Orders) { o.Hang = true })
	h.configure("join_within: 2s", h.entry("Fails"), h.entry("Hangs"), "{name: Missing, start: [no-such-game, -name=Missing]}", h.entry("Twice"))
	h.startByHand("Twice")
	h.startByHand("Twice")
	h.supervise()
	h.await("Fails", 3, supervisor.GivenUp)
	h.await("Hangs", 1, supervisor.GivenUp)
	h.await("Missing", 0, supervisor.GivenUp)
	h.await("Twice", 2, supervisor.Held)
	var missing string
	for _, incident := range h.status().Incidents {
		missing += fmt.Sprintln(incident.Kind, incident.Name, incident.FullText())
	}
	for _, want := range []string{"missing Fails Fails is missing: gave up after 3 starts", "exit status 3", "-password=(hidden)", "no Steam is signed in", "missing Hangs", "no-such-game does not exist"} {
		if !strings.Contains(missing, want) {
			t.Errorf("%q is not in:\n%s", want, missing)
		}
	}
	if output, _ := os.ReadFile(filepath.Join(h.dir, "state", "output-Fails.log")); !strings.Contains(string(output), "-password=(hidden)") {
		t.Errorf("its output's file holds %q", output)
	}
	if len(h.Alive("Hangs")) != 1 || len(h.Alive("Twice")) != 2 {
		t.Error("it ended a process that it must not")
	}
	h.hcd("both have its name", "status")
	h.hcd("no-such-game does not exist", "doctor")
	response, err := http.Get("http://" + h.settings.HTTP + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if metrics, _ := io.ReadAll(response.Body); !strings.Contains(string(metrics), `hcd_supervised_state{name="Fails",node="box",state="given-up"} 1`) {
		t.Errorf("the metrics are:\n%s", metrics)
	}

	// The back-off outlasts the supervisor, and an operator can cut it short.
	h.killSupervisor()
	h.supervise()
	h.Plan("Fails", func(o *standin.Orders) { o.Crash = false })
	h.hcd("due for its restart", "restart", "Fails", "--now")
	h.awaitEvent("restart-ended", "Fails is restarted")
	h.await("Fails", 4, supervisor.Running)
}

func TestSupervisorWaitsForTheServerTheAgentAndMaintenance(t *testing.T) {
	h := newHostOfHCs(t)
	h.settings.Alerts.QuietAfter = time.Second
	h.configure("kill_after: 3s", h.entry("Dies"), h.entry("Freezes"))
	kill, output := h.background(h.command("supervise"))
	h.await("Dies", 1, supervisor.Running)
	h.await("Freezes", 1, supervisor.Running)
	// Each hold begins before the last one ends.
	hold := func(reason string, begin, endLast func()) {
		begin()
		endLast()
		testkit.Eventually(t, reason, func() bool { return strings.Contains(output(), "no HC is started or judged while "+reason) })
	}
	hold("maintenance is on", func() { h.hcd("Maintenance", "maintenance", "1h") }, func() {})
	h.signal("Dies", syscall.SIGKILL)
	h.signal("Freezes", syscall.SIGSTOP)
	h.await("Dies", 1, supervisor.Held)
	hold("the node does not answer", h.stopNode, func() { h.Set(standin.Server, func(o *standin.Orders) { o.Freeze = true }); time.Sleep(time.Second) })
	hold("the game server is quiet", h.startNode, func() { h.hcd("Maintenance", "maintenance", "off") })
	hold("the match has ended", func() { h.Set(standin.Server, func(o *standin.Orders) { o.Ended = true }) }, func() { h.Set(standin.Server, func(o *standin.Orders) { o.Freeze = false }) })
	if len(h.Runs("Dies")) != 1 || len(h.Alive("Freezes")) != 1 || len(h.Runs("Freezes")) != 1 {
		t.Fatal("it acted meanwhile")
	}
	h.Set(standin.Server, nextMatch)
	h.await("Dies", 2, supervisor.Running)

	kill()
	stopped := func() bool { return strings.Contains(fmt.Sprint(h.status().Incidents), "supervisor-stopped box") }
	h.stopNode()
	h.startNode()
	testkit.Eventually(t, "a restarted node misses its supervisor", stopped)
	h.hcd("does not expect", "supervise", "forget")
	if stopped() || len(h.status().Supervised) > 0 || len(h.Alive("Dies")) != 1 {
		t.Errorf("after forget: %+v", h.status())
	}
}

func TestKillingTheSupervisorLeavesNoSecondCopy(t *testing.T) {
	h := newHostOfHCs(t)
	h.configure("give_up_after: 100", h.entry("HC-1"))
	state, random := filepath.Join(h.dir, "state", "state.json"), rand.New(rand.NewPCG(1, 1))
	h.supervise()
	for round := range 8 {
		h.await("HC-1", round+1, supervisor.Running)
		before, _ := os.ReadFile(state)
		h.signal("HC-1", syscall.SIGKILL)
		// The start follows the write of the state within a few milliseconds.
		for now := before; string(now) == string(before); now, _ = os.ReadFile(state) {
			time.Sleep(500 * time.Microsecond)
		}
		time.Sleep(time.Duration(random.IntN(round*500+1)) * time.Microsecond)
		h.killSupervisor()
		h.supervise()
		h.await("HC-1", round+2, supervisor.Running)
		if alive := h.Alive("HC-1"); len(alive) != 1 {
			t.Fatalf("round %d: %+v", round, alive)
		}
	}
	if h.hcd("another supervisor is already running", "supervise") {
		t.Error("a second supervisor ran")
	}
	rival := h.command("supervise")
	rival.Env = append(os.Environ(), "HCD_SUPERVISOR_STATE_DIR="+t.TempDir())
	if output, err := rival.CombinedOutput(); err == nil || !strings.Contains(string(output), "already has a supervisor") {
		t.Errorf("one with another folder: %v, %s", err, output)
	}
}

func TestRestartFromAnotherNodeOutlastsTheAgentAndTheSupervisor(t *testing.T) {
	h := newHostOfHCs(t)
	other := agenttest.Config(t, "other")
	other.Join = []string{h.settings.Gossip}
	remote, _ := agenttest.Start(t, other, agent.Options{})
	h.configure("kill_after: 1m, join_within: 3s", h.entry("HC-1"), h.entry("HC-2"))
	h.hcd("`hcd supervise` must run", "restart", "HC-1")
	h.supervise()
	h.await("HC-1", 1, supervisor.Running)
	h.await("HC-2", 1, supervisor.Running)
	h.Set("HC-1", func(o *standin.Orders) { o.Units = 9 })
	testkit.Eventually(t, "the other node sees it all", func() bool {
		status := remote.Monitor.Snapshot()
		running := len(status.Supervised) == 2 && status.Supervised[0].State == supervisor.Running && status.Supervised[1].State == supervisor.Running
		return running && len(status.Settings.Supervisors) == 1 && len(status.HCs) == 2 && status.HCs[0].Units+status.HCs[1].Units == 9
	})
	h.hcd("supervised are HC-1, HC-2", "restart", "hc-1", "--http", other.HTTP)
	h.hcd("Then, each when the one before is back: HC-2", "restart", "--all", "--http", other.HTTP)
	h.hcd("use --force", "drain", "HC-2")
	h.hcd("drained", "drain", "HC-1")

	h.killSupervisor()
	h.stopNode()
	h.startNode()
	h.supervise()
	testkit.Eventually(t, "the restart waits", func() bool {
		return strings.Contains(h.await("HC-1", 1, supervisor.Running).Reason, "it still holds AI")
	})
	h.Set("HC-1", func(o *standin.Orders) { o.Units = 0 })
	h.awaitEvent("restart-ended", "restart of HC-2 called off: it has become the last HC")
	h.await("HC-1", 2, supervisor.Running)
	if settings := h.node.Fleet.Status().Settings; !settings.Drained["HC-1"] || settings.Draining("HC-2") {
		t.Errorf("the drains are %+v", settings)
	}
	h.hcd("use --force", "restart", "HC-2", "--now")
	h.hcd("due for its restart", "restart", "HC-2", "--now", "--force")
	h.awaitEvent("restart-ended", "HC-2 is restarted")
	h.await("HC-2", 2, supervisor.Running)
}

func TestSupervisorsFreshEachMatchIsNoLoss(t *testing.T) {
	h := newHostOfHCs(t)
	h.configure("fresh_each_match: true", h.entry("HC-1"))
	h.supervise()
	h.await("HC-1", 1, supervisor.Running)
	h.Set(standin.Server, nextMatch)
	h.await("HC-1", 2, supervisor.Running)
	h.awaitEvent("hc-renewed", "HC-1 is restarted on purpose")
	h.awaitEvent("hc-back", "HC-1 is back after")
	h.hcd("No trouble was found", "report", h.status().Match)
}

func TestSupervisorWithANewTokenAndARestartThatIsPartlyCalledOff(t *testing.T) {
	h := newHostOfHCs(t)
	h.configure("", h.entry("HC-1"), h.entry("HC-2"))
	h.supervise()
	h.await("HC-1", 1, supervisor.Running)
	h.await("HC-2", 1, supervisor.Running)

	h.stopNode()
	h.settings.Token = "a-new-token-0123456789"
	h.startNode()
	text, _ := os.ReadFile(h.file)
	if err := os.WriteFile(h.file, append(text, "token: "+h.settings.Token+"\n"...), 0o600); err != nil {
		t.Fatal(err)
	}
	h.signal("HC-1", syscall.SIGKILL)
	h.await("HC-1", 2, supervisor.Running)
	h.await("HC-2", 1, supervisor.Running)

	h.hcd("", "maintenance", "1h")
	h.hcd("", "restart", "--all", "--force")
	h.hcd("That of HC-2 goes on", "restart", "HC-1", "--cancel")
	var restored registry.Registry
	backup, err := h.node.Fleet.Backup(t.Context())
	if err = errors.Join(err, restored.Restore(backup)); err != nil || restored.State().Settings.Restarting("HC-2") {
		t.Errorf("a backup holds the restart, or failed: %v", err)
	}
}

func TestSuperviseInitListsTheRunningHCsAndADryRunStartsNone(t *testing.T) {
	h := newHostOfHCs(t)
	name := strings.TrimSuffix(filepath.Base(h.Program), ".exe")
	h.startByHand(name, "-password=sesame")
	h.hcd("-name="+name+" -password=(hidden)", "supervise", "init", "--port", fmt.Sprint(h.Port))
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("config", "", "")
	_ = flags.Set("config", h.file)
	settings, err := config.Load(flags, config.ForSupervisor)
	hcs := settings.Supervisor.HCs
	if err != nil || !slices.Equal(settings.Supervisor.Server.Start, h.Command(standin.Server)) || len(hcs) != 1 || !slices.Contains(hcs[0].Start, "-password=sesame") || !slices.Contains(hcs[0].Env, "SteamAppId=33930") ||
		!slices.Contains(hcs[0].Env, "HCD_EXTENSION_TIMEOUT_MS=9") || hcs[0].Dir == "" {
		t.Fatalf("it listed %#v: %v", hcs, err)
	}
	h.hcd("Already listed: "+name, "supervise", "init")

	h.configure("", h.entry("HC-1"))
	_, output := h.background(h.command("supervise", "--dry-run"))
	testkit.Eventually(t, "it says what it would do", func() bool { return strings.Contains(output(), "would start it: "+h.Program) })
	if _, err := os.Stat(filepath.Join(h.dir, "state")); err == nil || len(h.Runs("HC-1")) > 0 || len(h.status().Supervised) > 0 {
		t.Error("the dry run left a trace")
	}
}
