package cluster

import (
	"context"
	"errors"
	"fmt"

	"hcd/cluster/internal/datadir"
	"hcd/cluster/internal/logstore"
)

// startConsensus starts Raft, or notes why it cannot run. A store that is known
// to be damaged is never opened again: after a panic, Bolt may still hold its lock.
func (n *Node) startConsensus() {
	var running *consensus
	err := n.damage
	if err == nil {
		running, err = n.openConsensus()
	}
	if errors.Is(err, logstore.ErrDamaged) {
		err = n.startOver(err)
		if err == nil {
			running, err = n.openConsensus()
		}
	}
	if err != nil {
		n.degrade(err)
		return
	}
	n.consensus.Store(running)
	n.changes.notify()
}

// startOver sets a damaged store aside. The node's peers then fill a new one;
// a node that has none begins a new log from what is still intact.
func (n *Node) startOver(damage error) error {
	me := n.dataDir.Identity()
	n.log.Error("setting the store aside", "error", damage, "folder", n.dataDir.Path(datadir.AsideDir))
	err := n.dataDir.SetAside("damaged", datadir.Identity{
		Fleet: me.Fleet, Former: me.Former, Peers: me.Peers, Damage: damage.Error(),
		Moving: logstore.Files, Founding: me.Member && len(me.Peers) == 0,
	})
	n.damage = nil
	if n.dataDir.Identity().ID == me.ID {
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
		n.problems.set("refounded", fmt.Sprintf("%s; it is now in %s, and this node goes on with all that was still intact (a restart of the agent clears this notice)", me.Damage, n.dataDir.AsidePath(me)))
	}
	return refound(n.dataDir, n.config.Name, n.app)
}

func (n *Node) degrade(err error) {
	if errors.Is(err, logstore.ErrDamaged) {
		n.problems.set(problemStore, fmt.Sprintf("%v; the store in %s is being replaced", err, n.dataDir.Root))
	} else {
		n.problems.set(problemStore, fmt.Sprintf("the disk under %s is failing or full: %v", n.dataDir.Root, err))
	}
	n.changes.notify()
}

// consensusLoop runs Raft, stops it when its store fails, and starts it again once the disk works.
// It closes tried after its first attempt. The disk may hold it up for any length of time.
func (n *Node) consensusLoop(tried chan<- struct{}) {
	n.startConsensus()
	close(tried)
	for {
		if running := n.consensus.Load(); running != nil {
			select {
			case <-n.ctx.Done():
			case <-running.store.Failed.Done():
				n.degrade(context.Cause(running.store.Failed))
			}
			n.consensus.Store(nil)
			n.changes.notify()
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

// saveIdentity writes the identity in the background, unless that is under way.
func (n *Node) saveIdentity() {
	if n.dataDir.Saved() {
		n.problems.clear(problemIdentity)
	} else if n.savingIdentity.CompareAndSwap(false, true) {
		n.loops.Go(func() {
			defer n.savingIdentity.Store(false)
			if err := n.dataDir.Save(); err != nil {
				n.problems.set(problemIdentity, err.Error())
			}
		})
	}
}
