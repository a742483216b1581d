// Package freeport finds loopback addresses for processes that are about to start.
package freeport

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
)

// Addresses returns different addresses, each free for TCP and UDP. They lie
// below the ports that systems hand out, so no outgoing connection takes one.
func Addresses(count int) (addresses []string, err error) {
	for range 100 * count {
		address := fmt.Sprint("127.0.0.1:", 30000+rand.IntN(2700))
		if err = try(address); err == nil && !slices.Contains(addresses, address) {
			if addresses = append(addresses, address); len(addresses) == count {
				return addresses, nil
			}
		}
	}
	return nil, fmt.Errorf("no free port on loopback: %w", err)
}

func try(address string) error {
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	return udp.Close()
}
