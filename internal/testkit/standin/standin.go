// Package standin plays a game server for HCs that are real processes, so that tests can supervise them.
package standin

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hcd/internal/protocol/client"
	"hcd/internal/protocol/literal"
)

// What a process does once it has started.
const (
	Play = "play"
	// Hang never joins the match, and Fail prints an error and exits.
	Hang = "hang"
	Fail = "fail"
)

var programs sync.Map // of func() ([]byte, error), by system

// Install puts the stand-in for that system in dir, under a name that no other test's processes have.
func Install(t testing.TB, dir, system string) string {
	t.Helper()
	path := filepath.Join(dir, "game-"+strings.ToLower(rand.Text()[:8])+".exe")
	build, _ := programs.LoadOrStore(system, sync.OnceValues(func() ([]byte, error) {
		cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "hcd/internal/testkit/standin/hc")
		cmd.Env = append(os.Environ(), "GOOS="+system)
		if output, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
		return os.ReadFile(path)
	}))
	program, err := build.(func() ([]byte, error))()
	if err == nil {
		err = os.WriteFile(path, program, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Process is one run of the stand-in.
type Process struct {
	PID     int
	Name    string
	Started time.Time
	Ended   bool
	// A process with an Owner is in the roster, and reports Units unless it is Frozen.
	Owner, Units int
	Frozen       bool
}

// World is all that a test may change.
type World struct {
	Match string
	// Frozen stops the rosters.
	Frozen bool
	// Next is what the coming processes of each name do; the default is Play.
	Next      map[string]string
	Processes []*Process
}

// Server sends a bridge the rosters, and each process's beats.
type Server struct {
	// Connect is the argument that a stand-in needs.
	Connect string

	bridge string
	mu     sync.Mutex
	world  World
}

// NewServer runs a match until the test ends. That also ends every stand-in which is not stopped.
func NewServer(t testing.TB, bridge string) *Server {
	t.Helper()
	lobby, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Connect: "-connect=" + lobby.Addr().String(), bridge: bridge, world: World{Match: "m1", Next: map[string]string{}}}
	ctx := t.Context()
	context.AfterFunc(ctx, func() { lobby.Close() })
	go func() {
		for conn, err := lobby.Accept(); err == nil; conn, err = lobby.Accept() {
			context.AfterFunc(ctx, func() { conn.Close() })
			go s.admit(conn)
		}
	}()
	go s.sendRosters(ctx)
	return s
}

// Change lets a test look at the world, and change it.
func (s *Server) Change(change func(*World)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.world)
}

// Runs returns every process that has had that name, oldest first.
func (s *Server) Runs(name string) (runs []Process) {
	s.Change(func(w *World) {
		for _, p := range w.Processes {
			if p.Name == name {
				runs = append(runs, *p)
			}
		}
	})
	return runs
}

// Alive returns those of them that have not ended.
func (s *Server) Alive(name string) []Process {
	return slices.DeleteFunc(s.Runs(name), func(p Process) bool { return p.Ended })
}

// Set changes the processes of that name which have started so far.
func (s *Server) Set(name string, change func(*Process)) {
	s.Change(func(w *World) {
		for _, p := range w.Processes {
			if p.Name == name {
				change(p)
			}
		}
	})
}

func (s *Server) sendRosters(ctx context.Context) {
	link := link{address: s.bridge}
	defer link.close()
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		var roster string
		s.Change(func(w *World) {
			hcs := []any{}
			for _, p := range w.Processes {
				if p.Owner != 0 && !p.Ended {
					hcs = append(hcs, []any{p.Owner, p.Name, true})
				}
			}
			if !w.Frozen {
				roster = literal.Array("roster", w.Match, hcs)
			}
		})
		link.call(roster)
	}
}

func (s *Server) admit(conn net.Conn) {
	p, lines := &Process{Started: time.Now()}, bufio.NewReader(conn)
	if _, err := fmt.Fscanln(lines, &p.PID, &p.Name); err != nil {
		return
	}
	s.Change(func(w *World) {
		w.Processes = append(w.Processes, p)
		if order := w.Next[p.Name]; order == "" || order == Play {
			p.Owner = len(w.Processes) + 2
		}
		fmt.Fprintln(conn, w.Next[p.Name])
	})
	link := link{address: s.bridge}
	defer link.close()
	for sequence := 1; ; sequence++ {
		_, err := lines.ReadString('\n')
		var beat string
		s.Change(func(w *World) {
			groups := []any{}
			if p.Units > 0 {
				groups = append(groups, []any{fmt.Sprint("g", p.Owner), p.Units})
			}
			if p.Ended = err != nil; p.Owner != 0 && !p.Frozen {
				beat = literal.Array("beat", w.Match, p.Owner, sequence, 46, groups)
			}
		})
		if err != nil {
			return
		}
		link.call(beat)
	}
}

// link dials again after a failure, as a game does.
type link struct {
	address string
	conn    *client.Conn
}

func (l *link) call(request string) {
	if request == "" {
		return
	}
	if l.conn == nil {
		if conn, err := client.Dial(l.address); err == nil {
			l.conn = conn
		}
	}
	if l.conn != nil {
		if _, err := l.conn.Call(request); err != nil {
			l.close()
		}
	}
}

func (l *link) close() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}
