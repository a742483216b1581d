package cluster

import (
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"hcd/cluster/internal/datadir"
)

const (
	// upkeepEvery is the pace of upkeep while it waits for something that sends no signal.
	upkeepEvery = 200 * time.Millisecond
	// upkeepIdle is its pace otherwise.
	upkeepIdle = 2 * time.Second
	// maxLag is how many entries a node may lack and still count as caught up.
	maxLag = 16
)

// upkeepLoop keeps the stored identity, the gossiped nodeMeta and, on the leader,
// Raft's membership in line with the fleet as it is.
func (n *Node) upkeepLoop() {
	var published nodeMeta
	var leader string
	unfitSince := map[string]time.Time{}
	var wait time.Duration
	changed := n.changes.next()
	for n.awaitChange(n.ctx, changed, wait) {
		changed = n.changes.next()
		running := n.consensus.Load()
		if running == nil {
			n.askPeerRaftStatus()
		} else if running.store.Proven.Load() {
			n.problems.clear(problemStore)
		}
		if !n.Alone() {
			n.problems.clear(problemJoin)
		}
		view := n.raftStatus()
		if running != nil && len(view.Servers) > 0 {
			n.peerRaftStatus.Store(&raftStatus{Servers: view.Servers})
		}
		n.remember(view)
		if current := n.nodeMeta(); current != published {
			published = current
			_ = n.gossip.Load().UpdateNode(time.Millisecond) // it only stops waiting; the news still goes out
		}
		if view.Leader != leader {
			leader = view.Leader
			n.log.Info("the leader changed", "leader", n.members(view)[leader].Name)
		}
		wait = upkeepIdle
		if !published.Member || published.Degraded || !n.dataDir.Saved() {
			wait = upkeepEvery
		}
		if running != nil && leader == published.ID {
			wait = min(wait, n.arrangeVoters(running, view, unfitSince))
		} else {
			clear(unfitSince)
		}
	}
}

// askPeerRaftStatus lets a node whose Raft is stopped still show the fleet and forward writes.
func (n *Node) askPeerRaftStatus() {
	heard := raftStatus{Servers: n.raftStatus().Servers}
	for _, p := range n.alive() {
		if theirs, err := n.ask(n.ctx, p); err == nil && theirs.Leader == p.ID {
			heard = theirs
			break
		}
	}
	if before := n.peerRaftStatus.Swap(&heard); before == nil || before.Leader != heard.Leader {
		n.changes.notify()
	}
}

// remember stores what a restart needs to find the fleet again.
func (n *Node) remember(view raftStatus) {
	alive := n.alive()
	stored := n.ownRaftStatus()
	n.dataDir.Update(func(me *datadir.Identity) {
		if stored.has(me.ID) {
			me.Member = true
			me.Damage = ""
			me.Aside = ""
		}
		known := map[string]string{}
		maps.Copy(known, me.Peers)
		if view.Leader != "" {
			maps.DeleteFunc(known, func(id, _ string) bool { return !view.has(id) })
		}
		for id, p := range alive {
			known[id] = p.node.Address()
		}
		if !maps.Equal(known, me.Peers) {
			me.Peers = known
		}
	})
	n.saveIdentity()
}

// arrangeVoters makes at most one change to Raft's membership, and returns how soon to look again.
func (n *Node) arrangeVoters(running *consensus, view raftStatus, unfitSince map[string]time.Time) time.Duration {
	alive := n.alive()
	nodes := n.candidates(view, alive, unfitSince)
	if next, _ := nextMove(nodes); next == stay {
		return min(upkeepIdle, max(upkeepEvery, n.config.Timing.ReplaceAfter/4))
	}
	// Only now is it worth asking how far each has got.
	for i, c := range nodes {
		if c.inRaftConfig && c.fit && !c.leader {
			theirs, err := n.ask(n.ctx, alive[c.id])
			nodes[i].fit = err == nil && theirs.has(c.id) && theirs.LastIndex+maxLag >= view.LastIndex
		}
	}
	next, c := nextMove(nodes)
	id := raft.ServerID(c.id)
	address := serverAddress(c.id, c.name)
	var change raft.Future
	var done string
	switch next {
	case stay:
		return upkeepEvery
	case admit:
		change = running.raft.AddNonvoter(id, address, 0, callTimeout)
		done = "admitted a node"
	case promote:
		change = running.raft.AddVoter(id, address, 0, callTimeout)
		done = "gave a node a vote"
	case demote:
		change = running.raft.DemoteVoter(id, 0, callTimeout)
		done = "took a node's vote"
	case remove:
		change = running.raft.RemoveServer(id, 0, callTimeout)
		done = "removed a node"
	}
	if err := running.await(n.ctx, change); err != nil {
		return upkeepEvery
	}
	n.log.Info(done, "name", c.name)
	return 0
}

// candidates lists the nodes that Raft or gossip knows, taking every live one to have caught up.
func (n *Node) candidates(view raftStatus, alive map[string]peer, unfitSince map[string]time.Time) (nodes []candidate) {
	me := n.nodeMeta()
	metas := map[string]nodeMeta{me.ID: me}
	for id, p := range alive {
		if p.Fleet == me.Fleet {
			metas[id] = p.nodeMeta
		}
	}
	maps.DeleteFunc(unfitSince, func(id string, _ time.Time) bool { return !view.has(id) })
	for _, server := range view.Servers {
		id, name := splitServerAddress(server.Address)
		c := candidate{id: id, name: name, inRaftConfig: true, voter: server.Suffrage == raft.Voter, leader: id == me.ID}
		if theirs, found := metas[id]; found {
			c.name = theirs.Name
			c.renamed = theirs.Name != name
			c.alive = true
			c.leaving = theirs.Leaving
			c.fit = c.leader || !theirs.Degraded
		}
		if c.fit {
			delete(unfitSince, id)
		} else if unfitSince[id].IsZero() {
			unfitSince[id] = time.Now()
		}
		c.overdue = !c.fit && time.Since(unfitSince[id]) >= n.config.Timing.ReplaceAfter
		nodes = append(nodes, c)
	}
	for _, id := range slices.Sorted(maps.Keys(metas)) {
		if !view.has(id) {
			nodes = append(nodes, candidate{id: id, name: metas[id].Name, alive: true, leaving: metas[id].Leaving})
		}
	}
	return nodes
}
