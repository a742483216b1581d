package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"hcd/delegation"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/standin"
)

// busyHost has a supervisor of four healthy HCs among 300 other processes.
type busyHost struct {
	*standin.Games
	b          *testing.B
	node       *agenttest.Process
	dir        string
	supervisor int
}

func newBusyHost(b *testing.B) busyHost {
	node, dir := agenttest.NewProcess(b, "box").Start(), b.TempDir()
	h := busyHost{Games: standin.New(b, standin.Install(b, dir, "linux"), node.Bridge), b: b, node: node, dir: dir}
	file, text := filepath.Join(dir, "hcd.yaml"), "supervisor:\n  state_dir: state\n  stagger: 0s\n  stable_after: 0s\n"
	text += fmt.Sprintf("  server: {start: %s, hcs_after: 0s}\n  hcs:\n", yamlList(h.Command(standin.Server)...))
	for i := range 4 {
		text += fmt.Sprintf("    - {name: HC-%d, start: %s}\n", i, yamlList(h.Command(fmt.Sprint("HC-", i))...))
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
	for range 300 {
		h.start("sleep", "300")
	}
	h.supervisor = h.start(agenttest.Program(b), "supervise", "--config", file, "--http", node.HTTP)
	h.awaitAllRunning()
	return h
}

func (h busyHost) start(program string, arguments ...string) (pid int) {
	cmd := exec.Command(program, arguments...)
	cmd.Dir = h.dir
	if err := cmd.Start(); err != nil {
		h.b.Fatal(err)
	}
	h.b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return cmd.Process.Pid
}

func (h busyHost) awaitAllRunning() {
	testkit.Eventually(h.b, "all run", func() bool {
		return strings.Count(fmt.Sprint(h.node.Status().Supervised), string(supervisor.Running)) == 4
	})
}

// An iteration is one second. The node is measured beside the supervisor; its HCs beat ten times too often.
func BenchmarkSupervisorFootprint(b *testing.B) {
	h := newBusyHost(b)
	cpu := func(pid int) time.Duration {
		var used unix.Timespec
		_ = unix.ClockGettime(int32(^pid<<3|2), &used) // the clock of that process's CPU time
		return time.Duration(used.Nano())
	}
	before := map[int]time.Duration{h.node.PID(): cpu(h.node.PID()), h.supervisor: cpu(h.supervisor)}
	for b.Loop() {
		time.Sleep(time.Second)
	}
	for name, pid := range map[string]int{"node": h.node.PID(), "supervisor": h.supervisor} {
		b.ReportMetric(100*(cpu(pid)-before[pid]).Seconds()/b.Elapsed().Seconds(), name+"-%core")
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		for field, unit := range map[string]string{"VmRSS:": "-MiB", "VmHWM:": "-peak-MiB", "RssAnon:": "-own-MiB"} {
			var size float64
			_, after, _ := strings.Cut(string(status), field)
			_, _ = fmt.Sscan(after, &size)
			b.ReportMetric(size/1024, name+unit)
		}
	}
}

// It gives the longest time from a kill to the next process's first call, beside that from a plain start.
func BenchmarkSupervisorRestart(b *testing.B) {
	h, random := newBusyHost(b), rand.New(rand.NewPCG(1, 1))
	longest := map[string]time.Duration{}
	measure := func(name string, cause func()) {
		runs, began := len(h.Runs(name)), time.Now()
		cause()
		testkit.Eventually(b, name+" starts", func() bool { return len(h.Runs(name)) > runs })
		longest[name] = max(longest[name], h.Runs(name)[runs].Started.Sub(began))
	}
	for b.Loop() {
		time.Sleep(time.Duration(random.IntN(2000)) * time.Millisecond)
		measure("plain", func() { h.start(h.Program, h.Command("plain")[1:]...) })
		measure("HC-0", func() { _ = unix.Kill(h.Alive("HC-0")[0].PID, unix.SIGKILL) })
		h.awaitAllRunning()
	}
	b.ReportMetric(longest["HC-0"].Seconds(), "restart-s")
	b.ReportMetric(longest["plain"].Seconds(), "plain-start-s")
}

// It gives the longest time from a killed server to the last HC's report, beside that for games that are started by hand
// at once, each HC when the mission runs. The stand-ins load in no time and no wait is configured, so the difference is hcd's.
func BenchmarkServerRestart(b *testing.B) {
	h := newBusyHost(b)
	random := rand.New(rand.NewPCG(1, 1))
	var longest time.Duration
	for b.Loop() {
		testkit.Eventually(b, "the restart is over", func() bool { return h.node.Status().SupervisedServer.Outage == nil })
		time.Sleep(time.Duration(random.IntN(2000)) * time.Millisecond)
		match := h.node.Status().Match
		killed := time.Now()
		_ = unix.Kill(h.Alive(standin.Server)[0].PID, unix.SIGKILL)
		h.awaitReports(match)
		longest = max(longest, time.Since(killed))
	}
	b.ReportMetric(longest.Seconds(), "restart-s")

	plain := busyHost{b: b, node: agenttest.NewProcess(b, "plain").Start(), dir: b.TempDir()}
	plain.Games = standin.New(b, h.Program, plain.node.Bridge)
	began := time.Now()
	plain.start(plain.Program, plain.Command(standin.Server)[1:]...)
	testkit.Eventually(b, "the mission runs", func() bool { return plain.node.Status().Match != "" })
	for i := range 4 {
		plain.start(plain.Program, plain.Command(fmt.Sprint("HC-", i))[1:]...)
	}
	plain.awaitReports("")
	b.ReportMetric(time.Since(began).Seconds(), "plain-start-s")
}

func (h busyHost) awaitReports(oldMatch string) {
	testkit.Eventually(h.b, "four HCs report in a new match", func() bool {
		status := h.node.Status()
		return status.Match != oldMatch && len(status.HCs) == 4 && !slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool { return !hc.Reported })
	})
}
