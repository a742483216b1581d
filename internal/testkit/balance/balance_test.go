package balance

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/sim"
	"hcd/registry"
)

// One match's ratio is mostly luck, so each case plays thirty.
func TestGapIsWellUnderTheMissions(t *testing.T) {
	recorded, err := ReadPlans("testdata/matches.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for _, hcs := range []int{2, 4} {
		for name, plan := range map[string]func(seed uint64) sim.Plan{
			"reference": func(seed uint64) sim.Plan { return recorded[int(seed)%len(recorded)] },
			"fresh":     func(seed uint64) sim.Plan { return sim.NewPlan(seed, 2*time.Hour) },
		} {
			t.Run(fmt.Sprint(name, " matches on ", hcs), func(t *testing.T) {
				t.Parallel()
				var balances []Balance
				for seed := range uint64(30) {
					balances = append(balances, playOnTracker(t, plan(seed), hcs, seed))
				}
				mean := Mean(balances)
				t.Logf("of the mission's gap: hcd %.3f, a coin %.3f, the seer %.3f", mean.HCD/mean.Mission, mean.Coin/mean.Mission, mean.Seer/mean.Mission)
				if mean.HCD > 0.7*mean.Mission {
					t.Error("hcd's gap is over 0.7 of the mission's")
				}
				if mean.Seer > mean.HCD || mean.Coin < mean.Mission {
					t.Error("the rival pickers are out of order")
				}
			})
		}
	}
}

// playOnTracker plays a match with no bridge, so that it is quick and wholly
// seeded. It leaves out the reports that no pick would see.
func playOnTracker(t *testing.T, plan sim.Plan, hcs int, seed uint64) Balance {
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
		members = append(members, delegation.Member{Owner: owners[i], Name: sim.Name(i), Alive: true})
	}
	must(tracker.Roster(start, "m", members))

	var w sim.World
	var picks []sim.Pick
	for now := time.Duration(0); now <= 2*time.Hour; now += time.Second {
		w.Bury(now)
		due := func() bool { return len(plan) > 0 && plan[0].At < now+time.Second }
		if !due() && now%(14*time.Second) != 0 {
			continue
		}
		for _, owner := range owners {
			report := registry.Report{Sequence: int64(now) + 1, FPS: 46, Groups: map[string]int{}}
			for g := range w.Existing(owner, now) {
				report.Groups[g.ID] = g.Size
			}
			_, err := tracker.Report(start.Add(now), delegation.ReceivedReport{Match: "m", Owner: owner, Report: report})
			must(err)
		}
		for ; due(); plan = plan[1:] {
			decision, _, err := tracker.Pick(start.Add(plan[0].At), delegation.Request{Match: "m", Kind: plan[0].Kind, Sizes: plan[0].Sizes()})
			must(err)
			w.Create(plan[0], decision.Owners)
			picks = append(picks, sim.Pick{Order: plan[0], Owners: decision.Owners})
		}
	}
	return Of(picks, owners, 2*time.Hour, seed)
}

func TestRivalPickersAndTheMeasure(t *testing.T) {
	team := func(at, life time.Duration) sim.Pick {
		return sim.Pick{Order: sim.Order{At: at, Groups: []sim.Group{{Size: 10, Delay: 5 * time.Second, Life: life}}}, Owners: []int{4}}
	}
	town := sim.Pick{Order: sim.Order{Groups: []sim.Group{{Size: 14, Life: time.Hour}, {Size: 2, Life: time.Hour}}}, Owners: []int{3, 3}}
	// The mission cannot see the first team when it places the second.
	picks := []sim.Pick{town, team(time.Second, time.Hour), team(2*time.Second, time.Hour), team(time.Minute, time.Minute)}
	if got := Of(picks, []int{3, 4}, warmUp+4*sampleEvery, 1); got.HCD != 20-16 || got.Mission != 22-14 {
		t.Errorf("got %+v", got)
	}
}
