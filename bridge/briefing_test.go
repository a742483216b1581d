package bridge

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/testkit"
	"hcd/registry"
	"hcd/watchdog"
	"hcd/watchdog/groups"
)

func (f *loneFleet) Outline() delegation.Outline {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.Outline()
}

func (*loneFleet) SetNote(string, any)          {}
func (*loneFleet) Notes(string) []registry.Note { return nil }

// watchingServer has all that a server node has, with the recovery of groups on, and no disk.
func watchingServer(fleet *loneFleet) *Server {
	config := watchdog.DefaultConfig()
	config.Groups.Recover = true
	log := slog.New(slog.DiscardHandler)
	return &Server{Log: log, Fleet: fleet, Watchdog: watchdog.New(config), Stuck: groups.NewMonitor(config, fleet, nil, fleet.clock.Now, log)}
}

func dialWatching(t *testing.T, server *Server) testkit.Game {
	game := testkit.Dial(t, serve(t, server))
	ask(t, game, `["roster","m1",[[4,"HC-1",true]]]`)
	return game
}

func TestBriefingsGiveEachGroupToRecoverOnceWithinTheReplyLimit(t *testing.T) {
	game := dialWatching(t, watchingServer(newLoneFleet()))
	var entries []string
	for i := range 500 {
		entries = append(entries, fmt.Sprintf(`["4.123456.%d",[100,100,0],[900,900,0],false,"Ural","MOVE","LEADER PLANNED",true,[]]`, i))
	}
	for _, seconds := range []int{0, 90} {
		for _, owner := range []int{2, 4} {
			ask(t, game, fmt.Sprintf(`["standing","m1",%d,%d,[%s],7]`, owner, seconds, strings.Join(entries, ",")))
		}
	}
	told := map[string]int{}
	for range 10 {
		for _, order := range ask(t, game, `["briefing"]`)[3].([]any) {
			for _, group := range order.([]any)[1].([]any) {
				told[fmt.Sprint(order.([]any)[0], " ", group)]++
			}
		}
	}
	for group, times := range told {
		if times != 1 {
			t.Errorf("%s was named %d times", group, times)
		}
	}
	if len(told) != 1000 {
		t.Errorf("%d groups were named", len(told))
	}
}

func TestABadSurveyDoesNotCostTheReportThatCarriesIt(t *testing.T) {
	fleet := newLoneFleet()
	game := dialWatching(t, watchingServer(fleet))
	for i, survey := range []string{`[]`, `["now",[],0]`, `[5,[],-1]`, `7`} {
		ask(t, game, fmt.Sprintf(`["relay","m1",4,%d,50,[["g",%[1]d]],0,[],%s]`, i+1, survey))
		expectHCs(t, fleet, fmt.Sprintf("4 HC-1 live %d+0", i+1))
	}
}

func TestABriefingTellsOfARestartOnlyOnceItIsNear(t *testing.T) {
	for left, want := range map[time.Duration]float64{time.Hour: -1, 15 * time.Minute: 900, -time.Second: 0} {
		server := watchingServer(newLoneFleet())
		server.RestartIn = func() (time.Duration, bool) { return left, true }
		if got := ask(t, dialWatching(t, server), `["briefing"]`)[2]; got != want {
			t.Errorf("with %v left: %v, want %v", left, got, want)
		}
	}
}

func accountOf(recoveries string) string {
	return `["for-player",9,"Ann",["account","s",100,` + leader + `,[` + stuckTruck("u1", "[100,100,0]", "[900,900,0]") +
		`],5,[2,1,0],[8,4,1,4],[["u1",30,[100,100,0],[900,900,0],"new",0]],[` + recoveries + `]]]`
}

func TestAnAccountFeedsTheDiagnosisAndABadEntryCostsOnlyItself(t *testing.T) {
	server := watchingServer(newLoneFleet())
	ask(t, dialWatching(t, server), accountOf(`["u1",40,[100,100,0],"manual",3,"failed","",false],["u1",9,[1,1,0],"by magic",1,"failed","",false],7`))
	session := server.Watchdog.Sessions()[0]
	if session.Player != "Ann" || session.Units[0].Text != "has stood for 30 s; recovery is due in 20 s" || len(session.Recoveries) != 1 {
		t.Errorf("the diagnosis is %+v", session)
	}
	failed := watchdog.Result{Mode: watchdog.Manual, Phase: 3, Outcome: watchdog.Failed}
	if got := server.Watchdog.Counters(); got.Passes != 4 || got.Watched != 4 || len(got.Recoveries) != 1 || got.Recoveries[failed] != 1 {
		t.Errorf("the counters are %+v", got)
	}
}

// Missions that follow the manual may make these calls themselves.
func TestTheCallsThatHcdsScriptsDoNotMakeStillAnswer(t *testing.T) {
	game := dialWatching(t, watchingServer(newLoneFleet()))
	const truck = `[["g1",[100,100,0],[900,900,0],false,"Ural"]]`
	for _, exchange := range [][2]string{
		{`["survey","m1",4,0,` + truck + `]`, `["ok",[]]`},
		{`["survey","m1",4,90,` + truck + `]`, `["ok",["g1"]]`},
		{`["phases"]`, `["ok",[0.25,5,0.1,0.15,4,2,25,4]]`},
		{`["for-player",9,"Ann",["watch","s",0,false,` + leader + `,[]]]`, `["ok",35,[],[]]`},
	} {
		if got := game.Call(exchange[0]); got != exchange[1] {
			t.Errorf("%s: got %s, want %s", exchange[0], got, exchange[1])
		}
	}
}
