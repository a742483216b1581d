package cluster

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"

	"hcd/cluster/internal/datadir"
)

// A frame is its kind, the sender's tag, and the body.
const (
	messageApplication = 'a'
	messageFarewell    = 'f'
	// A ping asks for a pong. Both go only by UDP, and hold their sender's id.
	messagePing = 'p'
	messagePong = 'q'
)

// gossip is one run of memberlist. A new address needs a new one.
type gossip struct {
	*memberlist.Memberlist
	run     string
	ip      netip.Addr
	address string
	stopped sync.Once // memberlist panics at a Leave after Shutdown
}

// address returns where gossip reaches this node.
func (n *Node) address() string {
	if running := n.gossip.Load(); running != nil {
		return running.address
	}
	return ""
}

// libraryLog takes the libraries' own lines, which help only in debugging.
func (n *Node) libraryLog() *log.Logger { return slog.NewLogLogger(n.log.Handler(), slog.LevelDebug) }

func (n *Node) listenForGossip() (*memberlist.NetTransport, error) {
	address := n.config.Gossip
	transport, err := memberlist.NewNetTransport(&memberlist.NetTransportConfig{
		BindAddrs: []string{address.Addr().String()}, BindPort: int(address.Port()), Logger: n.libraryLog(),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot listen on the --gossip address %s; is the port in use by another hcd, or is the network not up yet? %w", address, err)
	}
	return transport, nil
}

// advertise returns the address to start with. Without a network that is loopback, so that the host's own games are served.
func (n *Node) advertise() netip.Addr {
	if n.config.Advertise.IsValid() || n.config.FindAdvertise == nil {
		return n.config.Advertise
	}
	n.problems.set(problemNetwork, "this host has no network address yet, so other nodes cannot reach it")
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// followAddress starts gossip anew if the address that it advertises has proved wrong.
func (n *Node) followAddress() {
	if n.config.FindAdvertise == nil || !n.Alone() && !n.cutOff.Load() && n.problems.get(problemNetwork) == "" {
		return
	}
	old := n.gossip.Load()
	ip := n.config.FindAdvertise()
	if !ip.IsValid() || ip == old.ip && n.problems.get(problemNetwork) == "" {
		return
	}
	n.log.Info("this host's address has changed", "from", old.ip, "to", ip)
	_ = old.stop(n.config.Timing.ProbeEvery)
	for _, p := range n.peers.all() {
		n.peers.drop(p.node.Name)
	}
	delegate{Node: n}.announce()
	transport, err := n.listenForGossip()
	if err == nil {
		err = n.startGossip(transport, ip)
		if err != nil {
			_ = transport.Shutdown()
		}
	}
	n.problems.clear(problemNetwork)
	if err != nil {
		n.problems.set(problemNetwork, err.Error())
	}
}

func (n *Node) startGossip(transport *memberlist.NetTransport, advertise netip.Addr) (err error) {
	if len(n.encodedMeta()) > memberlist.MetaMaxSize-metaSlack {
		return fmt.Errorf("the node's name %q is too long", n.config.Name)
	}
	config := memberlist.DefaultLANConfig()
	config.Name = datadir.NewID()
	config.Transport = transport
	config.Logger = n.libraryLog()
	config.BindAddr = n.config.Gossip.Addr().String()
	config.BindPort = transport.GetAutoBindPort()
	if advertise.IsValid() {
		config.AdvertiseAddr = advertise.String()
		config.AdvertisePort = config.BindPort
	}
	d := delegate{n, config.Name}
	config.Delegate = d
	config.Events = d
	config.Alive = d
	config.Merge = d
	config.Ping = d

	config.ProbeInterval = n.config.Timing.ProbeEvery
	config.ProbeTimeout = config.ProbeInterval / 2
	config.GossipInterval = config.ProbeInterval
	// The defaults suit thousands of nodes, which can confirm a suspicion. Here
	// few may be left to, and a false alarm costs only a second as "suspect".
	config.SuspicionMaxTimeoutMult = 1
	config.AwarenessMaxMultiplier = 2
	config.TCPTimeout = callTimeout
	config.PushPullInterval = 10 * time.Second
	config.EnableCompression = false
	if len(n.config.Key) > 0 {
		config.SecretKey, err = derive(n.config.Key, "gossip")
		if err != nil {
			return err
		}
	}
	list, err := memberlist.Create(config)
	if err != nil {
		return fmt.Errorf("cannot start gossip (set --advertise to this host's address): %w", err)
	}
	// Not from LocalNode, which memberlist may be writing to by now.
	ip, port, err := transport.FinalAdvertiseAddr(config.AdvertiseAddr, config.AdvertisePort)
	n.gossip.Store(&gossip{Memberlist: list, run: config.Name, ip: advertise, address: net.JoinHostPort(ip.String(), strconv.Itoa(port))})
	return err
}

func (n *Node) stopGossip() error {
	running := n.gossip.Load()
	for _, p := range n.alive() {
		if n.Err() == nil && !n.mayBeCopy() {
			for frame := p.link.take(); frame != nil; frame = p.link.take() {
				if len(frame) <= maxPacket { // a dial could hold the stop up
					_ = running.SendBestEffort(&p.node, frame)
				}
			}
			_ = running.SendBestEffort(&p.node, n.frame(messageFarewell, n.encodedMeta()))
		}
	}
	return running.stop(n.config.Timing.ProbeEvery)
}

func (g *gossip) stop(patience time.Duration) error {
	g.stopped.Do(func() { _ = g.Leave(patience) }) // probes tell whoever misses it
	return g.Shutdown()
}

// Broadcast sends a message to each live node. It never blocks, and keeps no
// reference to the message. A message may be lost, doubled or overtaken.
func (n *Node) Broadcast(message []byte) {
	if n.mayBeCopy() {
		return
	}
	frame := n.frame(messageApplication, message)
	for _, p := range n.alive() {
		p.link.put(frame)
	}
}

const tagLength = 1 + datadir.IDLength

// tag marks what a node sends with its protocol and its fleet, so that no other node takes it.
func (n *Node) tag() string {
	return fmt.Sprintf("%c%*s", protocolVersion, datadir.IDLength, n.dataDir.Identity().Fleet)
}

func (n *Node) frame(kind byte, body []byte) []byte {
	return slices.Concat([]byte{kind}, []byte(n.tag()), body)
}

// receive takes a frame, by whichever way it came.
func (n *Node) receive(frame []byte) {
	if len(frame) <= tagLength || string(frame[1:1+tagLength]) != n.tag() {
		return
	}
	switch body := frame[1+tagLength:]; frame[0] {
	case messageApplication:
		n.app.Hear(body)
	case messagePing, messagePong:
		if p, alive := n.alive()[string(body)]; alive && frame[0] == messagePing {
			n.sendID(messagePong, p)
		} else if alive {
			p.link.probed.mark()
		}
	case messageFarewell:
		var sender nodeMeta
		if json.Unmarshal(body, &sender) == nil {
			n.peers.noteFarewell(sender)
		}
	}
}

func (n *Node) sendID(kind byte, p peer) {
	if running := n.gossip.Load(); running != nil {
		_ = running.SendBestEffort(&p.node, n.frame(kind, []byte(n.dataDir.Identity().ID)))
	}
}
