package test

import (
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/internal/testkit"
)

func TestRefusedWriteStaysRefusedBesideANonVoter(t *testing.T) {
	t.Parallel()
	// The long time-out keeps the leader in office until the write has reached it.
	f := startFleet(t, 4, "cluster: {leader_timeout: 1s, write_timeout: 2s, replace_after: 1h}")
	leader := f.leader(t)
	var voters fleet
	for i, member := range leader.Status().Nodes {
		if member.Voter && f[i] != leader {
			voters = append(voters, f[i])
		}
	}
	voters.kill()
	if weigh(t, leader, "A", 2) == nil {
		t.Fatal("one voter of three took a write")
	}
	voters[0].Start()
	testkit.Eventually(t, "a write commits", func() bool { return weigh(t, leader, "B", 3) == nil })
	f.without(voters[1]).expect(t, "on map[] map[B:3]", steering)
}

// otherLoopback gives an address a host that nothing else in the tests listens on.
func otherLoopback(address string) string {
	return strings.Replace(address, "127.0.0.1", "127.0.0.2", 1)
}

// writerFunc lets a function watch what io.Copy passes on.
type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }

// delayFirstBatch stands between a node and those who call its Raft, and holds
// back its first reply to a batch of entries. The snapshot is smaller than that.
func delayFirstBatch(t *testing.T, n node) (batches *atomic.Int32) {
	n.Gossip, batches = otherLoopback(n.Gossip), new(atomic.Int32)
	listener, err := net.Listen("tcp", otherLoopback(n.Raft))
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	relay := func(caller net.Conn) {
		defer caller.Close()
		callee, err := net.Dial("tcp", n.Raft)
		if err != nil {
			return
		}
		var protocol, unanswered atomic.Int64
		go func() {
			defer callee.Close()
			_, _ = io.Copy(writerFunc(func(data []byte) (int, error) {
				protocol.CompareAndSwap(0, int64(data[0]))
				unanswered.Add(int64(len(data)))
				return callee.Write(data)
			}), caller)
		}()
		_, _ = io.Copy(writerFunc(func(data []byte) (int, error) {
			if unanswered.Swap(0) > 3000 && protocol.Load() == 'r' && batches.Add(1) == 1 {
				time.Sleep(2500 * time.Millisecond)
			}
			return caller.Write(data)
		}), callee)
	}
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go relay(caller)
		}
	}()
	return batches
}

func TestJoinerCatchesUpAfterALateReply(t *testing.T) {
	t.Parallel()
	f := fleet{startWithSnapshot(t)}
	for range 70 {
		must(t, weigh(t, f[0], "C", 2))
	}
	f = append(f, newNode(t, timeless, "bravo", f[0]))
	batches := delayFirstBatch(t, f[1])
	f[1].Start()
	f.expect(t, "AB"+strings.Repeat("C", 70), weighed(t))
	if snapshots, _ := filepath.Glob(filepath.Join(f[1].DataDir, "snapshots", "*")); len(snapshots) != 1 || batches.Load() == 0 {
		t.Errorf("it got %d batches, and has the snapshots %v", batches.Load(), snapshots)
	}
}

func TestClosedRaftPortIsNamedOnBothSides(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 1, "")
	f = append(f, newNode(t, "", "bravo", f[0]))
	f[1].Gossip = otherLoopback(f[1].Gossip)
	f[1].Start()
	f[:1].expect(t, "yes", mentions("its --raft port "+otherLoopback(f[1].Raft)+" does not answer"))
	f[:1].expect(t, "yes", mentions("node bravo has not caught up"))
	f[1:].expect(t, "yes", mentions("cannot reach the --raft port of this node"))
}

func TestUnreachableAdvertisedAddressIsNamed(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 1, "")
	f = append(f, newNode(t, "", "bravo", f[0]))
	f[1].Flags = append(f[1].Flags, "--advertise", "127.0.0.2")
	f[1].Start()
	f.expect(t, "yes", mentions("the address that it advertises, "+otherLoopback(f[1].Gossip)))
}

func TestJoinThatNamesAnotherPortSaysWhich(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 1, "")
	joiner := newNode(t, "", "bravo")
	joiner.Join = []string{f[0].HTTP, f[0].Bridge, f[0].Raft}
	joined := fleet{joiner.Start()}
	joined.expect(t, "yes", mentions(f[0].HTTP+" is an HTTP port, not the gossip port"))
	joined.expect(t, "yes", mentions(f[0].Bridge+" is the bridge port"))
	joined.expect(t, "yes", mentions(f[0].Raft+" seems to be the --raft port"))
	if err := cluster.WrongPort(f[0].Gossip); err != nil {
		t.Error(err)
	}
}
