package sim_test

import (
	"context"
	"errors"
	"net"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"hcd/internal/agent"
	"hcd/internal/sim"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

func TestPlanIsSeededAndAtScale(t *testing.T) {
	plan := sim.NewPlan(1, 2*time.Hour)
	if !reflect.DeepEqual(plan, sim.NewPlan(1, 2*time.Hour)) || reflect.DeepEqual(plan, sim.NewPlan(2, 2*time.Hour)) {
		t.Error("the seed does not decide the plan")
	}
	var units float64
	for _, order := range plan {
		for _, group := range order.Groups {
			units += float64(group.Size) * group.Life.Hours() / 2
		}
	}
	if units < 300 || units > 700 {
		t.Errorf("the match holds %.0f units on average", units)
	}
}

func TestNodeFollowsTheMatch(t *testing.T) {
	t.Parallel()
	var clock testkit.Clock
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{Now: clock.Now})
	match := sim.New(sim.Config{
		Plan: sim.NewPlan(1, time.Hour).Compressed(10), Server: node.Bridge, HCs: []string{node.Bridge, node.Bridge}, Advance: clock.Advance,
		OnPick: func(pick sim.Pick) {
			if len(pick.Owners) == 0 {
				t.Errorf("a pick named no HC: %+v", pick)
			}
		},
	})
	defer match.Close()
	expect := func(after time.Duration, want ...string) {
		t.Helper()
		match.Step(after)
		var states []string
		for _, h := range node.Fleet.Status().HCs {
			states = append(states, h.Name+" "+h.State)
		}
		if diff := cmp.Diff(want, states); diff != "" {
			t.Fatal(diff)
		}
	}

	expect(time.Minute, "HC-1 live", "HC-2 live")
	for i, h := range match.HCs() {
		if seen := node.Fleet.Status().HCs[i].Units; h.Units == 0 || seen != h.Units {
			t.Errorf("%s holds %d units, and the node sees %d", h.Name, h.Units, seen)
		}
	}
	match.Set(0, sim.Frozen)
	expect(4*time.Second, "HC-1 suspect", "HC-2 live")
	match.Set(0, sim.Running)
	expect(time.Second, "HC-1 live", "HC-2 live")
	match.Set(0, sim.Crashed)
	expect(16*time.Second, "HC-1 silent", "HC-2 live")
	match.Set(0, sim.Dropped)
	expect(time.Second, "HC-2 live")
	match.Reconnect(0)
	expect(time.Second, "HC-2 live", "HC-1 live")

	first := match.ID()
	match.Restart()
	expect(time.Second, "HC-1 live", "HC-2 live")
	if seen := node.Fleet.Status().Match; seen == first || seen != match.ID() {
		t.Errorf("after %s came %s, and the node sees %s", first, match.ID(), seen)
	}
}

func TestCrashIsSeenInWhicheverFrameItComes(t *testing.T) {
	t.Parallel()
	var clock testkit.Clock
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{Now: clock.Now})
	match := sim.New(sim.Config{Server: node.Bridge, HCs: []string{node.Bridge}, Advance: clock.Advance})
	defer match.Close()
	for alive := 2 * time.Second; alive < 7*time.Second; alive += 200 * time.Millisecond {
		// The second connection moves the beats, so that a relay falls due between two of them.
		match.Reconnect(0)
		match.Step(500 * time.Millisecond)
		match.Reconnect(0)
		match.Step(alive)
		match.Set(0, sim.Crashed)
		match.Step(5 * time.Second)
		if h := node.Fleet.Status().HCs[0]; h.State != "suspect" {
			t.Fatalf("an HC that crashed after %v is %s: %s", alive, h.State, h.Reason)
		}
	}
}

func TestRunOutlivesANodeThatIsDown(t *testing.T) {
	t.Parallel()
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{})
	var failed, answered atomic.Bool
	match := sim.New(sim.Config{
		Plan: sim.NewPlan(1, 2*time.Hour).Compressed(100), Server: "alpha", HCs: []string{"alpha"},
		Dial: func(string) (net.Conn, error) {
			if !failed.Load() {
				return nil, errors.New("down")
			}
			return net.Dial("tcp", node.Bridge)
		},
		OnPick: func(pick sim.Pick) {
			if pick.Err != nil {
				failed.Store(true)
			} else if len(pick.Owners) > 0 {
				answered.Store(true)
			}
		},
	})
	defer match.Close()
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { match.Run(ctx); close(done) }()
	defer func() { stop(); <-done }()
	testkit.Eventually(t, "a pick is answered after one has failed", answered.Load)
}
