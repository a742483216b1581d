package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/registry"
)

// site is some agents on one clock, and the webhook that they post to.
type site struct {
	t        *testing.T
	clock    testkit.Clock
	webhook  *httptest.Server
	received chan notify.Alert
	// down makes the webhook answer 500.
	down atomic.Bool
}

type node struct {
	*agent.Agent
	settings config.Config
	stop     func()
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{t: t, received: make(chan notify.Alert, 100)}
	s.webhook = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		var got notify.Alert
		if err := json.NewDecoder(r.Body).Decode(&got); err != nil {
			t.Error(err)
		}
		s.received <- got
	}))
	t.Cleanup(s.webhook.Close)
	return s
}

// start runs a node, with or without the webhook, that joins the peers.
func (s *site) start(name string, alerts bool, peers ...node) node {
	settings := agenttest.Config(s.t, name)
	if alerts {
		settings.Alerts.Webhook = s.webhook.URL + "/s3cret"
	}
	for _, peer := range peers {
		settings.Join = append(settings.Join, peer.settings.Gossip)
	}
	return s.run(settings)
}

func (s *site) run(settings config.Config) node {
	running, stop := agenttest.Start(s.t, settings, agent.Options{Now: s.clock.Now})
	testkit.Eventually(s.t, settings.Name+" has a leader", func() bool { return running.Fleet.Status().Quorum })
	return node{running, settings, stop}
}

func (s *site) next() (got notify.Alert) {
	s.t.Helper()
	testkit.Eventually(s.t, "an alert comes", func() bool { return len(s.received) > 0 })
	return <-s.received
}

// pass lets time go by, with each node reviewing all the while.
func (s *site) pass(d, step time.Duration, call func(), nodes ...node) {
	for ; d > 0; d -= step {
		s.clock.Advance(step)
		call()
		for _, n := range nodes {
			n.Monitor.Snapshot()
		}
	}
}

func (n node) events(prefix string) []registry.Event {
	return slices.DeleteFunc(slices.Clone(n.Fleet.Events()), func(e registry.Event) bool { return !strings.HasPrefix(string(e.Kind), prefix) })
}

func (n node) hasStored(kind registry.EventKind) bool {
	return slices.ContainsFunc(n.events(string(kind)), func(e registry.Event) bool { return e.ID > 0 })
}

func (n node) incidents() health.Incidents {
	return n.Monitor.Snapshot().Incidents
}

func (n node) dropHC(t *testing.T) (roster func()) {
	game := testkit.Dial(t, n.Bridge)
	game.Call(`["roster","m1",[[4,"HC-1",true]]]`)
	game.Call(`["relay","m1",4,1,46,[["g1",8],["g2",4]]]`)
	roster = func() { game.Call(`["roster","m1",[]]`) }
	roster()
	return roster
}

func TestHCDropsOnAnEmptyServerAndNobodyLooksForHours(t *testing.T) {
	s := newSite(t)
	n := s.start("alpha", true)
	dropped := s.clock.Now()
	roster := n.dropHC(t)
	if got := s.next(); got.Kind != health.Gone || got.Name != "HC-1" || !got.Time.Equal(dropped) || !strings.Contains(got.Text, "12 units in 2 groups") {
		t.Errorf("got %+v", got)
	}
	s.pass(6*time.Hour, time.Minute, roster, n)
	testkit.Eventually(t, "its delivery is stored", func() bool { return n.hasStored(registry.EventDelivered) })

	n.stop()
	n = s.run(n.settings)
	game := testkit.Dial(t, n.Bridge)
	s.pass(time.Hour, time.Minute, func() { game.Call(`["roster","m1",[]]`) }, n)
	if gone := n.events("gone"); len(gone) != 1 || gone[0].Units != 12 || !gone[0].Time.Equal(dropped) {
		t.Errorf("the events are %+v", gone)
	}
	if incidents := n.incidents(); len(incidents) != 1 || incidents[0].Kind != health.Gone {
		t.Errorf("the incidents are %+v", incidents)
	}
	if alerts := n.events("alert-"); len(alerts) != 1 || len(s.received) > 0 {
		t.Errorf("alerts were repeated: %+v", alerts)
	}

	s.pass(20*time.Second, time.Second, func() { game.Call(`["roster","m1",[[5,"HC-1",true]]]`); game.Call(`["relay","m1",5,1,46,[]]`) }, n)
	if got := s.next(); got.Kind != notify.Resolved || got.Resolves != health.Gone || got.Name != "HC-1" || got.Seconds != 7*3600+1 {
		t.Errorf("the all-clear is %+v", got)
	}
}

func TestThreeNodesSendOneAlertAndTheLastTellsOfQuorum(t *testing.T) {
	s := newSite(t)
	alpha := s.start("alpha", false)
	bravo := s.start("bravo", true, alpha)
	charlie := s.start("charlie", true, alpha, bravo)
	testkit.Eventually(t, "all three vote", func() bool {
		nodes := charlie.Fleet.Status().Nodes
		return len(nodes) == 3 && nodes[1].Voter && nodes[2].Voter && charlie.Monitor.Snapshot().Sender() == "bravo"
	})
	alpha.dropHC(t)
	testkit.Eventually(t, "all know that the HC is gone", func() bool { return len(bravo.events("gone"))+len(charlie.events("gone")) == 2 })
	s.pass(20*time.Second, time.Second, func() {}, alpha, bravo, charlie)
	if got := s.next(); got.Kind != health.Gone || got.Node != "bravo" {
		t.Errorf("got %+v", got)
	}
	testkit.Eventually(t, "charlie knows of the alert", func() bool { return charlie.hasStored(registry.EventDelivered) })

	alpha.stop()
	bravo.stop()
	testkit.Eventually(t, "charlie is alone", func() bool { return charlie.Fleet.Node().Alone() && !charlie.Fleet.Status().Quorum })
	s.pass(time.Hour, 10*time.Second, func() {}, charlie)
	if got := s.next(); got.Kind != health.NoQuorum || got.Node != "charlie" || !strings.Contains(got.Text, "alpha, bravo") {
		t.Errorf("got %+v", got)
	}
	if alerts := charlie.events("alert-"); len(alerts) != 2 {
		t.Errorf("the alerts were %+v", alerts)
	}
}

func TestAlertThatWaitsNeedsAttentionAndOutlastsTheAgent(t *testing.T) {
	s := newSite(t)
	s.down.Store(true)
	n := s.start("alpha", true)
	n.dropHC(t)
	testkit.Eventually(t, "the delivery fails", func() bool { return n.Notifier.Deliveries()[0].Failed > 0 })
	const want = "an alert is waiting to be tried again (1 in all): the webhook at 127.0.0.1 answered 500 Internal Server Error"
	if incidents := n.incidents(); len(incidents) != 2 || incidents[1].Text != want {
		t.Errorf("the incidents are %+v", incidents)
	}
	n.stop()

	s.down.Store(false)
	s.run(n.settings)
	if got := s.next(); got.Kind != health.Gone || got.Name != "HC-1" {
		t.Errorf("got %+v", got)
	}
}

func TestIncidentIsSeenAfterTheStoreWasDamaged(t *testing.T) {
	s := newSite(t)
	n := s.start("alpha", true)
	game := testkit.Dial(t, n.Bridge)
	for i := range 20 {
		game.Call(fmt.Sprintf(`["roster","old%d",[]]`, i))
	}
	testkit.Eventually(t, "the events are stored", func() bool { return n.events("match")[19].ID > 0 })
	n.stop()
	if err := os.WriteFile(filepath.Join(n.settings.DataDir, "raft.db"), []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.run(n.settings).dropHC(t)
	if got := s.next(); got.Kind != health.Gone {
		t.Errorf("got %+v", got)
	}
}
