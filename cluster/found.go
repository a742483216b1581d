package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/raft"

	"hcd/cluster/internal/datadir"
	"hcd/cluster/internal/logstore"
)

// HasFleet reports whether a data directory belongs to a fleet. Its node may be running.
func HasFleet(dir string) bool {
	me, _ := (&datadir.Dir{Root: dir}).Read()
	return me.Fleet != ""
}

// HoldsData reports whether a directory has a node's data, of a fleet or not.
func HoldsData(dir string) bool {
	return HasFleet(dir) || (&datadir.Dir{Root: dir}).Holds(slices.Concat(logstore.Files, datadir.ApplicationFiles))
}

// Found makes the data directory of a stopped node that of a new fleet's first
// node. It reports false, and changes nothing, if the node has a fleet already.
func Found(dir, name string) (founded bool, err error) {
	d, err := datadir.Open(dir)
	if err != nil {
		return false, err
	}
	defer d.Close()
	if me := d.Identity(); me.Fleet != "" || me.Damage != "" {
		return false, nil
	}
	return true, found(d, name, nil)
}

// FoundFrom makes a new fleet of one node, whose state machine starts from a
// snapshot. It refuses a directory that holds a node's data.
func FoundFrom(dir, name string, snapshot []byte) error {
	if HoldsData(dir) {
		return fmt.Errorf("%s already holds a node's data: choose an empty --data-dir", dir)
	}
	d, err := datadir.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	return found(d, name, snapshot)
}

// Recover makes a working fleet of one stopped node, with all that it has
// stored. The fleet gets a new id, so that the lost members, should they return
// with a different history, cannot overrule it.
func Recover(dir, name string, machine StateMachine) error {
	d, err := datadir.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	me := d.Identity()
	if me.Fleet == "" && me.Damage == "" {
		return fmt.Errorf("%s holds no fleet's data: is it the right --data-dir?", dir)
	}
	if !me.Member && (me.Damage != "" || me.Founding) {
		// Its store has been set aside already.
		d.Update(func(me *datadir.Identity) {
			me.Former = me.Fleet
			me.Fleet = datadir.NewID()
			me.Founding = true
		})
	} else if err := d.SetAside("recovered", datadir.Identity{Fleet: datadir.NewID(), Former: me.Fleet, Peers: me.Peers, Moving: logstore.Files, Founding: true}); err != nil {
		return err
	}
	return refound(d, name, machine)
}

// refound begins a new log from what is intact in the store that was set aside.
func refound(d *datadir.Dir, name string, machine StateMachine) error {
	if err := errors.Join(d.Save(), machine.Restore(nil)); err != nil {
		return err
	}
	if err := logstore.Salvage(d.AsidePath(d.Identity()), machine); err != nil {
		return err
	}
	if refounder, wants := machine.(Refounder); wants {
		refounder.Refound(d.Path(datadir.CheckpointFile))
	}
	state, err := machine.Snapshot()
	if err != nil {
		return err
	}
	return found(d, name, state)
}

// found makes this node the only voter of a new log, which starts from a snapshot if there is one.
func found(d *datadir.Dir, name string, state []byte) error {
	id := d.Identity().ID
	alone := raft.Configuration{Servers: []raft.Server{{ID: raft.ServerID(id), Address: serverAddress(id, name)}}}
	if err := logstore.Create(d.Root, alone, state); err != nil {
		return fmt.Errorf("cannot prepare the store in %s: %w", d.Root, err)
	}
	d.Update(func(me *datadir.Identity) {
		me.Fleet = cmp.Or(me.Fleet, datadir.NewID())
		me.Member = true
		me.Damage = ""
		me.Aside = ""
		me.Founding = false
	})
	return d.Save()
}
