package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"hcd/cluster/internal/datadir"
)

// MemberState says whether a node is up.
type MemberState string

// The states of a Member.
const (
	StateAlive  MemberState = "alive"
	StateFailed MemberState = "failed"
	StateLeft   MemberState = "left"
)

// Status is the fleet as one node sees it.
type Status struct {
	// Node is the name of the node that answers.
	Node string `json:"node"`
	// Fleet is the fleet's random id; empty until the node has met one.
	Fleet string `json:"fleet"`
	// Leader is empty while there is none.
	Leader string   `json:"leader"`
	Quorum bool     `json:"quorum"`
	Nodes  []Member `json:"nodes"`
	// Problems are this node's own, in words for an operator.
	Problems []string `json:"problems"`
}

// Member is one node in a Status.
type Member struct {
	Name string `json:"name"`
	// State is "alive", "failed" or "left".
	State MemberState `json:"state"`
	Voter bool        `json:"voter"`
	// Address is its gossip address.
	Address string `json:"address"`
	// The rest is known only while it is alive. Degraded says that its store is failing.
	Raft     string `json:"raft"`
	Role     string `json:"role"`
	Version  string `json:"version"`
	Degraded bool   `json:"degraded"`
	// Alerts says that it has someone to send alerts to.
	Alerts bool `json:"alerts"`
	// Protocol is the version of the messages between nodes.
	Protocol int `json:"protocol"`
}

// raftStatus is what Raft on one node knows, as nodes tell it to each other.
type raftStatus struct {
	Leader    string        `json:"leader"` // its id
	Servers   []raft.Server `json:"servers"`
	LastIndex uint64        `json:"last_index"`
	Started   int64         `json:"started"`
	Uptime    time.Duration `json:"uptime"`
}

func (n *Node) ownRaftStatus() raftStatus {
	own := raftStatus{Started: n.started.UnixMilli(), Uptime: time.Since(n.started)}
	if running := n.consensus.Load(); running != nil && running.store.Failed.Err() == nil {
		_, leader := running.raft.LeaderWithID()
		own.Leader = string(leader)
		own.Servers = running.servers()
		own.LastIndex = running.raft.LastIndex()
	}
	return own
}

// raftStatus is this node's own or, while its Raft is stopped, what it last heard.
func (n *Node) raftStatus() raftStatus {
	if heard := n.peerRaftStatus.Load(); heard != nil && n.consensus.Load() == nil {
		return *heard
	}
	return n.ownRaftStatus()
}

func (o raftStatus) has(id string) bool {
	return slices.ContainsFunc(o.Servers, func(s raft.Server) bool { return string(s.ID) == id })
}

// Status returns the fleet as this node sees it.
func (n *Node) Status() Status {
	me := n.dataDir.Identity()
	view := n.raftStatus()
	members := n.members(view)
	status := Status{
		Node: n.config.Name, Fleet: me.Fleet, Problems: n.problems.list(),
		Leader: members[view.Leader].Name, Quorum: view.Leader != "",
	}
	for _, member := range members {
		status.Nodes = append(status.Nodes, member)
	}
	slices.SortFunc(status.Nodes, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.State, b.State)) })
	switch {
	case me.Damage != "":
		status.Problems = append(status.Problems, fmt.Sprintf(
			"%s; it is now in %s, and this node waits for a copy from the fleet (with no quorum left, see `hcd recover`)",
			me.Damage, n.dataDir.Path(datadir.AsideDir)))
	case me.Fleet == "" && len(n.config.Join) == 0:
		status.Problems = append(status.Problems, "this node has no fleet: give it --join or, on the first host only, run `hcd init`")
	}
	return status
}

// members returns every node worth showing, by id.
func (n *Node) members(view raftStatus) map[string]Member {
	me := n.dataDir.Identity()
	left := n.peers.left()
	members := map[string]Member{}
	for _, server := range view.Servers {
		id, name := splitServerAddress(server.Address)
		members[id] = Member{Name: name, State: StateFailed, Voter: server.Suffrage == raft.Voter, Address: me.Peers[id]}
	}
	show := func(id string, c nodeMeta, address, raftAddress string) {
		members[id] = Member{c.Name, StateAlive, members[id].Voter, address, raftAddress, c.Role, c.Version, c.Degraded, c.Alerts, c.Protocol}
	}
	show(me.ID, n.nodeMeta(), n.address(), n.listener.Addr().String())
	names := map[string]bool{n.config.Name: true}
	for id, p := range n.alive() {
		show(id, p.nodeMeta, p.node.Address(), p.raftAddress())
		names[p.Name] = true
	}
	for id, goodbye := range left {
		if member, listed := members[id]; id != me.ID && (listed || !names[goodbye.Name]) {
			members[id] = Member{Name: goodbye.Name, State: StateLeft, Voter: member.Voter, Address: member.Address}
		}
	}
	return members
}
