// Package cluster keeps a fleet of nodes together: gossip for who is up and for
// quick messages, Raft for what must last. It admits nodes, chooses the voters,
// forwards writes to the leader and survives its own disk. It knows nothing of
// what the messages and entries mean.
package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hcd/cluster/internal/datadir"
	"hcd/cluster/internal/logstore"
)

// StateMachine is what Raft replicates. Applying an entry twice must be
// harmless, since a write whose fate is unknown is sent again.
type StateMachine interface {
	Apply(entry []byte) (result []byte)
	Snapshot() ([]byte, error)
	// Restore replaces the state; nil is the empty state.
	Restore(snapshot []byte) error
}

// Refounder is a StateMachine that wants to know when a log begins anew from
// what a data directory holds: in Recover, and when a lone node's store is damaged.
type Refounder interface {
	// Refound is called once the machine holds all that was still intact, which
	// may lack some entries. Its next Snapshot is the start of the new log.
	Refound(checkpointPath string)
}

// Application is what a node serves. Its methods must not block.
type Application interface {
	StateMachine
	// Hear takes another node's Broadcast or Greeting.
	Hear(message []byte)
	// Greeting is exchanged when nodes meet, and now and then after.
	Greeting() []byte
	// NodeChanged says that gossip has found or lost another node.
	NodeChanged(name string, alive bool)
}

// Node is a member of a fleet.
type Node struct {
	config  Config
	log     *slog.Logger
	app     Application
	started time.Time

	dataDir  *datadir.Dir
	peers    *peers
	problems problems
	// leaving asks the leader to let this node go; left says that it has gone.
	leaving, left atomic.Bool
	alerts        atomic.Bool

	gossip atomic.Pointer[gossip]
	// announced holds the names of the nodes that the application was told are up.
	announced  map[string]bool
	announcing sync.Mutex
	// cutOff says that a peer cannot reach the address that this node advertises.
	cutOff   atomic.Bool
	tls      *tls.Config
	listener net.Listener
	client   *http.Client

	consensus      atomic.Pointer[consensus]  // nil while the store is failing
	damage         error                      // why the store has yet to be set aside; only consensusLoop uses it
	peerRaftStatus atomic.Pointer[raftStatus] // stands in while Raft is stopped here
	savingIdentity atomic.Bool
	// changes tells of a new leader, and of a change in the peers or the store.
	changes signal

	// ctx ends when the node must stop, and its cause says why.
	ctx        context.Context
	stop       context.CancelCauseFunc
	introduced chan struct{}
	loops      sync.WaitGroup
}

// Open locks the data directory. The node does nothing until Start, and must be closed in any case.
func Open(config Config) (*Node, error) {
	if len(config.Key) == 0 && !config.onLoopback() {
		return nil, errors.New("an address beyond loopback needs the fleet key: run `hcd init` on the first host, and the command that it prints on the others")
	}
	dataDir, err := datadir.Open(config.DataDir)
	if err != nil {
		return nil, err
	}
	n := &Node{
		config: config, log: config.Log, started: time.Now(), dataDir: dataDir, peers: newPeers(),
		introduced: make(chan struct{}),
	}
	if dataDir.Copy != "" {
		n.log.Info("upgraded the format of the data directory, and kept a copy that the earlier hcd can open", "copy", dataDir.Copy)
	}
	n.alerts.Store(config.Alerts)
	n.ctx, n.stop = context.WithCancelCause(context.Background())
	n.problems.log = n.log
	n.problems.current = map[string]problem{}
	n.tls, err = tlsConfig(config.Key)
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// Start listens, founds a fleet or joins one in the background, and serves app until Close.
func (n *Node) Start(app Application) error {
	n.app = app
	var err error
	n.listener, err = net.Listen("tcp", n.config.Raft.String())
	if err != nil {
		return fmt.Errorf("cannot listen on the --raft address %s; is the port in use by another hcd, or is the network not up yet? %w", n.config.Raft, err)
	}
	n.client = n.newClient()
	transport, err := n.listenForGossip()
	if err != nil {
		return err
	}
	// Only now, so that a start that fails on a busy port founds nothing.
	if me := n.dataDir.Identity(); me.Fleet == "" && me.Damage == "" && len(n.config.Join) == 0 && n.config.onLoopback() {
		if err := found(n.dataDir, n.config.Name, nil); err != nil {
			return errors.Join(err, transport.Shutdown())
		}
		n.log.Info("founded a new fleet")
	}
	tried := make(chan struct{})
	n.loops.Go(func() { n.consensusLoop(tried) })
	select {
	case <-tried:
	case <-time.After(2 * logstore.Patience):
		n.degrade(logstore.ErrHung)
	}
	if err := n.startGossip(transport, n.advertise()); err != nil {
		return errors.Join(err, transport.Shutdown())
	}
	n.loops.Go(n.serveLoop)
	n.loops.Go(n.watchLoop)
	n.loops.Go(n.rejoinLoop)
	n.loops.Go(n.upkeepLoop)
	return nil
}

// SetAlerts changes Config.Alerts while the node runs.
func (n *Node) SetAlerts(on bool) {
	n.alerts.Store(on)
	n.changes.notify()
}

// Introduced is closed once the node has called each peer that it knows of, and
// has checked its name against those that answered.
func (n *Node) Introduced() <-chan struct{} { return n.introduced }

// Done is closed when the node must stop: it has left, or another node has its name or id.
func (n *Node) Done() <-chan struct{} { return n.ctx.Done() }

// Err says why Done was closed, if it was for a fault.
func (n *Node) Err() error {
	if err := context.Cause(n.ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// Close stops the node. It stays a member of its fleet unless Leave succeeded.
func (n *Node) Close() error {
	n.stop(nil)
	if n.listener != nil {
		n.listener.Close()
	}
	ended := make(chan struct{})
	go func() { n.loops.Wait(); close(ended) }()
	var hung bool
	select {
	case <-ended:
	case <-time.After(logstore.Patience):
		hung = true
	}
	var err error
	if n.gossip.Load() != nil {
		err = n.stopGossip()
		n.client.CloseIdleConnections()
	}
	if hung {
		// The directory stays locked, since the write may still happen.
		n.log.Warn("stopping without waiting for the disk", "folder", n.dataDir.Root)
		if n.left.Load() {
			err = errors.Join(err, fmt.Errorf("the node has left, but its disk hangs: empty %s before you start it again", n.dataDir.Root))
		}
		return err
	}
	if n.left.Load() {
		err = errors.Join(err, n.dataDir.SetAside("left", datadir.Identity{Moving: slices.Concat(logstore.Files, datadir.ApplicationFiles)}))
	}
	return errors.Join(err, n.dataDir.Close())
}

// pause waits for d, and reports whether the node is still running.
func (n *Node) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-n.ctx.Done():
		return false
	}
}

// CheckpointPath names a file that is the application's to read and write, as is events.jsonl
// beside it. Both survive the loss of the store, and are set aside when the node leaves.
func (n *Node) CheckpointPath() string { return n.dataDir.Path(datadir.CheckpointFile) }
