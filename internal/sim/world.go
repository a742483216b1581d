package sim

import (
	"iter"
	"slices"
	"strconv"
	"time"
)

// World holds the groups of a match. Its zero value is empty.
type World struct {
	Groups  []Placed
	created int
}

// Placed is a group that exists on its Owner from From to Until, in the mission's time.
type Placed struct {
	ID          string
	Owner, Size int
	From, Until time.Duration
}

// Create gives each group of an order to its owner.
func (w *World) Create(order Order, owners []int) {
	for i, g := range order.Groups {
		w.created++
		w.Groups = append(w.Groups, Placed{ID: "g" + strconv.Itoa(w.created), Owner: owners[i], Size: g.Size, From: order.At + g.Delay, Until: order.At + g.Life})
	}
}

// Bury forgets the groups that are dead at a time.
func (w *World) Bury(at time.Duration) {
	w.Groups = slices.DeleteFunc(w.Groups, func(g Placed) bool { return g.Until <= at })
}

// Existing returns the groups that an owner has at a time.
func (w *World) Existing(owner int, at time.Duration) iter.Seq[Placed] {
	return func(yield func(Placed) bool) {
		for _, g := range w.Groups {
			if g.Owner == owner && g.From <= at && at < g.Until && !yield(g) {
				return
			}
		}
	}
}

// Units adds up those groups.
func (w *World) Units(owner int, at time.Duration) (units int) {
	for g := range w.Existing(owner, at) {
		units += g.Size
	}
	return units
}

func (w *World) lose(owner int) {
	w.Groups = slices.DeleteFunc(w.Groups, func(g Placed) bool { return g.Owner == owner })
}

// handOver gives an owner the groups that another had when it stopped. They take up their lives where they left off.
func (w *World) handOver(from, to int, stopped, now time.Duration) {
	for _, g := range slices.Collect(w.Existing(from, stopped)) {
		g.Owner = to
		g.Until += now - stopped
		w.Groups = append(w.Groups, g)
	}
}
