package cluster

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"sync/atomic"
	"time"
)

const (
	// maxPacket is what fits in one datagram on any usual link, with room for encryption.
	maxPacket = 1200
	// maxQueued is how many frames may wait for one peer. Beyond it, the oldest are dropped.
	maxQueued = 64
	// receiptTimeout is how long a stream may hold frames up before gossip carries them.
	receiptTimeout = time.Second
	// An idle stream is tried every streamIdle, so one that is quiet for streamQuiet is broken.
	streamIdle  = 2500 * time.Millisecond
	streamQuiet = streamIdle + receiptTimeout
)

// link is the way to one run of a peer. Each has its own queue, so that a slow peer holds up no other.
type link struct {
	// ctx ends with the run, and closes the connections to it.
	ctx   context.Context
	close context.CancelFunc
	queue chan []byte
	// reached is its last receipt on the stream, and probed its last answer over UDP.
	reached, probed moment
	// cut says that a stream has worked, and that no new one can be opened.
	cut atomic.Bool
	// younger says that it has this node's id, and has proved to be the copy.
	younger atomic.Bool
}

func newLink(ctx context.Context) *link {
	l := &link{queue: make(chan []byte, maxQueued)}
	l.ctx, l.close = context.WithCancel(ctx)
	return l
}

// moment is when something last happened.
type moment struct{ at atomic.Pointer[time.Time] }

func (m *moment) mark()        { m.at.Store(new(time.Now())) }
func (m *moment) recent() bool { return m.within(streamQuiet) }

func (m *moment) within(d time.Duration) bool {
	at := m.at.Load()
	return at != nil && time.Since(*at) < d
}

func (l *link) put(frame []byte) {
	for {
		select {
		case l.queue <- frame:
			return
		default:
			l.take()
		}
	}
}

// take returns the oldest frame, or nil.
func (l *link) take() []byte {
	select {
	case frame := <-l.queue:
		return frame
	default:
		return nil
	}
}

// sendLoop sends a peer its frames over a stream: a lasting connection to its
// --raft port. While there is none, they go to its gossip port.
func (n *Node) sendLoop(run string, l *link) {
	var stream net.Conn
	dialed := make(chan net.Conn)
	go n.dialStream(run, l, dialed)
	for idle := time.NewTimer(streamIdle); ; idle.Reset(streamIdle) {
		var frames [][]byte
		select {
		case <-l.ctx.Done():
			return
		case stream = <-dialed:
			l.reached.mark()
			continue
		case <-idle.C:
		case frame := <-l.queue:
			for ; frame != nil; frame = l.take() {
				frames = append(frames, frame)
			}
		}
		if stream != nil {
			if writeFrames(stream, frames...) == nil {
				l.reached.mark()
				continue
			}
			stream.Close()
			stream = nil
			go n.dialStream(run, l, dialed)
		}
		if p, alive := n.peers.get(run); alive {
			n.gossipFrames(p, frames...)
		}
	}
}

// Refusing reports whether another node is down, or has stopped taking connections. That
// shows a crash some seconds before gossip does.
func (n *Node) Refusing(name string) bool {
	for _, p := range n.alive() {
		if p.Name == name {
			return p.link.cut.Load()
		}
	}
	return true
}

// gossipFrames costs a dial for each frame that cannot go as a datagram.
func (n *Node) gossipFrames(p peer, frames ...[]byte) {
	gossip := n.gossip.Load()
	for _, frame := range frames {
		if gossip == nil {
			return
		} else if len(frame) <= maxPacket && n.udpWorks(p) {
			_ = gossip.SendBestEffort(&p.node, frame)
		} else if gossip.SendReliable(&p.node, frame) != nil {
			return
		}
	}
}

// caller is the first frame of a stream: who opened it, and where gossip should reach them.
type caller struct {
	Run     string `json:"run"` // its gossip name, which outlasts a change of id
	Name    string `json:"name"`
	Address string `json:"address"`
	heard   time.Time
}

// dialStream tries until the peer has answered on a new connection.
func (n *Node) dialStream(run string, l *link, dialed chan<- net.Conn) {
	for wait := retryEvery; l.ctx.Err() == nil; wait = min(4*wait, n.config.Timing.RejoinEvery) {
		p, alive := n.peers.get(run)
		if !alive {
			return
		}
		own := n.gossip.Load()
		if own == nil { // it is still starting
			n.pause(wait)
			continue
		}
		conn, err := n.dial(l.ctx, protocolMessages, p)
		l.cut.Store(err != nil && l.reached.at.Load() != nil)
		if err == nil {
			hello, _ := json.Marshal(caller{Run: own.run, Name: n.config.Name, Address: own.address})
			if writeFrames(conn, hello) == nil {
				select {
				case dialed <- conn:
				case <-l.ctx.Done():
				}
				return
			}
			conn.Close()
		}
		n.pause(wait)
	}
}

// writeFrames sends each frame after its length, and then a length of 0, which
// asks for a receipt. Without one, TCP would hide a dead link for minutes.
func writeFrames(conn net.Conn, frames ...[]byte) error {
	var batch []byte
	for _, frame := range frames {
		batch = append(binary.BigEndian.AppendUint32(batch, uint32(len(frame))), frame...)
	}
	_ = conn.SetDeadline(time.Now().Add(receiptTimeout))
	if _, err := conn.Write(binary.BigEndian.AppendUint32(batch, 0)); err != nil {
		return err
	}
	_, err := conn.Read(make([]byte, 1))
	return err
}

// serveStream is the other end of writeFrames.
func (n *Node) serveStream(conn net.Conn) {
	conn = tie(n.ctx, conn)
	defer conn.Close()
	var from caller
	for reader := bufio.NewReaderSize(conn, 16<<10); ; {
		var length uint32
		if binary.Read(reader, binary.BigEndian, &length) != nil || length > maxCallBody {
			return
		}
		frame := make([]byte, length)
		_, err := io.ReadFull(reader, frame)
		switch {
		case err != nil:
		case from.Run == "":
			err = json.Unmarshal(frame, &from)
		case length > 0:
			n.receive(frame)
		default:
			from.heard = time.Now()
			n.peers.noteCaller(from)
			_, err = conn.Write([]byte{0})
		}
		if err != nil {
			return
		}
	}
}
