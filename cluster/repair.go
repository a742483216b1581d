package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

// Found makes the data directory of a stopped node that of a new fleet's first
// node. It reports false, and changes nothing, if the node has a fleet already.
func Found(dir, name string) (founded bool, err error) {
	h, err := openDataDir(dir)
	if err != nil {
		return false, err
	}
	defer h.close()
	if me := h.identity(); me.Fleet != "" || me.Damage != "" {
		return false, nil
	}
	return true, h.found(name)
}

func (h *dataDir) found(name string) error { return h.makeSoleVoter(name, nil) }

// Recover makes a working fleet of one stopped node, with all that it has
// stored. The fleet gets a new id, so that the lost members, should they return
// with a different history, cannot overrule it.
func Recover(dir, name string, machine StateMachine) error {
	h, err := openDataDir(dir)
	if err != nil {
		return err
	}
	defer h.close()
	if me := h.identity(); me.Fleet == "" && me.Damage == "" {
		return fmt.Errorf("%s holds no fleet's data: is it the right --data-dir?", dir)
	}
	// The id goes first: a sole voter under the old one could be a second leader.
	h.update(func(me *identity) { me.Fleet, me.Former = newID(), me.Fleet })
	if err := h.save(); err != nil {
		return err
	}
	err = h.makeSoleVoter(name, machine)
	if errors.Is(err, errDamaged) {
		me := h.identity()
		if err = h.setAside("damaged", identity{Fleet: me.Fleet, Former: me.Former, Peers: me.Peers, Damage: err.Error()}); err == nil {
			err = h.found(name)
		}
	}
	return err
}

// makeSoleVoter gives the store a membership of this node alone. With a
// machine, it keeps what the store already holds.
func (h *dataDir) makeSoleVoter(name string, machine StateMachine) error {
	snapshots, err := h.snapshots()
	if err != nil {
		return err
	}
	store, err := openStore(h.path(storeFile), func() {})
	if err != nil {
		return err
	}
	defer store.close()
	id := h.identity().ID
	config := raftConfig(id, DefaultTiming(), hclog.NewNullLogger())
	alone := raft.Configuration{Servers: []raft.Server{{ID: config.LocalID, Address: serverAddress(id, name)}}}
	_, nowhere := raft.NewInmemTransport("")
	err = raft.BootstrapCluster(config, store, store, snapshots, nowhere, alone)
	if errors.Is(err, raft.ErrCantBootstrap) {
		if err = nil; machine != nil {
			err = raft.RecoverCluster(config, fsm{machine, store}, store, store, snapshots, nowhere, alone)
		}
	}
	if err = cmp.Or(context.Cause(store.failed), err); err != nil {
		return fmt.Errorf("cannot prepare the store in %s: %w", h.dir, err)
	}
	h.update(func(me *identity) { me.Fleet, me.Member, me.Damage = cmp.Or(me.Fleet, newID()), true, "" })
	return h.save()
}

// Remove takes a node that is down out of the fleet for good.
func (n *Node) Remove(ctx context.Context, name string) error {
	err := fmt.Errorf("the fleet has no node named %q", name)
	view := n.raftStatus()
	for id, member := range n.members(view) {
		switch {
		case member.Name != name:
		case member.State == stateAlive:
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
	if !force && len(n.dataDir.identity().Peers) == 0 {
		return errors.New("this node is its fleet's only one, so leaving would set all its settings and events aside; to do that, use --force")
	}
	n.leaving.Store(true)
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
			return !theirs.has(n.dataDir.identity().ID)
		}
	}
	return false
}

// HasFleet reports whether a data directory belongs to a fleet. Its node may be running.
func HasFleet(dir string) bool {
	me, _ := (&dataDir{dir: dir}).read()
	return me.Fleet != ""
}
