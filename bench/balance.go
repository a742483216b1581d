package main

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"hcd/internal/sim"
	"hcd/internal/testkit/balance"
)

// gap is the heaviest HC's units less the lightest's.
type gap float64

func (g gap) String() string { return fmt.Sprintf("%.1f units", float64(g)) }

func (b *bench) balance() error {
	plans, err := balance.ReadPlans(b.matches)
	if err != nil {
		return err
	}
	var instant []sim.Plan
	for _, plan := range plans {
		instant = append(instant, plan.WithoutDelay())
	}
	cases := []struct {
		what  string
		plans []sim.Plan
		hcs   int
		limit float64
	}{
		// With two HCs, the luck of the ties moves the figure most.
		{"mean gap with 2 HCs, each match thrice", slices.Repeat(plans, 3), 2, 0.7},
		{"mean gap with 4 HCs", plans, 4, 0.7},
		{"mean gap with 2 HCs, no creation delay", instant, 2, noTarget},
		{"mean gap with 4 HCs, no creation delay", instant, 4, noTarget},
	}
	means := make([]balance.Balance, len(cases))
	err = b.with(1, slices.Repeat([]system{hcd{}}, len(cases)), func(clusters []*cluster) error {
		var all errgroup.Group
		for i, c := range cases {
			all.Go(func() (err error) {
				means[i], err = b.meanBalance(clusters[i].nodes[0].bridge, c.plans, c.hcs)
				return err
			})
		}
		return all.Wait()
	})
	if err != nil {
		return err
	}
	for i, c := range cases {
		mean := means[i]
		compare(b, c.what, gap(mean.HCD), "the mission's picker", gap(mean.Mission), c.limit)
		b.rows[len(b.rows)-1].beside += fmt.Sprintf("; a coin: %.1f; a seer: %.1f", mean.Coin, mean.Seer)
	}
	return nil
}

// meanBalance plays two hours of each plan through a bridge, as fast as it answers.
func (b *bench) meanBalance(bridge string, plans []sim.Plan, hcs int) (balance.Balance, error) {
	var balances []balance.Balance
	for i, plan := range plans {
		match, gaps, err := balance.Play(sim.Config{Plan: plan, Seed: uint64(i), Server: bridge, HCs: slices.Repeat([]string{bridge}, hcs)}, 2*time.Hour)
		if err != nil {
			return balance.Balance{}, err
		}
		match.Close()
		if err := b.ctx.Err(); err != nil {
			return balance.Balance{}, err
		}
		balances = append(balances, gaps)
	}
	return balance.Mean(balances), nil
}
