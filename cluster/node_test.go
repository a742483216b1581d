package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/memberlist"
	"github.com/hashicorp/raft"

	"hcd/cluster/internal/datadir"
	"hcd/internal/testkit"
)

// notebook is an Application that keeps the last entry.
type notebook struct {
	mu   sync.Mutex
	last string
	// heard is the length of the last message.
	heard atomic.Int64
}

func (b *notebook) Apply(entry []byte) []byte {
	_ = b.Restore(entry)
	return entry
}

func (b *notebook) Restore(snapshot []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.last = string(snapshot)
	return nil
}

func (b *notebook) read() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last
}

func (b *notebook) Snapshot() ([]byte, error) { return []byte(b.read()), nil }
func (b *notebook) Hear(message []byte)       { b.heard.Store(int64(len(message))) }
func (*notebook) Greeting() []byte            { return nil }
func (*notebook) NodeChanged(string, bool)    {}

func testConfig(t testing.TB, name string, join ...Config) Config {
	config := Config{
		Name: name, DataDir: t.TempDir(), Timing: DefaultTiming(), Log: slog.New(slog.DiscardHandler),
		Gossip: netip.MustParseAddrPort(testkit.FreeAddress(t)), Raft: netip.MustParseAddrPort(testkit.FreeAddress(t)),
	}
	for _, peer := range join {
		config.Join = append(config.Join, peer.Gossip.String())
	}
	return config
}

// running is a node that is closed when the test ends, if not before.
type running struct {
	*Node
	book  *notebook
	close func() error
}

func run(t testing.TB, config Config) running {
	t.Helper()
	node, err := Open(config)
	if err != nil {
		t.Fatal(err)
	}
	r := running{node, new(notebook), sync.OnceValue(node.Close)}
	t.Cleanup(func() { _ = r.close() })
	node.Broadcast([]byte("harmless before Start"))
	if err := node.Start(r.book); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r running) shows(t *testing.T, want string) {
	t.Helper()
	testkit.Eventually(t, r.config.Name+" shows "+want, func() bool { return r.states() == want })
}

func (r running) states() string {
	var states []string
	for _, member := range r.Status().Nodes {
		states = append(states, member.Name+" "+string(member.State))
	}
	return strings.Join(states, ", ")
}

func (r running) write(t *testing.T, entry string) {
	t.Helper()
	testkit.Eventually(t, "a write commits", func() bool {
		_, err := r.Apply(t.Context(), []byte(entry))
		return err == nil
	})
}

func (r running) holds(t *testing.T, entry string) {
	t.Helper()
	testkit.Eventually(t, r.config.Name+" holds "+entry, func() bool { return r.book.read() == entry })
}

func TestCleanStopShowsAsLeftAndACrashAsFailed(t *testing.T) {
	t.Parallel()
	alpha := run(t, testConfig(t, "alpha"))
	beta := run(t, testConfig(t, "beta", alpha.config))
	alpha.write(t, "one")
	beta.holds(t, "one")
	goodbye := beta.frame(messageFarewell, beta.encodedMeta())
	_ = beta.close()
	alpha.shows(t, "alpha alive, beta left")

	beta = run(t, beta.config)
	alpha.shows(t, "alpha alive, beta alive")
	delegate{Node: alpha.Node}.NotifyMsg(goodbye)
	if got := alpha.states(); strings.Contains(got, "left") {
		t.Errorf("after an earlier run's late farewell: %s", got)
	}

	beta.stop(errors.New("a node that ends for a fault says no goodbye"))
	_ = beta.close()
	alpha.shows(t, "alpha alive, beta failed")
}

func TestLeaderNeverBacksOffFromAMissingFollower(t *testing.T) {
	t.Parallel()
	alpha := run(t, testConfig(t, "alpha"))
	beta := run(t, testConfig(t, "beta", alpha.config))
	alpha.write(t, "one")
	beta.holds(t, "one")
	failures := alpha.countFailedHeartbeats()
	_ = beta.close()
	alpha.write(t, "two")
	time.Sleep(time.Second)
	run(t, beta.config).holds(t, "two")
	if count := failures(); count > 0 {
		t.Errorf("Raft saw %d failures, and backs off after each", count)
	}
}

func (r running) countFailedHeartbeats() func() uint64 {
	observer := raft.NewObserver(make(chan raft.Observation), false, func(o *raft.Observation) bool {
		_, failed := o.Data.(raft.FailedHeartbeatObservation)
		return failed
	})
	r.consensus.Load().raft.RegisterObserver(observer)
	return observer.GetNumDropped
}

func TestDamagedSnapshotIsSetAside(t *testing.T) {
	t.Parallel()
	alpha := run(t, testConfig(t, "alpha"))
	alpha.write(t, "one")
	if err := alpha.consensus.Load().raft.Snapshot().Error(); err != nil {
		t.Fatal(err)
	}
	_ = alpha.close()
	paths, _ := filepath.Glob(filepath.Join(alpha.config.DataDir, "snapshots", "*", "state.bin"))
	if err := os.WriteFile(paths[0], []byte("two"), 0o600); err != nil {
		t.Fatal(err)
	}
	alpha = run(t, alpha.config)
	if got := fmt.Sprint(alpha.Status().Problems); !strings.Contains(got, "damaged: snapshot") || !strings.Contains(got, datadir.AsideDir) {
		t.Errorf("got %s", got)
	}
	alpha.write(t, "three")
}

func TestCopyOfASnapshotIsNoDamage(t *testing.T) {
	t.Parallel()
	config := testConfig(t, "alpha")
	if err := FoundFrom(config.DataDir, "alpha", []byte("one")); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(config.DataDir, "snapshots", "*"))
	if err := errors.Join(os.CopyFS(paths[0]+" - Copy", os.DirFS(paths[0])), os.WriteFile(paths[0]+".zip", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	alpha := run(t, config)
	alpha.holds(t, "one")
	if got := alpha.Status().Problems; len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

// memberlist gives only words for these failures, so an upgrade could change them unseen.
func TestEachMismatchOfKeysIsNamed(t *testing.T) {
	t.Parallel()
	for _, keys := range [][2]string{{"one key", "another"}, {"one key", ""}, {"", "another"}} {
		config := testConfig(t, "alpha")
		config.Key = []byte(keys[0])
		config = testConfig(t, "beta", run(t, config).config)
		config.Key = []byte(keys[1])
		beta := run(t, config)
		testkit.Eventually(t, fmt.Sprintf("the keys %q are found to differ", keys), func() bool {
			return strings.Contains(fmt.Sprint(beta.Status().Problems), "different fleet key")
		})
	}
}

func TestSlowLinkIsWaitedFor(t *testing.T) {
	t.Parallel()
	near, far := net.Pipe()
	defer far.Close()
	go func() {
		for block := make([]byte, 3000); ; time.Sleep(50 * time.Millisecond) { // 60 kB/s
			if _, err := far.Read(block); err != nil {
				return
			}
		}
	}()
	conn := tie(t.Context(), near)
	_ = conn.SetDeadline(time.Now().Add(200 * time.Millisecond))
	if _, err := conn.Write(make([]byte, 60_000)); err != nil {
		t.Error(err)
	}
}

func TestNodeThatStartsBeforeItsNetworkFindsItsAddress(t *testing.T) {
	t.Parallel()
	var address atomic.Value
	address.Store(netip.Addr{})
	config := testConfig(t, "alpha")
	config.Gossip = netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), config.Gossip.Port())
	config.Raft = netip.AddrPortFrom(config.Gossip.Addr(), config.Raft.Port())
	config.FindAdvertise = func() netip.Addr { return address.Load().(netip.Addr) }
	alpha := run(t, config)
	alpha.write(t, "one")
	if got := fmt.Sprint(alpha.Status().Problems); !strings.Contains(got, "no network address") {
		t.Errorf("got %s", got)
	}
	beta := run(t, testConfig(t, "beta", config))
	address.Store(config.Gossip.Addr())
	beta.holds(t, "one")
	testkit.Await(t, "its problems", "[]", func() string { return fmt.Sprint(alpha.Status().Problems) })
}

func TestBroadcastsOfAnySizeArrive(t *testing.T) {
	t.Parallel()
	alpha := run(t, testConfig(t, "alpha"))
	beta := run(t, testConfig(t, "beta", alpha.config))
	for _, size := range []int{1, maxPacket, 300_000} {
		testkit.Eventually(t, fmt.Sprint(size, " bytes arrive"), func() bool {
			alpha.Broadcast(make([]byte, size))
			return beta.book.heard.Load() == int64(size)
		})
	}
}

// metaOnly is a gossip member that tells its meta data, and nothing else.
type metaOnly struct {
	memberlist.Delegate
	meta nodeMeta
}

func (m metaOnly) NodeMeta(int) []byte {
	encoded, _ := json.Marshal(m.meta)
	return encoded
}
func (metaOnly) LocalState(bool) []byte          { return nil }
func (metaOnly) MergeRemoteState([]byte, bool)   {}
func (metaOnly) GetBroadcasts(int, int) [][]byte { return nil }

func TestPeerOfAnotherProtocolIsRefusedAndNamed(t *testing.T) {
	t.Parallel()
	alpha := run(t, testConfig(t, "alpha"))
	config := memberlist.DefaultLocalConfig()
	config.BindAddr, config.BindPort, config.LogOutput = "127.0.0.1", 0, io.Discard
	config.Delegate = metaOnly{meta: nodeMeta{ID: datadir.NewID(), Name: "bravo", Fleet: alpha.Status().Fleet, Version: "0.2", Protocol: 2}}
	bravo, err := memberlist.Create(config)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = bravo.Shutdown() }()
	testkit.Eventually(t, "bravo is named", func() bool {
		_, _ = bravo.Join([]string{alpha.config.Gossip.String()})
		problems := strings.Join(alpha.Status().Problems, "")
		return strings.Contains(problems, "node bravo at") && strings.Contains(problems, "runs hcd 0.2, which speaks another protocol")
	})
	alpha.shows(t, "alpha alive")

	alpha.receive(fmt.Appendf(nil, "a%sa frame of protocol 2", alpha.Status().Fleet))
	if alpha.book.heard.Load() != 0 {
		t.Error("its message was taken")
	}
}
