package metrics_test

import (
	"strings"
	"testing"
	"time"

	"hcd/internal/config"
)

func TestOldFiguresAreNotExported(t *testing.T) {
	running, game, clock := start(t, config.RoleServer)
	scrape(t, running, `hcd_match_phase{phase="waiting"} 1`)
	game.Call(`["roster","m1",[[4,"A",true,"CIV",true]],[["world","Chernarus"],["scripts",2],["players",7],["groups",[["WEST",80]]]]]`)
	game.Call(`["relay","m1",4,1,44,[["a",20]],1.5]`)
	game.Call(`["relay","m1",2,1,25,[["s",20]],0.5]`)
	figures := []string{
		`hcd_match_info{mission="",scripts="2",world="Chernarus"} 1`, `hcd_players 7`, `hcd_side_groups{side="WEST"} 80`,
		`hcd_hc_side{name="A",owner="4",side="CIV"} 1`, `hcd_hc_registered{name="A",owner="4"} 1`, `hcd_hc_lag_seconds{name="A",owner="4"} 1.5`,
		`hcd_hc_fps{name="A",owner="4"} 44`, `hcd_hc_units{name="A",owner="4"} 20`, `hcd_hc_groups{name="A",owner="4"} 1`, `hcd_hc_load{name="A",owner="4"} 20`,
		`hcd_server_units 20`, `hcd_server_fps 25`, `hcd_server_lag_seconds 0.5`, `hcd_server_share_ratio 0.5`, `hcd_imbalance_units 0`,
	}
	scrape(t, running, append(figures, `hcd_match_phase{phase="running"} 1`)...)

	clock.Advance(70 * time.Second)
	text := scrape(t, running, `hcd_roster_age_seconds 70`, `hcd_server_report_age_seconds 70`, `hcd_hc_report_age_seconds{name="A",owner="4"} 70`)
	for _, figure := range figures {
		if series, _, _ := strings.Cut(figure, " "); strings.Contains(text, "\n"+series+" ") {
			t.Errorf("%s is still exported", series)
		}
	}
}

func TestWorkIsCountedByKind(t *testing.T) {
	running, game, _ := start(t, config.RoleServer)
	game.Call(`["roster","m1",[[4,"A",true]]]`)
	game.Call(`["pick","m1","town","",[8,8],["w1","w2"]]`)
	game.Call(`["relay","m1",4,1,44,[["a",8]],0,["w1"]]`)
	game.Call(`["roster","m1",[[5,"B",true]]]`)
	game.Call(`["pick","m1","town","",[8],["w2"]]`)
	scrape(t, running, `hcd_work_groups_total{kind="town",outcome="confirmed"} 1`,
		`hcd_work_groups_total{kind="town",outcome="lost"} 1`, `hcd_work_groups_total{kind="town",outcome="resent"} 1`)
}

func TestChecksAndWhatIsPlacedAreExported(t *testing.T) {
	running, game, _ := start(t, config.RoleServer)
	game.Call(`["roster","m1",[],[["checks",[["echo","passed"],["towns","failed","towns stay off"]]],["placing",["team"]]]]`)
	scrape(t, running, `hcd_check_state{name="echo",state="passed"} 1`, `hcd_check_state{name="towns",state="failed"} 1`, `hcd_placing{kind="team"} 1`,
		`hcd_incidents{kind="check-failed"} 1`, `hcd_incidents{kind="server-down"} 0`, `hcd_incidents{kind="duplicate-process"} 0`)
}
