package balance_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/sim"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/balance"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

func TestThreeProcessesPlaceAWholeMatch(t *testing.T) {
	t.Parallel()
	plans, err := balance.ReadPlans("testdata/matches.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	alpha := agenttest.NewProcess(t, "alpha").Start()
	bravo := agenttest.NewProcess(t, "bravo", alpha).Start()
	charlie := agenttest.NewProcess(t, "charlie", alpha).Start()
	testkit.Eventually(t, "the fleet has formed", func() bool { return len(charlie.Status().Nodes) == 3 })

	match, gaps, err := balance.Play(sim.Config{Plan: plans[0], Server: charlie.Bridge, HCs: []string{alpha.Bridge, bravo.Bridge}}, 2*time.Hour+15*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	defer match.Close()
	for _, node := range []*agenttest.Process{alpha, bravo, charlie} {
		testkit.Eventually(t, node.Name+" sees each HC's units, and none pending", func() bool {
			return slices.EqualFunc(match.HCs(), node.Status().HCs, func(game sim.HCTruth, seen delegation.HC) bool {
				return game.Units > 0 && seen.Units == game.Units && seen.Pending == 0
			})
		})
	}
	// One match is too few for a tighter bound; TestGapIsWellUnderTheMissions has that.
	if gaps.HCD > 0.6*gaps.Coin {
		t.Errorf("the balance is little better than a coin's: %+v", gaps)
	}
}

func TestReadPlansNamesABadMatch(t *testing.T) {
	const good = `[[1.5,"town",[[8,2,300]]]]` + "\n"
	for content, want := range map[string]string{
		"":                     "match 1: EOF",
		good + `[[1,"town"]]`:  "match 2: the order",
		good + `[["town",1]]`:  "match 2: json",
		good + good + `[[1,"t`: "match 3: unexpected EOF",
	} {
		path := filepath.Join(t.TempDir(), "matches.jsonl")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := balance.ReadPlans(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
