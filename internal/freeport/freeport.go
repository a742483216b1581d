// Package freeport finds loopback addresses for processes that are about to start.
package freeport

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// The ports lie below those that systems hand out, so no outgoing connection takes one.
const lowest, span = 30000, 2700

var (
	offset = rand.Uint32N(span)
	tried  atomic.Uint32
)

// Addresses returns addresses that are free for TCP and UDP. It goes through the
// ports in turn, so it does not repeat one whose process has yet to start.
func Addresses(count int) (addresses []string, err error) {
	for range span {
		address := fmt.Sprint("127.0.0.1:", lowest+(offset+tried.Add(1))%span)
		err = Try(address, true)
		if err == nil {
			addresses = append(addresses, address)
			if len(addresses) == count {
				return addresses, nil
			}
		}
	}
	return nil, fmt.Errorf("no free port on loopback: %w", err)
}

// Try listens on an address for a moment, and returns why that failed.
func Try(address string, udpToo bool) error {
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer tcp.Close()
	if !udpToo {
		return nil
	}
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	return udp.Close()
}
