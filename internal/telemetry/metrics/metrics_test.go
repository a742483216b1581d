package metrics_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

func start(t testing.TB, role string) (*agent.Agent, testkit.Game, *testkit.Clock) {
	settings, clock := agenttest.Config(t, "alpha"), new(testkit.Clock)
	settings.Role = role
	running, _ := agenttest.Start(t, settings, agent.Options{Now: clock.Now})
	testkit.Eventually(t, "there is a leader", func() bool { return running.Fleet == nil || running.Fleet.Status().Quorum })
	return running, testkit.Dial(t, running.Bridge), clock
}

// scrape checks that the metrics parse, keep to Prometheus' conventions and hold each line.
func scrape(t *testing.T, running *agent.Agent, lines ...string) string {
	t.Helper()
	response, err := http.Get("http://" + running.HTTP + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if problems, err := promlint.New(bytes.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v %v", problems, err)
	}
	for _, line := range lines {
		if !bytes.Contains(text, []byte("\n"+line+"\n")) {
			t.Errorf("no line %s in\n%s", line, text)
		}
	}
	return string(text)
}

func TestMatch(t *testing.T) {
	running, game, clock := start(t, config.RoleServer)
	game.Call(`["pick","m1","town","",[8]]`)
	game.Call(`["roster","m1",[]]`)
	game.Call(`["pick","m1","town","",[8]]`)
	game.Call(`["roster","m1",[[4,"A",true],[5,"B",true]]]`)
	clock.Advance(20 * time.Second)
	game.Call(`["relay","m1",4,1,44,[["a",20],["b",10]]]`)
	game.Call(`["relay","m1",2,1,25,[["s",10]]]`)
	game.Call(`["pick","m1","TOWN","",[8]]`)
	game.Call(`["peek","m1","town","",[8]]`)
	scrape(t, running,
		`hcd_hc_units{name="A",owner="4"} 30`, `hcd_hc_pending_units{name="A",owner="4"} 8`, `hcd_hc_load{name="A",owner="4"} 38`,
		`hcd_hc_groups{name="A",owner="4"} 2`, `hcd_hc_fps{name="A",owner="4"} 44`, `hcd_hc_report_age_seconds{name="B",owner="5"} 20`,
		`hcd_hc_state{name="B",owner="5",state="silent"} 1`, `hcd_hc_state{name="B",owner="5",state="live"} 0`,
		`hcd_hcs{state="live"} 1`, `hcd_incidents{kind="silent"} 1`, `hcd_roster_age_seconds 20`,
		`hcd_server_share_ratio 0.25`, `hcd_server_fps 25`, `hcd_quorum 1`, `hcd_nodes{state="alive"} 1`,
		`hcd_picks_total{kind="town",outcome="refused"} 1`, `hcd_picks_total{kind="town",outcome="fallback"} 1`,
		`hcd_picks_total{kind="town",outcome="placed"} 1`,
	)
}

func TestNamesStayText(t *testing.T) {
	running, game, _ := start(t, config.RoleServer)
	game.Call(`["roster","m1",[[4,"a""} 1\` + "\xff\x1b" + `",true],[5,"twin",true],[6,"twin",true]]]`)
	scrape(t, running, `hcd_hc_units{name="a\"} 1\\ÿ",owner="4"} 0`, `hcd_hc_units{name="twin",owner="5"} 0`, `hcd_hc_units{name="twin",owner="6"} 0`)
}

func TestGamesCannotAddSeries(t *testing.T) {
	running, game, _ := start(t, config.RoleServer)
	play := func(i int) {
		game.Call(fmt.Sprintf(`["roster","m%d",[[%d,"HC-%[1]d",true]]]`, i, 4+i))
		game.Call(fmt.Sprintf(`["pick","m%d","kind-%[1]d","label-%[1]d",[1]]`, i))
	}
	play(0)
	before := strings.Count(scrape(t, running), "\nhcd_")
	for i := range 200 {
		play(1 + i)
	}
	if after := strings.Count(scrape(t, running, `hcd_picks_total{kind="other",outcome="placed"} 201`), "\nhcd_"); after != before {
		t.Errorf("%d series became %d", before, after)
	}
}

func TestWatchdogAudit(t *testing.T) {
	running, game, _ := start(t, config.RoleClient)
	const units = `["truck",true,false,"v",true,true,true,true,"MOVE",[100,100,0],[900,900,0],false],` +
		`["rider",true,false,"v",false,true,true,true,"MOVE",[100,100,0],[900,900,0],false]`
	for now := range 120 {
		game.Call(fmt.Sprintf(`["watch","s1",%d,false,[true,true,""],[%s]]`, now, units))
	}
	scrape(t, running, "hcd_watchdog_sessions 1", "hcd_watchdog_passes_total 6", "hcd_watchdog_group_units_total 18",
		"hcd_watchdog_watched_units_total 6", "hcd_watchdog_recovered_units_total 1",
		`hcd_watchdog_recoveries_total{mode="automatic",outcome="failed",phase="2"} 1`)
}
