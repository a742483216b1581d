package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/hashicorp/raft"

	"hcd/cluster/internal/datadir"
)

// callTimeout bounds a dial, a handshake or a quick call to a peer.
const callTimeout = 2 * time.Second

// The --raft port carries three protocols. A connection opens with its protocol,
// the sender's tag and the id of the node that it means to reach. So a wiped node
// on an old address is never taken for the voter that was there.
const (
	protocolRaft     = 'r'
	protocolCalls    = 'c'
	protocolMessages = 'm'
	headerLength     = 1 + tagLength + datadir.IDLength
)

// serverAddress is a node's address as Raft stores it. It holds no network address:
// those come from gossip, so a fleet can move without needing quorum first.
func serverAddress(id, name string) raft.ServerAddress { return raft.ServerAddress(id + "/" + name) }

func splitServerAddress(address raft.ServerAddress) (id, name string) {
	id, name, _ = strings.Cut(string(address), "/")
	return id, name
}

// dial returns a connection that is closed when gossip loses the peer.
func (n *Node) dial(ctx context.Context, protocol byte, p peer) (net.Conn, error) {
	if protocol != protocolCalls && n.mayBeCopy() {
		return nil, errors.New("an older node has this one's id")
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	dial := new(net.Dialer).DialContext
	if n.tls != nil {
		dial = (&tls.Dialer{Config: n.tls}).DialContext
	}
	conn, err := dial(ctx, "tcp", p.raftAddress())
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(conn, "%c%s%s", protocol, n.tag(), p.ID); err != nil {
		conn.Close()
		return nil, err
	}
	return tie(p.link.ctx, conn), nil
}

// serveLoop hands each incoming connection to its protocol.
func (n *Node) serveLoop() {
	calls := newInbox(n.listener.Addr())
	server := n.newServer()
	defer server.Close()
	n.loops.Go(func() { _ = server.Serve(calls) })
	defer calls.Close()
	for {
		conn, err := n.listener.Accept()
		if err == nil {
			go n.route(conn, calls)
		} else if !n.pause(50 * time.Millisecond) {
			return
		}
	}
}

func (n *Node) route(conn net.Conn, calls *inbox) {
	if n.tls != nil {
		conn = tls.Server(conn, n.tls)
	}
	var header [headerLength]byte
	_ = conn.SetDeadline(time.Now().Add(callTimeout))
	_, err := io.ReadFull(conn, header[:])
	_ = conn.SetDeadline(time.Time{})
	running := n.consensus.Load()
	switch {
	case err != nil || string(header[1:]) != n.tag()+n.dataDir.Identity().ID:
		conn.Close()
	case header[0] == protocolCalls:
		calls.deliver(conn)
	case header[0] == protocolMessages:
		n.serveStream(conn)
	case header[0] == protocolRaft && running != nil:
		running.wire.deliver(conn)
	default:
		conn.Close()
	}
}

// inbox is a listener for connections that were accepted elsewhere.
type inbox struct {
	address net.Addr
	conns   chan net.Conn
	ctx     context.Context
	cancel  context.CancelFunc
}

func newInbox(address net.Addr) *inbox {
	ctx, cancel := context.WithCancel(context.Background())
	return &inbox{address, make(chan net.Conn), ctx, cancel}
}

func (in *inbox) deliver(conn net.Conn) {
	select {
	case in.conns <- conn:
	case <-in.ctx.Done():
		conn.Close()
	}
}

func (in *inbox) Accept() (net.Conn, error) {
	select {
	case conn := <-in.conns:
		return conn, nil
	case <-in.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (in *inbox) Addr() net.Addr { return in.address }

func (in *inbox) Close() error {
	in.cancel()
	return nil
}

// wire is Raft's stream layer. From the moment it is closed, nothing more is sent.
type wire struct {
	*inbox
	node *Node
}

type raftAddr raft.ServerAddress

func (a raftAddr) Network() string { return "hcd" }
func (a raftAddr) String() string  { return string(a) }

func (w *wire) Accept() (net.Conn, error) {
	conn, err := w.inbox.Accept()
	if err != nil {
		return nil, err
	}
	return tie(w.ctx, conn), nil
}

func (w *wire) Dial(address raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	id, name := splitServerAddress(address)
	p, alive := w.node.alive()[id]
	if !alive {
		return nil, errors.New("node " + name + " is down")
	}
	conn, err := w.node.dial(w.ctx, protocolRaft, p)
	if err != nil {
		return nil, err
	}
	return tie(w.ctx, conn), nil
}

func tie(ctx context.Context, conn net.Conn) net.Conn {
	return &tiedConn{Conn: conn, ctx: ctx, untie: context.AfterFunc(ctx, func() { conn.Close() })}
}

// tiedConn is a connection that ends with a context. Its deadline moves on with
// what is written, so that a large message on a slow link is not taken for a lost one.
type tiedConn struct {
	net.Conn
	ctx      context.Context
	untie    func() bool
	deadline time.Time
}

// slowestLink is the lowest speed that hcd waits for, in bytes a second.
const slowestLink = 20_000

func (c *tiedConn) SetDeadline(deadline time.Time) error {
	c.deadline = deadline
	return c.Conn.SetDeadline(deadline)
}

func (c *tiedConn) Write(data []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, net.ErrClosed
	}
	if !c.deadline.IsZero() && len(data) > maxPacket {
		_ = c.SetDeadline(c.deadline.Add(time.Duration(len(data)) * time.Second / slowestLink))
	}
	return c.Conn.Write(data)
}

func (c *tiedConn) Close() error {
	c.untie()
	return c.Conn.Close()
}
