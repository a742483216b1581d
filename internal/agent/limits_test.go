package agent_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/protocol/literal"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

var shipped = config.Default()

func expect(t *testing.T, game testkit.Game, request, want string) {
	t.Helper()
	if got := game.Call(request); !strings.Contains(got, want) {
		t.Fatalf("%.60s: got %.200s, want %s", request, got, want)
	}
}

func roster(hcs int) string {
	var members []any
	for i := range hcs {
		members = append(members, []any{3 + i, fmt.Sprint("HC-", i), true})
	}
	return literal.Array("roster", "m1", members)
}

func relay(owner, groups int) string {
	var list []any
	for i := range groups {
		list = append(list, []any{fmt.Sprint("O 1-1-A:", i), 8})
	}
	return literal.Array("relay", "m1", owner, groups, 46, list)
}

func TestLargestMatchIsTakenAndReachesAnotherNode(t *testing.T) {
	clock, limits := new(testkit.Clock), shipped.Delegation
	first, second := agenttest.Config(t, "alpha"), agenttest.Config(t, "beta")
	second.Join = []string{first.Gossip}
	alpha, _ := agenttest.Start(t, first, agent.Options{Now: clock.Now})
	game := testkit.Dial(t, alpha.Bridge)
	expect(t, game, roster(limits.MaxHCs), `["ok"]`)
	expect(t, game, roster(limits.MaxHCs+1), `"limit","over a limit: the roster has 65 HCs, and delegation.max_hcs is 64"`)
	for i := range limits.MaxHCs {
		expect(t, game, relay(3+i, limits.MaxGroups), `["ok"]`)
	}
	expect(t, game, relay(3, limits.MaxGroups+1), `"limit","over a limit: the report has 1025 groups, and delegation.max_groups is 1024"`)

	beta, _ := agenttest.Start(t, second, agent.Options{Now: clock.Now})
	testkit.Eventually(t, "the other node has every group", func() bool {
		return len(beta.Fleet.Groups()) == limits.MaxHCs*limits.MaxGroups
	})
}

func TestReservationsAreRefusedAtTheLimitUntilTheyLapse(t *testing.T) {
	clock := new(testkit.Clock)
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{Now: clock.Now})
	game := testkit.Dial(t, node.Bridge)
	pick := func(call string, groups int) string {
		return literal.Array(call, "m1", "town", "", slices.Repeat([]int{1}, groups))
	}
	expect(t, game, roster(2), `["ok"]`)
	for left := shipped.Delegation.MaxReservations; left > 0; left -= 256 {
		expect(t, game, pick("pick", min(left, 256)), `["ok",[`)
	}
	expect(t, game, pick("pick", 1), "delegation.max_reservations is")
	expect(t, game, pick("peek", 1), `["ok",[`)
	clock.Advance(shipped.Delegation.LapseAfter)
	expect(t, game, relay(3, 0), `["ok"]`)
	expect(t, game, pick("pick", 1), `["ok",[3]]`)
}

func TestNestingAndConnectionsAtTheirLimits(t *testing.T) {
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{})
	nested := func(depth int) string { return `["ping",` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth) }
	for range shipped.Limits.Connections - 1 {
		expect(t, testkit.Dial(t, node.Bridge), `["ping"]`, `["ok",`)
	}
	last := testkit.Dial(t, node.Bridge)
	expect(t, last, nested(literal.MaxDepth+1), `"limit","arrays are nested more than 16 deep"`)
	expect(t, testkit.Dial(t, node.Bridge), `["ping"]`, `"limit","this node already has 1024 connections (limits.connections)"`)
	expect(t, last, nested(literal.MaxDepth), `["ok",`)
}

func TestClientThatNeverReadsStarvesNoOther(t *testing.T) {
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{Now: new(testkit.Clock).Now})
	game := testkit.Dial(t, node.Bridge)
	expect(t, game, roster(1), `["ok"]`)

	deaf, err := net.Dial("tcp", node.Bridge)
	if err != nil {
		t.Fatal(err)
	}
	defer deaf.Close()
	// The node quotes a wrong match in its error, so the replies fill the buffers soon.
	flood := strings.Repeat(literal.Array("pick", strings.Repeat("m", literal.MaxText), "town", "", []int{8})+"\n", 100)
	send := func() error {
		_ = deaf.SetWriteDeadline(time.Now().Add(500 * time.Millisecond))
		_, err := io.WriteString(deaf, flood)
		return err
	}
	for err == nil {
		err = send()
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the client was cut off before its buffers were full: %v", err)
	}
	testkit.Eventually(t, "the client is cut off", func() bool {
		expect(t, game, `["pick","m1","town","",[8]]`, `["ok",[3]]`)
		err := send()
		return err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
	})
}
