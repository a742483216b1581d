package cluster

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"hcd/cluster/internal/datadir"
)

// A frame is its kind, the sender's fleet, and the body.
const (
	messageApplication = 'a'
	messageFarewell    = 'f'
)

const (
	// maxPacket is what fits in one datagram on any usual link, with room for encryption.
	maxPacket = 1200
	// maxQueued is how many frames may wait for one peer. Beyond it, the oldest are dropped.
	maxQueued = 64
	// receiptTimeout is how long a stream may hold frames up before gossip carries them.
	receiptTimeout = time.Second
)

// Broadcast sends a message to each live node. It never blocks, and keeps no
// reference to the message. A message may be lost, doubled or overtaken.
func (n *Node) Broadcast(message []byte) {
	frame := n.frame(messageApplication, message)
	for _, p := range n.alive() {
		n.outboxes.put(n, p, frame)
	}
}

// Alone reports whether a Broadcast would reach nobody.
func (n *Node) Alone() bool { return len(n.peers.all()) == 0 }

func (n *Node) frame(kind byte, body []byte) []byte {
	return append(fmt.Appendf(nil, "%c%*s", kind, datadir.IDLength, n.dataDir.Identity().Fleet), body...)
}

// receive takes a frame, by whichever way it came.
func (n *Node) receive(frame []byte) {
	if len(frame) <= datadir.IDLength || string(frame[1:1+datadir.IDLength]) != n.dataDir.Identity().Fleet {
		return
	}
	switch body := frame[1+datadir.IDLength:]; frame[0] {
	case messageApplication:
		n.app.Hear(body)
	case messageFarewell:
		var sender nodeMeta
		if json.Unmarshal(body, &sender) == nil {
			n.peers.noteFarewell(sender)
		}
	}
}

// outboxes holds a queue for each run of a peer, so that a slow one holds up no other.
type outboxes struct {
	mu     sync.Mutex
	queues map[string]chan []byte // by gossip name
}

func (o *outboxes) put(n *Node, p peer, frame []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue := o.queues[p.node.Name]
	if queue == nil {
		queue = make(chan []byte, maxQueued)
		o.queues[p.node.Name] = queue
		go n.sendLoop(p.node.Name, queue)
	}
	if len(queue) == maxQueued {
		select {
		case <-queue:
		default:
		}
	}
	queue <- frame
}

func (o *outboxes) close(run string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if queue := o.queues[run]; queue != nil {
		close(queue)
		delete(o.queues, run)
	}
}

// sendLoop sends one peer its frames over a lasting connection to its --raft
// port. While there is none, they go to its gossip port, at a dial for each large one.
func (n *Node) sendLoop(run string, queue <-chan []byte) {
	ctx, cancel := context.WithCancel(n.ctx)
	defer cancel()
	var stream net.Conn
	dialed := make(chan net.Conn)
	go n.dialStream(ctx, run, dialed)
	for {
		select {
		case <-ctx.Done():
			return
		case stream = <-dialed:
		case frame, open := <-queue:
			p, alive := n.peers.get(run)
			if !open {
				return
			} else if !alive {
				continue
			}
			frames := [][]byte{frame}
			for len(queue) > 0 && len(frames) < maxQueued {
				select {
				case frame = <-queue:
					frames = append(frames, frame)
				default:
				}
			}
			if stream != nil && writeFrames(stream, frames) != nil {
				stream.Close()
				stream = nil
				go n.dialStream(ctx, run, dialed)
			}
			if stream == nil {
				n.gossipFrames(p, frames)
			}
		}
	}
}

func (n *Node) gossipFrames(p peer, frames [][]byte) {
	for _, frame := range frames {
		if len(frame) <= maxPacket {
			_ = n.gossip.SendBestEffort(&p.node, frame)
		} else if n.gossip.SendReliable(&p.node, frame) != nil {
			return
		}
	}
}

// dialStream tries until the peer has answered on a new connection.
func (n *Node) dialStream(ctx context.Context, run string, dialed chan<- net.Conn) {
	for ctx.Err() == nil {
		p, alive := n.peers.get(run)
		if !alive || p.Protocol < 2 {
			return
		}
		if conn, err := n.dial(ctx, protocolMessages, p.ID, p.raftAddress()); err == nil {
			if conn = tie(ctx, conn); writeFrames(conn, nil) == nil {
				select {
				case dialed <- conn:
				case <-ctx.Done():
				}
				return
			}
			conn.Close()
		}
		n.pause(n.config.Timing.RejoinEvery)
	}
}

// writeFrames sends each frame after its length, and then a length of 0, which
// asks for a receipt. Without one, TCP would hide a dead link for minutes.
func writeFrames(conn net.Conn, frames [][]byte) error {
	var batch []byte
	for _, frame := range frames {
		if len(frame) > 0 {
			batch = append(binary.BigEndian.AppendUint32(batch, uint32(len(frame))), frame...) //nolint:gosec // far below 4 GB
		}
	}
	_ = conn.SetDeadline(time.Now().Add(receiptTimeout + transferTime(len(batch))))
	if _, err := conn.Write(binary.BigEndian.AppendUint32(batch, 0)); err != nil {
		return err
	}
	_, err := conn.Read(make([]byte, 1))
	return err
}

// transferTime is how long so many bytes take at 20 kB/s, the slowest link that hcd waits for.
func transferTime(bytes int) time.Duration { return time.Duration(bytes) * time.Second / 20_000 }

// serveMessages is the other end of writeFrames.
func (n *Node) serveMessages(conn net.Conn) {
	conn = tie(n.ctx, conn)
	defer conn.Close()
	reader := bufio.NewReaderSize(conn, 16<<10)
	for {
		var length uint32
		if binary.Read(reader, binary.BigEndian, &length) != nil || length > maxCallBody {
			return
		}
		frame := make([]byte, length)
		_, err := io.ReadFull(reader, frame)
		if length == 0 {
			_, err = conn.Write([]byte{0})
		}
		if err != nil {
			return
		}
		n.receive(frame)
	}
}
