package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/raft"
)

// Remove takes a node that is down out of the fleet for good.
func (n *Node) Remove(ctx context.Context, name string) error {
	err := fmt.Errorf("the fleet has no node named %q", name)
	view := n.raftStatus()
	for id, member := range n.members(view) {
		switch {
		case member.Name != name:
		case member.State == StateAlive:
			err = fmt.Errorf("node %s is alive and would rejoin at once: run `hcd leave` on it instead", name)
		case view.has(id):
			_, err := n.callLeader(ctx, callRemove, []byte(id))
			return err
		default:
			err = fmt.Errorf("node %s has already left", name)
		}
	}
	return err
}

func (n *Node) removeHere(id string) error {
	running := n.consensus.Load()
	if running == nil {
		return errNotLeader
	}
	return running.await(n.ctx, running.raft.RemoveServer(raft.ServerID(id), 0, callTimeout))
}

// Leave takes this node out of its fleet, once a spare has its vote, and ends
// it: Done is closed, and Close sets its data aside. With force it does not
// wait for the others, who then show it as down until it is removed.
func (n *Node) Leave(ctx context.Context, force bool) error {
	ctx, cancel := context.WithTimeout(ctx, 3*n.config.Timing.WriteTimeout)
	defer cancel()
	if !force && len(n.dataDir.Identity().Peers) == 0 {
		return errors.New("this node is its fleet's only one, so leaving would set all its settings and events aside; to do that, use --force")
	}
	n.leaving.Store(true)
	n.changes.notify()
	for !force && !n.released(ctx) {
		if !n.pause(upkeepEvery) || ctx.Err() != nil {
			n.leaving.Store(false)
			cause := errors.New("no other node is ready to take over")
			if !n.Status().Quorum {
				cause = n.explain(nil)
			}
			return fmt.Errorf("%w; to leave without the fleet's consent, use --force", cause)
		}
	}
	n.left.Store(true)
	n.stop(nil)
	return nil
}

// released reports whether another node leads a fleet that no longer lists this one.
func (n *Node) released(ctx context.Context) bool {
	for _, p := range n.alive() {
		if theirs, err := n.ask(ctx, p); err == nil && theirs.Leader == p.ID {
			return !theirs.has(n.dataDir.Identity().ID)
		}
	}
	return false
}
