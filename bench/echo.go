package main

import (
	"bufio"
	"net"
	"os"

	"hcd/internal/protocol/client"
)

// serveEcho is the least that a Go server can do with a line.
func serveEcho(address string) error {
	listener, err := net.Listen("tcp", address)
	for err == nil {
		var conn net.Conn
		conn, err = listener.Accept()
		if err == nil {
			go func() {
				defer conn.Close()
				for lines := bufio.NewReader(conn); ; {
					text, err := lines.ReadSlice('\n')
					if err != nil {
						return
					}
					_, _ = conn.Write(text)
				}
			}()
		}
	}
	return err
}

// startEcho serves the echo from a process of its own, as the others are served.
func (b *bench) startEcho() (conn *client.Conn, stop func(), err error) {
	n, err := b.newNode("echo")
	if err != nil {
		return nil, nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	n.command = []string{self, "-echo", n.bridge}
	if err := n.start(); err != nil {
		return nil, nil, err
	}
	if err := b.until("the echo answers", func() bool { conn, err = client.Dial(n.bridge); return err == nil }); err != nil {
		n.kill()
		return nil, nil, err
	}
	return conn, func() { conn.Close(); n.kill() }, nil
}
