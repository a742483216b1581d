package sim

import (
	"iter"
	"slices"
	"strconv"
	"time"
)

// world holds the groups of a match, as one picker has placed them.
type world struct {
	groups  []placed
	created int
}

type placed struct {
	id          string
	owner, size int
	from, until time.Duration
}

func (w *world) create(order Order, owners []int) {
	for i, g := range order.Groups {
		w.created++
		w.groups = append(w.groups, placed{"g" + strconv.Itoa(w.created), owners[i], g.Size, order.At + g.Delay, order.At + g.Life})
	}
}

func (w *world) remove(gone func(placed) bool) { w.groups = slices.DeleteFunc(w.groups, gone) }

func (w *world) existing(owner int, at time.Duration) iter.Seq[placed] {
	return func(yield func(placed) bool) {
		for _, g := range w.groups {
			if g.owner == owner && g.from <= at && at < g.until && !yield(g) {
				return
			}
		}
	}
}

func (w *world) units(owner int, at time.Duration) (units int) {
	for g := range w.existing(owner, at) {
		units += g.size
	}
	return units
}

func (w *world) loads(owners []int, at time.Duration) (loads []int) {
	for _, owner := range owners {
		loads = append(loads, w.units(owner, at))
	}
	return loads
}

// gap returns the heaviest HC's units less the lightest's.
func (w *world) gap(owners []int, at time.Duration) float64 {
	loads := w.loads(owners, at)
	return float64(slices.Max(loads) - slices.Min(loads))
}
