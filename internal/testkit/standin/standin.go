// Package standin gives a test a game server and HCs that are real processes, and directs them.
package standin

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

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
		// A child that another test forks meanwhile would inherit the open file, which then could not be run.
		syscall.ForkLock.RLock()
		err = os.WriteFile(path, built, 0o755)
		syscall.ForkLock.RUnlock()
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Games are the processes of one game server and its HCs. All of them end with the test.
type Games struct{ *program.Director }

// New starts no process. The games will call that bridge, unless their orders name another.
func New(t testing.TB, path, bridge string) *Games {
	t.Helper()
	director, err := program.NewDirector(path, int(netip.MustParseAddrPort(testkit.FreeAddress(t)).Port()), bridge)
	if err != nil {
		t.Fatal(err)
	}
	context.AfterFunc(t.Context(), director.Close)
	return &Games{director}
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
