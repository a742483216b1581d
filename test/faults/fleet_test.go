//go:build linux

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/internal/sim"
)

const (
	// answerWithin is less than a write's time-out, so it shows a pick that waits for one.
	answerWithin = 3 * time.Second
	healWithin   = 20 * time.Second
	namedWithin  = 10 * time.Second
	hcCount      = 5
)

// check is a promise that must hold under every fault.
type check string

const (
	checkRunning      check = "a node starts and stops only when told"
	checkAnswered     check = "every pick is answered"
	checkPickable     check = "no pick names an HC that is gone, silent or draining"
	checkKept         check = "no acknowledged write is lost"
	checkLinearizable check = "writes are linearizable"
	checkAgreed       check = "all nodes agree after healing"
	checkNamed        check = "a node names a broken disk or link"
	checkCalm         check = "load alone raises no alarm"
)

type finding struct {
	check check
	text  string
}

// fleet is some hosts with a match on them. The game server runs on the first.
type fleet struct {
	t                *testing.T
	program, keyFile string
	// random decides the faults. Only the test's own goroutine draws from it.
	random *rand.Rand
	// longest is how long a fault may be held.
	longest time.Duration

	lan   *lan
	hosts []*host
	// spare is a host that is no part of the fleet.
	spare   *host
	match   *sim.Match
	history *history
	// stop ends the games, the operators and the probes.
	stop func()

	mu       sync.Mutex
	findings []finding
	// sought, if set, is the only check that counts.
	sought check
	tally  tally
}

// newFleet returns a fleet that has formed, with the match under way.
func newFleet(t *testing.T, program string, size int, seed uint64) *fleet {
	f := &fleet{
		t: t, program: program, keyFile: filepath.Join(t.TempDir(), "key"),
		random: rand.New(rand.NewPCG(seed, uint64(size))), longest: *longest, lan: newLAN(t), history: newHistory(),
	}
	must(t, os.WriteFile(f.keyFile, []byte("the key of a fleet under test"), 0o600))
	for i := range size {
		f.hosts = append(f.hosts, f.newHost(fmt.Sprint("node-", i+1)))
	}
	t.Cleanup(func() {
		for _, h := range f.hosts {
			if t.Failed() {
				t.Logf("the log of %s:\n%s", h, h.lastWords())
			}
		}
	})
	f.found(f.hosts[0])
	start(f.hosts...)
	f.play(seed)
	f.agree()
	return f
}

// found does what `hcd init` does to the data directory.
func (f *fleet) found(h *host) {
	_, err := cluster.Found(h.dataDir(), h.name)
	must(f.t, err)
}

func (f *fleet) play(seed uint64) {
	game := sim.Config{
		Plan: sim.NewPlan(seed, 12*time.Hour).Compressed(10), Seed: seed, Server: f.hosts[0].name,
		Dial:     func(name string) (net.Conn, error) { return f.named(name).dialBridge() },
		Patience: answerWithin, OnPick: f.judgeServerPick,
	}
	for i := range hcCount {
		game.HCs = append(game.HCs, f.hosts[(i+1)%len(f.hosts)].name)
	}
	f.match = sim.New(game)

	ctx, cancel := context.WithCancel(context.Background())
	var loops sync.WaitGroup
	loops.Go(func() { f.match.Run(ctx); f.match.Close() })
	for _, h := range f.hosts {
		loops.Go(func() { f.probe(ctx, h) })
	}
	for i := range operators {
		loops.Go(func() { f.operate(ctx, rand.New(rand.NewPCG(seed, uint64(100+i)))) })
	}
	f.stop = func() { cancel(); loops.Wait() }
	f.t.Cleanup(f.stop)
}

// pause waits for d, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (f *fleet) named(name string) *host {
	return f.hosts[slices.IndexFunc(f.hosts, func(h *host) bool { return h.name == name })]
}

func (f *fleet) besides(hosts ...*host) []*host {
	return slices.DeleteFunc(slices.Clone(f.hosts), func(h *host) bool { return slices.Contains(hosts, h) })
}

// leader returns the leader, or the first host if there is none just now.
func (f *fleet) leader() *host {
	if status, _ := f.hosts[0].status(); status.Leader != "" {
		return f.named(status.Leader)
	}
	return f.hosts[0]
}

// find records a broken promise.
func (f *fleet) find(broken check, format string, values ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sought == "" || f.sought == broken {
		f.findings = append(f.findings, finding{broken, time.Now().Format("15:04:05.000 ") + fmt.Sprintf(format, values...)})
	}
}

// seek keeps every other check from ending the run.
func (f *fleet) seek(only check) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sought, f.findings = only, slices.DeleteFunc(f.findings, func(found finding) bool { return found.check != only })
}

func (f *fleet) sound() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.findings) == 0
}

// finish ends the match and returns all that was found.
func (f *fleet) finish() []finding {
	f.stop()
	f.checkHistory()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.t.Log(f.tally.String())
	return f.findings
}

// pass fails the test if anything was found.
func (f *fleet) pass() {
	findings := f.finish()
	for _, found := range findings[:min(len(findings), 5)] {
		f.t.Errorf("broken: %s\n%s", found.check, found.text)
	}
}

// tally counts what was checked.
type tally struct {
	picks, heals []time.Duration
	// shunning counts the picks made while an HC was silent or draining.
	shunning              int
	writes, reads, failed int
}

func (f *fleet) count(add func(*tally)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	add(&f.tally)
}

func (t *tally) String() string {
	return fmt.Sprintf("picks: %s, %d with an HC to shun; operators: %d writes, %d reads, %d failed; agreements: %s",
		spread(t.picks), t.shunning, t.writes, t.reads, t.failed, spread(t.heals))
}

func spread(times []time.Duration) string {
	if len(times) == 0 {
		return "none"
	}
	slices.Sort(times)
	const unit = 100 * time.Microsecond
	return fmt.Sprintf("%d (median %v, longest %v)", len(times), times[len(times)/2].Round(unit), times[len(times)-1].Round(unit))
}
