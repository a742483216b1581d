package doctor

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"hcd/cluster"
	"hcd/internal/api"
	"hcd/internal/version"
)

// patience is how long a port may take to answer, or an HC to beat.
const patience = 3 * time.Second

const (
	reachFix = "start hcd there, check the address in join, and open that port for TCP and UDP in its firewall"
	joinFix  = "give join the other node's gossip address, which has port 7462 unless it was changed"
)

// answering calls the addresses all at once, and says which took a TCP connection.
func (e *exam) answering(addresses []string) map[string]bool {
	var calls sync.WaitGroup
	var mu sync.Mutex
	answered := map[string]bool{}
	for _, address := range addresses {
		calls.Go(func() {
			if conn, err := (&net.Dialer{Timeout: patience}).DialContext(e.ctx, "tcp", address); err == nil {
				conn.Close()
				mu.Lock()
				defer mu.Unlock()
				answered[address] = true
			}
		})
	}
	calls.Wait()
	return answered
}

func (e *exam) joins() {
	answered := e.answering(e.Settings.Join)
	for _, address := range e.Settings.Join {
		switch {
		case !answered[address]:
			e.warn("peers", address+" cannot be reached", reachFix)
		case e.isAPI(address):
			e.problem("peers", address+" is an HTTP port, not the gossip port", joinFix)
		default:
			e.ok("peers", address+" can be reached")
		}
	}
}

func (e *exam) isAPI(address string) bool {
	ctx, cancel := context.WithTimeout(e.ctx, time.Second)
	defer cancel()
	err := api.Client{Address: address}.Get(ctx, "/healthz", nil)
	return err == nil || api.Refused(err)
}

func (e *exam) peers(status api.Status) {
	var addresses []string
	for _, node := range status.Nodes {
		if node.Name != status.Node {
			addresses = append(addresses, node.Address, node.Raft)
		}
	}
	if len(addresses) == 0 && status.Quorum {
		e.ok("peers", "none: this node is the whole fleet")
	}
	// From another host, a port that answers or not says nothing of the way between the nodes.
	local := onThisHost(e.client.Address)
	if !local {
		addresses = nil
	}
	answered := e.answering(slices.DeleteFunc(addresses, func(address string) bool { return address == "" }))
	for _, node := range status.Nodes {
		who := strings.TrimSuffix("node "+node.Name+" at "+node.Address, " at ")
		switch {
		case node.Name == status.Node:
		case node.State != cluster.StateAlive: // an incident tells of it
			if answered[node.Address] && (node.State == cluster.StateFailed || node.Voter) {
				e.peerAnswers = true
				e.problem("peers", who+" does not take part, yet its port answers", "give both nodes the same key, and open that port for UDP too, both ways")
			}
		case local && !answered[node.Address]:
			e.problem("peers", who+" is up, but takes no TCP connection", "open that port for TCP in its firewall")
		case local && !answered[node.Raft]:
			e.problem("peers", who+" is up, but its raft port "+node.Raft+" does not answer", "open that port for TCP in its firewall")
		default:
			e.ok("peers", who+" is up")
		}
	}
}

func (e *exam) versions(status api.Status) {
	before := len(e.Findings)
	if status.Version != version.String() {
		e.warn("versions", fmt.Sprintf("the agent is hcd %s, and this program is %s", status.Version, version.String()),
			"restart the agent after an upgrade, and delete older copies of hcd")
	}
	for _, node := range status.Nodes {
		if node.State == cluster.StateAlive && node.Version != status.Version {
			e.warn("versions", fmt.Sprintf("node %s is hcd %s, and node %s is %s", node.Name, node.Version, status.Node, status.Version),
				"upgrade the older one, a node at a time")
		}
	}
	if len(e.Findings) == before {
		e.ok("versions", "all are hcd "+status.Version)
	}
}
