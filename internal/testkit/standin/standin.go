// Package standin gives a test a game server and HCs that are real processes, and directs them.
package standin

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hcd/internal/sim/program"
	"hcd/internal/testkit"
)

// Server is the game server's name among the processes.
const Server = program.Server

// Orders say how a process behaves.
type Orders = program.Orders

var builds sync.Map // of func() ([]byte, error), by system

// Install puts the stand-in for that system in dir. Its file name is that of an Arma 2 OA
// server, with an ending that no other test's processes have.
func Install(t testing.TB, dir, system string) string {
	t.Helper()
	path := filepath.Join(dir, "arma2oaserver-"+strings.ToLower(rand.Text()[:8])+".exe")
	build, _ := builds.LoadOrStore(system, sync.OnceValues(func() ([]byte, error) {
		cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "hcd/internal/testkit/standin/game")
		cmd.Env = append(os.Environ(), "GOOS="+system)
		if output, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
		return os.ReadFile(path)
	}))
	built, err := build.(func() ([]byte, error))()
	if err == nil {
		err = os.WriteFile(path, built, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Run is one process.
type Run struct {
	program.Hello
	Started time.Time
	Ended   bool
	EndedAt time.Time

	orders Orders
	conn   net.Conn
}

// Games are the processes of one game server and its HCs. All of them end with the test.
type Games struct {
	// Program is the stand-in's path, as its processes see it.
	Program string
	Port    int

	bridge   string
	director string

	mu    sync.Mutex
	plans map[string]Orders
	runs  []*Run
}

// New starts no process. The games will call that bridge, unless their orders name another.
func New(t testing.TB, path, bridge string) *Games {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	g := &Games{
		Program:  path,
		Port:     int(netip.MustParseAddrPort(testkit.FreeAddress(t)).Port()),
		bridge:   bridge,
		director: listener.Addr().String(),
		plans:    map[string]Orders{},
	}
	ctx := t.Context()
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			context.AfterFunc(ctx, func() { conn.Close() })
			go g.direct(conn)
		}
	}()
	return g
}

// Command returns the command line of the Server, or of an HC. The server's log is in srv, in its working folder.
func (g *Games) Command(name string) []string {
	command := []string{g.Program, fmt.Sprint("-port=", g.Port), "-director=" + g.director}
	if name == Server {
		return append(command, "-config=server.cfg", "-profiles=srv", "-autoInit")
	}
	return append(command, "-client", "-connect=127.0.0.1", "-name="+name)
}

// Hook returns the command line of a hook whose runs have that name.
func (g *Games) Hook(name string) []string {
	return []string{g.Program, "-hook=" + name, "-client", "-director=" + g.director}
}

// Start starts a process as an operator would, and waits until it runs.
func (g *Games) Start(t testing.TB, name string, cmd *exec.Cmd) {
	t.Helper()
	before := len(g.Runs(name))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
	})
	testkit.Eventually(t, name+" runs", func() bool { return len(g.Runs(name)) > before })
}

// Plan changes the orders that the coming processes of that name start with.
func (g *Games) Plan(name string, change func(*Orders)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	orders := g.planOf(name)
	change(&orders)
	g.plans[name] = orders
}

func (g *Games) planOf(name string) Orders {
	if orders, planned := g.plans[name]; planned {
		return orders
	}
	return Orders{Bridge: g.bridge}
}

// Set changes the orders of the processes of that name which run now.
func (g *Games) Set(name string, change func(*Orders)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, run := range g.runs {
		if run.Name == name && !run.Ended {
			change(&run.orders)
			_ = json.NewEncoder(run.conn).Encode(run.orders)
		}
	}
}

// Runs returns every process that has had that name, oldest first.
func (g *Games) Runs(name string) (runs []Run) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, run := range g.runs {
		if run.Name == name {
			runs = append(runs, *run)
		}
	}
	return runs
}

// Alive returns those of them that have not ended.
func (g *Games) Alive(name string) []Run {
	return slices.DeleteFunc(g.Runs(name), func(run Run) bool { return run.Ended })
}

func (g *Games) direct(conn net.Conn) {
	run := &Run{Started: time.Now(), conn: conn}
	if json.NewDecoder(conn).Decode(&run.Hello) != nil {
		return
	}
	g.mu.Lock()
	run.orders = g.planOf(run.Name)
	g.runs = append(g.runs, run)
	_ = json.NewEncoder(conn).Encode(run.orders)
	g.mu.Unlock()

	_, _ = io.Copy(io.Discard, conn)
	g.mu.Lock()
	defer g.mu.Unlock()
	run.Ended = true
	run.EndedAt = time.Now()
}
