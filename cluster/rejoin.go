package cluster

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// rejoinLoop calls the peers that are missing, for ever: memberlist alone does
// not heal after a long partition.
func (n *Node) rejoinLoop() {
	introduce := sync.OnceFunc(func() { close(n.introduced) })
	answered := map[string]bool{}
	for {
		addresses := n.missing(answered)
		outcomes := make(chan map[string]bool, len(addresses))
		for _, address := range addresses {
			// A join cannot be cancelled, so Close does not wait for it.
			go func() { outcomes <- map[string]bool{address: n.join(address)} }()
		}
		for range addresses {
			select {
			case outcome := <-outcomes:
				maps.Copy(answered, outcome)
			case <-n.ctx.Done():
				return
			}
		}
		n.followAddress()
		if err := n.checkTwins(); err != nil {
			n.stop(err)
			return
		}
		introduce()
		if !n.pause(n.config.Timing.RejoinEvery) {
			return
		}
	}
}

// missing returns the gossip addresses that are worth calling.
func (n *Node) missing(answered map[string]bool) (addresses []string) {
	alive := n.alive()
	for id, address := range n.dataDir.Identity().Peers {
		if _, found := alive[id]; !found {
			addresses = append(addresses, address)
		}
	}
	// A --join address may be a host name that now leads to a missing peer.
	whole := len(alive) > 0 && len(addresses) == 0
	for _, address := range n.config.Join {
		if !whole || !answered[address] {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func (n *Node) join(address string) bool {
	_, err := n.gossip.Load().Join([]string{address})
	if err == nil {
		n.problems.clear("key " + address)
		return true
	}
	// memberlist flattens its errors, so only their words are left to go by.
	cause := strings.Join(strings.Fields(err.Error()), " ")
	if strings.Contains(cause, errOtherFleet.Error()) || strings.Contains(cause, errOtherProtocol.Error()) {
		return false // each is a problem already
	}
	var wrongPort error
	if slices.Contains(n.config.Join, address) && !strings.Contains(cause, "dial tcp") {
		wrongPort = WrongPort(address)
	}
	switch {
	case wrongPort != nil:
		n.problems.mention("key "+address, wrongPort.Error())
	case strings.Contains(cause, "could decrypt"), strings.Contains(cause, "encryption is"):
		n.problems.mention("key "+address, "the node at "+address+" has a different fleet key: give every node the same key")
	case !n.dataDir.Identity().Member && n.Alone():
		_, cause, _ = strings.Cut(cause, "* ")
		n.problems.mention(problemJoin+address, "cannot reach "+address+" yet; still trying ("+cause+")")
	}
	return false
}

// WrongPort names a common slip: an address that leads to another of a node's ports than its gossip port.
func WrongPort(address string) error {
	conn, err := net.DialTimeout("tcp", address, callTimeout)
	if err != nil {
		return nil
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(callTimeout / 4))
	// Every port answers this with an error of its own, but for the --raft port, which hangs up after its header.
	// The tab is memberlist's sign for a compressed message: to an unknown sign, gossip would not answer either.
	_, _ = io.WriteString(conn, "\t"+strings.Repeat("?", headerLength)+"\r\n\r\n")
	reply, err := io.ReadAll(io.LimitReader(conn, int64(len("HTTP/"))))
	var port string
	switch {
	case string(reply) == "HTTP/":
		port = "is an HTTP port"
	case string(reply) == `["err`:
		port = "is the bridge port, where games call"
	case len(reply) == 0 && !errors.Is(err, os.ErrDeadlineExceeded):
		port = "seems to be the --raft port"
	default:
		return nil
	}
	return fmt.Errorf("%s %s, not the gossip port: in join, give the other node's --gossip address (port 7462 by default)", address, port)
}

// checkTwins fails if a node that has run for longer has this one's id or name.
// Asking it proves that it is no earlier run that gossip has yet to miss.
func (n *Node) checkTwins() error {
	me := n.dataDir.Identity()
	for _, p := range n.peers.all() {
		if p.Name != n.config.Name && p.ID != me.ID {
			continue
		}
		twin, err := n.ask(n.ctx, p)
		switch {
		case err != nil || twin.Started == n.started.UnixMilli():
		case twin.Uptime <= time.Since(n.started):
			p.link.younger.Store(true) // whatever the two hosts' clocks say
		case p.ID == me.ID:
			return fmt.Errorf("the data folder %s is a copy of that of the live node %s at %s: give this node an empty --data-dir, its own --name and --join", n.dataDir.Root, p.Name, p.node.Address())
		default:
			return fmt.Errorf("the name %q is already in use by the live node at %s: choose another --name", p.Name, p.node.Address())
		}
	}
	return nil
}
