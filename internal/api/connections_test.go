package api_test

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"testing"
)

// request sends one on a connection of its own, and reads only the head of the answer.
func (n *node) request(path string) {
	n.t.Helper()
	conn := n.connect()
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // closing it would read it
	if err != nil || response.StatusCode != http.StatusOK {
		n.t.Fatalf("%s: %v, %v", path, response, err)
	}
}

func (n *node) connect() net.Conn {
	conn, err := net.Dial("tcp", n.HTTP)
	if err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() { conn.Close() })
	return conn
}

func TestIdleClientsHoldUpNobody(t *testing.T) {
	t.Parallel()
	n := start(t)
	oldest := n.connect()
	for range 300 {
		n.connect()
		n.request("/healthz")
	}
	n.expect([]exchange{{"GET /healthz", "", 200, "ok"}})
	if _, err := oldest.Read(make([]byte, 1)); err == nil {
		t.Error("the oldest connection was not closed")
	}
}

func TestAClientThatStopsReadingABackupHoldsUpNobody(t *testing.T) {
	t.Parallel()
	n := start(t)
	grow := func(key string, size int) {
		value := make([]byte, size)
		rand.Read(value)
		if err := n.History.Write("ballast", map[string][]byte{key: value}, nil); err != nil {
			t.Fatal(err)
		}
	}
	grow("more than a socket holds", 17<<20)
	n.request("/v1/backup")
	grow("past the size at which the file is mapped again", 16<<20)
	n.begin("m1", "A").playUntil(3)
	n.expect([]exchange{{"GET /v1/matches", "", 200, `"m1"`}, {"GET /healthz", "", 200, "ok"}})
}
