package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/hashicorp/memberlist"

	"hcd/cluster/internal/datadir"
)

// metaSlack is room for the fields that a nodeMeta gains while the node runs.
const metaSlack = 100

func (n *Node) nodeMeta() nodeMeta {
	me := n.dataDir.Identity()
	return nodeMeta{
		ID: me.ID, Name: n.config.Name, Fleet: me.Fleet, Former: me.Former, Member: me.Member,
		RaftPort: n.listener.Addr().(*net.TCPAddr).AddrPort().Port(), Started: n.started.UnixMilli(),
		Role: n.config.Role, Version: n.config.Version, Alerts: n.alerts.Load(), Protocol: protocolVersion,
		Leaving: n.leaving.Load(), Degraded: n.problems.get(problemStore) != "",
	}
}

func (n *Node) encodedMeta() []byte {
	encoded, _ := json.Marshal(n.nodeMeta()) // cannot fail: only strings, numbers and booleans
	return encoded
}

// delegate answers memberlist's callbacks.
type delegate struct {
	*Node
	// run is this process's gossip name.
	run string
}

func (d delegate) NodeMeta(int) []byte             { return d.encodedMeta() }
func (d delegate) GetBroadcasts(int, int) [][]byte { return nil }
func (d delegate) LocalState(bool) []byte          { return d.frame(messageApplication, d.app.Greeting()) }

func (d delegate) NotifyMsg(frame []byte) { d.receive(frame) }

// MergeRemoteState takes a greeting. It names no sender, so none is taken while it could be a copy's.
func (d delegate) MergeRemoteState(state []byte, _ bool) {
	if seen, self := d.copies(); !seen || self {
		d.receive(state)
	}
}

func (d delegate) AckPayload() []byte { return nil }

// NotifyPingComplete is called only for an answer that came straight back over UDP.
func (d delegate) NotifyPingComplete(node *memberlist.Node, _ time.Duration, _ []byte) {
	if p, alive := d.peers.get(node.Name); alive {
		p.link.probed.mark()
	}
}

func (d delegate) NotifyJoin(node *memberlist.Node) {
	p, err := readPeer(node)
	if err != nil || node.Name == d.run {
		return
	}
	if link := d.peers.put(d.ctx, p); link != nil {
		go d.sendLoop(node.Name, link)
	}
	d.announce()
}

func (d delegate) NotifyUpdate(node *memberlist.Node) { d.NotifyJoin(node) }

func (d delegate) NotifyLeave(node *memberlist.Node) {
	d.peers.drop(node.Name)
	d.announce()
}

// announce tells the application which nodes have come and gone.
func (d delegate) announce() {
	d.announcing.Lock()
	defer d.announcing.Unlock()
	before := d.announced
	now := map[string]bool{}
	for _, p := range d.alive() {
		now[p.Name] = p.Name != d.config.Name
	}
	d.announced = now
	for name := range before {
		if before[name] && !now[name] {
			d.app.NodeChanged(name, false)
		}
	}
	for name := range now {
		if now[name] && !before[name] {
			d.app.NodeChanged(name, true)
		}
	}
	d.changes.notify()
}

var (
	errOtherFleet    = errors.New("belongs to another fleet, and fleets never merge")
	errOtherProtocol = errors.New("speaks another protocol: install the same hcd on every host")
)

// NotifyAlive keeps other protocols and other fleets out. A node that holds no fleet's data takes
// up the first fleet that it meets, or that fleet's recovered successor.
func (d delegate) NotifyAlive(node *memberlist.Node) error {
	p, err := readPeer(node)
	if err != nil || node.Name == d.run {
		return err
	}
	if p.Protocol != protocolVersion {
		err := fmt.Errorf("node %s at %s runs hcd %s, which %w", p.Name, node.Address(), p.Version, errOtherProtocol)
		d.problems.mention("protocol "+p.Name, err.Error())
		return err
	}
	d.dataDir.Update(func(me *datadir.Identity) {
		switch {
		case p.Fleet == me.Fleet, !p.Member && (p.Fleet == "" || p.Fleet == me.Former):
		case !me.Member && (me.Fleet == "" || me.Fleet == p.Former):
			me.Fleet = p.Fleet
			me.Former = p.Former
		default:
			err = fmt.Errorf("node %s at %s %w", p.Name, node.Address(), errOtherFleet)
		}
	})
	return err
}

// NotifyMerge makes a join across fleets fail, where NotifyAlive alone would
// let it succeed and then ignore everyone.
func (d delegate) NotifyMerge(nodes []*memberlist.Node) error {
	for _, node := range nodes {
		if node.State != memberlist.StateAlive {
			continue
		}
		err := d.NotifyAlive(node)
		if errors.Is(err, errOtherFleet) {
			d.problems.mention("fleet", err.Error()+": on the node that should move, run `hcd leave --force` and start it with --join")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
