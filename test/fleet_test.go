// Package test drives real hcd processes on loopback, as games and operators do.
package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hcd/internal/api"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/registry"
)

func TestMain(m *testing.M) {
	if hc := os.Getenv(hcVariable); hc != "" {
		playHC(hc)
		return
	}
	agenttest.Main(m)
}

type node = *agenttest.Process

type fleet []node

// timeless keeps HCs and reservations from timing out on a busy machine, and
// proves that whatever a test sees was not brought about by a time-out.
const timeless = "delegation: {suspect_after: 1h, silent_after: 1h, lapse_after: 1h}"

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func newNode(t testing.TB, settings, name string, join ...node) node {
	t.Helper()
	n := agenttest.NewProcess(t, name, join...)
	n.Flags = []string{"--config", writeFile(t, "hcd.yaml", settings)}
	return n
}

// startFleet starts nodes that join the first, and waits until they have settled.
func startFleet(t testing.TB, size int, settings string) (f fleet) {
	t.Helper()
	for _, name := range []string{"alpha", "bravo", "charlie", "delta", "echo"}[:size] {
		f = append(f, newNode(t, settings, name, f[:min(1, len(f))]...).Start())
	}
	f.settle(t)
	return f
}

// settle waits until the nodes see just each other, with one leader and an odd number of voters.
func (f fleet) settle(t testing.TB) {
	t.Helper()
	voters := min(5, len(f)-(len(f)+1)%2)
	f.expect(t, fmt.Sprintf("%d alive, 0 failed, %d voters, quorum true", len(f), voters), membership)
}

func membership(n node) string {
	status, count := n.Status(), map[string]int{}
	for _, member := range status.Nodes {
		if count[string(member.State)]++; member.Voter {
			count["voters"]++
		}
	}
	return fmt.Sprintf("%d alive, %d failed, %d voters, quorum %v", count["alive"], count["failed"], count["voters"], status.Quorum)
}

// expect waits until each node gives the wanted answer.
func (f fleet) expect(t testing.TB, want string, ask func(node) string) {
	t.Helper()
	for _, n := range f {
		testkit.Await(t, n.Name, want, func() string { return ask(n) })
	}
}

func (f fleet) leader(t testing.TB) (leader node) {
	t.Helper()
	testkit.Eventually(t, "there is a leader", func() bool {
		i := slices.IndexFunc(f, func(n node) bool { return n.Status().Leader == n.Name })
		if i >= 0 {
			leader = f[i]
		}
		return i >= 0
	})
	return leader
}

func (f fleet) without(gone ...node) fleet {
	return slices.DeleteFunc(slices.Clone(f), func(n node) bool { return slices.Contains(gone, n) })
}

func (f fleet) kill() {
	for _, n := range f {
		n.Kill()
	}
}

func (f fleet) start() {
	for _, n := range f {
		n.Start()
	}
}

// hcs gives the match and each HC as "name state units+pending".
func hcs(n node) string {
	status := n.Status()
	var shown []string
	for _, hc := range status.HCs {
		shown = append(shown, fmt.Sprintf("%s %s %d+%d", hc.Name, hc.State, hc.Units, hc.Pending))
	}
	return status.Match + ": " + strings.Join(shown, ", ")
}

func steering(n node) string {
	settings := n.Status().Settings
	return fmt.Sprint(settings.Mode(), " ", settings.Drained, " ", settings.Weights)
}

func problems(n node) string { return strings.Join(n.Status().Problems, "\n") }

// committed returns the node's events that Raft has committed.
func committed(t testing.TB, n node) []registry.Event {
	t.Helper()
	var answer api.Events
	if err := (api.Client{Address: n.HTTP}).Get(t.Context(), "/v1/events", &answer); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(answer.Events, func(e registry.Event) bool { return e.ID == 0 })
}

// history gives the kinds of the committed events, but for those about nodes,
// which a busy machine adds to.
func history(t testing.TB) func(node) string {
	return func(n node) string {
		var kinds []string
		for _, event := range committed(t, n) {
			if !strings.HasPrefix(string(event.Kind), "node-") && !isJudgement(event) {
				kinds = append(kinds, string(event.Kind))
			}
		}
		return strings.Join(kinds, " ")
	}
}

// isJudgement reports whether an event is the judge's. It looks once a second, so their place among the others varies.
func isJudgement(event registry.Event) bool {
	return event.Kind == registry.EventHCExpected || event.Incident != ""
}

// tell sends a node calls that must succeed, and returns the last reply.
func tell(t testing.TB, n node, requests ...string) (reply string) {
	t.Helper()
	game := testkit.Dial(t, n.Bridge)
	defer game.Close()
	for _, request := range requests {
		if reply = game.Call(request); !strings.HasPrefix(reply, `["ok"`) {
			t.Fatalf("%s answered %s with %s", n.Name, request, reply)
		}
	}
	return reply
}

// peek asks where a group of the match would go.
func peek(t testing.TB, match string) func(node) string {
	return func(n node) string { return tell(t, n, `["peek","`+match+`","team","",[5]]`) }
}

// refused runs a command that must fail, and say why.
func refused(t testing.TB, n node, cause string, arguments ...string) {
	t.Helper()
	if output, err := n.Run(arguments...); err == nil || !strings.Contains(output, cause) {
		t.Fatalf("hcd %v: got %v and %q, want a failure with %q", arguments, err, output, cause)
	}
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// twoHCs starts match m1, in which A (owner 4) is lighter than B (owner 5).
func twoHCs(t testing.TB, server node) {
	t.Helper()
	tell(t, server,
		`["roster","m1",[[4,"A",true],[5,"B",true]]]`,
		`["relay","m1",4,1,46,[["a1",10]]]`,
		`["relay","m1",5,1,46,[["b1",30]]]`)
}

const bothLive = "m1: A live 10+0, B live 30+0"
