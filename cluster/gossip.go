package cluster

import (
	"fmt"
	"log"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/hashicorp/memberlist"

	"hcd/cluster/internal/datadir"
)

// libraryLog takes the libraries' own lines, which help only in debugging.
func (n *Node) libraryLog() *log.Logger { return slog.NewLogLogger(n.log.Handler(), slog.LevelDebug) }

func (n *Node) listenForGossip() (*memberlist.NetTransport, error) {
	address := n.config.Gossip
	transport, err := memberlist.NewNetTransport(&memberlist.NetTransportConfig{
		BindAddrs: []string{address.Addr().String()}, BindPort: int(address.Port()), Logger: n.libraryLog(),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot listen on the --gossip address %s; is the port in use by another hcd? %w", address, err)
	}
	return transport, nil
}

func (n *Node) startGossip(transport *memberlist.NetTransport) (err error) {
	if len(n.encodedMeta()) > memberlist.MetaMaxSize-metaSlack {
		return fmt.Errorf("the node's name %q is too long", n.config.Name)
	}
	config := memberlist.DefaultLANConfig()
	config.Name = datadir.NewID()
	config.Transport, config.Logger = transport, n.libraryLog()
	config.BindAddr, config.BindPort = n.config.Gossip.Addr().String(), transport.GetAutoBindPort()
	if n.config.Advertise.IsValid() {
		config.AdvertiseAddr, config.AdvertisePort = n.config.Advertise.String(), config.BindPort
	}
	d := delegate{n, config.Name}
	config.Delegate, config.Events, config.Alive, config.Merge = d, d, d, d

	config.ProbeInterval = n.config.Timing.ProbeEvery
	config.ProbeTimeout = config.ProbeInterval / 2
	config.GossipInterval = config.ProbeInterval / 2
	// The defaults suit thousands of nodes, which can confirm a suspicion. Here
	// few may be left to, and a false alarm costs only a second as "suspect".
	config.SuspicionMaxTimeoutMult, config.AwarenessMaxMultiplier = 1, 2
	config.TCPTimeout = callTimeout
	config.PushPullInterval = 10 * time.Second
	config.EnableCompression = false
	if len(n.config.Key) > 0 {
		if config.SecretKey, err = derive(n.config.Key, "gossip"); err != nil {
			return err
		}
	}
	if n.gossip, err = memberlist.Create(config); err != nil {
		return fmt.Errorf("cannot start gossip (set --advertise to this host's address): %w", err)
	}
	// Not from LocalNode, which memberlist may be writing to by now.
	ip, port, err := transport.FinalAdvertiseAddr(config.AdvertiseAddr, config.AdvertisePort)
	n.address = net.JoinHostPort(ip.String(), strconv.Itoa(port))
	return err
}

func (n *Node) stopGossip() error {
	if n.Err() == nil {
		for _, p := range n.alive() {
			_ = n.gossip.SendBestEffort(&p.node, n.frame(messageFarewell, n.encodedMeta()))
		}
	}
	_ = n.gossip.Leave(n.config.Timing.ProbeEvery) // probes tell whoever misses it
	return n.gossip.Shutdown()
}
