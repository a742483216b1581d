package sim_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strings"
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
			states = append(states, h.Name+" "+string(h.State))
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

// tapped is a connection that notes what is written to it.
type tapped struct {
	net.Conn
	lines *[]string
}

func (c tapped) Write(line []byte) (int, error) {
	*c.lines = append(*c.lines, string(line))
	return c.Conn.Write(line)
}

// A relay with a sequence of its own would make an HC that crashes just after it look like one without a node.
func TestRelayRepeatsABeat(t *testing.T) {
	t.Parallel()
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{})
	var lines []string
	match := sim.New(sim.Config{Server: node.Bridge, HCs: []string{node.Bridge}, Dial: func(address string) (net.Conn, error) {
		conn, err := net.Dial("tcp", address)
		return tapped{conn, &lines}, err
	}})
	defer match.Close()
	match.Step(14 * time.Second)
	relays := 0
	for _, line := range lines {
		if strings.HasPrefix(line, fmt.Sprintf(`["relay",%q,%d,`, match.ID(), match.HCs()[0].Owner)) {
			if relays++; !slices.Contains(lines, strings.Replace(line, "relay", "beat", 1)) {
				t.Errorf("no beat is the same as %s", line)
			}
		}
	}
	if relays != 3 {
		t.Errorf("%d relays in %q", relays, lines)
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
