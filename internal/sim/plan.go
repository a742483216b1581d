package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

// Plan is all the work of a match, in order of time.
type Plan []Order

// Order is one batch of groups that the mission wants, and so one pick.
type Order struct {
	At     time.Duration
	Kind   string
	Groups []Group
}

// Group exists on its HC from Delay after its order until Life after it.
type Group struct {
	Size        int
	Delay, Life time.Duration
}

// NewPlan makes up a match that, once under way, holds some 300 to 700 AI:
// towns with their static guns, commanders' teams and patrols.
func NewPlan(seed uint64, length time.Duration) (plan Plan) {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(least, most float64) time.Duration { return seconds(least + random.Float64()*(most-least)) }
	group := func(size int, life time.Duration) Group { return Group{size, between(1, 10), life} }
	every := func(mean float64, add func(at time.Duration)) {
		for at := between(0, mean); at < length; at += seconds(random.ExpFloat64() * mean) {
			add(at)
		}
	}
	every(60, func(at time.Duration) {
		active := between(240, 900)
		town := Order{At: at, Kind: "town"}
		for range 2 + random.IntN(7) {
			// Some defenders fall; the rest are removed when the town goes quiet.
			town.Groups = append(town.Groups, group(2+random.IntN(13), min(active, between(60, 1200))))
		}
		plan = append(plan, town)
		for range random.IntN(5) {
			plan = append(plan, Order{at + between(0, 1), "static", []Group{group(1, active)}})
		}
	})
	every(180, func(at time.Duration) {
		for range 1 + random.IntN(4) {
			plan = append(plan, Order{at + between(0, 2), "team", []Group{group(10, between(300, 1500))}})
		}
	})
	every(180, func(at time.Duration) {
		plan = append(plan, Order{at, "patrol", []Group{group(4+random.IntN(5), between(300, 900))}})
	})
	slices.SortStableFunc(plan, func(a, b Order) int { return cmp.Compare(a.At, b.At) })
	return plan
}

// Compressed returns a plan with as many AI, which come and go factor times as often.
func (p Plan) Compressed(factor int) Plan {
	by := time.Duration(factor)
	p = p.withGroups(func(g Group) Group { return Group{g.Size, g.Delay / by, g.Life / by} })
	for i := range p {
		p[i].At /= by
	}
	return p
}

// WithoutDelay returns a plan whose groups exist as soon as they are ordered.
func (p Plan) WithoutDelay() Plan {
	return p.withGroups(func(g Group) Group { return Group{g.Size, 0, g.Life} })
}

func (p Plan) withGroups(change func(Group) Group) Plan {
	p = slices.Clone(p)
	for i, order := range p {
		p[i].Groups = nil
		for _, group := range order.Groups {
			p[i].Groups = append(p[i].Groups, change(group))
		}
	}
	return p
}

// Sizes returns each group's size.
func (o Order) Sizes() (sizes []int) {
	for _, group := range o.Groups {
		sizes = append(sizes, group.Size)
	}
	return sizes
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Millisecond)
}
