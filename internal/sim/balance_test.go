package sim

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/registry"
)

// One match's ratio is mostly luck, so each case plays thirty.
func TestGapIsWellUnderTheMissions(t *testing.T) {
	recorded, err := ReadPlans("testdata/matches.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for _, hcs := range []int{2, 4} {
		for name, plan := range map[string]func(seed uint64) Plan{
			"reference": func(seed uint64) Plan { return recorded[int(seed)%len(recorded)] },
			"fresh":     func(seed uint64) Plan { return NewPlan(seed, 2*time.Hour) },
		} {
			t.Run(fmt.Sprint(name, " matches on ", hcs), func(t *testing.T) {
				t.Parallel()
				var sum Balance
				for seed := range uint64(30) {
					b := playOnTracker(t, plan(seed), hcs, seed)
					sum = Balance{sum.HCD + b.HCD, sum.Mission + b.Mission, sum.Coin + b.Coin, sum.Seer + b.Seer}
				}
				t.Logf("of the mission's gap: hcd %.3f, a coin %.3f, the seer %.3f", sum.HCD/sum.Mission, sum.Coin/sum.Mission, sum.Seer/sum.Mission)
				if sum.HCD > 0.7*sum.Mission {
					t.Error("hcd's gap is over 0.7 of the mission's")
				}
				if sum.Seer > sum.HCD || sum.Coin < sum.Mission {
					t.Error("the rival pickers are out of order")
				}
			})
		}
	}
}

// playOnTracker plays a match with no bridge, so that it is quick and wholly
// seeded. It leaves out the reports that no pick would see.
func playOnTracker(t *testing.T, plan Plan, hcs int, seed uint64) Balance {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	start, random := time.Unix(1e9, 0), rand.New(rand.NewPCG(seed, 1))
	tracker := delegation.NewTracker(delegation.DefaultConfig(), "alpha", random, start)
	var owners []int
	var members []delegation.Member
	for i := range hcs {
		owners = append(owners, game.ServerOwner+1+i)
		members = append(members, delegation.Member{Owner: owners[i], Name: Name(i), Alive: true})
	}
	must(tracker.Roster(start, "m", members))

	var w worlds
	for now := time.Duration(0); now <= 2*time.Hour; now += time.Second {
		w.pass(now, func() []int { return owners })
		due := func() bool { return len(plan) > 0 && plan[0].At < now+time.Second }
		if !due() && now%(14*time.Second) != 0 {
			continue
		}
		for _, owner := range owners {
			report := registry.Report{Sequence: int64(now) + 1, FPS: 46, Groups: map[string]int{}}
			for g := range w.hcd.existing(owner, now) {
				report.Groups[g.id] = g.size
			}
			_, err := tracker.Report(start.Add(now), delegation.Report{Match: "m", Owner: owner, Report: report})
			must(err)
		}
		for ; due(); plan = plan[1:] {
			decision, _, err := tracker.Pick(start.Add(plan[0].At), delegation.Request{Match: "m", Kind: plan[0].Kind, Sizes: plan[0].Sizes()})
			must(err)
			w.create(plan[0], decision.Owners, owners, random)
		}
	}
	return w.balance()
}

func TestRivalPickersAndTheMeasure(t *testing.T) {
	owners, random := []int{3, 4}, rand.New(rand.NewPCG(1, 1))
	team := func(at, life time.Duration) Order { return Order{at, "team", []Group{{10, 5 * time.Second, life}}} }
	var w worlds
	w.create(Order{0, "town", []Group{{14, 0, time.Hour}, {2, 0, time.Hour}}}, []int{3, 3}, owners, random)
	// The mission cannot see the first team when it places the second.
	w.create(team(time.Second, time.Hour), []int{4}, owners, random)
	w.create(team(2*time.Second, time.Hour), []int{4}, owners, random)
	w.create(team(time.Minute, time.Minute), []int{4}, owners, random)
	for now := time.Duration(0); now < 20*time.Minute; now += time.Second {
		w.pass(now, func() []int { return owners })
	}
	if got := w.balance(); got.HCD != 20-16 || got.Mission != 22-14 {
		t.Errorf("got %+v", got)
	}
}
