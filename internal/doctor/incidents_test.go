package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hcd/bridge/sqf"
	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/health"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

func TestScriptsVersion(t *testing.T) {
	for version, want := range map[string]string{
		"":                          "warning scripts: .* are older.*hcd mission install",
		fmt.Sprint(sqf.Version - 1): "warning scripts: .* are older",
		fmt.Sprint(sqf.Version):     "ok scripts",
		fmt.Sprint(sqf.Version + 1): "warning scripts: .* are newer.*upgrade hcd",
	} {
		var status api.Status
		status.Phase, status.Scripts = delegation.PhaseRunning, version
		e := new(exam)
		e.scripts(status)
		expect(t, e.Diagnosis, want)
	}
}

func TestEveryIncidentHasItsOwnFix(t *testing.T) {
	for _, kind := range health.Kinds {
		var status api.Status
		status.Incidents = []health.Incident{{Kind: kind, Text: "trouble"}}
		e := new(exam)
		e.incidents(status)
		if kind != health.NodeProblem && (len(e.Findings) != 1 || e.Findings[0].Check == "agent") {
			t.Errorf("%s: got %+v", kind, e.Findings)
		}
	}
}

func TestNodeProblemIsNeitherOKNorACaseForRecover(t *testing.T) {
	for problem, check := range nodeProblems {
		var status api.Status
		status.Incidents = []health.Incident{{Kind: health.NoQuorum, Text: "quorum is lost"}, {Kind: health.NodeProblem, Text: problem}}
		e := new(exam)
		e.ok(check, "all is well")
		e.incidents(status)
		expect(t, e.Diagnosis, "problem peers: quorum", "problem "+check+": "+problem[:10])
		if slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Level == OK || check != "alerts" && strings.Contains(f.Fix, "recover") }) {
			t.Errorf("got %+v", e.Findings)
		}
	}
}

var nodeProblems = map[string]string{
	"an alert was lost: the webhook at hooks.test answered 500":                          "alerts",
	"node bravo cannot reach this node at the address that it advertises, 10.0.0.9:7462": "peers",
	"UDP does not get through between this node and node bravo at 10.0.0.2:7462":         "peers",
	"node bravo cannot reach the --raft port of this node: open it for TCP":              "peers",
	"this node has not caught up with its fleet yet":                                     "peers",
	"127.0.0.1:7461 is an HTTP port, not the gossip port":                                "peers",
	"the disk under data is failing or full: a write has been hanging for 4s":            "disk",
	"cannot use the snapshots on the disk":                                               "disk",
}

func TestNodeAtAWrongAddressIsNotOneToRemove(t *testing.T) {
	var status api.Status
	status.Node, status.Quorum, status.Nodes = "alpha", true, []cluster.Member{{Name: "bravo", State: cluster.StateFailed}}
	status.Problems = []string{"node bravo is running, but cannot be reached at the address that it advertises, 10.0.0.9:7462"}
	e := &exam{ctx: t.Context()}
	status.Incidents = []health.Incident{{Kind: health.NodeDown, Name: "bravo", Text: "node bravo is down"}}
	e.peers(status)
	e.incidents(status)
	expect(t, e.Diagnosis, "problem peers: node bravo is down.*mend the other problem of that node in this list$")
}

func TestJoinNamesAnHTTPPort(t *testing.T) {
	peer, _ := start(t, agenttest.Config(t, "alpha"))
	settings := agenttest.Config(t, "bravo")
	settings.Join = []string{peer.HTTP}
	expect(t, examine(t, settings), "problem agent", "problem peers: .* is an HTTP port, not the gossip port")
}

func TestEndedMatchIsNoProblem(t *testing.T) {
	settings := agenttest.Config(t, "alpha")
	running, _ := start(t, settings)
	game := testkit.Dial(t, running.Bridge)
	game.Call(`["roster","m1",[[4,"A",true]]]`)
	game.Call(`["end","m1","WEST"]`)
	game.Call(`["roster","m1",[]]`)
	expect(t, examine(t, settings), "warning server: The match has ended")
}
