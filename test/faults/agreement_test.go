//go:build linux

package faults

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hcd/internal/api"
	"hcd/internal/sim"
	"hcd/registry"
)

// voters is how many a fleet of each size must have.
var voters = map[int]int{1: 1, 2: 1, 3: 3, 5: 5}

// agree waits until the fleet is whole. The match and the operators go on, so
// the nodes must agree on each thing at some moment, not on all at the same one.
func (f *fleet) agree() time.Duration {
	began := time.Now()
	for _, step := range []func() error{f.sameFleet, f.sameSettings, f.sameEvents, f.sameHCs, f.sameLoads()} {
		if !f.await(checkAgreed, began.Add(healWithin), step) {
			break
		}
	}
	return time.Since(began)
}

// await tries until step succeeds. If it fails when begun after the deadline, that is a finding.
func (f *fleet) await(promise check, deadline time.Time, step func() error) bool {
	for noted := time.Now(); f.sound(); time.Sleep(100 * time.Millisecond) {
		late := time.Now().After(deadline)
		if err := step(); err == nil {
			return true
		} else if late {
			f.find(promise, "%v", err)
			break
		} else if time.Since(noted) > 3*time.Second {
			noted = time.Now()
			f.note("still waiting: %v", err)
		}
	}
	return false
}

// same fails unless every node's status gives the same description.
func (f *fleet) same(describe func(api.Status) (string, error)) error {
	var first string
	for i, h := range f.hosts {
		status, err := h.status()
		if err != nil {
			return err
		}
		description, err := describe(status)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", h, err)
		case i == 0:
			first = description
		case description != first:
			return fmt.Errorf("%s has %s, but %s has %s", f.hosts[0], first, h, description)
		}
	}
	return nil
}

func (f *fleet) sameFleet() error {
	return f.same(func(status api.Status) (string, error) {
		var voting, healthy int
		for _, node := range status.Nodes {
			if node.Voter {
				voting++
			}
			if node.State == "alive" && !node.Degraded && node.Address == f.named(node.Name).address+":7462" {
				healthy++
			}
		}
		size := len(f.hosts)
		description := fmt.Sprintf("fleet %s, leader %q, nodes %+v", status.Fleet, status.Leader, status.Nodes)
		if !status.Quorum || len(status.Nodes) != size || healthy != size || voting != voters[size] ||
			slices.ContainsFunc(status.Problems, lasting) {
			return "", fmt.Errorf("%s, problems %q", description, status.Problems)
		}
		return description, nil
	})
}

// sameSettings writes through each node, and waits for all to have the last write.
func (f *fleet) sameSettings() error {
	for _, h := range f.hosts {
		if err := f.weigh(h, registers[0]); err != nil {
			return err
		}
	}
	settings, err := f.order(f.hosts[0], "settings", nil)
	if err != nil {
		return err
	}
	time.Sleep(100 * time.Millisecond)
	return f.same(func(status api.Status) (string, error) {
		if status.Settings.Version < settings.Version {
			return "", fmt.Errorf("its settings are at version %d, not %d", status.Settings.Version, settings.Version)
		}
		return "", nil
	})
}

// sameEvents fails unless the nodes' latest events overlap, and are the same where they do.
func (f *fleet) sameEvents() error {
	events, holders := map[uint64]registry.Event{}, map[uint64]int{}
	for _, h := range f.hosts {
		latest, err := ask[api.Events](h, "events?limit=40", nil)
		if err != nil {
			return err
		}
		for _, event := range latest.Events {
			if event.ID == 0 {
				continue // not committed yet
			}
			if other, seen := events[event.ID]; seen && (other.Text != event.Text || !other.Time.Equal(event.Time)) {
				f.find(checkAgreed, "%s has the event %+v, and another node %+v", h, event, other)
			}
			events[event.ID] = event
			holders[event.ID]++
		}
	}
	for _, count := range holders {
		if count == len(f.hosts) {
			return nil
		}
	}
	return errors.New("the nodes' latest events have none in common")
}

// sameHCs compares each node with the match itself, as well as with the others.
func (f *fleet) sameHCs() error {
	match := f.match.ID()
	truth := slices.DeleteFunc(f.match.HCs(), func(hc sim.HCTruth) bool { return hc.State == sim.Dropped })
	return f.same(func(status api.Status) (description string, err error) {
		if status.Match != match || len(status.HCs) != len(truth) {
			return "", fmt.Errorf("it has %s with %+v, not %s with %+v", status.Match, status.HCs, match, truth)
		}
		for _, game := range truth {
			hc, found := listed(status, game.Owner)
			if !found || hc.Name != game.Name || game.State == sim.Running && (!hc.Reported || hc.State == "silent" || hc.State == "suspect") {
				return "", fmt.Errorf("it has %+v for %+v", hc, game)
			}
			description += fmt.Sprintf("[%s silent %v]", hc.Name, hc.State == "silent")
		}
		return description, nil
	})
}

// sameLoads returns a step that passes once each HC has had some load on which
// every node was seen to agree. Loads change faster than a busy machine reads them all.
func (f *fleet) sameLoads() func() error {
	type load struct{ owner, units, groups, pending int }
	seen, agreed := map[load]map[*host]bool{}, map[int]bool{}
	return func() error {
		var status api.Status
		for _, h := range f.hosts {
			var err error
			if status, err = h.status(); err != nil {
				return err
			}
			for _, hc := range status.HCs {
				now := load{hc.Owner, hc.Units, hc.Groups, hc.Pending}
				if seen[now] == nil {
					seen[now] = map[*host]bool{}
				}
				seen[now][h] = true
				agreed[hc.Owner] = agreed[hc.Owner] || len(seen[now]) == len(f.hosts)
			}
		}
		for _, hc := range status.HCs {
			if !agreed[hc.Owner] {
				return fmt.Errorf("the nodes differ on the load of owner %d: %+v", hc.Owner, seen)
			}
		}
		return nil
	}
}
