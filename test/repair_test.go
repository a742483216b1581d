package test

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"testing"

	"hcd/internal/testkit/agenttest"
)

func wipe(t *testing.T, n node) {
	n.Kill()
	n.DataDir = t.TempDir()
}

func recoverAlone(t testing.TB, n node) (string, error) {
	output, err := exec.Command(cmp.Or(n.Program, agenttest.Program(t)), "recover", "--name", n.Name, "--data-dir", n.DataDir).CombinedOutput()
	return string(output), err
}

const steered = "on map[] map[A:2]"

func startSteered(t *testing.T, size int) fleet {
	f := startFleet(t, size, timeless)
	f[0].Must("weight", "A", "2")
	f.expect(t, "weight", history(t))
	return f
}

func TestWipedFounderRejoinsAndRollsNobodyBack(t *testing.T) {
	t.Parallel()
	f := startSteered(t, 3)
	wipe(t, f[0])
	f[0].Join = []string{f[1].Gossip}
	f[0].Start()
	f.settle(t)
	f.expect(t, steered, steering)
	f.expect(t, "weight", history(t))
}

// On loopback and without --join, a wiped founder cannot know that it had peers.
func TestWipedFounderWithoutJoinRollsNobodyBack(t *testing.T) {
	t.Parallel()
	f := startSteered(t, 3)
	wipe(t, f[0])
	f[0].Start()
	f.expect(t, "yes", mentions("another fleet"))
	f[1].Must("weight", "B", "3")
	f[1:].expect(t, "on map[] map[A:2 B:3]", steering)
	f[1:].expect(t, "2 alive, 1 failed, 3 voters, quorum true", membership)
}

func TestSurvivorOfTwoWipedNodesIsRecovered(t *testing.T) {
	t.Parallel()
	f := startSteered(t, 3)
	wiped, survivor := f[:2], f[2]
	for _, n := range wiped {
		wipe(t, n)
	}
	wiped[0].Join = []string{survivor.Gossip}
	wiped.start()
	f[2:].expect(t, "3 alive, 2 failed, 3 voters, quorum false", membership)
	refused(t, wiped[1], "no quorum", "weight", "A", "9")
	f[2:].expect(t, steered, steering)
	if output, err := recoverAlone(t, survivor); err == nil {
		t.Fatalf("recovered a running node: %s", output)
	}

	survivor.Kill()
	if output, err := recoverAlone(t, survivor); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	survivor.Start()
	f.settle(t)
	f.expect(t, steered, steering)
	f.expect(t, "weight", history(t))
}

func TestLostMembersCannotOverruleARecoveredNode(t *testing.T) {
	t.Parallel()
	f := startSteered(t, 3)
	lost, survivor := f[:2], f[2:]
	f.kill()
	if output, err := recoverAlone(t, survivor[0]); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	f.start()
	lost[0].Must("weight", "A", "9")
	lost.expect(t, "yes", mentions("another fleet"))
	survivor.settle(t)
	survivor.expect(t, steered, steering)
}

func TestLeaderLeaves(t *testing.T) {
	t.Parallel()
	f := startSteered(t, 3)
	leaver := f.leader(t)
	leaver.Must("leave")
	if code := leaver.Wait(); code != 0 {
		t.Errorf("it exited with %d", code)
	}
	if kept, _ := filepath.Glob(filepath.Join(leaver.DataDir, "set-aside", "*", "raft.db")); len(kept) != 1 {
		t.Errorf("set aside: %v", kept)
	}
	rest := f.without(leaver)
	rest.settle(t)
	rest.expect(t, "left", func(n node) string {
		for _, member := range n.Status().Nodes {
			if member.Name == leaver.Name {
				return string(member.State)
			}
		}
		return "unlisted"
	})
	rest[0].Must("weight", "A", "3")

	leaver.Join = []string{rest[0].Gossip}
	leaver.Start()
	f.settle(t)
	f.expect(t, "on map[] map[A:3]", steering)
}

func TestOnlyNodeLeavesOnlyByForce(t *testing.T) {
	t.Parallel()
	f := startSteered(t, 1)
	refused(t, f[0], "--force", "leave")
	f.expect(t, steered, steering)
}

func TestOnlyRemoveLowersTheVoters(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, "cluster: {replace_after: 20ms}")
	refused(t, f[0], "hcd leave", "remove", "charlie")
	refused(t, f[0], `no node named "zulu"`, "remove", "zulu")
	f[2].Kill()
	f = f[:2]
	f.expect(t, "2 alive, 1 failed, 3 voters, quorum true", membership)
	f[1].Must("remove", "charlie")
	f.settle(t)
}

func TestSpareTakesADeadVotersPlace(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 4, "cluster: {replace_after: 2s}")
	voter := f.leader(t)
	voter.Kill()
	f = f.without(voter)
	f.expect(t, "3 alive, 1 failed, 3 voters, quorum true", membership)
	f.expect(t, "", func(n node) (stale string) {
		for _, member := range n.Status().Nodes {
			if member.Voter != (member.State == "alive") {
				stale += member.Name
			}
		}
		return stale
	})
}
