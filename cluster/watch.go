package cluster

import (
	"fmt"
	"time"

	"github.com/hashicorp/raft"
)

const (
	watchEvery = time.Second
	// A finding is a problem once it has been made so many times in a row.
	// Looks are counted, not seconds, so that a process which was frozen blames nobody.
	findingsInARow = 5
)

// watchLoop lists as problems whatever keeps writes from committing, or a node from catching up.
func (n *Node) watchLoop() {
	made := map[string]int{}
	for n.pause(watchEvery) {
		findings := n.examine()
		for key := range made {
			if findings[key] == "" {
				delete(made, key)
				n.problems.clear("watch " + key + " ")
			}
		}
		for key, text := range findings {
			if text != "" {
				made[key]++
				if made[key] >= findingsInARow {
					n.problems.set("watch "+key+" ", text)
				}
			}
		}
		if running := n.consensus.Load(); running != nil {
			running.store.Exercise()
		}
	}
}

// examine returns what is wrong at this moment, by subject.
func (n *Node) examine() map[string]string {
	findings := map[string]string{}
	alive := n.alive()
	if seen, _ := n.copies(); seen {
		findings["copy"] = "two running nodes have one id, so the data folder of one is a copy: stop the one that was started last"
	}
	for run, caller := range n.peers.recentCallers() {
		if p, up := n.peers.get(run); !up || !p.link.reached.recent() && !n.udpWorks(p) {
			findings["link "+caller.Name] = fmt.Sprintf("node %s is running, but cannot be reached at the address that it advertises, %s", caller.Name, caller.Address)
		}
	}
	cutOff := false
	for _, p := range alive {
		if text, own := n.examineLink(p); text != "" {
			findings["link "+p.Name] = text
			cutOff = cutOff || own
		}
	}
	n.cutOff.Store(cutOff)

	running := n.consensus.Load()
	me := n.dataDir.Identity()
	view := n.raftStatus()
	switch {
	case running == nil || me.Fleet == "" || me.Damage != "": // each is a problem already
	case view.Leader == "":
		findings["raft"] = n.explain(nil).Error()
	case !view.has(me.ID):
		findings["raft"] = "this node has not caught up with its fleet yet"
	case view.Leader == me.ID:
		for id, p := range alive {
			if why := running.transport.follower(raft.ServerID(id), running.raft.CurrentTerm()).behind; why != "" && view.has(id) && !p.Degraded {
				findings["behind "+id] = fmt.Sprintf("node %s has not caught up: %s", p.Name, why)
			}
		}
	}
	return findings
}

// examineLink says what fails between this node and a live one, and whether the fault is in this node's address.
func (n *Node) examineLink(p peer) (text string, own bool) {
	_, calls := n.peers.recentCallers()[p.node.Name]
	udp := n.udpWorks(p)
	reached := p.link.reached.recent()
	if !udp {
		n.sendID(messagePing, p) // gossip ignores a late answer, and a slow link is not a blocked one
	}
	switch {
	case reached && !calls && !udp:
		return fmt.Sprintf("node %s cannot reach this node at the address that it advertises, %s: correct --advertise, or open its ports", p.Name, n.address()), true
	case reached && !calls:
		return fmt.Sprintf("node %s cannot reach the --raft port of this node: open it for TCP", p.Name), false
	case reached && !udp:
		return fmt.Sprintf("UDP does not get through between this node and node %s at %s, so TCP carries their messages: open the --gossip port for UDP, both ways", p.Name, p.node.Address()), false
	case !reached && udp:
		return fmt.Sprintf("node %s is up, but its --raft port %s does not answer: open it for TCP", p.Name, p.raftAddress()), false
	}
	return "", false
}

// udpWorks reports whether a peer has answered one of its last two probes. Gossip
// alone does not tell, since it keeps a node alive that answers over TCP.
func (n *Node) udpWorks(p peer) bool {
	return p.link.probed.within(2 * time.Duration(n.peers.count()+1) * n.config.Timing.ProbeEvery)
}
