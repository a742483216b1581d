package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

const gossipPort = "7462"

// listener is a setting that holds an address to listen on.
type listener struct {
	key     string
	address *string
}

func (c *Config) listeners() []listener {
	return []listener{{"bridge", &c.Bridge}, {"http", &c.HTTP}, {"gossip", &c.Gossip}, {"raft", &c.Raft}}
}

// tidyAddresses spells out what people shorten: localhost, a bare :port, a peer without a port.
func (c *Config) tidyAddresses() {
	for _, l := range c.listeners() {
		*l.address = tidyAddress(*l.address)
	}
	if strings.EqualFold(c.Advertise, "localhost") {
		c.Advertise = "127.0.0.1"
	}
	for i, peer := range c.Join {
		if _, err := netip.ParseAddr(peer); err == nil || peer != "" && !strings.Contains(peer, ":") {
			peer = net.JoinHostPort(peer, gossipPort)
		}
		c.Join[i] = tidyAddress(peer)
	}
}

func tidyAddress(address string) string {
	switch host, port, err := net.SplitHostPort(address); {
	case err == nil && strings.EqualFold(host, "localhost"):
		return "127.0.0.1:" + port
	case err == nil && host == "":
		return "0.0.0.0:" + port
	}
	return address
}

// Dialable returns where a program on this host reaches an address that is listened on.
func Dialable(address string) string {
	if parsed, err := netip.ParseAddrPort(address); err == nil && parsed.Addr().IsUnspecified() {
		return fmt.Sprint("127.0.0.1:", parsed.Port())
	}
	return address
}

func (c Config) validateAddresses() error {
	var faults []error
	fail := func(format string, values ...any) { faults = append(faults, fmt.Errorf(format, values...)) }
	usual := Default()
	taken := map[netip.AddrPort]string{}
	for i, l := range c.listeners() {
		address, err := netip.ParseAddrPort(*l.address)
		switch {
		case err != nil:
			fail("%s is %q, not an IP address with a port, such as %s", l.key, *l.address, *usual.listeners()[i].address)
		case l.key == "bridge" && !address.Addr().IsLoopback():
			fail("bridge is %s, but must be on loopback: each game calls the node on its own host", address)
		case l.key == "http" && !address.Addr().IsLoopback() && c.Token == "":
			fail("http is %s, which is beyond loopback and so needs a token: set token to %d or more random characters", address, minKey)
		case taken[address] != "" && address.Port() != 0:
			fail("%s is %s, and so is %s: each needs a port of its own", l.key, address, taken[address])
		}
		taken[address] = l.key
	}
	if ip, err := netip.ParseAddr(c.Advertise); c.Advertise != "" && (err != nil || ip.IsUnspecified()) {
		fail("advertise is %q, not an IP address of this host, without a port", c.Advertise)
	}
	for _, peer := range c.Join {
		if !isPeer(peer) {
			fail("join holds %q, not one host's address, such as 192.168.1.10:%s", peer, gossipPort)
		}
	}
	return errors.Join(faults...)
}

func isPeer(address string) bool {
	host, port, err := net.SplitHostPort(address)
	number, _ := strconv.ParseUint(port, 10, 32)
	return err == nil && number > 0 && number < 1<<16 && !strings.ContainsAny(host, " ,;/")
}

// IsLoopback reports whether a host, with or without a port, can only mean this
// machine. It never asks DNS, whose answer another site may control.
func IsLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// OnLoopback reports whether the node is closed to other hosts.
func (c Config) OnLoopback() bool { return IsLoopback(c.Gossip) && IsLoopback(c.Raft) }

// HostIP returns where other hosts are likely to reach this one, or "" if it has no network.
func (c Config) HostIP() string {
	if c.Advertise != "" {
		return c.Advertise
	}
	if gossip, err := netip.ParseAddrPort(c.Gossip); err == nil && !gossip.Addr().IsUnspecified() && !gossip.Addr().IsLoopback() {
		return gossip.Addr().String()
	}
	for _, peer := range c.Join {
		// This sends nothing: it only asks the system for its route.
		if conn, err := net.DialTimeout("udp", peer, 2*time.Second); err == nil {
			conn.Close()
			return conn.LocalAddr().(*net.UDPAddr).IP.String()
		}
	}
	public := ""
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if own, ok := address.(*net.IPNet); ok && own.IP.To4() != nil && own.IP.IsGlobalUnicast() {
			if own.IP.IsPrivate() {
				return own.IP.String()
			}
			public = cmp.Or(public, own.IP.String())
		}
	}
	return public
}

// fromNetwork is the origin of an address that hcd found by itself.
const fromNetwork = "this host's network"

// findAdvertise runs at each start, so that a host whose address changes needs no new setting.
func (c *Config) findAdvertise() {
	if c.Advertise == "" && c.Role != RoleClient && Dialable(c.Gossip) != c.Gossip {
		c.Advertise = c.HostIP()
		c.Source.origins["advertise"] = fromNetwork
	}
}
