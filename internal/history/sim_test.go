package history_test

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/history"
	"hcd/internal/report"
	"hcd/internal/sim"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/registry"
)

var simulated = flag.Int("matches", 1, "how many pairs of simulated matches to play")

// TestPlantedTroublesAreFoundInTheirMinute plays pairs of matches against a real
// node: a healthy one, and one with five troubles in a random order.
func TestPlantedTroublesAreFoundInTheirMinute(t *testing.T) {
	const length = 16 * time.Minute
	var clock testkit.Clock
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{Now: clock.Now})
	for seed := range uint64(*simulated) {
		random := rand.New(rand.NewPCG(seed, 2))
		match := sim.New(sim.Config{
			Plan: sim.NewPlan(seed, length), Seed: seed, Server: node.Bridge, HCs: slices.Repeat([]string{node.Bridge}, 3), Advance: clock.Advance,
		})
		playUntil := func(at time.Duration) {
			for match.Time() < at {
				match.Step(time.Second)
				node.Monitor.Snapshot()
			}
		}
		expect := func(want []string) {
			recording, err := node.History.Recording(match.ID())
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			findings := report.New(recording).Findings
			for _, finding := range findings {
				if finding.Kind != report.WorkLost { // it goes with a crash, if that catches a group on its way
					got = append(got, fmt.Sprint(finding.Kind, " ", finding.Name, " ", finding.Minute))
				}
			}
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(got, want) || want == nil && len(findings) > 0 {
				t.Errorf("%s: found %q, want %q\n%+v", match.ID(), got, want, findings)
			}
		}
		playUntil(length / 2)
		expect(nil)

		match.Restart()
		troubles := []struct {
			kind        report.FindingKind
			name        string
			begin, stop func()
		}{
			{report.HCLost, "HC-1", func() { match.Set(0, sim.Dropped) }, func() { match.Reconnect(0) }},
			{report.HCLost, "HC-2", func() { match.Set(1, sim.Crashed) }, func() { match.Reconnect(1) }},
			{report.HCSilent, "HC-3", func() { match.Set(2, sim.Frozen) }, func() { match.Set(2, sim.Running) }},
			{report.HCSlow, "HC-2", func() { match.SetFPS(1, 7) }, func() { match.SetFPS(1, 0) }},
			{report.ServerSlow, "", func() { match.SetFPS(sim.Server, 9) }, func() { match.SetFPS(sim.Server, 0) }},
		}
		var want []string
		for i, which := range random.Perm(len(troubles)) {
			// Samples and relays are 5 s apart, so no trouble starts that close to the turn of a minute.
			trouble, at := troubles[which], time.Duration(65+180*i+random.IntN(49))*time.Second
			playUntil(at)
			trouble.begin()
			playUntil(at + 80*time.Second)
			trouble.stop()
			want = append(want, fmt.Sprint(trouble.kind, " ", trouble.name, " ", int(at.Minutes())))
		}
		playUntil(length)
		expect(want)
		match.Close()
	}
}

func TestEveryNodeHasTheVerdictAndTheEvents(t *testing.T) {
	first := agenttest.Config(t, "alpha")
	second := agenttest.Config(t, "bravo")
	second.Join = []string{first.Gossip}
	alpha, stop := agenttest.Start(t, first, agent.Options{})
	bravo, _ := agenttest.Start(t, second, agent.Options{})
	game := testkit.Dial(t, alpha.Bridge)
	game.Call(`["roster","m1",[[4,"A",true]]]`)
	game.Call(`["observed","m1","town",[[8,4,4],[8,5,4]]]`)
	testkit.Await(t, "what the other node has observed", history.Observed{Groups: 2, Agreed: 1, ToUnhealthy: 1, UnitsToUnhealthy: 8}, func() history.Observed {
		recording, _ := bravo.History.Recording("m1")
		return recording.Observed
	})
	stop()
	stored := history.Open(first.DataDir, first.History, slog.New(slog.DiscardHandler))
	defer stored.Close()
	if recording, err := stored.Recording("m1"); err != nil || len(recording.Events) != 2 || recording.Events[1].Kind != registry.EventJoined {
		t.Errorf("stored: %+v, %v", recording.Events, err)
	}
}

func TestEveryReportCountsUntilTheEnd(t *testing.T) {
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{})
	game := testkit.Dial(t, node.Bridge)
	game.Call(`["roster","m1",[[4,"A",true]],[["world","Utes"]]]`)
	for i, figures := range []string{`46,[]`, `46,[]`, `31,[["g",212]]`, `46,[]`, `46,[]`} {
		game.Call(fmt.Sprintf(`["beat","m1",4,%d,%s]`, i+1, figures))
	}
	game.Call(`["observed","m1","town",[[8,4,4]]]`)
	game.Call(`["end","m1","WEST"]`)
	game.Call(`["beat","m1",4,9,2,[["g",300]]]`)
	game.Call(`["roster","m2",[]]`)
	node.Monitor.Snapshot()
	recording, _ := node.History.Recording("m1")
	r := report.New(recording)
	if got := fmt.Sprintln(r.World, r.Result, *r.HCs[0].FPSMin, *r.HCs[0].FPSMedian, *r.HCs[0].UnitsPeak, r.Observe.Groups, len(r.Findings)); got != "Utes WEST 31 43 212 1 0\n" {
		t.Error(got)
	}
}
