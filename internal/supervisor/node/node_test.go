package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/registry"
)

// start returns a node on an injected clock, and a function that reports to it as a supervisor of HC-1.
func start(t *testing.T) (*agent.Agent, *testkit.Clock, func(id string, events ...registry.Event) supervisor.Facts) {
	t.Parallel()
	clock := new(testkit.Clock)
	node, _ := agenttest.Start(t, agenttest.Config(t, "box"), agent.Options{Now: clock.Now})
	return node, clock, func(id string, events ...registry.Event) supervisor.Facts {
		facts, err := api.Client{Address: node.HTTP}.Supervise(t.Context(), supervisor.Report{
			ID: id, HCs: []supervisor.Supervised{{Name: "HC-1", State: supervisor.Running}}, Events: events,
		})
		if err != nil {
			t.Fatal(err)
		}
		return facts
	}
}

func eventTexts(node *agent.Agent, kind registry.EventKind) (texts []string) {
	for _, event := range node.Fleet.Events() {
		if event.Kind == kind {
			texts = append(texts, event.Text)
		}
	}
	return texts
}

func TestARestartThatNobodyFinishesLeavesNoDrain(t *testing.T) {
	for want, supervisorStays := range map[string]bool{"has stopped": false, "20 minutes after it was due": true} {
		t.Run(want, func(t *testing.T) {
			node, clock, report := start(t)
			testkit.Eventually(t, "the supervisor is expected", func() bool { report("a"); return len(node.Fleet.Status().Settings.Supervisors) == 1 })
			if err := (api.Client{Address: node.HTTP}).Post(t.Context(), "/v1/restart", api.Restart{Name: "HC-1"}, nil); err != nil {
				t.Fatal(err)
			}
			if request := report("a").HCs["HC-1"].Restart; request.ID == "" || request.Due || !node.Fleet.Status().Settings.Draining("HC-1") {
				t.Fatalf("the request is %+v", request)
			}
			if clock.Advance(2 * time.Minute); supervisorStays {
				clock.Advance(28 * time.Minute)
				report("a")
			}
			testkit.Eventually(t, "the drain ends", func() bool { return !node.Fleet.Status().Settings.Draining("HC-1") })
			testkit.Eventually(t, "an event says "+want, func() bool {
				return strings.Contains(fmt.Sprint(eventTexts(node, registry.EventKind(registry.ActionRestartEnded))), want)
			})
		})
	}
}

func TestASupervisorThatStopsIsMissedAndMayBeReplaced(t *testing.T) {
	node, clock, report := start(t)
	testkit.Eventually(t, "the supervisor is expected", func() bool { report("a"); return len(node.Fleet.Status().Settings.Supervisors) == 1 })
	if rival := report("b").Rival; rival != "a" {
		t.Errorf("a second one is told of %q", rival)
	}
	clock.Advance(10 * time.Second)
	status := node.Monitor.Snapshot()
	if want := "the supervisor of node box has not reported for 10 s, so nothing restarts HC-1"; !strings.Contains(fmt.Sprint(status.Incidents), want) || !status.Supervised[0].Stale {
		t.Errorf("%+v, with %+v", status.Supervised, status.Incidents)
	}
	report("b")
	if status := node.Monitor.Snapshot(); len(status.Incidents) > 0 {
		t.Errorf("with another one running: %+v", status.Incidents)
	}
}

func TestAReportThatIsSentAgainRaisesItsEventsOnce(t *testing.T) {
	node, _, report := start(t)
	first, second := registry.Event{Kind: registry.EventHCBack, Text: "one", Number: 5}, registry.Event{Kind: registry.EventHCBack, Text: "two\x1b", Number: 6}
	report("a", first)
	report("a", first, second)
	if got := eventTexts(node, registry.EventHCBack); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("the events are %q", got)
	}
}

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	node, _, report := start(t)
	report("a")
	hcs := []supervisor.Supervised{{Name: "HC-1", State: supervisor.Running}}
	for _, c := range []struct {
		path string
		body any
		want string
	}{
		{"/v1/restart", api.Restart{}, "either an HC's name, or all"},
		{"/v1/restart", api.Restart{Name: "HC-2"}, "supervised are HC-1"},
		{"/v1/restart", api.Restart{Name: "HC-1", Within: new(-1.0)}, "up to 24h"},
		{"/v1/restart", api.Restart{Name: "HC-1", Within: new(1e300)}, "up to 24h"},
		{"/v1/restart", api.Restart{All: true, Cancel: true}, "no such restart"},
		{"/v1/restart", map[string]any{"name": "HC-1", "start": []string{"game"}}, "unknown field"},
		{"/v1/supervisor/forget", api.Write{Name: "other"}, `no node named "other"`},
		{"/v1/supervisor", supervisor.Report{ID: "a"}, "1 to 32 HCs"},
		{"/v1/supervisor", supervisor.Report{ID: "a", HCs: slices.Concat(hcs, hcs)}, "a name of its own"},
		{"/v1/supervisor", supervisor.Report{ID: "a", HCs: hcs, Events: []registry.Event{{Kind: "gone"}}}, "no event of the kind"},
	} {
		if err := (api.Client{Address: node.HTTP}).Post(t.Context(), c.path, c.body, nil); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s with %+v: %v, want %q", c.path, c.body, err, c.want)
		}
	}
}

func TestANodeThatHasNotMetItsFleetAllowsNothing(t *testing.T) {
	t.Parallel()
	settings := agenttest.Config(t, "joiner")
	settings.Join = []string{testkit.FreeAddress(t)}
	node, _ := agenttest.Start(t, settings, agent.Options{})
	testkit.Dial(t, node.Bridge).Call(`["roster","m1",[]]`)
	report := supervisor.Report{ID: "a", HCs: []supervisor.Supervised{{Name: "HC-1", State: supervisor.Waiting}}}
	if facts, err := (api.Client{Address: node.HTTP}).Supervise(t.Context(), report); !strings.Contains(facts.Hold, "which drains") {
		t.Errorf("%+v, %v", facts, err)
	}
}

func TestTheOlderOfTwoSupervisorsStays(t *testing.T) {
	node, _, report := start(t)
	report("young")
	older := supervisor.Report{ID: "old", Age: time.Hour, HCs: []supervisor.Supervised{{Name: "HC-1", State: supervisor.Running}}}
	if facts, err := (api.Client{Address: node.HTTP}).Supervise(t.Context(), older); err != nil || facts.Rival != "" || report("young").Rival != "old" {
		t.Errorf("got %+v, %v", facts, err)
	}
}

func TestARestartShowsItsStepAndCannotBeCalledOffOnceTheHCIsEnded(t *testing.T) {
	node, clock, _ := start(t)
	client := api.Client{Address: node.HTTP}
	report := func(step supervisor.RestartStep) {
		hcs := []supervisor.Supervised{{Name: "HC-1", State: supervisor.Running, RestartStep: step}, {Name: "HC-2", State: supervisor.Running}}
		if _, err := client.Supervise(t.Context(), supervisor.Report{ID: "a", HCs: hcs}); err != nil {
			t.Fatal(err)
		}
	}
	post := func(request api.Restart, wantError, wantSteps string) {
		t.Helper()
		err := client.Post(t.Context(), "/v1/restart", request, nil)
		hcs := node.Monitor.Snapshot().Supervised
		steps := fmt.Sprintf("%s, %s", hcs[0].RestartStep, hcs[1].RestartStep)
		if (err == nil) != (wantError == "") || !strings.Contains(fmt.Sprint(err), wantError) || steps != wantSteps {
			t.Fatalf("%+v gives %v, and the steps %q", request, err, steps)
		}
	}
	report("")
	testkit.Eventually(t, "the supervisor is expected", func() bool { return len(node.Fleet.Status().Settings.Supervisors) == 1 })
	clock.Advance(10 * time.Second)
	post(api.Restart{Name: "HC-1"}, "has stopped", ", ")

	report("")
	post(api.Restart{All: true}, "", "draining, queued")
	if deadline := node.Monitor.Snapshot().Supervised[0].RestartDeadline; !deadline.Equal(clock.Now().Add(api.RestartWithin)) {
		t.Errorf("the deadline is %v", deadline)
	}
	report(supervisor.RestartStarting)
	post(api.Restart{Name: "HC-1", Cancel: true}, "already been ended", "starting, queued")
	post(api.Restart{All: true, Cancel: true}, "", "starting, ")
}

func TestARestartOfTheServerIsRefusedWithItsCause(t *testing.T) {
	node, clock, _ := start(t)
	client := api.Client{Address: node.HTTP}
	report := func(state supervisor.ServerState) supervisor.Facts {
		facts, err := client.Supervise(t.Context(), supervisor.Report{ID: "a", Server: &supervisor.ServerStatus{State: state, RestartWithin: 7200}})
		if err != nil {
			t.Fatal(err)
		}
		return facts
	}
	refused := func(request api.Restart, want string) {
		t.Helper()
		if err := client.Post(t.Context(), "/v1/restart", request, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: %v, want %q", request, err, want)
		}
	}
	refused(api.Restart{Server: true}, "no supervisor looks after the game server")
	report(supervisor.ServerStarting)
	refused(api.Restart{Server: true, Now: true}, "already being restarted")
	report(supervisor.ServerRunning)
	refused(api.Restart{Server: true, All: true}, "give either")
	refused(api.Restart{Server: true, Cancel: true}, "no restart of the game server is waiting")
	refused(api.Restart{Server: true, Within: new(-1.0)}, "up to 24h")
	if err := client.Post(t.Context(), "/v1/restart", api.Restart{Server: true}, nil); err != nil || report(supervisor.ServerRunning).Order.Within != 2*time.Hour {
		t.Errorf("an order does not reach the supervisor: %v", err)
	}

	testkit.Eventually(t, "the supervisor is expected", func() bool { return node.Fleet.Status().Settings.ServerNode == "box" })
	clock.Advance(supervisor.OrderLapse)
	refused(api.Restart{Server: true}, "has stopped")
	if order := report(supervisor.ServerRunning).Order; order.ID != "" {
		t.Errorf("a supervisor that comes back late gets %+v", order)
	}
}
