//go:build linux

package extension_test

import (
	"bufio"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"hcd/internal/testkit"
)

const ping = `["ping"]`

// A node stands in for hcd, so that a test can make it misbehave and see what reached it.
type node struct {
	t        testing.TB
	address  string
	listener net.Listener

	mu       sync.Mutex
	conns    []net.Conn
	requests []string
	scripts  map[string]func(net.Conn)
}

// echo is the reply to a request that has no script.
func echo(request string) string { return `["ok",` + request + `]` }

// absentNode has an address, where nothing listens until start.
func absentNode(t testing.TB) *node {
	return &node{t: t, address: testkit.FreeAddress(t), scripts: map[string]func(net.Conn){}}
}

func startNode(t testing.TB) *node {
	n := absentNode(t)
	n.start()
	return n
}

func (n *node) env() string { return "HCD_BRIDGE=" + n.address }

func (n *node) start() { n.startOn(n.listen()) }

// listen may have to wait: a process that another test is starting holds copies of our sockets for a moment.
func (n *node) listen() (listener net.Listener) {
	testkit.Eventually(n.t, n.address+" is free", func() bool {
		var err error
		listener, err = net.Listen("tcp", n.address)
		return err == nil
	})
	return listener
}

func (n *node) startOn(listener net.Listener) {
	n.listener = listener
	n.t.Cleanup(n.stop)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			n.mu.Lock()
			n.conns = append(n.conns, conn)
			n.mu.Unlock()
			go n.serve(conn)
		}
	}()
}

func (n *node) serve(conn net.Conn) {
	for lines := bufio.NewReader(conn); ; {
		request, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		request = strings.TrimSuffix(request, "\n")
		n.mu.Lock()
		n.requests = append(n.requests, request)
		script := n.scripts[request]
		n.mu.Unlock()
		if script == nil {
			script = say(echo(request) + "\n")
		}
		script(conn)
	}
}

func (n *node) stop() {
	n.listener.Close()
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, conn := range n.conns {
		_ = conn.(*net.TCPConn).CloseWrite() // Unlike Close, this does not wait for those copies.
		conn.Close()
	}
}

// on has the node run the steps in place of answering the request.
func (n *node) on(request string, steps ...func(net.Conn)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.scripts[request] = func(conn net.Conn) {
		for _, step := range steps {
			step(conn)
		}
	}
}

func say(text string) func(net.Conn) {
	return func(conn net.Conn) { _, _ = io.WriteString(conn, text) }
}

func hangUp(conn net.Conn) { conn.Close() }

func reset(conn net.Conn) {
	_ = conn.(*net.TCPConn).SetLinger(0)
	conn.Close()
}

// pause returns a step that lasts until resume is called or the test ends.
func pause(t testing.TB) (step func(net.Conn), resume func()) {
	resumed := make(chan struct{})
	resume = sync.OnceFunc(func() { close(resumed) })
	t.Cleanup(resume)
	return func(net.Conn) { <-resumed }, resume
}

// received returns all that reached the node, pings aside.
func (n *node) received() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(n.requests), func(r string) bool { return r == ping })
}

func (n *node) expectRequests(want ...string) {
	n.t.Helper()
	if got := n.received(); !slices.Equal(got, want) {
		n.t.Fatalf("the node got %.60q, want %.60q", got, want)
	}
}

func (n *node) connections() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.conns)
}

func (n *node) expectConnections(want int) {
	n.t.Helper()
	if got := n.connections(); got != want {
		n.t.Fatalf("the game connected %d times, want %d", got, want)
	}
}
