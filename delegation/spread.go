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

// batch is the groups of one pick. An owner is 0 until its group is placed.
type batch struct{ sizes, owners []int }

// spread places some groups of a batch. Each HC on trial gets one group, the
// smallest left, since that group may well be lost.
func (t *Tracker) spread(b batch, spread string, groups []int, candidates, trials []*hc) {
	slices.SortStableFunc(groups, func(x, y int) int { return cmp.Compare(b.sizes[y], b.sizes[x]) })
	for _, h := range trials {
		if last := len(groups) - 1; last >= 0 && !slices.Contains(candidates, h) {
			b.owners[groups[last]] = h.Owner
			groups = groups[:last]
		}
	}
	if len(groups) == 0 {
		return
	}

	scales := make([]scale, len(candidates))
	for i, h := range candidates {
		scales[i] = scale{h.Owner, h.units + h.pending, t.settings.Weight(h.Name)}
		for group, owner := range b.owners {
			if owner == h.Owner {
				scales[i].units += b.sizes[group]
			}
		}
	}
	if spread == spreadRoundRobin {
		slices.Sort(groups)
		first := t.lightest(scales)
		for turn, group := range groups {
			b.owners[group] = scales[(first+turn)%len(scales)].owner
		}
		return
	}
	for _, group := range groups {
		lightest := &scales[t.lightest(scales)]
		lightest.units += b.sizes[group]
		b.owners[group] = lightest.owner
	}
}

// lightest returns the index of the least load. Ties are broken at random, so
// that the first HC to connect is not always the first to fill.
func (t *Tracker) lightest(scales []scale) int {
	best := 0
	ties := 1
	for i := 1; i < len(scales); i++ {
		switch cmp.Compare(scales[i].load(), scales[best].load()) {
		case -1:
			best = i
			ties = 1
		case 0:
			ties++
			if t.random.IntN(ties) == 0 {
				best = i
			}
		}
	}
	return best
}
