package bridge

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"testing"

	"hcd/internal/testkit"
)

// serve runs s on a free port until the test ends, and returns its address.
func serve(t testing.TB, s *Server) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s.Version, s.Log = "1.2.3", slog.New(slog.DiscardHandler)
	if s.MaxConnections == 0 {
		s.MaxConnections = 8
	}
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() { s.Serve(ctx, listener); close(done) }()
	t.Cleanup(func() { stop(); <-done })
	return listener.Addr().String()
}

const pong = `["ok",1,"1.2.3"]`

func TestBadLineKeepsTheConnection(t *testing.T) {
	game := testkit.Dial(t, serve(t, &Server{}))
	for line, want := range map[string]string{
		`["ping"`:               `["error","syntax","expected "","" or ""]"", but the line ends"]`,
		`[]`:                    `["error","arguments",`,
		`[7]`:                   `["error","arguments","a request starts with the call's name, not 7"]`,
		`["pong"]`:              `["error","unknown-call","there is no call named ""pong"""]`,
		strings.Repeat("[", 99): `["error","limit",`,
		"[\"ping\", 1]\r":       pong,
		`["ping"` + strings.Repeat(" ", maxRequest-8) + `]`: pong,
	} {
		if got := game.Call(line); !strings.HasPrefix(got, want) {
			t.Errorf("%.40s: got %s, want %s", line, got, want)
		}
	}
}

func TestForeignOrHugeLineClosesTheConnection(t *testing.T) {
	address := serve(t, &Server{})
	for line, want := range map[string]string{
		"POST / HTTP/1.1":                       `["error","syntax",`,
		"[" + strings.Repeat(" ", maxRequest):   `["error","limit",`,
		"[" + strings.Repeat(" ", 9*maxRequest): `["error","limit",`,
	} {
		game := testkit.Dial(t, address)
		if got := game.Call(line); !strings.HasPrefix(got, want) {
			t.Errorf("%.20s: got %s, want %s", line, got, want)
		}
		if reply, err := game.Conn.Call(`["ping"]`); err == nil {
			t.Errorf("%.20s: still answered %s", line, reply)
		}
	}
}

func TestConnectionLimit(t *testing.T) {
	address := serve(t, &Server{MaxConnections: 1})
	first := testkit.Dial(t, address)
	first.Call(`["ping"]`)
	if got := testkit.Dial(t, address).Call(`["ping"]`); !strings.Contains(got, "limits.connections") {
		t.Errorf("got %s", got)
	}
	first.Close()
	testkit.Eventually(t, "the slot is free again", func() bool {
		return testkit.Dial(t, address).Call(`["ping"]`) == pong
	})
}
