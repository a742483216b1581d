package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/raft"
)

// HasFleet reports whether a data directory belongs to a fleet. Its node may be running.
func HasFleet(dir string) bool {
	me, _ := (&dataDir{dir: dir}).read()
	return me.Fleet != ""
}

// Found makes the data directory of a stopped node that of a new fleet's first
// node. It reports false, and changes nothing, if the node has a fleet already.
func Found(dir, name string) (founded bool, err error) {
	d, err := openDataDir(dir)
	if err != nil {
		return false, err
	}
	defer d.close()
	if me := d.identity(); me.Fleet != "" || me.Damage != "" {
		return false, nil
	}
	return true, d.found(name, nil)
}

// FoundFrom makes a new fleet of one node, whose state machine starts from a
// snapshot. It refuses a directory that holds a node's data.
func FoundFrom(dir, name string, snapshot []byte) error {
	taken := HasFleet(dir) || slices.ContainsFunc(slices.Concat(storeFiles, applicationFiles), func(file string) bool {
		_, err := os.Stat((&dataDir{dir: dir}).path(file))
		return err == nil
	})
	if taken {
		return fmt.Errorf("%s already holds a node's data: choose an empty --data-dir", dir)
	}
	d, err := openDataDir(dir)
	if err != nil {
		return err
	}
	defer d.close()
	return d.found(name, snapshot)
}

// Recover makes a working fleet of one stopped node, with all that it has
// stored. The fleet gets a new id, so that the lost members, should they return
// with a different history, cannot overrule it.
func Recover(dir, name string, machine StateMachine) error {
	d, err := openDataDir(dir)
	if err != nil {
		return err
	}
	defer d.close()
	me := d.identity()
	if me.Fleet == "" && me.Damage == "" {
		return fmt.Errorf("%s holds no fleet's data: is it the right --data-dir?", dir)
	}
	if !me.Member && (me.Damage != "" || me.Founding) {
		// Its store has been set aside already.
		d.update(func(me *identity) { me.Fleet, me.Former, me.Founding = newID(), me.Fleet, true })
	} else if err := d.setAside("recovered", identity{Fleet: newID(), Former: me.Fleet, Peers: me.Peers, Moving: storeFiles, Founding: true}); err != nil {
		return err
	}
	return d.refound(name, machine)
}

// refound begins a new log from what is sound in the store that was set aside.
func (d *dataDir) refound(name string, machine StateMachine) error {
	if err := errors.Join(d.save(), machine.Restore(nil)); err != nil {
		return err
	}
	if err := salvage(d.asidePath(d.identity()), machine); err != nil {
		return err
	}
	if refounder, wants := machine.(Refounder); wants {
		refounder.Refound(d.path(checkpointFile))
	}
	state, err := machine.Snapshot()
	if err != nil {
		return err
	}
	return d.found(name, state)
}

// found makes this node the only voter of a new log, which starts from a snapshot if there is one.
func (d *dataDir) found(name string, state []byte) error {
	id := d.identity().ID
	alone := raft.Configuration{Servers: []raft.Server{{ID: raft.ServerID(id), Address: serverAddress(id, name)}}}
	if err := createStore(d.dir, alone, state); err != nil {
		return fmt.Errorf("cannot prepare the store in %s: %w", d.dir, err)
	}
	d.update(func(me *identity) {
		me.Fleet, me.Member = cmp.Or(me.Fleet, newID()), true
		me.Damage, me.Aside, me.Founding = "", "", false
	})
	return d.save()
}
