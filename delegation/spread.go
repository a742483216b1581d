package delegation

import (
	"cmp"
	"slices"
)

// scale is a candidate's load while a batch is being placed.
type scale struct {
	owner, units int
	weight       float64
}

func (s scale) load() float64 { return float64(s.units) / s.weight }

// spread returns an owner for each size. Each HC on trial gets one group, the
// smallest left, since that group may well be lost.
func (t *Tracker) spread(spread string, candidates []*hc, sizes []int, trials []*hc) []int {
	owners := make([]int, len(sizes))
	order := make([]int, len(sizes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	for _, h := range trials {
		if last := len(order) - 1; last >= 0 && !slices.Contains(candidates, h) {
			owners[order[last]], order = h.Owner, order[:last]
		}
	}

	scales := make([]scale, len(candidates))
	for i, h := range candidates {
		scales[i] = scale{h.Owner, h.units + h.pending, t.settings.Weight(h.Name)}
	}
	if spread == spreadRoundRobin {
		slices.Sort(order)
		first := t.lightest(scales)
		for turn, group := range order {
			owners[group] = scales[(first+turn)%len(scales)].owner
		}
		return owners
	}
	for _, group := range order {
		lightest := &scales[t.lightest(scales)]
		lightest.units += sizes[group]
		owners[group] = lightest.owner
	}
	return owners
}

// lightest returns the index of the least load. Ties are broken at random, so
// that the first HC to connect is not always the first to fill.
func (t *Tracker) lightest(scales []scale) int {
	best, ties := 0, 1
	for i := 1; i < len(scales); i++ {
		switch cmp.Compare(scales[i].load(), scales[best].load()) {
		case -1:
			best, ties = i, 1
		case 0:
			if ties++; t.random.IntN(ties) == 0 {
				best = i
			}
		}
	}
	return best
}
