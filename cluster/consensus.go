package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"hcd/cluster/internal/logstore"
)

// consensus is one run of Raft. A failing store ends it, and the node lives on.
type consensus struct {
	raft      *raft.Raft
	store     *logstore.Store
	wire      *wire
	transport *retryTransport
}

func raftConfig(id string, timing Timing, logger hclog.Logger) *raft.Config {
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(id)
	config.Logger = logger
	config.HeartbeatTimeout = timing.LeaderTimeout
	config.ElectionTimeout = timing.LeaderTimeout
	config.LeaderLeaseTimeout = timing.LeaderTimeout
	// How soon a follower is told of a commit. retryTransport keeps it from being told over and over.
	config.CommitTimeout = 50 * time.Millisecond
	// A short log is quick to check, to compare and to send.
	config.SnapshotInterval = 2 * time.Second
	config.SnapshotThreshold = 512
	config.TrailingLogs = 128
	config.ShutdownOnRemove = false
	return config
}

func (n *Node) openConsensus() (_ *consensus, err error) {
	for _, prepare := range []func() error{n.dataDir.Save, n.dataDir.FinishMoving, n.finishFounding} {
		if err := prepare(); err != nil {
			return nil, err
		}
	}
	if err := n.app.Restore(nil); err != nil {
		return nil, err
	}
	me := n.dataDir.Identity()
	c := &consensus{wire: &wire{newInbox(raftAddr(serverAddress(me.ID, n.config.Name))), n}}
	c.store, err = logstore.Open(n.dataDir.Path(logstore.File), c.wire.cancel)
	if err != nil {
		return nil, err
	}
	c.store.Patience = max(logstore.Patience, n.config.Timing.WriteTimeout)
	c.store.KeepWaiting = func() bool {
		n.degrade(logstore.ErrHung)
		// Stopping Raft helps only if another node can then lead.
		return n.consensus.Load() == c && c.raft.State() == raft.Leader && len(c.voters()) == 1
	}
	logger := hclog.NewNullLogger()
	if n.log.Enabled(n.ctx, slog.LevelDebug) {
		logger = hclog.New(&hclog.LoggerOptions{Name: "raft", Output: n.libraryLog().Writer(), DisableTime: true})
	}
	c.transport = &retryTransport{node: n, store: c.store, closed: c.wire.ctx.Done(), followers: map[raft.ServerID]follower{}}
	c.transport.NetworkTransport = raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: c.wire, Logger: logger, MaxPool: 2, Timeout: callTimeout,
		// A pipeline stays on a dead connection for longer, and writes are few.
		MaxRPCsInFlight: 1,
	})
	n.problems.clear(problemSnapshots)
	snapshots, err := c.store.OpenSnapshots(n.dataDir.Root, n.reportSnapshot)
	if err == nil {
		err = logstore.Catch(func() (err error) {
			machine := logstore.FSM{Machine: n.app, Store: c.store}
			c.raft, err = raft.NewRaft(raftConfig(me.ID, n.config.Timing, logger), machine, c.store, c.store, snapshots, c.transport)
			if err == nil && me.Member && len(c.servers()) == 0 {
				err = errors.New(logstore.File + " or a snapshot is empty or missing")
			}
			// Raft drops the cause when a snapshot is only out of reach.
			if err != nil && n.problems.get(problemSnapshots) == "" {
				err = fmt.Errorf("%w: %w", logstore.ErrDamaged, err)
			}
			return err
		})
	}
	err = cmp.Or(c.store.Damage(), err)
	if err != nil {
		c.close()
		return nil, err
	}
	c.transport.raft.Store(c.raft)
	c.raft.RegisterObserver(raft.NewObserver(nil, false, func(o *raft.Observation) bool {
		switch o.Data.(type) {
		case raft.LeaderObservation, raft.PeerObservation, raft.RaftState:
			n.changes.notify()
		}
		return false
	}))
	c.hurryElection()
	go c.heartbeatLoop(&n.changes)
	return c, nil
}

func (n *Node) reportSnapshot(err error) {
	if err == nil {
		n.problems.clear(problemSnapshots)
	} else {
		n.problems.set(problemSnapshots, fmt.Sprintf("cannot use the snapshots on the disk, so the log grows and new nodes cannot catch up: %v", err))
	}
}

// hurryElection spares a sole voter the wait for a leader that cannot exist:
// Raft looks at its timer at once when the time-out is lowered.
func (c *consensus) hurryElection() {
	if servers := c.servers(); len(servers) == 1 {
		usual := c.raft.ReloadableConfig()
		longer := usual
		longer.HeartbeatTimeout++
		longer.ElectionTimeout++
		_ = errors.Join(c.raft.ReloadConfig(longer), c.raft.ReloadConfig(usual))
	}
}

// heartbeatLoop has a leader send all its heartbeats at once, every 0.4 of a time-out.
// Raft alone sends each follower five times as many, and waking for them is most of
// what a leader costs. Raft's own timers, at a tenth of its time-out, are set just
// behind this one: they take over while Raft is too busy to be asked.
func (c *consensus) heartbeatLoop(changes *signal) {
	usual := c.raft.ReloadableConfig()
	leading := usual
	leading.HeartbeatTimeout = usual.HeartbeatTimeout * 44 / 10
	leading.ElectionTimeout = leading.HeartbeatTimeout
	for {
		changed := changes.next()
		config := usual
		var due <-chan time.Time
		if c.raft.State() == raft.Leader && len(c.servers()) > 1 {
			config = leading
			due = time.After(usual.HeartbeatTimeout * 2 / 5)
			c.raft.VerifyLeader()
		}
		if c.raft.ReloadableConfig() != config {
			_ = c.raft.ReloadConfig(config)
		}
		select {
		case <-due:
		case <-changed:
		case <-c.wire.ctx.Done():
			return
		}
	}
}

func (c *consensus) servers() []raft.Server { return c.raft.GetConfiguration().Configuration().Servers }

func (c *consensus) voters() (ids []raft.ServerID) {
	for _, server := range c.servers() {
		if server.Suffrage == raft.Voter {
			ids = append(ids, server.ID)
		}
	}
	return ids
}

// await returns a future's error. Raft may never finish one that it was handed
// while shutting down, so the wait also ends with ctx or with this run.
func (c *consensus) await(ctx context.Context, future raft.Future) error {
	done := make(chan error, 1)
	go func() { done <- future.Error() }()
	select {
	case err := <-done:
		return err
	case <-c.wire.ctx.Done():
		return errNotLeader
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *consensus) close() {
	c.transport.Close()
	c.store.Abandon()
	if c.raft != nil {
		_ = c.raft.Shutdown().Error()
	}
	c.store.Close()
}
