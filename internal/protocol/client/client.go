// Package client is a client of the bridge, for the command line and simulated games.
package client

import (
	"bufio"
	"errors"
	"io"
	"net"
	"strings"
	"time"
)

const timeout = 10 * time.Second

// Conn is a connection to a bridge. It is not safe for concurrent use.
type Conn struct {
	conn    net.Conn
	replies *bufio.Reader
	timeout time.Duration
}

// Dial connects to the bridge at address.
func Dial(address string) (*Conn, error) {
	conn, err := net.DialTimeout("tcp", address, timeout)
	if err != nil {
		return nil, err
	}
	return New(conn, timeout), nil
}

// New speaks over an open connection, and gives up on a call after timeout.
func New(conn net.Conn, timeout time.Duration) *Conn {
	return &Conn{conn, bufio.NewReader(conn), timeout}
}

// Call sends one request and returns the reply, both without their line end.
func (c *Conn) Call(request string) (string, error) {
	if strings.Contains(request, "\n") {
		return "", errors.New("a request is a single line")
	}
	_ = c.conn.SetDeadline(time.Now().Add(c.timeout))
	if _, err := io.WriteString(c.conn, request+"\n"); err != nil {
		return "", err
	}
	reply, err := c.replies.ReadString('\n')
	return strings.TrimSuffix(reply, "\n"), err
}

// Close ends the connection.
func (c *Conn) Close() error { return c.conn.Close() }
