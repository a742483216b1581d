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

	"hcd/cluster/internal/datadir"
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
	config.LocalID, config.Logger = raft.ServerID(id), logger
	config.HeartbeatTimeout = timing.LeaderTimeout
	config.ElectionTimeout = timing.LeaderTimeout
	config.LeaderLeaseTimeout = timing.LeaderTimeout
	// An idle leader sends one more message each CommitTimeout. Gossip brings
	// followers the news sooner anyway.
	config.CommitTimeout = 250 * time.Millisecond
	// Each entry holds a whole match, so a short log loses nothing.
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = time.Second, 512, 128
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
	snapshots, err := logstore.OpenSnapshots(n.dataDir.Root)
	if err != nil {
		return nil, err
	}
	c := &consensus{wire: &wire{newInbox(raftAddr(serverAddress(me.ID, n.config.Name))), n}}
	if c.store, err = logstore.Open(n.dataDir.Path(logstore.File), c.wire.cancel); err != nil {
		return nil, err
	}
	logger := hclog.NewNullLogger()
	if n.log.Enabled(n.ctx, slog.LevelDebug) {
		logger = hclog.New(&hclog.LoggerOptions{Name: "raft", Output: n.libraryLog().Writer(), DisableTime: true})
	}
	c.transport = &retryTransport{NetworkTransport: raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: c.wire, Logger: logger, MaxPool: 2, Timeout: callTimeout,
		// A pipeline stays on a dead connection for longer, and writes are few.
		MaxRPCsInFlight: 1,
	})}
	err = logstore.Catch(func() error {
		err := logstore.CheckSnapshot(snapshots)
		if term, _ := c.store.GetUint64(logstore.TermKey); term == 0 && me.Member {
			err = errors.New(logstore.File + " is empty or missing")
		}
		if err == nil {
			c.raft, err = raft.NewRaft(raftConfig(me.ID, n.config.Timing, logger), logstore.FSM{Machine: n.app, Store: c.store}, c.store, c.store, snapshots, c.transport)
		}
		if err = cmp.Or(c.store.Damage(), err); err != nil && !errors.Is(err, logstore.ErrDamaged) {
			err = fmt.Errorf("%w: %w", logstore.ErrDamaged, err)
		}
		return err
	})
	if err != nil {
		c.close()
		return nil, err
	}
	c.transport.raft.Store(c.raft)
	c.hurryElection()
	return c, nil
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

func (c *consensus) servers() []raft.Server { return c.raft.GetConfiguration().Configuration().Servers }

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
	if c.raft != nil {
		_ = c.raft.Shutdown().Error()
	}
	c.store.Close()
}

// startConsensus starts Raft, or notes why it cannot run. A store that is known
// to be damaged is never opened again: after a panic, Bolt may still hold its lock.
func (n *Node) startConsensus() {
	running, err := (*consensus)(nil), n.damage
	if err == nil {
		running, err = n.openConsensus()
	}
	if errors.Is(err, logstore.ErrDamaged) {
		if err = n.startOver(err); err == nil {
			running, err = n.openConsensus()
		}
	}
	if err != nil {
		n.degrade(err)
		return
	}
	n.consensus.Store(running)
}

// startOver sets a damaged store aside. The node's peers then fill a new one;
// a node that has none begins a new log from what is still sound.
func (n *Node) startOver(damage error) error {
	me := n.dataDir.Identity()
	n.log.Error("setting the store aside", "error", damage, "folder", n.dataDir.Path(datadir.AsideDir))
	err := n.dataDir.SetAside("damaged", datadir.Identity{
		Fleet: me.Fleet, Former: me.Former, Peers: me.Peers, Damage: damage.Error(),
		Moving: logstore.Files, Founding: me.Member && len(me.Peers) == 0,
	})
	if n.damage = nil; n.dataDir.Identity().ID == me.ID {
		n.damage = damage
	}
	return err
}

// finishFounding begins the new log, if one is due.
func (n *Node) finishFounding() error {
	me := n.dataDir.Identity()
	if !me.Founding {
		return nil
	}
	if me.Damage != "" {
		n.problems.set("refounded", fmt.Sprintf("%s; it is now in %s, and this node goes on with all that was still sound", me.Damage, n.dataDir.AsidePath(me)))
	}
	return refound(n.dataDir, n.config.Name, n.app)
}

func (n *Node) degrade(err error) {
	n.problems.set(problemStore, fmt.Sprintf("the disk under %s is failing or full: %v", n.dataDir.Root, err))
}

// consensusLoop stops Raft when its store fails, and starts it again once the disk works.
func (n *Node) consensusLoop() {
	for {
		if running := n.consensus.Load(); running != nil {
			select {
			case <-n.ctx.Done():
				return
			case <-running.store.Failed.Done():
			}
			n.degrade(context.Cause(running.store.Failed))
			n.consensus.Store(nil)
			n.damage = running.store.Damage()
			running.close()
		}
		for working := false; !working; working = n.dataDir.Probe() == nil {
			if !n.pause(n.config.Timing.DiskRetry) {
				return
			}
		}
		n.startConsensus()
	}
}
