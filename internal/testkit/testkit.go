// Package testkit holds what the tests of several packages share.
package testkit

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"hcd/internal/freeport"
	"hcd/internal/protocol/client"
)

// patience is generous, since only a failing test ever uses it up.
const patience = 45 * time.Second

// Eventually waits until ok holds, and fails the test if it never does.
func Eventually(t testing.TB, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// Await waits until get returns want, and otherwise fails the test with what it returned last.
func Await[T comparable](t testing.TB, what string, want T, get func() T) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for got := get(); got != want; got = get() {
		if time.Now().After(deadline) {
			t.Fatalf("%s stays at\n     %v\nwant %v", what, got, want)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Skip skips a test that this machine cannot run. In CI it fails the test.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Need returns the path of a program, or calls Skip.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Skip(t, program+" is not installed")
	}
	return path
}

// FreeAddress returns a loopback address that is free for TCP and UDP, and
// stays this test's own while a process on it is down. It lies below the ports
// that systems hand out, and holding the odd port beside it keeps other tests off.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 1000 {
		port := 12000 + 2*rand.IntN(9000)
		claim, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port+1))
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if address := fmt.Sprint("127.0.0.1:", port); freeport.Try(address, true) == nil {
			return address
		}
	}
	t.Fatal("no free port")
	return ""
}

// Game is a connection to a bridge that fails the test when it breaks.
type Game struct {
	*client.Conn
	t testing.TB
}

// Dial connects to a bridge until the test ends.
func Dial(t testing.TB, address string) Game {
	t.Helper()
	conn, err := client.Dial(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return Game{conn, t}
}

// Call sends one request and returns the reply.
func (g Game) Call(request string) string {
	g.t.Helper()
	reply, err := g.Conn.Call(request)
	if err != nil {
		g.t.Fatalf("%.80s: %v", request, err)
	}
	return reply
}

// Clock is a clock that moves only when told. Its zero value is ready to use.
type Clock struct {
	mu      sync.Mutex
	elapsed time.Duration
}

// Now returns the clock's time.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(c.elapsed)
}

// Advance moves the clock forward.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.elapsed += d
}
