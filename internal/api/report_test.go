package api_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/health"
	"hcd/internal/report"
	"hcd/registry"
)

// match is a game server and its HCs, which call a node every second.
type match struct {
	*node
	id string
	// names has the HCs by their owners, and fps each game's. A game with no fps sends no report.
	names map[int]string
	fps   map[int]int
	facts string
	age   int
}

// begin starts a match whose HCs have owners from 4.
func (n *node) begin(id string, names ...string) *match {
	m := &match{node: n, id: id, names: map[int]string{}, fps: map[int]int{2: 41}}
	for i, name := range names {
		m.join(4+i, name)
	}
	return m
}

func (m *match) join(owner int, name string) {
	m.names[owner] = name
	m.fps[owner] = 46
}

func (m *match) leave(owner int) {
	delete(m.names, owner)
	delete(m.fps, owner)
}

func (m *match) playUntil(age int) {
	for ; m.age < age; m.age++ {
		var roster []string
		for _, owner := range slices.Sorted(maps.Keys(m.names)) {
			roster = append(roster, fmt.Sprintf(`[%d,"%s",true]`, owner, m.names[owner]))
		}
		m.game.Call(fmt.Sprintf(`["roster","%s",[%s],[%s]]`, m.id, strings.Join(roster, ","), m.facts))
		for owner, fps := range m.fps {
			m.game.Call(fmt.Sprintf(`["relay","%s",%d,%d,%d,[["g%[2]d",%[5]d]]]`, m.id, owner, m.age+1, fps, 10*owner))
		}
		m.Monitor.Snapshot()
		m.clock.Advance(time.Second)
	}
}

func get[T any](n *node, path string) (answer T) {
	n.t.Helper()
	if err := (api.Client{Address: n.HTTP}).Download(n.t.Context(), path, &answer); err != nil {
		n.t.Fatal(err)
	}
	return answer
}

func (m *match) report() report.Report {
	return get[report.Reports](m.node, "/v1/report?match="+m.id).Matches[0]
}

// expectReport compares the findings and the outcome with a text, and each finding with the incident that the events record.
func (m *match) expectReport(want ...string) {
	m.t.Helper()
	explained := m.report()
	page := explained.Page(time.UTC)
	var got, told, recorded []string
	for i, finding := range explained.Findings {
		got = append(got, fmt.Sprintf("%s, minute %d: %s", finding.Kind, finding.Minute, page.Findings[i].Text))
		if finding.Incident != "" {
			told = append(told, fmt.Sprintln(finding.Incident, finding.Name, finding.Time.Unix(), finding.Seconds))
		}
	}
	if page.Outcome != "" {
		got = append(got, page.Outcome)
	}
	if !slices.Equal(got, want) {
		m.t.Errorf("the report says\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	for _, incident := range health.InEvents(get[api.Events](m.node, "/v1/events").Events) {
		if incident.Match == m.id || incident.IsOpen() {
			recorded = append(recorded, fmt.Sprintln(incident.Kind, incident.Name, incident.Since.Unix(), max(0, int(incident.Length().Seconds()))))
		}
	}
	slices.Sort(told)
	slices.Sort(recorded)
	if !slices.Equal(told, recorded) {
		m.t.Errorf("the report tells of %q, and the events of %q", told, recorded)
	}
	matches := get[api.Matches](m.node, "/v1/matches").Matches
	if listed := matches[len(matches)-1]; listed.Findings != len(explained.Findings) || listed.HCs != len(explained.HCs) {
		m.t.Errorf("the list has %+v", listed)
	}
}

const noTrouble = "No trouble was found."

func TestAReportWordsTheRecordedIncidentsAfterARestartToo(t *testing.T) {
	t.Parallel()
	m := start(t).begin("m1", "A", "B")
	m.playUntil(70)
	m.expectReport(noTrouble)
	m.leave(5)
	m.playUntil(189)
	m.join(6, "B")
	m.playUntil(250)
	m.fps[2] = 11
	m.playUntil(339)
	m.fps[2] = 41
	m.playUntil(400)
	for range 2 {
		m.expectReport(
			"hc-lost, minute 1: B left the game; its 50 units fell to the server. B is back after 2 min.",
			"server-slow, minute 4: The server was slow for 1 min 30 s, down to 11 fps. The match had up to 120 AI, and the server itself up to 20. B was lost in minute 1.",
		)
		m.stop()
		m.run()
	}
}

func TestAnHCThatNeverCameIsInTheReport(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ hcs, want []string }{
		"one": {[]string{"A"}, []string{"hc-missing, minute 0: B has not joined the match. That has not ended."}},
		"none": {nil, []string{
			"hc-missing, minute 0: A has not joined the match. That has not ended.",
			"hc-missing, minute 0: B has not joined the match. That has not ended.",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			n := start(t, func(c *config.Config) { c.Alerts.JoinGrace = time.Minute })
			n.begin("m1", "A", "B").playUntil(30)
			n.game.Call(`["end","m1","WEST"]`)
			second := n.begin("m2", c.hcs...)
			second.playUntil(90)
			second.expectReport(c.want...)
			if week := get[report.WeekSummary](n, "/v1/week"); week.WorkingSeconds > 30 || week.TroubleSeconds < 89 {
				t.Errorf("the week is %+v", week)
			}
		})
	}
}

func TestARenewedHCIsJudgedOnce(t *testing.T) {
	t.Parallel()
	m := start(t, func(c *config.Config) { c.Alerts.JoinGrace = 10 * time.Minute }).begin("m1", "A", "B")
	m.playUntil(10)
	m.Fleet.Raise(registry.Event{Time: m.clock.Now(), Kind: registry.EventHCRenewed, Match: "m1", Name: "B", Owner: 5})
	m.leave(5)
	m.playUntil(10 + 7*60)
	m.expectReport(noTrouble)
	m.join(6, "B")
	m.playUntil(8 * 60)
	m.expectReport(noTrouble)
}

func TestTwoHCsOfOneNameAreTwo(t *testing.T) {
	t.Parallel()
	m := start(t).begin("m1", "HC", "HC", "HC-10", "HC-2")
	m.fps[4] = 45
	m.fps[5] = 20
	m.playUntil(60)
	m.leave(4)
	m.playUntil(90)
	m.expectReport("hc-lost, minute 0: HC left the game; its 40 units fell to the server. The HC has not come back.")
	got := ""
	for _, hc := range m.report().HCs {
		got += fmt.Sprintf("%s: %d to %d fps, %d lost. ", hc.Label(), *hc.FPSMin, *hc.FPSMedian, hc.Losses)
	}
	if want := "HC: 45 to 45 fps, 1 lost. HC (2): 20 to 20 fps, 0 lost. HC-2: 46 to 46 fps, 0 lost. HC-10: 46 to 46 fps, 0 lost. "; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	samples := get[api.History](m.node, "/v1/history").Samples
	for _, reading := range samples[len(samples)-1].HCs {
		if reading.Name == "HC" && (reading.Twin != 2 || reading.FPS != 20) {
			t.Errorf("the one that stayed is %+v", reading)
		}
	}
}

func TestAReportNamesAFailedCheckAndWhatStaysOff(t *testing.T) {
	t.Parallel()
	m := start(t).begin("m1", "A")
	m.facts = `["checks",[["echo","passed"],["marks","failed","a mark did not arrive, so no group is taken over"]]],["placing",["town"]]`
	m.playUntil(20)
	m.expectReport("check-failed, minute 0: The scripts' check marks has failed: a mark did not arrive, so no group is taken over. That has not ended.")
	const want = "The check marks failed: a mark did not arrive, so no group is taken over. 1 of 2 checks passed. Kinds of work that hcd placed: town."
	if got := fmt.Sprint(m.report().Page(time.UTC).Sections); !strings.Contains(got, want) {
		t.Error(got)
	}
}

func TestNoTroubleIsClaimedOnlyForTheTimeThatWasWatched(t *testing.T) {
	t.Parallel()
	m := start(t).begin("m1", "A")
	m.playUntil(30)
	m.stop()
	m.clock.Advance(10 * time.Minute)
	m.run()
	m.playUntil(60)
	if got := m.report().Page(time.UTC); len(got.Findings) == 0 && !strings.Contains(got.Outcome, "it has no figures for") {
		t.Errorf("%+v", got)
	}
	if week := get[report.WeekSummary](m.node, "/v1/week"); week.WorkingSeconds == 0 || week.WorkingSeconds > 180 {
		t.Errorf("everything worked for %d s", week.WorkingSeconds)
	}
}

func TestAMatchThatEndsIsListedSoAtOnce(t *testing.T) {
	t.Parallel()
	m := start(t).begin("m1", "A")
	m.playUntil(5)
	m.expect([]exchange{{"GET /v1/matches", "", 200, `"state":"running"`}})
	m.game.Call(`["end","m1","WEST"]`)
	m.expect([]exchange{
		{"GET /v1/matches", "", 200, `"state":"ended","result":"WEST"`},
		{"GET /v1/timeline", "", 200, `"state":"ended"`},
	})
}
