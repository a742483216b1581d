package test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/standin"
	"hcd/internal/testkit/wine"
	"hcd/registry"
)

// serverRules has a scenario for each rule about a supervised game server. The games and the supervisor are real processes.
var serverRules = map[string]func(*supervisedHost){
	"a crash is one sequence and one alert":     aCrashIsOneSequenceAndOneAlert,
	"a frozen server is ended on two signs":     aFrozenServerIsEndedOnTwoSigns,
	"a planned restart waits for a good moment": aPlannedRestartWaitsForAGoodMoment,
	"maintenance, a port and a hook hold it up": maintenanceAPortAndAHookHoldItUp,
	"an idle server without scripts":            anIdleServerWithoutScripts,
	"a start with no sign of life":              aStartWithNoSignOfLife,
	"a launcher that waits, and a second copy":  aLauncherThatWaitsAndASecondCopy,
	"two servers with HCs of the same names":    twoServersWithHCsOfTheSameNames,
}

func TestSupervisedServer(t *testing.T) {
	t.Parallel()
	for name, scenario := range serverRules {
		t.Run(name, func(t *testing.T) { scenario(newSupervisedHost(t)) })
	}
}

func TestSupervisedServerUnderWine(t *testing.T) {
	t.Parallel()
	windows := &windowsHost{Machine: wine.Start(t), hcd: filepath.Join(t.TempDir(), "hcd.exe")}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", windows.hcd, "hcd/cmd/hcd")
	build.Env = append(os.Environ(), "GOOS=windows")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	wine.Patch(t, windows.hcd)
	for name, scenario := range serverRules {
		t.Run(name, func(t *testing.T) { scenario(newSupervisedHostOn(t, windows)) })
	}
}

func crash(o *standin.Orders)  { o.Crash = true }
func freeze(o *standin.Orders) { o.Freeze = true }

func withPeople(count int) func(*standin.Orders) { return func(o *standin.Orders) { o.People = count } }

// server returns the setting that supervises the game server. More keys may follow.
func (h *supervisedHost) server(more ...string) string {
	return fmt.Sprintf("server: {start: %s, hcs_after: 200ms, %s}", yamlList(h.Command(standin.Server)...), strings.Join(more, ", "))
}

// awaitServer waits until the server has had that many processes and is in that state, with that in its reason.
func (h *supervisedHost) awaitServer(runs int, state supervisor.ServerState, reason string) (server supervisor.ServerStatus) {
	h.t.Helper()
	testkit.Await(h.t, "the server", fmt.Sprint(runs, " runs, ", state), func() string {
		all := h.Runs(standin.Server)
		if status := h.node.Monitor.Snapshot().SupervisedServer; status != nil {
			server = *status
		}
		if state == supervisor.ServerRunning && (len(all) == 0 || server.PID != all[len(all)-1].PID) || !strings.Contains(server.Reason, reason) {
			return fmt.Sprintf("%+v", server)
		}
		return fmt.Sprint(len(all), " runs, ", server.State)
	})
	return server
}

// awaitBox waits until the server and the HCs are up, each with that many processes so far.
func (h *supervisedHost) awaitBox(runs int, hcs ...string) {
	h.t.Helper()
	h.awaitServer(runs, supervisor.ServerRunning, "")
	for _, name := range hcs {
		h.await(name, runs, supervisor.Running)
	}
}

func (h *supervisedHost) awaitPeople(count int) {
	h.t.Helper()
	testkit.Eventually(h.t, fmt.Sprint(count, " people are seen"), func() bool {
		status := h.node.Monitor.Snapshot()
		query := status.SupervisedServer.Query
		return query != nil && query.People == count && status.People != nil && *status.People == count
	})
}

// incidents lists the kinds of those that have been recorded.
func (h *supervisedHost) incidents() string {
	var kinds []string
	for _, incident := range h.node.Monitor.Snapshot().Recorded {
		kinds = append(kinds, string(incident.Kind))
	}
	return strings.Join(kinds, " ")
}

// listenForAlerts gives the node a webhook, and returns what lists the texts that it has got.
func (h *supervisedHost) listenForAlerts() (alerts func() []string) {
	var mu sync.Mutex
	var texts []string
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&alert)
		mu.Lock()
		defer mu.Unlock()
		texts = append(texts, alert.Text)
	}))
	h.t.Cleanup(webhook.Close)
	h.stopNode()
	h.settings.Alerts.Webhook = webhook.URL
	h.startNode()
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(texts)
	}
}

func (h *supervisedHost) expectOrder(moments ...time.Time) {
	h.t.Helper()
	if !slices.IsSortedFunc(moments, time.Time.Compare) || moments[0].IsZero() {
		h.t.Errorf("these are not in order: %v", moments)
	}
}

func aCrashIsOneSequenceAndOneAlert(h *supervisedHost) {
	alerts := h.listenForAlerts()
	h.Plan(standin.Server, func(o *standin.Orders) { o.Load = time.Second })
	h.configure(h.server("keep_logs: 1", "before_start: "+yamlList(h.Hook("before")...), "after_start: "+yamlList(h.Hook("after")...)),
		h.entry("HC-1", "after_start: "+yamlList(h.Hook("dialog")...)), h.entry("HC-2"))
	h.supervise()
	h.awaitBox(1, "HC-1", "HC-2")

	h.Set(standin.Server, func(o *standin.Orders) {
		o.Log = "Error in expression <_a = (1>\n  Error position: <(1>\n  Error Missing )\nFile mpmissions\\m.Chernarus\\a.sqf, line 244"
		o.Crash = true
	})
	h.awaitBox(2, "HC-1", "HC-2")
	server := h.Runs(standin.Server)[1]
	before := h.Runs("before")[1]
	h.expectOrder(h.Runs("HC-1")[0].EndedAt, before.Started, before.EndedAt, server.Started, server.Started.Add(time.Second), h.Runs("HC-1")[1].Started)
	testkit.Eventually(h.t, "the hooks have run", func() bool { return len(h.Runs("after")) == 2 && len(h.Runs("dialog")) == 2 })
	testkit.Eventually(h.t, "the all-clear comes", func() bool { return len(alerts()) >= 2 })
	if got := alerts(); len(got) != 2 || !strings.Contains(got[0], "C0000005 in HiveExt.dll") || !strings.Contains(got[1], "is back") || h.incidents() != "server-down" {
		h.t.Errorf("the alerts are %q, and the incidents %q", got, h.incidents())
	}
	if !slices.ContainsFunc(h.node.Fleet.Events(), func(e registry.Event) bool {
		return e.Kind == registry.EventServerEnded && e.Run != nil && len(e.Run.ScriptErrors) == 1 && e.Run.ScriptErrors[0].Line == 244
	}) {
		h.t.Error("no event has the run's script error")
	}

	h.hcd("restarted now", "restart", "--server", "--now")
	h.awaitBox(3, "HC-1", "HC-2")
	archived, _ := filepath.Glob(filepath.Join(h.dir, "srv", "hcd-logs-*", "*.RPT"))
	if len(archived) != 2 {
		h.t.Fatalf("the archive holds %v", archived)
	}
	if text, _ := os.ReadFile(archived[1]); strings.Count(string(text), "Current time:") != 1 || strings.Contains(string(text), "C0000005") {
		h.t.Errorf("want the second run alone:\n%s", text)
	}
}

func aFrozenServerIsEndedOnTwoSigns(h *supervisedHost) {
	h.Plan(standin.Server, withPeople(3))
	h.configure(h.server("kill_after: 2s"), h.entry("HC-1"))
	h.supervise()
	h.awaitBox(1, "HC-1")

	h.Set(standin.Server, func(o *standin.Orders) { o.NoScripts = true })
	h.awaitServer(1, supervisor.ServerRunning, "so it is not ended")
	h.Set(standin.Server, withPeople(0))
	h.awaitBox(2, "HC-1")
	h.awaitEvent(registry.EventServerEnded, "it sent no roster for 2 s, and nobody plays")

	h.awaitPeople(3)
	h.Set(standin.Server, freeze)
	h.awaitBox(3, "HC-1")
	h.awaitEvent(registry.EventServerEnded, "its Steam query does not answer")
}

func aPlannedRestartWaitsForAGoodMoment(h *supervisedHost) {
	h.Plan(standin.Server, withPeople(2))
	h.configure(h.server("restart_after_match: true", "restart_at: ['"+time.Now().Add(-time.Hour).Format("15:04")+"']"), h.entry("HC-1"))
	h.hcd("no supervisor looks after the game server", "restart", "--server")
	h.supervise()
	h.awaitBox(1, "HC-1")
	h.awaitPeople(2)
	isDue := func() bool { return h.node.Monitor.Snapshot().SupervisedServer.RestartDue }
	if server := h.awaitServer(1, supervisor.ServerRunning, ""); time.Until(*server.NextRestart) < 21*time.Hour || len(server.Query.Names) != 2 {
		h.t.Errorf("the server is %+v", server)
	}

	h.hcd("in 2 h at the latest", "restart", "--server")
	testkit.Await(h.t, "a restart is due", true, isDue)
	h.hcd("called off", "restart", "--server", "--cancel")
	testkit.Await(h.t, "a restart is due", false, isDue)
	h.hcd("in 1 h at the latest", "restart", "--server", "--within", "1h")
	testkit.Await(h.t, "a restart is due", true, isDue)
	h.killSupervisor()
	h.supervise()
	left := time.Now()
	h.Set(standin.Server, withPeople(0))
	h.awaitBox(2, "HC-1")
	h.expectOrder(left, h.Runs("HC-1")[0].EndedAt, h.Runs(standin.Server)[0].EndedAt, h.Runs(standin.Server)[1].Started)

	h.awaitPeople(2)
	asked := time.Now()
	h.hcd("in 2 s at the latest", "restart", "--server", "--within", "2s")
	h.awaitBox(3, "HC-1")
	h.expectOrder(asked.Add(2*time.Second), h.Runs(standin.Server)[1].EndedAt)

	h.Set(standin.Server, func(o *standin.Orders) { o.Ended = true })
	h.awaitBox(4, "HC-1")
	h.awaitEvent(registry.EventServerEnded, "the match has ended")
	if incidents := h.incidents(); incidents != "" {
		h.t.Errorf("planned restarts gave the incidents %q", incidents)
	}
}

func maintenanceAPortAndAHookHoldItUp(h *supervisedHost) {
	h.configure(h.server("start_within: 8s", "before_start: "+yamlList(h.Hook("before")...)), h.entry("HC-1"))
	h.supervise()
	h.awaitBox(1, "HC-1")
	h.hcd("Maintenance", "maintenance", "1h")
	h.Set(standin.Server, crash)
	h.awaitServer(1, supervisor.ServerHeld, "maintenance is on")
	var port net.PacketConn
	testkit.Eventually(h.t, "the port is taken", func() bool {
		port, _ = net.ListenPacket("udp", fmt.Sprint("127.0.0.1:", h.Port))
		return port != nil
	})
	defer port.Close()
	if len(h.Alive("HC-1")) != 1 {
		h.t.Error("the HC was ended during maintenance")
	}

	h.Plan("before", func(o *standin.Orders) { o.Hang = true })
	h.hcd("Maintenance", "maintenance", "off")
	h.awaitServer(1, supervisor.ServerEnding, "to be free")
	h.hcd("already being restarted", "restart", "--server", "--now")
	port.Close()
	h.awaitServer(1, supervisor.ServerPreparing, "before_start runs")
	h.killSupervisor()
	h.stopNode()
	h.startNode()
	h.supervise()
	h.awaitBox(2, "HC-1")
	h.awaitEvent(registry.EventServerStarted, "still ran after 8 s, and was ended")
	if hooks := h.Runs("before"); len(hooks) != 2 || !hooks[1].Ended || h.incidents() != "server-down" {
		h.t.Errorf("the hook's runs are %+v, and the incidents %q", hooks, h.incidents())
	}
}

func anIdleServerWithoutScripts(h *supervisedHost) {
	h.Plan(standin.Server, func(o *standin.Orders) { o.NoScripts = true })
	idle := strings.Replace(h.server("start_within: 6s", "kill_after: 1s"), ", '-autoInit'", "", 1)
	h.configure("join_within: 1s, "+idle, h.entry("HC-1"))
	h.supervise()
	h.awaitBox(1, "HC-1")
	h.Set("HC-1", crash)
	h.await("HC-1", 2, supervisor.Running)
	h.awaitPeople(0)
	h.hcd("the players get no warning", "restart", "--server")
	h.awaitServer(2, supervisor.ServerRunning, "")
	h.await("HC-1", 3, supervisor.Running)
	h.awaitEvent(registry.EventServerEnded, "an operator asked")
	if strings.Contains(h.incidents(), "server") {
		h.t.Errorf("the incidents are %q", h.incidents())
	}
}

func aStartWithNoSignOfLife(h *supervisedHost) {
	hang := func(on bool) func(*standin.Orders) { return func(o *standin.Orders) { o.Hang = on } }
	h.Plan(standin.Server, hang(true))
	h.configure(h.server("start_within: 5s"))
	h.supervise()
	h.awaitServer(1, supervisor.ServerGivenUp, "so hcd does not end it")
	testkit.Await(h.t, "the incidents", "server-down", h.incidents)
	h.Set(standin.Server, hang(false))
	h.awaitBox(1)
	h.awaitPeople(0) // so this run has answered its query

	h.Set(standin.Server, crash)
	h.awaitServer(2, supervisor.ServerStarting, "")
	h.Plan(standin.Server, hang(false))
	h.awaitBox(3)
	h.awaitEvent(registry.EventServerEnded, "it gave no sign of life within 5 s")
}

func aLauncherThatWaitsAndASecondCopy(h *supervisedHost) {
	const launcher = "launcher of HC-1"
	h.Plan(launcher, func(o *standin.Orders) { o.Hang = true })
	start := slices.Concat([]string{h.install(), "-launch=" + h.Program}, h.Command("HC-1")[1:])
	h.configure("join_within: 2s, kill_after: 4s, "+h.server(), fmt.Sprintf("{name: HC-1, program: '%s', start: %s}", h.Program, yamlList(start...)))
	h.supervise()
	h.await("HC-1", 0, supervisor.GivenUp)
	h.killSupervisor()
	h.supervise()
	testkit.Await(h.t, "the incidents", "missing", h.incidents)
	h.Set(launcher, func(o *standin.Orders) { o.Hang = false })
	h.awaitBox(1, "HC-1")

	h.startByHand("HC-1")
	testkit.Await(h.t, "the incidents", "missing duplicate-process", h.incidents)
	if len(h.Runs(launcher)) != 1 || len(h.Alive("HC-1")) != 2 {
		h.t.Errorf("the launchers are %+v, and the HCs %+v", h.Runs(launcher), h.Runs("HC-1"))
	}
}

// Both run the same program, and call their HCs by Arma 3's one name.
func twoServersWithHCsOfTheSameNames(h *supervisedHost) {
	other := h.neighbour(agenttest.Config(h.t, "second"))
	other.Games = standin.New(h.t, h.Program, other.settings.Bridge)
	for _, host := range []*supervisedHost{h, other} {
		host.Plan(standin.Server, func(o *standin.Orders) { o.Arma3 = true })
		host.configure("kill_after: 3s, "+host.server("dir: "+yamlText(host.path(host.dir))), host.entry("HC-1"), host.entry("HC-2"))
		host.supervise()
	}
	h.awaitBox(1, "HC-1", "HC-2")
	other.awaitBox(1, "HC-1", "HC-2")

	h.Set("HC-2", freeze)
	h.await("HC-2", 2, supervisor.Running)
	h.await("HC-1", 1, supervisor.Running)
	h.Set(standin.Server, crash)
	h.awaitServer(2, supervisor.ServerRunning, "")
	h.await("HC-2", 3, supervisor.Running)
	other.awaitBox(1, "HC-1", "HC-2")
	if len(other.Alive("HC-1")) != 1 || len(other.Alive("HC-2")) != 1 || other.incidents() != "" {
		h.t.Errorf("the other server's HCs were touched, or it has the incidents %q", other.incidents())
	}
}

func TestARestartOfTheServerTakesTheHCsOfAnotherNode(t *testing.T) {
	h := newSupervisedHost(t)
	settings := agenttest.Config(t, "other")
	settings.Join = []string{h.settings.Gossip}
	other := h.neighbour(settings)
	h.configure(h.server())
	other.configure("", h.entry("HC-1"))
	other.supervise()
	h.await("HC-1", 0, supervisor.Waiting)
	h.supervise()
	h.awaitBox(1, "HC-1")

	other.awaitBox(1, "HC-1")
	other.hcd("restarted now", "restart", "--server", "--now")
	h.awaitBox(2, "HC-1")
	servers := h.Runs(standin.Server)
	hcs := h.Runs("HC-1")
	h.expectOrder(hcs[0].EndedAt, servers[0].EndedAt, servers[1].Started, hcs[1].Started)

	h.Set(standin.Server, crash)
	h.awaitBox(3, "HC-1")
	h.expectOrder(h.Runs("HC-1")[1].EndedAt, h.Runs(standin.Server)[2].Started)
	testkit.Await(t, "the incidents", "server-down", h.incidents)
}
