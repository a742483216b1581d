//go:build linux

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/internal/sim"
	"hcd/registry"
)

func TestIncidents(t *testing.T) {
	program, tests := shipped(t), map[string]func(*testing.T){}
	for _, story := range []struct {
		name  string
		sizes []int
		play  func(*fleet)
	}{
		{"new addresses", []int{1, 3}, everyNodeMoves},
		{"full disk", []int{1, 3}, leadersDiskFills},
		{"hanging disk", []int{1, 3}, leadersDiskHangs},
		{"no UDP", []int{2}, udpIsBlocked},
	} {
		for _, size := range story.sizes {
			tests[fmt.Sprintf("%s on %d", story.name, size)] = func(t *testing.T) {
				f := newFleet(t, program, size, *seed)
				story.play(f)
				f.agree()
				f.pass()
			}
		}
	}
	together(t, tests)
}

// everyNodeMoves restarts the whole fleet on new addresses. The checks on the
// operators' history cover the settings.
func everyNodeMoves(f *fleet) {
	past := func() (fleet string, events []registry.Event) {
		status, err := f.hosts[0].status()
		must(f.t, err)
		all, err := ask[api.Events](f.hosts[0], "events", nil)
		must(f.t, err)
		return status.Fleet, slices.DeleteFunc(all.Events, func(event registry.Event) bool { return event.ID == 0 })
	}
	fleet, events := past()
	f.move(f.hosts)
	f.agree()
	if now, kept := past(); now != fleet || len(events) == 0 || len(kept) < len(events) || !slices.Equal(kept[:len(events)], events) {
		f.t.Errorf("fleet %s with the events %+v became fleet %s with %+v", fleet, events, now, kept)
	}
}

// leadersDiskFills writes until the leader's store has used up the room in its
// own file. Then another node must take over, or else writes must fail at once.
func leadersDiskFills(f *fleet) {
	leader := f.leader()
	defer fill(f.t, leader.disk)()
	f.awaitComplaint(leader, "disk")
	f.await(checkNamed, time.Now().Add(3*healWithin), func() error {
		for range 50 {
			if f.weigh(leader, registers[0]) != nil {
				break
			}
		}
		status, err := leader.status()
		if err == nil && !strings.Contains(fmt.Sprint(status.Problems), "failing or full") {
			err = fmt.Errorf("the store of %s never failed", leader)
		}
		return err
	})
	if len(f.hosts) > 1 {
		f.await(checkAgreed, time.Now().Add(healWithin), f.sameSettings)
		return
	}
	began := time.Now()
	err := f.weigh(leader, registers[0])
	if took := time.Since(began); err == nil || !strings.Contains(err.Error(), "disk under "+leader.dataDir()) || took >= defaults.Cluster.WriteTimeout {
		f.t.Errorf("a write got %v after %v", err, took)
	}
	f.hold()
}

// leadersDiskHangs leaves the disk hanging until the agent has stopped.
func leadersDiskHangs(f *fleet) {
	leader := f.leader()
	release, deadline := leader.hang(), time.Now().Add(namedWithin)
	f.awaitComplaint(leader, "disk under "+leader.dataDir())
	if len(f.hosts) > 1 {
		f.await(checkAgreed, deadline, func() error { return f.weigh(f.besides(leader)[0], registers[0]) })
	}
	leader.signal(syscall.SIGTERM)
	f.await(checkRunning, time.Now().Add(healWithin), func() error {
		// A process that has ended keeps the threads that strace holds, but none that runs or sleeps.
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", leader.agent.Process.Pid))
		for _, thread := range threads {
			if stat, _ := os.ReadFile(thread); strings.Contains(string(stat), ") S ") || strings.Contains(string(stat), ") R ") {
				return fmt.Errorf("%s does not end: %.40s", leader, stat)
			}
		}
		return nil
	})
	release()
	if leader.wait(); !leader.agent.ProcessState.Success() {
		f.find(checkRunning, "%s stopped with %v", leader, leader.agent.ProcessState)
	}
	start(leader)
}

// udpIsBlocked crashes an HC that beats to one node, and wants the other to hear of it.
func udpIsBlocked(f *fleet) {
	for _, h := range f.hosts {
		h.drop("meta l4proto udp")
	}
	defer f.reconnect()
	f.awaitComplaint(f.hosts[0], "UDP does not get through")
	f.match.Set(0, sim.Crashed)
	f.await(checkAgreed, time.Now().Add(healWithin), func() error {
		status, err := f.hosts[0].status()
		if hc, _ := listed(status, f.match.HCs()[0].Owner); err == nil && !strings.Contains(hc.Reason, "link to node") {
			err = fmt.Errorf("%s has not heard of the hang-up: %+v", f.hosts[0], hc)
		}
		return err
	})
}
