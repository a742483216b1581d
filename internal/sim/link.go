package sim

import (
	"cmp"
	"net"
	"time"

	"hcd/internal/protocol/client"
)

// link is one game's way to its node.
type link struct {
	dial     func() (net.Conn, error)
	patience time.Duration
	conn     *client.Conn
}

func (c Config) link(address string) link {
	patience := cmp.Or(c.Patience, 10*time.Second)
	return link{patience: patience, dial: func() (net.Conn, error) {
		if c.Dial != nil {
			return c.Dial(address)
		}
		return net.DialTimeout("tcp", address, patience)
	}}
}

func (l *link) call(request string) (string, error) {
	if l.conn == nil {
		conn, err := l.dial()
		if err != nil {
			return "", err
		}
		l.conn = client.New(conn, l.patience)
	}
	reply, err := l.conn.Call(request)
	if err != nil {
		l.close()
	}
	return reply, err
}

func (l *link) close() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}
