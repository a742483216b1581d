package render

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/health"
	"hcd/internal/supervisor"
	"hcd/registry"
)

func runningMatch() (status api.Status) {
	status.View = delegation.View{
		Match: "m1", Phase: delegation.PhaseRunning, Mode: "on", MatchAge: 3700, RosterAge: 1, Imbalance: 1,
		Facts:  registry.Facts{World: "Chernarus", Players: new(12), Groups: map[string]int{"WEST": 80, "EAST": 71}},
		Server: delegation.Server{Reported: true, Units: 77, FPS: 38.5, Lag: 0.25, Share: 0.625},
		HCs: []delegation.HC{{
			Name: "A", Owner: 4, State: registry.StateLive, Reported: true, Units: 45, Groups: 6, Weight: 2, Load: 22.5, FPS: 46.5, Lag: 1.5,
			HCFacts: registry.HCFacts{Side: "CIV", Registered: new(true)},
		}},
	}
	return status
}

func expectLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(text) {
			t.Errorf("no line matches %q in\n%s", pattern, text)
		}
	}
}

func TestStatusRoundsAsThePageDoes(t *testing.T) {
	var text strings.Builder
	Status(&text, runningMatch())
	expectLines(t, text.String(), `Phase: running for 1 h 1 min, on Chernarus, 12 players$`, `A +4 +live +45 +0 +6 +2 +23 +47 +1.5s +CIV +yes`,
		`Imbalance: 1 unit$`, `Left on the server: 77 units, 63% of all, at 39 fps, lag 0.3s$`, `Groups on each side: EAST 71, WEST 80$`)
}

func TestStatusLeavesOutOldFigures(t *testing.T) {
	status := runningMatch()
	status.Stale, status.RosterAge, status.HCs[0].Stale = true, 70, true
	status.Server.Stale, status.Server.ReportAge = true, 72
	var text strings.Builder
	Status(&text, status)
	expectLines(t, text.String(), `Match m1, mode on, last roster 1 min 10 s ago`, `Phase: running when last heard, on Chernarus$`,
		`A +4 +live +- +0 +- +2 +- +- +- `, `Left on the server: not known, since its last report is 1 min 12 s old`)
	for _, old := range []string{"Imbalance", "WEST", "Nothing needs attention"} {
		if strings.Contains(text.String(), old) {
			t.Errorf("it shows %q:\n%s", old, &text)
		}
	}
}

func TestUnitsShowsTheWorkAndMarksOldGroups(t *testing.T) {
	var text strings.Builder
	Units(&text, api.Units{
		Groups: []delegation.Group{{Owner: 4, Name: "A", Units: 8, Group: "a1"}, {Owner: 5, Name: "B", Units: 6, Group: "b1"}},
		Stale:  map[int]float64{5: 90},
		Work:   []delegation.Tally{{Kind: "town", Sent: 40, Confirmed: 37, Lost: 3, Resent: 2}},
	})
	expectLines(t, text.String(), `A +4 +8 +a1$`, `B +5 +6 +b1 \(as reported 1 min 30 s ago\)$`, `town +40 +37 +3 +2$`)
}

func TestStatusOfOneBoxHasTheServerAndTheChecksButNoVotes(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.Local)
	status := runningMatch()
	status.Time = now.Unix()
	status.Nodes = []cluster.Member{{Name: "alpha", Voter: true}}
	status.Checks = []registry.Check{{Name: "echo", State: registry.CheckPassed}, {Name: "towns", State: registry.CheckFailed}}
	status.Placing = []string{"team"}
	status.Expected = []health.ExpectedHC{{Name: "A", Present: true}, {Name: "B"}}
	status.ExpectedCount = 2
	status.Supervised = []supervisor.Supervised{{Name: "A", Node: "alpha", State: supervisor.Running, PID: 70, RestartStep: supervisor.RestartDraining, RestartDeadline: now.Add(time.Minute)}}
	status.SupervisedServer = &supervisor.ServerStatus{
		State: supervisor.ServerStarting, PID: 60, Restarts: 1, Deadline: now.Add(15 * time.Minute), NextRestart: new(now.Add(16 * time.Hour)),
	}
	var text strings.Builder
	Status(&text, status)
	expectLines(t, text.String(), `Checks: 1 of 2 passed; failed: towns$`, `Placed by hcd: team$`, `Expected HCs: 2; not in the match: B$`,
		`Game server: starting, process 60, 1 restart$`, `This step must be done by: 12:15:00$`, `Next restart: 2030-01-02 04:00:00$`,
		`A +alpha +running +70 +0 +its restart waits for its AI to go; it is ended at 12:01:00 at the latest$`)
	if strings.Contains(text.String(), "VOTE") {
		t.Errorf("it shows the votes:\n%s", &text)
	}

	status.Nodes = append(status.Nodes, cluster.Member{Name: "bravo", State: cluster.StateAlive})
	Status(&text, status)
	expectLines(t, text.String(), `bravo +alive +spare`)
}
