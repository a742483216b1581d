// Package balance measures how evenly a match's AI was spread, beside other pickers that are given the same orders.
package balance

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"hcd/internal/sim"
)

const (
	// warmUp is left out of the balance: a match takes that long to fill.
	warmUp      = 900 * time.Second
	sampleEvery = 5 * time.Second
)

// Balance is the mean gap, in units, between the heaviest HC and the lightest, under each picker.
type Balance struct {
	HCD float64
	// Mission is the mission's own picker: the HC with the fewest units that
	// exist, and from there each in turn.
	Mission float64
	// Coin picks an HC at random for each group.
	Coin float64
	// Seer is told when every group will die, as no real picker is. It shows how
	// much of the gap comes from deaths that cannot be foreseen.
	Seer float64
}

// Mean returns the mean of several balances.
func Mean(balances []Balance) (mean Balance) {
	count := float64(len(balances))
	for _, b := range balances {
		mean.HCD += b.HCD / count
		mean.Mission += b.Mission / count
		mean.Coin += b.Coin / count
		mean.Seer += b.Seer / count
	}
	return mean
}

// Of measures a match of that length from its picks. hcs are the HCs' owners, and seed decides the other pickers' luck.
func Of(picks []sim.Pick, hcs []int, length time.Duration, seed uint64) Balance {
	random := rand.New(rand.NewPCG(seed, 1))
	var hcd, mission, coin, seer sim.World
	var samples []Balance
	for now := time.Duration(0); now <= length; now += sampleEvery {
		for ; len(picks) > 0 && picks[0].At < now; picks = picks[1:] {
			order := picks[0].Order
			hcd.Create(order, picks[0].Owners)
			mission.Create(order, inTurn(&mission, order, hcs, random))
			coin.Create(order, flip(order, hcs, random))
			seer.Create(order, foresee(&seer, order, hcs))
		}
		gap := func(w *sim.World) float64 {
			w.Bury(now)
			units := loads(w, hcs, now)
			return float64(slices.Max(units) - slices.Min(units))
		}
		if now > warmUp {
			samples = append(samples, Balance{HCD: gap(&hcd), Mission: gap(&mission), Coin: gap(&coin), Seer: gap(&seer)})
		}
	}
	return Mean(samples)
}

func loads(w *sim.World, hcs []int, at time.Duration) (units []int) {
	for _, owner := range hcs {
		units = append(units, w.Units(owner, at))
	}
	return units
}

func inTurn(w *sim.World, order sim.Order, hcs []int, random *rand.Rand) (owners []int) {
	units := loads(w, hcs, order.At)
	first := random.IntN(len(hcs))
	for units[first] != slices.Min(units) {
		first = random.IntN(len(hcs))
	}
	for i := range order.Groups {
		owners = append(owners, hcs[(first+i)%len(hcs)])
	}
	return owners
}

func flip(order sim.Order, hcs []int, random *rand.Rand) (owners []int) {
	for range order.Groups {
		owners = append(owners, hcs[random.IntN(len(hcs))])
	}
	return owners
}

// foresee spreads as hcd does, but counts a group for less the sooner it will die.
func foresee(w *sim.World, order sim.Order, hcs []int) []int {
	const horizon = 45 * time.Second
	loads := make([]float64, len(hcs))
	for _, g := range w.Groups {
		if g.Until > order.At {
			loads[slices.Index(hcs, g.Owner)] += float64(g.Size) * (1 - math.Exp(float64(order.At-g.Until)/float64(horizon)))
		}
	}
	owners := make([]int, len(order.Groups))
	sizes := order.Sizes()
	for range sizes {
		largest := slices.Index(sizes, slices.Max(sizes))
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += float64(sizes[largest])
		owners[largest] = hcs[lightest]
		sizes[largest] = -1
	}
	return owners
}

// Play plays a plan through the bridges in config, as fast as they answer, and measures it.
// It returns the match too, which the caller must close.
func Play(config sim.Config, length time.Duration) (*sim.Match, Balance, error) {
	var picks []sim.Pick
	config.OnPick = func(pick sim.Pick) { picks = append(picks, pick) }
	match := sim.New(config)
	match.Step(length)
	for _, pick := range picks {
		if len(pick.Owners) == 0 {
			match.Close()
			return nil, Balance{}, cmp.Or(pick.Err, fmt.Errorf("a pick got %s", pick.Reply))
		}
	}
	var hcs []int
	for _, hc := range match.HCs() {
		hcs = append(hcs, hc.Owner)
	}
	return match, Of(picks, hcs, length, config.Seed), nil
}
