package delegation

import (
	"math/rand/v2"
	"slices"
	"testing"

	"hcd/registry"
)

func TestBalancedPlacesTheLargestFirstAndAnswersInOrder(t *testing.T) {
	m := play(t, 4, 5)
	m.create(5, 3)
	m.wantPick("town", []int{2, 12, 5, 6}, 4, 4, 5, 5)
	m.wantLoad(4, 0, 14)
	m.wantLoad(5, 3, 11)
}

func TestRoundRobinStartsAtTheLightest(t *testing.T) {
	config := DefaultConfig()
	config.Kinds["town"] = Kind{Spread: spreadRoundRobin}
	m := playWith(t, config, 4, 5, 6)
	m.create(4, 90)
	m.create(6, 50)
	m.wantPick("town", []int{1, 9, 1, 9, 1}, 5, 6, 4, 5, 6)
}

func TestUsualSizes(t *testing.T) {
	for kind, size := range map[string]int{"town": 8, "Town": 8, "static": 1, "team": 10, "patrol": 6, "wildcard": 6, "convoy": 6} {
		m := play(t, 4)
		m.decide(kind, 0)
		m.wantLoad(4, 0, size)
	}
}

func TestTiesAreRandomAndPeeksReserveNothing(t *testing.T) {
	m, wins := play(t, 4, 5, 6), map[int]int{}
	for range 900 {
		decision, _ := m.Peek(m.now, Request{Match: m.id, Sizes: []int{5}})
		wins[decision.Owners[0]]++
	}
	for owner := 4; owner <= 6; owner++ {
		if m.wantLoad(owner, 0, 0); wins[owner] < 250 {
			t.Errorf("got %v", wins)
		}
	}
}

func TestWeightsDivideTheLoad(t *testing.T) {
	m := play(t, 4, 5)
	m.set(registry.Settings{Weights: map[string]float64{"HC-4": 3}})
	m.decide("town", slices.Repeat([]int{1}, 40)...)
	m.wantLoad(4, 0, 30)
	m.wantLoad(5, 0, 10)
}

func TestBurstIsSpreadToWithinOneGroup(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		m := play(t, []int{3, 4, 5, 6, 7}[:2+random.IntN(4)]...)
		largest := 0
		for range 1 + random.IntN(30) {
			sizes := make([]int, 1+random.IntN(8))
			for i := range sizes {
				sizes[i] = 1 + random.IntN(14)
			}
			largest = max(largest, slices.Max(sizes))
			m.decide("town", sizes...)
		}
		var pending []int
		for _, hc := range m.View(m.now).HCs {
			pending = append(pending, hc.Pending)
		}
		if slices.Max(pending)-slices.Min(pending) > largest {
			t.Fatalf("pending %v, from groups of up to %d", pending, largest)
		}
	}
}

func TestNewGroupSettlesTheOldestReservation(t *testing.T) {
	m := play(t, 4)
	m.decide("town", 8)
	m.wait(5)
	m.decide("team", 10)
	m.create(4, 2)
	m.wantLoad(4, 2, 10)
	m.wait(44)
	m.wantLoad(4, 2, 10)
	m.wait(1)
	m.wantLoad(4, 2, 0)
}

func TestGrowthSettlesOnlyStaticReservations(t *testing.T) {
	m := play(t, 4)
	m.groups[4]["gunners"] = 1
	m.relay(4)
	m.decide("team", 10)
	m.decide("static", 1, 1, 1)
	m.groups[4]["gunners"] = 3
	m.relay(4)
	m.wantLoad(4, 3, 11)
	m.groups[4]["gunners"] = 9
	m.relay(4)
	m.wantLoad(4, 9, 10)
}

func TestFallbacks(t *testing.T) {
	config := DefaultConfig()
	config.Kinds["town"] = Kind{Fallback: "drop"}
	for name, c := range map[string]struct {
		arrange    func(*match)
		town, team string
	}{
		"no HC":             {func(m *match) { m.roster() }, "drop", "local"},
		"only a dead HC":    {func(m *match) { m.roster(Member{4, "HC-4", false}) }, "drop", "local"},
		"drained":           {func(m *match) { m.drain("HC-4") }, "drop", "local"},
		"fell silent":       {func(m *match) { clear(m.groups); m.wait(15) }, "drop", "local"},
		"never reported":    {func(m *match) { m.roster(listed(5, 6)...); m.wait(15) }, "mission", "mission"},
		"observe":           {func(m *match) { m.set(registry.Settings{Observe: true}) }, "mission", "mission"},
		"observe and no HC": {func(m *match) { m.set(registry.Settings{Observe: true}); m.roster() }, "mission", "mission"},
	} {
		t.Run(name, func(t *testing.T) {
			m := playWith(t, config, 4)
			c.arrange(m)
			if town, team := m.decide("town", 8), m.decide("team", 8); town.Fallback != c.town || team.Fallback != c.team {
				t.Errorf("got %+v and %+v", town, team)
			}
			if pending := m.reservations(); pending != 0 {
				t.Errorf("%d groups were reserved", pending)
			}
		})
	}
}
