package sim

import (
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
// under three pickers that were given the same orders.
type Balance struct {
	HCD float64
	// Mission is the mission's own picker: the HC with the fewest units that
	// exist, and from there each in turn.
	Mission float64
	// Coin picks an HC at random for each group.
	Coin float64
}

// Balance returns the running match's balance so far: NaN in its first 15 minutes.
func (m *Match) Balance() Balance {
	m.mu.Lock()
	defer m.mu.Unlock()
	sum, samples := m.worlds.gaps, m.worlds.samples
	return Balance{sum.HCD / samples, sum.Mission / samples, sum.Coin / samples}
}

// worlds holds the match that is played, and what it would be under the rival
// pickers. These know at once when an HC has crashed.
type worlds struct {
	hcd, mission, coin world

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
}

func (w *worlds) lose(owner int) { w.remove(func(g placed) bool { return g.owner == owner }) }

func (w *worlds) remove(gone func(placed) bool) {
	w.hcd.remove(gone)
	w.mission.remove(gone)
	w.coin.remove(gone)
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
	}
}
