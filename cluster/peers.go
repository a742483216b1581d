package cluster

import (
	"cmp"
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

// protocolVersion rises when nodes gain something to say to each other. The
// first release tells none, which reads as 0.
const protocolVersion = 2

// peer is one run of another node. Each run has a gossip name of its own, so
// memberlist never sees a name return, or move to another address.
type peer struct {
	nodeMeta
	node memberlist.Node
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
	runs map[string]peer // by gossip name
	// farewells holds the nodes that said goodbye, by id. memberlist's own
	// notice does not tell that from a crash.
	farewells map[string]farewell
}

type farewell struct {
	nodeMeta
	at time.Time
}

// farewellKept is how long a node that left the fleet is still shown.
const farewellKept = time.Hour

func newPeers() *peers {
	return &peers{runs: map[string]peer{}, farewells: map[string]farewell{}}
}

// put adds or updates a run, and reports whether its node was down before.
func (ps *peers) put(p peer) (news bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if _, known := ps.runs[p.node.Name]; !known {
		delete(ps.farewells, p.ID)
	}
	news = !ps.hasName(p.Name)
	ps.runs[p.node.Name] = p
	return news
}

// drop removes a run, and reports whether its node is down now.
func (ps *peers) drop(run string) (p peer, news bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p, known := ps.runs[run]
	delete(ps.runs, run)
	return p, known && !ps.hasName(p.Name)
}

func (ps *peers) hasName(name string) bool {
	for _, p := range ps.runs {
		if p.Name == name {
			return true
		}
	}
	return false
}

// all returns the runs that gossip holds alive, oldest first.
func (ps *peers) all() []peer {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return slices.SortedFunc(maps.Values(ps.runs), func(a, b peer) int { return cmp.Compare(a.Started, b.Started) })
}

// alive returns the latest run of each other node, by id.
func (n *Node) alive() map[string]peer {
	alive := map[string]peer{}
	for _, p := range n.peers.all() {
		alive[p.ID] = p
	}
	// Gossip may still hold an earlier run of this node.
	delete(alive, n.dataDir.Identity().ID)
	return alive
}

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
	for _, p := range ps.runs {
		if p.ID == sender.ID && p.Started > sender.Started {
			return
		}
	}
	ps.farewells[sender.ID] = farewell{sender, time.Now()}
}

func (ps *peers) left() map[string]farewell {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	maps.DeleteFunc(ps.farewells, func(_ string, f farewell) bool { return time.Since(f.at) > farewellKept })
	return maps.Clone(ps.farewells)
}

func (ps *peers) get(run string) (p peer, alive bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p, alive = ps.runs[run]
	return p, alive
}
