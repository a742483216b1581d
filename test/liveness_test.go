package test

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"hcd/internal/protocol/client"
	"hcd/internal/testkit"
)

// hcVariable makes the test program play HC A, beating to the bridge that it names.
const hcVariable = "TEST_HC_BRIDGE"

// playHC beats every second until its input ends, and then hangs as a frozen game does.
func playHC(bridge string) {
	conn, err := client.Dial(bridge)
	if err != nil {
		log.Fatal(err)
	}
	frozen := make(chan struct{})
	go func() { _, _ = io.Copy(io.Discard, os.Stdin); close(frozen) }()
	for sequence := 2; ; sequence++ {
		_, _ = conn.Call(fmt.Sprintf(`["beat","m1",4,%d,46,[["a1",10]]]`, sequence))
		select {
		case <-time.After(time.Second):
		case <-frozen:
			time.Sleep(2 * time.Minute)
			conn.Close()
			return
		}
	}
}

// hcHost is a node with HC A, a process of its own, beating to it.
type hcHost struct {
	node
	freezeHC, killHC func()
}

// startHC returns once every node prefers A, and knows where it beats.
func startHC(t testing.TB, f fleet, server, host node) hcHost {
	t.Helper()
	twoHCs(t, server)
	f.expect(t, bothLive, hcs)
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), hcVariable+"="+host.Bridge)
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	kill := sync.OnceFunc(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	t.Cleanup(kill)
	f.expect(t, host.Name, func(n node) string { return n.Status().HCs[0].Node })
	f.expect(t, `["ok",[4]]`, peek(t, "m1"))
	return hcHost{host, func() { input.Close() }, kill}
}

// loss is a way to lose an HC.
type loss struct {
	name string
	// onLeader puts the HC beside the leader, and not beside a follower.
	onLeader bool
	strike   func(hcHost)
	// settings leaves only one way to notice the loss.
	settings string
}

// The node goes first, so that it cannot tell the others of the closed connection.
func killHost(h hcHost) { h.Kill(); h.killHC() }

var losses = []loss{
	{"HC killed", false, func(h hcHost) { h.killHC() }, timeless},
	{"HC frozen", false, func(h hcHost) { h.freezeHC() }, "delegation: {silent_after: 1h}"},
	{"host dead", false, killHost, timeless},
	{"leader's host dead", true, killHost, timeless},
}

// suffer returns how long it took until every running node avoided the HC.
func (l loss) suffer(t testing.TB, settings string) time.Duration {
	f := startFleet(t, 3, settings)
	host := f.leader(t)
	if !l.onLeader {
		host = f.without(host)[0]
	}
	hc := startHC(t, f, f.without(host)[0], host)
	struck := time.Now()
	if l.strike(hc); !host.Running() {
		f = f.without(host)
	}
	f.expect(t, `["ok",[5]]`, peek(t, "m1"))
	took := time.Since(struck)
	f.expect(t, "m1: A suspect 10+0, B live 30+0", hcs)
	f.kill()
	return took
}

func TestLostHCIsAvoidedOnEveryNode(t *testing.T) {
	t.Parallel()
	for _, loss := range losses {
		t.Run(loss.name, func(t *testing.T) {
			t.Parallel()
			loss.suffer(t, loss.settings)
		})
	}
}

// BenchmarkLostHC times the same with the shipped settings. Each HC is lost
// just after a beat, which is the worst moment.
func BenchmarkLostHC(b *testing.B) {
	for _, loss := range losses {
		b.Run(loss.name, func(b *testing.B) {
			var worst time.Duration
			for b.Loop() {
				worst = max(worst, loss.suffer(b, ""))
			}
			b.ReportMetric(worst.Seconds(), "worst-s")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func TestHCOutlivesItsNode(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	startHC(t, f, f[0], f[2]).Kill()
	f = f[:2]
	f.expect(t, "m1: A suspect 10+0, B live 30+0", hcs)

	server := testkit.Dial(t, f[0].Bridge)
	server.Call(`["relay","m1",4,1000,46,[["a1",10]]]`)
	if got := server.Call(`["peek","m1","team","",[5]]`); got != `["ok",[4]]` {
		t.Errorf("after the next relay: %s", got)
	}
	f.expect(t, bothLive, hcs)
}
