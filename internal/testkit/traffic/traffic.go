// Package traffic makes up groups that move about a map, for tests of the search for stuck AI.
package traffic

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"hcd/internal/protocol/literal"
)

// MapSize is the side of Traffic's map, in metres.
const MapSize = 8000

// Traps are the places where Traffic's groups keep getting wedged, the worst first.
var Traps = [][2]float64{{3150, 4420}, {5870, 2310}, {1930, 6240}, {6420, 5780}}

// Traffic is groups that move about a map. Between drives they park, crawl,
// fight, wait, or get wedged: mostly at a trap, and sometimes anywhere.
type Traffic struct {
	Groups []*Traveller
	now    time.Duration
	random *rand.Rand
}

// Traveller is one group of Traffic.
type Traveller struct {
	ID string
	// WedgedAt is when it got wedged. It is 0 again once the group is well away from there.
	WedgedAt time.Duration

	vehicle               string
	doing                 activity
	until                 time.Duration
	position, destination [2]float64
	heading               [2]float64 // where its road leads, whatever its orders
	wedge                 [2]float64 // where it is wedged, or will be
}

type activity int

const (
	driving activity = iota
	parked
	crawling
	fighting
	waiting
	nearingTrap
	wedged
)

// New returns groups that have just set off.
func New(seed uint64, groups int) *Traffic {
	t := &Traffic{random: rand.New(rand.NewPCG(seed, 14))}
	vehicles := []string{"", "", "Ural_CDF", "Ural_CDF", "Ural_CDF", "BTR90", "BTR90", "T72_RU", "UAZ_MG_CDF"}
	for i := range groups {
		g := &Traveller{ID: fmt.Sprint("g", i+1), vehicle: vehicles[t.random.IntN(len(vehicles))], position: t.anywhere()}
		t.drive(g)
		t.Groups = append(t.Groups, g)
	}
	return t
}

func (t *Traffic) anywhere() [2]float64 {
	return [2]float64{200 + t.random.Float64()*(MapSize-400), 200 + t.random.Float64()*(MapSize-400)}
}

func (t *Traffic) farFrom(p [2]float64) [2]float64 {
	for {
		if q := t.anywhere(); apart(p, q) > 1500 {
			return q
		}
	}
}

func apart(p, q [2]float64) float64 { return math.Hypot(p[0]-q[0], p[1]-q[1]) }

func (t *Traffic) begin(g *Traveller, doing activity, least, most time.Duration) {
	g.doing = doing
	g.until = t.now + least + time.Duration(t.random.Int64N(int64(most-least)))
}

func (t *Traffic) drive(g *Traveller) {
	g.destination = t.farFrom(g.position)
	g.heading = g.destination
	t.begin(g, driving, 30*time.Second, 2*time.Minute)
}

// Step moves every group on by a second.
func (t *Traffic) Step() {
	t.now += time.Second
	for _, g := range t.Groups {
		t.move(g)
		if g.doing != wedged && apart(g.position, g.wedge) > 35 {
			g.WedgedAt = 0
		}
		if t.random.IntN(60) == 0 { // a new order, whatever it is doing
			g.destination = t.farFrom(g.position)
		}
		if t.now >= g.until {
			t.next(g)
		}
	}
}

func (t *Traffic) move(g *Traveller) {
	const speed, crawl = 9, 0.15 // metres a second
	toward := func(goal [2]float64, metres float64) {
		share := min(1, metres/apart(g.position, goal))
		g.position = [2]float64{g.position[0] + share*(goal[0]-g.position[0]), g.position[1] + share*(goal[1]-g.position[1])}
	}
	switch g.doing {
	case driving:
		toward(g.heading, speed)
	case crawling:
		toward(g.heading, crawl)
	case nearingTrap:
		toward(g.wedge, speed)
		if apart(g.position, g.wedge) < 1 {
			t.wedgeHere(g)
		}
	case wedged: // it rocks to and fro
		g.position = [2]float64{g.wedge[0] + 6*t.random.Float64() - 3, g.wedge[1] + 6*t.random.Float64() - 3}
	default:
	}
}

func (t *Traffic) wedgeHere(g *Traveller) {
	g.wedge = g.position
	g.WedgedAt = t.now
	g.destination = t.farFrom(g.position)
	t.begin(g, wedged, 2*time.Minute, 8*time.Minute)
}

func (t *Traffic) next(g *Traveller) {
	if g.doing != driving {
		t.drive(g)
		return
	}
	switch roll := t.random.IntN(100); {
	case roll < 25:
		t.begin(g, parked, time.Minute, 10*time.Minute)
	case roll < 45:
		t.begin(g, crawling, 2*time.Minute, 5*time.Minute)
	case roll < 65:
		t.begin(g, fighting, time.Minute, 5*time.Minute)
	case roll < 85:
		t.begin(g, waiting, 10*time.Second, 75*time.Second)
	case roll < 96:
		trap := Traps[min(t.random.IntN(len(Traps)), t.random.IntN(len(Traps)+2))]
		g.wedge = [2]float64{trap[0] + 50*t.random.Float64() - 25, trap[1] + 50*t.random.Float64() - 25}
		t.begin(g, nearingTrap, time.Hour, 2*time.Hour)
	case roll < 98:
		t.wedgeHere(g)
	default:
		t.drive(g)
	}
}

// Survey returns the survey call that a machine makes now for these groups.
func (t *Traffic) Survey(match string, owner int, groups []*Traveller) string {
	printed := func(p [2]float64) []float64 {
		return []float64{math.Round(p[0]*100) / 100, math.Round(p[1]*100) / 100, 0.00143433}
	}
	entries := make([]any, len(groups))
	for i, g := range groups {
		destination := printed(g.destination)
		if g.doing == parked && i%2 == 0 {
			destination = printed(g.position)
		} else if g.doing == parked {
			destination = []float64{0, 0, 1e9}
		}
		entries[i] = []any{g.ID, printed(g.position), destination, g.doing == fighting, g.vehicle}
	}
	return literal.Array("survey", match, owner, t.now.Seconds(), entries)
}
