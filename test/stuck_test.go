package test

import (
	"flag"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/protocol/literal"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/traffic"
	"hcd/watchdog/groups"
)

var worlds = flag.Int("worlds", 1, "how many seeded worlds of 400 groups to play, each for half an hour")

func rosterOn(match, world string) string {
	return fmt.Sprintf(`["roster",%q,[[4,"HC-1",true],[5,"HC-2",true]],[["world",%q]]]`, match, world)
}

func TestWedgedGroupsAreFoundAndNoOthers(t *testing.T) {
	t.Parallel()
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{})
	game := testkit.Dial(t, node.Bridge)
	wedges, slowest := 0, time.Duration(0)
	for seed := range *worlds {
		match, moving := fmt.Sprint("m", seed), traffic.New(uint64(seed), 400)
		foundSince := map[string]time.Duration{}
		var report groups.Status
		for now := 15 * time.Second; now <= 30*time.Minute; now += 15 * time.Second {
			for range 15 {
				moving.Step()
			}
			game.Call(rosterOn(match, match))
			for i, owner := range []int{2, 4, 5} {
				if reply := game.Call(moving.Survey(match, owner, moving.Groups[i*400/3:(i+1)*400/3])); reply != `["ok",[]]` {
					t.Fatalf("a survey got %s", reply)
				}
			}
			report = node.Stuck.Status("")
			listed := map[string]bool{}
			for _, g := range report.Stuck {
				listed[g.Group] = true
			}
			for _, g := range moving.Groups {
				switch {
				case listed[g.ID] && g.WedgedAt == 0:
					t.Fatalf("seed %d: at %v, %s is listed and is not wedged", seed, now, g.ID)
				case listed[g.ID] && foundSince[g.ID] != g.WedgedAt:
					foundSince[g.ID], wedges, slowest = g.WedgedAt, wedges+1, max(slowest, now-g.WedgedAt)
				case g.WedgedAt != 0 && foundSince[g.ID] != g.WedgedAt && now+15*time.Second-g.WedgedAt > 2*time.Minute:
					t.Fatalf("seed %d: %s is wedged from %v, and is not found at %v", seed, g.ID, g.WedgedAt, now)
				}
			}
		}
		wantTrapsOnTop(t, report.Spots)
	}
	t.Logf("%d worlds, %d wedged groups, the slowest found after %v", *worlds, wedges, slowest)
}

func wantTrapsOnTop(t *testing.T, spots []groups.Spot) {
	t.Helper()
	for _, trap := range traffic.Traps {
		nearest := math.Inf(1)
		for _, spot := range spots[:min(len(spots), len(traffic.Traps))] {
			nearest = min(nearest, math.Hypot(spot.Position[0]-trap[0], spot.Position[1]-trap[1]))
		}
		if nearest > 25 {
			t.Errorf("the trap at %v is not among the top spots: %+v", trap, spots)
		}
	}
}

// wedge has a group stand for 90 s, between entries that are all bad.
func wedge(t *testing.T, n node, match string, owner int, group string, x int) (reply string) {
	t.Helper()
	for _, second := range []int{100, 190} {
		reply = tell(t, n, fmt.Sprintf(`["survey",%q,%d,%d,[<null>,["a"],["b","here",[1,1,0],false,""],["c",[1e+009,0,0],[1,1,0],false,""],`+
			`[%q,[%d,8810,0.0014],[500,500,0],false,"BTR90"],["d",[1,1,0],[900,900,0],0,""],["e",[1.#INF,1,0],[900,900,0],false,""]]]`, match, owner, second, group, x))
	}
	return reply
}

func scrapeOf(t *testing.T, n node) string {
	response, err := http.Get("http://" + n.HTTP + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func stuckOn(t *testing.T, flags ...string) func(node) string {
	return func(n node) (text string) {
		report := decode[groups.Status](t, n.Must(append([]string{"stuck", "--json"}, flags...)...))
		for _, g := range report.Stuck {
			text += fmt.Sprintf("%s on %d for %v s; ", g.Group, g.Owner, g.Seconds)
		}
		for _, spot := range report.Spots {
			text += fmt.Sprintf("%d at %v %s; ", spot.Episodes, spot.Position[0], spot.Town)
		}
		return text
	}
}

func TestAnyNodeTellsWhatIsStuckAndSpotsOutlastRestarts(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 2, "watchdog: {groups: {recover: true}}")
	server, other := f[0], f[1]
	prints(t, server, "stuck", "No survey is arriving", "has seen no group get stuck")
	if reply := testkit.Dial(t, server.Bridge).Call(`["survey","m1",2,0,[]]`); !strings.HasPrefix(reply, `["error","match",`) {
		t.Errorf("a survey of an unknown match got %s", reply)
	}
	tell(t, server, rosterOn("m1", "Chernarus"),
		`["map","Chernarus",15360,[[100,"001153"],[200,"002153"]],[[60,"000152"],[160,"000151"]],[7,["Gorka",[9600,8810,-300]]]]`)
	f.expect(t, "m1", func(n node) string { return n.Status().Match })

	if reply := wedge(t, other, "m1", 5, "5.1", 9110); reply != `["ok",["5.1"]]` {
		t.Errorf("with recovery on, the reply is %s", reply)
	}
	wedge(t, server, "m1", 2, "2.1", 9130)
	f.expect(t, "2.1 on 2 for 90 s; 5.1 on 5 for 90 s; 2 at 9120 Gorka; ", stuckOn(t))
	prints(t, server, "stuck", `stuck now on Chernarus: 2 of 2\. Recovery is on`, `no survey is arriving from them: HC-1\.`,
		`5\.1 +HC-2 +1m30s +BTR90 +091065 +9110, 8810 +490 m from Gorka`, `2 +091065 +9120, 8810 +480 m from Gorka +\S+ +BTR90 \(2\)`)
	for _, line := range []string{`hcd_stuck_groups{name="HC-2",owner="5"} 1`, "hcd_stuck_episodes_total 1"} {
		if metrics := scrapeOf(t, server); !strings.Contains(metrics, line) {
			t.Errorf("no %s in:\n%s", line, metrics)
		}
	}
	const halted = `[["h",[100,100,0],[900,900,0],false,"","STOP","DoNotPlan",true,[]],["w",[100,100,0],[900,900,0],false,"Ural","MOVE","",false,[]]],1]`
	tell(t, server, `["standing","m1",4,0,`+halted, `["standing","m1",4,90,`+halted)
	prints(t, server, "stuck", `Chernarus: 2 of 5\.`, `not stuck: 1 holding their place, 1 unable to move\.`)
	testkit.Eventually(t, "the report has the episodes", func() bool {
		report, _ := server.Run("report", "m1")
		return strings.Contains(report, "2 times at grid 091065, 480 m from Gorka: BTR90 (2).")
	})

	f.kill()
	other.Start() // alone, so all that it knows is from its own disk
	fleet{other}.expect(t, "2 at 9120 Gorka; ", stuckOn(t, "--world", "chernarus"))
	prints(t, other, "stuck --world Utes", "no group get stuck on Utes", "Other worlds, for --world: Chernarus")
}

func TestTheLargestSurveyFitsInALine(t *testing.T) {
	t.Parallel()
	node, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), agent.Options{})
	game := testkit.Dial(t, node.Bridge)
	game.Call(rosterOn("m", "Isle"))
	var entries []string
	for i := range 577 {
		entries = append(entries, fmt.Sprintf(`["15.12345.%d",[10234.5,11234.5,-0.00143909],[12345.6,10345.6,0.00143],false,"M1A2_US_TUSK_MG_EP1"]`, i))
	}
	for groups, want := range map[int]string{576: `["ok",[]]`, 577: "watchdog.groups.max_groups"} {
		if reply := game.Call(`["survey","m",4,0,[` + strings.Join(entries[:groups], ",") + `]]`); !strings.Contains(reply, want) {
			t.Errorf("%d groups got %s", groups, reply)
		}
	}
}

// BenchmarkSurvey times a whole call over loopback, with a ping beside it. The difference is the daemon's work.
func BenchmarkSurvey(b *testing.B) {
	node, _ := agenttest.Start(b, agenttest.Config(b, "alpha"), agent.Options{})
	game, moving := testkit.Dial(b, node.Bridge), traffic.New(1, 432)
	surveys := make([]string, 240)
	for i := range surveys {
		for range 15 {
			moving.Step()
		}
		surveys[i] = moving.Survey("m", 4, moving.Groups)
	}
	for _, c := range []struct {
		name     string
		requests []string
	}{{"ping", []string{literal.Array("ping")}}, {"432 groups", surveys}} {
		b.Run(c.name, func(b *testing.B) {
			game.Call(rosterOn("m", "Isle"))
			for i := 0; b.Loop(); i++ {
				if reply := game.Call(c.requests[i%len(c.requests)]); !strings.HasPrefix(reply, `["ok"`) {
					b.Fatal(reply)
				}
			}
		})
	}
}
