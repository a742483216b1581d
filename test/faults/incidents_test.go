//go:build linux

package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/registry"
)

func TestIncidents(t *testing.T) {
	program, tests := shipped(t), map[string]func(*testing.T){}
	for name, play := range map[string]func(*fleet){"new addresses": everyNodeMoves, "full disk": leadersDiskFills} {
		for _, size := range []int{1, 3} {
			tests[fmt.Sprintf("%s on %d", name, size)] = func(t *testing.T) {
				f := newFleet(t, program, size, *seed)
				play(f)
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
	defer leader.fill()()
	f.awaitComplaint(leader)
	f.await(checkDisk, time.Now().Add(3*healWithin), func() error {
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
