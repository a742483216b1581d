package api_test

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/health"
	"hcd/internal/report"
	"hcd/internal/supervisor"
	"hcd/internal/testkit/historytest"
	"hcd/registry"
)

// startAfter starts a node that has a history, at the time at which that ends.
func startAfter(t *testing.T, plan historytest.Plan) *node {
	n := start(t, func(c *config.Config) { historytest.Fill(t, c.DataDir, plan) })
	n.clock.Advance(plan.Until.Sub(n.clock.Now()))
	return n
}

func TestADayOfASupervisedServer(t *testing.T) {
	t.Parallel()
	// Berlin's summer time begins in the second match.
	until := time.Date(2030, 3, 31, 22, 0, 0, 0, time.UTC)
	n := startAfter(t, historytest.Plan{Until: until, Matches: 5, HCs: 2, Losses: 1})

	t.Run("the week", func(t *testing.T) {
		week := get[report.WeekSummary](n, "/v1/week")
		trouble := 5*historytest.LossLength + historytest.Pause
		working := 5*(historytest.MatchLength-historytest.Pause) - 5*historytest.LossLength
		if week.Matches != 5 || week.HCLosses != 5 || week.TroubleSeconds != int(trouble.Seconds()) || week.WorkingSeconds != int(working.Seconds()) {
			t.Errorf("want %v of work and %v of trouble, got %+v", working, trouble, week)
		}
		got := fmt.Sprintln(len(week.Crashes), week.Crashes[0].Match, week.Crashes[0].Crash.Module, len(week.Restarts), week.Restarts[0].Match,
			len(week.NewScriptErrors), week.NewScriptErrors[0].Match, week.WorstMinutes[0].Match, week.WorstMinutes[0].FPS)
		if want := "1 m4 HiveExt.dll 4 m5 1 m4 m5 24\n"; got != want {
			t.Errorf("got  %swant %s", got, want)
		}
		if before := get[report.WeekSummary](n, fmt.Sprint("/v1/week?before=", until.AddDate(0, 0, -2).Unix())); before.WorkingSeconds+before.Matches != 0 {
			t.Errorf("with no evidence, the week is %+v", before)
		}
	})

	t.Run("the latest events", func(t *testing.T) {
		all := get[api.Events](n, "/v1/events?after=1").Events
		for _, limit := range []int{1, 2, 7, len(all), len(all) + 1} {
			got := get[api.Events](n, fmt.Sprint("/v1/events?after=1&limit=", limit)).Events
			if want := all[max(0, len(all)-limit):]; !reflect.DeepEqual(got, want) {
				t.Errorf("the latest %d are %v, want %v", limit, got, want)
			}
		}
		if got := get[api.Events](n, "/v1/events?after=1&limit=5&kind=match").Events; len(got) != 5 {
			t.Errorf("the latest of a kind are %v", got)
		}
	})

	t.Run("each match has its run", func(t *testing.T) {
		for id, want := range map[string][]string{
			"m3": {"hc-lost"},
			"m4": {"server-crash: The server crashed in HiveExt.dll with the code C0000005", "hc-lost", `script-error: New script error in mpmissions\m.Chernarus\a.sqf, line 4, 4 times`},
			"m5": {"hc-lost"},
		} {
			findings := get[report.Reports](n, "/v1/report?match="+id).Matches[0].Findings
			if !slices.EqualFunc(findings, want, func(f report.Finding, start string) bool { return strings.HasPrefix(string(f.Kind)+": "+f.Text, start) }) {
				t.Errorf("%s has %+v", id, findings)
			}
		}
	})

	t.Run("the timeline of a stretch", func(t *testing.T) {
		line := get[api.Timeline](n, fmt.Sprint("/v1/timeline?after=", until.Add(-7*time.Hour).Unix(), "&before=", until.Add(-5*time.Hour).Unix()))
		if len(line.Incidents) != 1 || len(line.Restarts) != 1 || len(line.Matches) != 2 {
			t.Fatalf("%+v", line)
		}
		crash := line.Incidents[0]
		if !crash.Since.Equal(line.Matches[0].Until) || !crash.Until.Equal(line.Matches[1].Since) || !crash.Since.Equal(line.Restarts[0].Time) {
			t.Errorf("%+v", line)
		}
	})

	t.Run("the HTML has the summary, the index and then the newest match", func(t *testing.T) {
		page := n.ask("GET /v1/week.html?standalone=true&zone=Europe/Berlin", "").body
		var titles []string
		for _, found := range regexp.MustCompile(`<h2>(\w+(?: m\d)?)`).FindAllStringSubmatch(page, -1) {
			titles = append(titles, found[1])
		}
		if got := strings.Join(titles, ", "); got != "Summary, Matches, Match m5, Match m4, Match m3, Match m2, Match m1" {
			t.Error(got)
		}
		for _, link := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(page, -1) {
			if !strings.Contains(page, `id="`+link[1]+`"`) {
				t.Errorf("nothing is at #%s", link[1])
			}
		}
		if !regexp.MustCompile(`HiveExt\.dll[^<]*<a href="#match-4">`).MatchString(page) {
			t.Error("the crash does not lead to its match")
		}
		if raw := regexp.MustCompile("`|\\dh\\d+m\\d+s").FindString(page); raw != "" {
			t.Errorf("it shows %s", raw)
		}
	})

	t.Run("times are the same across a change of summer time", func(t *testing.T) {
		n.expect([]exchange{
			{"GET /v1/week.html?zone=Europe/Berlin", "", 200, "<td>2030-03-30 23:00</td>"},
			{"GET /v1/week.html?zone=Europe/Berlin", "", 200, "<td>2030-03-31 06:00</td>"},
			{"GET /v1/report.html?match=m2&zone=Europe/Berlin&offset=120", "", 200, "It began on 2030-03-30 at 23:00."},
			{"GET /v1/report.html?match=m2&zone=Europe/Berlin&offset=120", "", 200, "01:58, minute 178"},
			{"GET /v1/report.html?match=m3&zone=Europe/Berlin&offset=60", "", 200, "It began on 2030-03-31 at 06:00."},
			{"GET /v1/report.html?zone=Atlantis", "", 400, "a name such as Europe/Berlin"},
		})
	})

	t.Run("any stretch gets an answer", func(t *testing.T) {
		for _, route := range []string{"week", "week.html", "timeline", "history"} {
			for _, query := range []string{"after=-61346678400", "before=-5", "after=9223372036854775807", "after=9&before=3"} {
				n.expect([]exchange{{"GET /v1/" + route + "?" + query, "", 200, "a"}})
			}
			n.expect([]exchange{{"GET /v1/" + route + "?after=noon", "", 400, "Unix seconds"}})
		}
	})
}

func TestAServerWithoutScriptsHasAWeek(t *testing.T) {
	t.Parallel()
	n := start(t)
	client := api.Client{Address: n.HTTP}
	if _, err := client.Explain(t.Context(), "", false); err == nil || !strings.Contains(err.Error(), "no match has been recorded yet") {
		t.Errorf("a new node: %v", err)
	}
	running := health.Observation{Overview: supervisor.Overview{SupervisedServer: &supervisor.ServerStatus{State: supervisor.ServerRunning}}}
	for range 10 {
		running.Now = n.clock.Now()
		n.History.Record(health.Snapshot{Observation: running}, nil)
		n.clock.Advance(time.Minute)
	}
	n.Fleet.Raise(registry.Event{Kind: registry.EventServerEnded, Text: "the game server has ended", Run: &registry.Run{Crash: &registry.Crash{Code: "C0000005"}}})
	n.clock.Advance(time.Hour)
	e, err := client.Explain(t.Context(), "", true)
	if err != nil || e.Week.WorkingSeconds != 600 || len(e.Week.Crashes) != 1 || len(e.Matches) != 0 || !strings.Contains(string(e.HTML), "C0000005") {
		t.Errorf("%+v, %v", e.Week, err)
	}
}

func TestEachMatchOfARunHasItsCrashAndScriptErrors(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.Fleet.Raise(registry.Event{Kind: registry.EventServerStarted})
	first := n.begin("m1", "A")
	first.playUntil(5)
	run := registry.Run{ScriptErrors: []registry.ScriptError{{File: "a.sqf", Line: 244, Text: "Missing )", Count: 4}}}
	n.Fleet.Raise(registry.Event{Kind: registry.EventScriptErrors, Match: "m1", Run: new(run)})
	const scriptError = "script-error, minute 0: Script error in a.sqf, line 244, 4 times: Missing )."
	first.expectReport(scriptError)
	n.game.Call(`["end","m1","WEST"]`)
	last := n.begin("m2", "A")
	last.playUntil(5)
	run.Crash = &registry.Crash{Code: "C0000094"}
	n.Fleet.Raise(registry.Event{Kind: registry.EventServerEnded, Match: "m2", Run: &run})
	const crash = "The server crashed with the code C0000094 (a division by zero)."
	last.expectReport("server-crash, minute 0: "+crash, scriptError)
	if earlier := first.report(); len(earlier.Findings) != 1 || !strings.Contains(fmt.Sprint(earlier.Notes), crash) {
		t.Errorf("%+v", earlier)
	}
}

func TestAMatchKeepsItsRunWhenTheSupervisorIsHeardLate(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.Fleet.Raise(registry.Event{Kind: registry.EventServerStarted})
	crashed := n.begin("m1", "A")
	crashed.playUntil(5)
	restarted := n.clock.Now()
	n.clock.Advance(time.Second)
	next := n.begin("m2", "A")
	next.playUntil(5)
	n.Fleet.Raise(registry.Event{Kind: registry.EventServerEnded, Time: restarted, Run: &registry.Run{Crash: &registry.Crash{Code: "C0000094"}}})
	n.Fleet.Raise(registry.Event{Kind: registry.EventServerStarted, Time: restarted})
	n.Fleet.Raise(registry.Event{Kind: registry.EventScriptErrors, Run: &registry.Run{ScriptErrors: []registry.ScriptError{{File: "a.sqf", Line: 1, Text: "Missing )", Count: 1}}}})
	next.expectReport("script-error, minute 0: Script error in a.sqf, line 1, once: Missing ).")
	crashed.expectReport("server-crash, minute 0: The server crashed with the code C0000094 (a division by zero).")
}

func TestAWeekWithoutASupervisorCountsNoCrashes(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.begin("m1", "A").playUntil(5)
	about := func() string { return get[report.WeekSummary](n, "/v1/week").Page(time.UTC).About }
	if got := about(); strings.Contains(got, "Crashes of the server: 0") || !strings.Contains(got, "No supervisor") {
		t.Error(got)
	}
	n.Fleet.Raise(registry.Event{Kind: registry.EventServerEnded})
	if got := about(); !strings.Contains(got, "Crashes of the server: 1") {
		t.Error(got)
	}
}
