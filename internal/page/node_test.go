package page_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/historytest"
)

// node is an agent whose clock moves only when told.
type node struct {
	*agent.Agent
	t        testing.TB
	settings config.Config
	clock    *testkit.Clock
	game     testkit.Game
	stop     func()
	reports  int
}

func prepare(t testing.TB) *node {
	return &node{t: t, settings: agenttest.Config(t, "alpha"), clock: new(testkit.Clock)}
}

func start(t testing.TB) *node { return prepare(t).run() }

// startAfter starts a node that remembers the matches of a plan.
func startAfter(t testing.TB, plan historytest.Plan) *node {
	n := prepare(t)
	plan.Until = n.clock.Now()
	historytest.Fill(t, n.settings.DataDir, plan)
	return n.run()
}

func (n *node) run() *node {
	n.Agent, n.stop = agenttest.Start(n.t, n.settings, agent.Options{Now: n.clock.Now})
	n.game = testkit.Dial(n.t, n.Bridge)
	testkit.Eventually(n.t, "there is a leader", func() bool { return n.Fleet == nil || n.Fleet.Status().Quorum })
	return n
}

func (n *node) client() api.Client { return api.Client{Address: n.HTTP, Token: n.settings.Token} }

func (n *node) post(path string, body any) {
	n.t.Helper()
	if err := n.client().Post(n.t.Context(), path, body, new(any)); err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) drained() string { return fmt.Sprint(n.Fleet.Status().Settings.Drained) }

// roster lists HCs whose owners begin at 4. The facts are the items of an array.
func (n *node) roster(match, facts string, names ...string) {
	var hcs []string
	for i, name := range names {
		hcs = append(hcs, fmt.Sprintf(`[%d,"%s",true]`, 4+i, name))
	}
	n.game.Call(fmt.Sprintf(`["roster",%q,[%s],[%s]]`, match, strings.Join(hcs, ","), facts))
}

func (n *node) report(match string, owner, fps, units int) {
	n.reports++
	n.game.Call(fmt.Sprintf(`["relay",%q,%d,%d,%d,[["g%[2]d",%[5]d]]]`, match, owner, n.reports, fps, units))
}

// play is one moment of the match m1, in which each HC has ten units for its place in the list.
func (n *node) play(names ...string) {
	n.roster("m1", "", names...)
	for i := range names {
		n.report("m1", 4+i, 46, 10*(i+1))
	}
	n.report("m1", 2, 30, 10)
	n.Monitor.Snapshot()
}

// playFor plays on in a match with so many HCs, named from HC-1.
func (n *node) playFor(length time.Duration, match string, serverFPS, hcs int) {
	const step = 10 * time.Second
	var names []string
	for i := range hcs {
		names = append(names, fmt.Sprint("HC-", i+1))
	}
	for range length / step {
		n.clock.Advance(step)
		n.roster(match, `["world","<i>Utes"],["players",6]`, names...)
		for i := range hcs {
			n.report(match, 4+i, 44+i, 70)
		}
		n.report(match, 2, serverFPS, 10)
		n.Monitor.Snapshot()
	}
}

func (n *node) supervise(server *supervisor.ServerStatus, hcs ...supervisor.Supervised) {
	n.t.Helper()
	n.post("/v1/supervisor", supervisor.Report{ID: "s1", Server: server, HCs: hcs})
}

// proxy serves the node at a new address. The handler may pass a request on to the agent.
func (n *node) proxy(handle func(w http.ResponseWriter, r *http.Request, agent http.Handler)) string {
	agent := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: n.HTTP})
	agent.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) {
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, agent) }))
	n.t.Cleanup(proxy.Close)
	return proxy.URL
}
