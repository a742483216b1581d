package doctor

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/health"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

// expect checks that each pattern matches a finding, written "level check: text -> fix",
// and that no problem goes unmatched. The disk of the machine may be in any state.
func expect(t *testing.T, report Diagnosis, patterns ...string) {
	t.Helper()
	var lines []string
	for _, f := range report.Findings {
		line := fmt.Sprintf("%s %s: %s -> %s", f.Level, f.Check, f.Text, f.Fix)
		lines = append(lines, line)
		expected := slices.ContainsFunc(patterns, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(line) })
		if (f.Level == OK) != (f.Fix == "") || f.Level == Problem && !expected && !strings.Contains(line, "MiB") {
			t.Errorf("unexpected: %s", line)
		}
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(lines, regexp.MustCompile(pattern).MatchString) {
			t.Errorf("nothing matches %q in\n%s", pattern, strings.Join(lines, "\n"))
		}
	}
}

func examine(t *testing.T, settings config.Config) Diagnosis {
	return Examine(t.Context(), Target{Settings: settings})
}

func start(t *testing.T, settings config.Config) (*agent.Agent, *testkit.Clock) {
	clock := new(testkit.Clock)
	running, _ := agenttest.Start(t, settings, agent.Options{Now: clock.Now})
	if len(settings.Join) == 0 && running.Fleet != nil {
		testkit.Eventually(t, "there is a leader", func() bool { return running.Fleet.Status().Quorum })
	}
	return running, clock
}

func listen(t *testing.T, address string) string {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return address
}

func TestWhoReachesTheirNode(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	running, clock := start(t, settings)
	expect(t, examine(t, settings), "ok agent: node alpha", "ok ports: the bridge answers", "ok versions", "disk: \\d+ MiB are free",
		"ok key: none is needed", "ok peers: none", "warning server: no game server.*hcd mission check.*"+settings.Bridge, "warning alerts")

	game := testkit.Dial(t, running.Bridge)
	game.Call(`["roster","m1",[[4,"A",true],[5,"B",true],[6,"C",true],[7,"D",true]]]`)
	clock.Advance(20 * time.Second)
	game.Call(`["roster","m1",[[4,"A",true],[5,"B",true],[6,"C",true]]]`)
	game.Call(`["beat","m1",4,1,46,[]]`)
	game.Call(`["relay","m1",5,1,46,[]]`)
	expect(t, examine(t, settings), "ok server: it reaches node alpha", `ok hcs: A \(owner 4\) reaches node alpha`,
		"warning hcs: B .* does not reach a node.*hcd.dll", "problem hcs: C .* silent.*restart it", "problem hcs: D .* gone.*hcd drain")

	clock.Advance(20 * time.Second)
	expect(t, examine(t, settings), "problem server: .*no roster for 20 s.*hcd mission check", "problem hcs: [A-D]")
}

func TestRelayThatOvertookABeatIsNoFault(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	running, _ := start(t, settings)
	game := testkit.Dial(t, running.Bridge)
	game.Call(`["roster","m1",[[4,"A",true]]]`)
	game.Call(`["relay","m1",4,1,46,[]]`)
	e := &exam{ctx: t.Context(), client: api.Client{Address: running.HTTP}}
	afterRelay := api.Status{Snapshot: running.Monitor.Snapshot()}
	game.Call(`["beat","m1",4,2,46,[]]`)
	e.games(afterRelay)
	expect(t, e.Diagnosis, "ok hcs: A .* reaches node alpha")
}

func TestAgentIsDown(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	settings.DataDir = filepath.Join(settings.DataDir, "yet", "to", "come")
	settings.Join = []string{listen(t, testkit.FreeAddress(t)), testkit.FreeAddress(t)}
	listen(t, settings.Bridge)
	udp, err := net.ListenPacket("udp", settings.Gossip)
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	report := examine(t, settings)
	expect(t, report, "problem agent: no agent answers at "+settings.HTTP+".*hcd service start",
		"problem ports: bridge .* is taken", "problem ports: gossip .* is taken", "ok ports: http", "ok ports: raft", "disk: \\d+ MiB",
		"ok peers: "+settings.Join[0], "warning peers: "+settings.Join[1]+" cannot be reached.*firewall")
	if left, _ := os.ReadDir(existing(settings.DataDir)); report.Healthy() || len(left) > 0 {
		t.Errorf("healthy: %v; left behind: %v", report.Healthy(), left)
	}
}

func TestWhatWouldStopAStart(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	settings.HTTP = stranger.Listener.Addr().String()
	settings.DataDir = filepath.Join(settings.DataDir, "file")
	if err := os.WriteFile(settings.DataDir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	settings.Alerts.Command = []string{"restart.exe --all"}
	fault := errors.New("log.keep must be above zero\nkey_file cannot be read")
	expect(t, Examine(t.Context(), Target{Settings: settings, Fault: fault}), "problem settings: log.keep", "problem key: .*hcd init",
		"problem agent", "problem ports: http .* is taken", "problem disk: cannot write", "problem alerts: the command cannot be run")
}

func TestFixesSuitTheSettings(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	settings.Source = config.Source{Instance: "second", File: "hcd.yaml", Warnings: []string{"every user can read hcd.yaml: close it"}}
	expect(t, examine(t, settings), "problem agent: .*`hcd service start --instance second` or `hcd agent --instance second`",
		"warning settings: every user can read hcd.yaml -> close it")
}

func TestWrongKey(t *testing.T) {
	first, second := agenttest.Config(t, "alpha"), agenttest.Config(t, "bravo")
	first.Key, second.Key, second.Join = []byte("the-key-of-the-fleet"), []byte("some-other-s3cret-key"), []string{first.Gossip}
	start(t, first)
	running, _ := start(t, second)
	testkit.Eventually(t, "bravo has tried to join", func() bool {
		return strings.Contains(fmt.Sprint(running.Fleet.Status().Problems), "fleet key")
	})
	report := examine(t, second)
	expect(t, report, "problem key: .*different fleet key.*copy the key file", "problem peers: quorum is lost", "problem peers: this node cannot tell")
	if strings.Contains(fmt.Sprint(report), "s3cret") {
		t.Error("the report shows the key")
	}
}

func TestWrongToken(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	settings.Token = "a-token-for-the-tests"
	start(t, settings)
	expect(t, examine(t, settings), "ok agent")
	settings.Token = ""
	expect(t, examine(t, settings), "problem agent: .* refuses.*HCD_TOKEN")
}

func TestPeersAndVersions(t *testing.T) {
	open, shut := listen(t, testkit.FreeAddress(t)), testkit.FreeAddress(t)
	status := api.Status{Version: "1.0.0"}
	status.Node, status.Quorum, status.Nodes = "alpha", true, []cluster.Member{
		{Name: "well", State: "alive", Address: open, Raft: open, Version: "1.0.0"},
		{Name: "walled", State: "alive", Address: open, Raft: shut, Version: "0.9.0"},
		{Name: "dead", State: "failed", Address: shut},
		{Name: "deaf", State: "failed", Address: open},
		{Name: "retired", State: "left"},
	}
	e := &exam{ctx: t.Context(), client: api.Client{Address: open}}
	status.Incidents = []health.Incident{{Kind: health.NodeDown, Name: "dead", Text: "node dead is down"}}
	e.peers(status)
	e.versions(status)
	e.incidents(status)
	expect(t, e.Diagnosis, "ok peers: node well", "problem peers: node walled .* raft port "+shut, "problem peers: node dead .*hcd remove dead",
		"problem peers: node deaf .*UDP", "warning versions: the agent is hcd 1.0.0", "warning versions: node walled is hcd 0.9.0")

	status.Quorum, status.Nodes, e.Diagnosis = false, status.Nodes[2:3], Diagnosis{}
	status.Incidents = []health.Incident{{Kind: health.NoQuorum, Text: "quorum is lost (out of service: dead)"}}
	e.peers(status)
	e.incidents(status)
	expect(t, e.Diagnosis, "problem peers: quorum is lost .*dead.*start the nodes that are down")
}

func TestFreeSpace(t *testing.T) {
	for free, want := range map[uint64]Level{10 << 20: Problem, 200 << 20: Warning, 5 << 30: OK} {
		if got := judgeSpace("data", free); got.Level != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestClientNode(t *testing.T) {
	settings := agenttest.Config(t, "player")
	settings.Role = config.RoleClient
	running, _ := start(t, settings)
	expect(t, examine(t, settings), "warning game: .*BattlEye")
	testkit.Dial(t, running.Bridge).Call(`["watch","s1",0,false,[true,true,""],[]]`)
	expect(t, examine(t, settings), "ok game")
}

func TestTestAlert(t *testing.T) {
	var tried atomic.Bool
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/busy" && !tried.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if r.URL.Path != "/right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer webhook.Close()
	for url, want := range map[string]string{
		"": "problem alerts: there is nowhere", webhook.URL + "/right": "ok alerts: the webhook took", webhook.URL + "/wrong": "problem alerts: .*401",
		webhook.URL + "/busy": "problem alerts: .*503", // tried again, it would get a 401
	} {
		settings := agenttest.Config(t, "alpha")
		settings.Alerts.Webhook = url
		expect(t, Examine(t.Context(), Target{Settings: settings, TestAlert: true}), "problem agent", want)
	}
}
