// Package bridge serves the line protocol that games speak: one SQF array in,
// one out, over TCP. Every call blocks a game frame, so nothing here waits for
// a disk or another host.
package bridge

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"hcd/watchdog"
	"hcd/watchdog/groups"
)

const (
	maxRequest = 64 << 10
	// maxReply leaves room in the 4,096 bytes that the engine offers at the least.
	maxReply = 4000
	// writeTimeout is how long a client may leave its replies unread.
	writeTimeout = 10 * time.Second
)

// Server answers games. Set its fields before Serve.
type Server struct {
	Version        string
	MaxConnections int
	Log            *slog.Logger
	Watchdog       *watchdog.Watchdog
	// Clock tells when a session of the watchdog is over. If it is nil, the system's does.
	Clock interface{ Now() time.Time }
	// Fleet is nil on a client node.
	Fleet Fleet
	// Stuck takes surveys and maps. Without it, those calls are refused.
	Stuck *groups.Monitor
	// History, if set, is told of the games' calls.
	History Recorder
	// RestartIn, if set, gives the time until a planned restart cuts the match short, or false if none will.
	// The scripts warn the players by it. It is asked during a game's call, so it must not wait.
	RestartIn func() (time.Duration, bool)

	warnings rate.Sometimes
}

// Serve answers calls until ctx ends, then closes the listener and every connection.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	s.warnings = rate.Sometimes{First: 10, Interval: time.Minute}
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var clients sync.WaitGroup
	defer clients.Wait()
	slots := make(chan struct{}, s.MaxConnections)
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			s.warnRateLimited("cannot accept a game's connection", err)
			time.Sleep(50 * time.Millisecond)
			continue
		}
		clients.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			select {
			case slots <- struct{}{}:
				s.serveConn(ctx, conn)
				<-slots
			default:
				s.closeWithError(conn, failf(codeLimit, "this node already has %d connections (limits.connections)", s.MaxConnections))
			}
		})
	}
}

// serveConn answers one connection's calls in order.
func (s *Server) serveConn(ctx context.Context, conn net.Conn) {
	client := client{server: s}
	defer func() {
		// When the node itself stops, a closed connection says nothing about the HC.
		if ctx.Err() == nil {
			client.hangUp()
		}
	}()
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxRequest+len("\r\n"))
	var reply []byte
	for lines.Scan() && len(lines.Bytes()) <= maxRequest {
		line := lines.Text()
		if line == "" || line[0] != '[' {
			// This also turns away a web page that aims a request at the port.
			s.closeWithError(conn, failf(codeSyntax, `a request is an array, such as ["ping"], and starts with [`))
			return
		}
		reply = append(client.answer(reply[:0], line), '\n')
		_ = conn.SetWriteDeadline(time.Now().Add(writeTimeout))
		if _, err := conn.Write(reply); err != nil {
			return
		}
	}
	if len(lines.Bytes()) > maxRequest || errors.Is(lines.Err(), bufio.ErrTooLong) {
		s.closeWithError(conn, failf(codeLimit, "the line is over %d bytes", maxRequest))
	}
}

// closeWithError sends a last error. It reads on for a moment, since closing with
// input unread resets the connection, and the client would lose the error.
func (s *Server) closeWithError(conn net.Conn, cause error) {
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = conn.Write(append(s.appendError(nil, cause), '\n'))
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
	_, _ = io.Copy(io.Discard, conn)
}

// warnRateLimited logs sparingly: a broken script repeats its mistake every frame.
func (s *Server) warnRateLimited(message string, err error) {
	s.warnings.Do(func() { s.Log.Warn(message, "error", err) })
}
