package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"

	"hcd/cluster/internal/datadir"
)

// protocolVersion rises when nodes change what they say to each other. Nodes of different versions refuse each other.
const protocolVersion = 3

// nodeMeta is what a node tells the others about itself, in memberlist's 512 bytes.
type nodeMeta struct {
	ID       string `json:"i"`
	Name     string `json:"n"`
	Fleet    string `json:"f,omitempty"`
	Former   string `json:"p,omitempty"`
	Member   bool   `json:"m,omitempty"`
	RaftPort uint16 `json:"r"`
	Started  int64  `json:"s"`
	Role     string `json:"o"`
	Version  string `json:"v"`
	Alerts   bool   `json:"a,omitempty"`
	Leaving  bool   `json:"l,omitempty"`
	// Degraded says that its store is failing.
	Degraded bool `json:"d,omitempty"`
	Protocol int  `json:"w,omitempty"`
}

// peer is one run of another node. Each run has a gossip name of its own, so
// memberlist never sees a name return, or move to another address.
type peer struct {
	nodeMeta
	node memberlist.Node
	link *link
}

func readPeer(node *memberlist.Node) (peer, error) {
	p := peer{node: memberlist.Node{Name: node.Name, Addr: node.Addr, Port: node.Port}}
	if err := json.Unmarshal(node.Meta, &p.nodeMeta); err != nil || len(p.ID) != datadir.IDLength || p.Fleet != "" && len(p.Fleet) != datadir.IDLength {
		return p, errors.New(node.Address() + " is not an hcd node")
	}
	return p, nil
}

func (p peer) raftAddress() string {
	return net.JoinHostPort(p.node.Addr.String(), strconv.Itoa(int(p.RaftPort)))
}

// peers is gossip's view of the other nodes. It is kept here because asking
// memberlist from inside one of its callbacks deadlocks.
type peers struct {
	mu   sync.Mutex
	runs []peer // in the order in which they were met
	// farewells holds the nodes that said goodbye, by id. memberlist's own
	// notice does not tell that from a crash.
	farewells map[string]farewell
	// callers holds the nodes that have a stream to this one, by gossip name. Gossip may hold them dead.
	callers map[string]caller
}

type farewell struct {
	nodeMeta
	at time.Time
}

// farewellKept is how long a node that left the fleet is still shown.
const farewellKept = time.Hour

func newPeers() *peers {
	return &peers{farewells: map[string]farewell{}, callers: map[string]caller{}}
}

func (ps *peers) find(run string) int {
	return slices.IndexFunc(ps.runs, func(p peer) bool { return p.node.Name == run })
}

// put updates a run, or adds it and returns its new link, which ends with ctx at the latest.
func (ps *peers) put(ctx context.Context, p peer) *link {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if i := ps.find(p.node.Name); i >= 0 {
		ps.runs[i].nodeMeta = p.nodeMeta
		return nil
	}
	delete(ps.farewells, p.ID)
	p.link = newLink(ctx)
	ps.runs = append(ps.runs, p)
	return p.link
}

func (ps *peers) drop(run string) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if i := ps.find(run); i >= 0 {
		ps.runs[i].link.close()
		ps.runs = slices.Delete(ps.runs, i, i+1)
	}
}

func (ps *peers) get(run string) (p peer, alive bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if i := ps.find(run); i >= 0 {
		return ps.runs[i], true
	}
	return p, false
}

// all returns the runs that gossip holds alive.
func (ps *peers) all() []peer {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return slices.Clone(ps.runs)
}

func (ps *peers) count() int {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return len(ps.runs)
}

// alive returns the run that stands for each other node, by id. That is the
// first one met, unless a later one has taken over its address. A run somewhere
// else may be a copy, and counts only once the first is gone.
func (n *Node) alive() map[string]peer {
	alive := map[string]peer{}
	for _, p := range n.peers.all() {
		if first, known := alive[p.ID]; !known || first.node.Address() == p.node.Address() && first.Started <= p.Started {
			alive[p.ID] = p
		}
	}
	// Gossip may still hold an earlier run of this node.
	delete(alive, n.dataDir.Identity().ID)
	return alive
}

// copies reports whether gossip holds two runs of one id at different addresses,
// and whether this node is the later of two such. The earlier may be dead: then gossip soon drops it.
func (n *Node) copies() (seen, self bool) {
	id := n.dataDir.Identity().ID
	addresses := map[string]string{id: n.address()}
	for _, p := range n.peers.all() {
		if first, known := addresses[p.ID]; known && first != p.node.Address() {
			seen = true
			self = self || p.ID == id && p.Started < n.started.UnixMilli() && !p.link.younger.Load()
		} else {
			addresses[p.ID] = p.node.Address()
		}
	}
	return seen, self
}

// mayBeCopy reports whether this node must keep quiet, so as not to disturb the one that it may be a copy of.
func (n *Node) mayBeCopy() bool {
	_, self := n.copies()
	return self
}

// Alone reports whether a Broadcast would reach nobody.
func (n *Node) Alone() bool { return n.peers.count() == 0 || len(n.alive()) == 0 }

// Eldest reports whether this node has run for longer than every live one, which
// singles out one node of each side of a partition, with or without a leader.
func (n *Node) Eldest() bool {
	me := n.dataDir.Identity().ID
	for _, p := range n.alive() {
		if cmp.Or(cmp.Compare(p.Started, n.started.UnixMilli()), cmp.Compare(p.ID, me)) < 0 {
			return false
		}
	}
	return true
}

// noteFarewell ignores one that the node's next run has overtaken.
func (ps *peers) noteFarewell(sender nodeMeta) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if !slices.ContainsFunc(ps.runs, func(p peer) bool { return p.ID == sender.ID && p.Started > sender.Started }) {
		ps.farewells[sender.ID] = farewell{sender, time.Now()}
	}
}

func (ps *peers) left() map[string]farewell {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	maps.DeleteFunc(ps.farewells, func(_ string, f farewell) bool { return time.Since(f.at) > farewellKept })
	return maps.Clone(ps.farewells)
}

func (ps *peers) noteCaller(c caller) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.callers[c.Run] = c
}

func (ps *peers) recentCallers() map[string]caller {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	maps.DeleteFunc(ps.callers, func(_ string, c caller) bool { return time.Since(c.heard) > streamQuiet })
	return maps.Clone(ps.callers)
}
