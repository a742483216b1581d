package api

import (
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// maxConnections keeps the API's callers from using up the sockets and memory that games need.
const maxConnections = 256

// HTTP returns a web server for the routes.
func (s *Server) HTTP(log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: s.Handler(), ConnState: new(connections).track, MaxHeaderBytes: 32 << 10,
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
}

// connections makes room for a new caller by closing an old one, so that no client holds up another.
type connections struct {
	mu sync.Mutex
	// open has first the connection that has been in its state for the longest.
	open []connection
}

type connection struct {
	net.Conn
	busy bool
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open = slices.DeleteFunc(c.open, func(other connection) bool { return other.Conn == conn })
	if state == http.StateClosed {
		return
	}
	if len(c.open) >= maxConnections {
		oldest := max(0, slices.IndexFunc(c.open, func(other connection) bool { return !other.busy }))
		c.open[oldest].Close()
		c.open = slices.Delete(c.open, oldest, oldest+1)
	}
	c.open = append(c.open, connection{Conn: conn, busy: state == http.StateActive})
}
