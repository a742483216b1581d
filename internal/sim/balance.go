package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// warmUp is left out of the balance: a match takes that long to fill.
	warmUp      = 900 * time.Second
	sampleEvery = 5 * time.Second
)

// Balance is the mean gap, in units, between the heaviest HC and the lightest,
// under pickers that were given the same orders.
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

// Balance returns the running match's balance so far: NaN in its first 15 minutes.
func (m *Match) Balance() Balance {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.worlds.balance()
}

func (w *worlds) balance() Balance {
	sum, samples := w.gaps, w.samples
	return Balance{sum.HCD / samples, sum.Mission / samples, sum.Coin / samples, sum.Seer / samples}
}

// worlds holds the match that is played, and what it would be under the rival
// pickers. These know at once when an HC has crashed.
type worlds struct {
	hcd, mission, coin, seer world

	gaps       Balance
	samples    float64
	nextSample time.Duration
}

func (w *worlds) create(order Order, owners, present []int, random *rand.Rand) {
	w.hcd.create(order, owners)
	if len(present) == 0 {
		return
	}
	loads := w.mission.loads(present, order.At)
	least, first := slices.Min(loads), random.IntN(len(loads))
	for loads[first] != least {
		first = random.IntN(len(loads))
	}
	var inTurn, flipped []int
	for i := range order.Groups {
		inTurn = append(inTurn, present[(first+i)%len(present)])
		flipped = append(flipped, present[random.IntN(len(present))])
	}
	w.mission.create(order, inTurn)
	w.coin.create(order, flipped)
	w.seer.create(order, w.seer.foresee(order, present))
}

// foresee spreads as balanced does, but counts a group for less the sooner it will die.
func (w *world) foresee(order Order, present []int) []int {
	const horizon = 45 * time.Second
	loads := make([]float64, len(present))
	for _, g := range w.groups {
		if i := slices.Index(present, g.owner); i >= 0 && g.until > order.At {
			loads[i] += float64(g.size) * (1 - math.Exp(float64(order.At-g.until)/float64(horizon)))
		}
	}
	owners, sizes := make([]int, len(order.Groups)), order.Sizes()
	for range sizes {
		largest, lightest := slices.Index(sizes, slices.Max(sizes)), slices.Index(loads, slices.Min(loads))
		loads[lightest] += float64(sizes[largest])
		owners[largest], sizes[largest] = present[lightest], -1
	}
	return owners
}

func (w *worlds) lose(owner int) { w.remove(func(g placed) bool { return g.owner == owner }) }

func (w *worlds) remove(gone func(placed) bool) {
	w.hcd.remove(gone)
	w.mission.remove(gone)
	w.coin.remove(gone)
	w.seer.remove(gone)
}

// pass buries the dead and takes a sample, when one is due.
func (w *worlds) pass(now time.Duration, present func() []int) {
	if !due(&w.nextSample, now, sampleEvery) {
		return
	}
	w.remove(func(g placed) bool { return g.until <= now })
	if owners := present(); now > warmUp && len(owners) > 0 {
		w.samples++
		w.gaps.HCD += w.hcd.gap(owners, now)
		w.gaps.Mission += w.mission.gap(owners, now)
		w.gaps.Coin += w.coin.gap(owners, now)
		w.gaps.Seer += w.seer.gap(owners, now)
	}
}
