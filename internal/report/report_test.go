package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/history"
	"hcd/internal/history/hindsight"
	"hcd/internal/report"
	"hcd/registry"
)

// recording makes up half an hour with two HCs, at 21:00. change may alter each sample.
func recording(change func(*history.Sample), events ...history.Event) history.Recording {
	began := time.Date(2030, 1, 1, 21, 0, 0, 0, time.UTC)
	r := history.Recording{Match: history.Match{ID: "m1", Started: began, Seconds: 1800, State: history.Ended, Result: "WEST"}, Step: history.Step}
	r.Events = append([]history.Event{event(0, registry.EventJoined, "A"), event(0, registry.EventJoined, "B")}, events...)
	for i := range r.Events {
		r.Events[i].Time = began.Add(time.Duration(r.Events[i].Age) * time.Second)
	}
	for age := 0; age < 1800; age += history.Step {
		sample := history.Sample{
			Time: began.Unix() + int64(age), Age: age, AI: 300, Server: &history.Reading{Name: "server", Units: 20, FPS: 41, FPSMean: 41},
			HCs: []history.Reading{{Name: "A", Units: 140, FPS: 46, FPSMean: 46}, {Name: "B", Units: 140, FPS: 46, FPSMean: 46}},
		}
		if change != nil {
			change(&sample)
		}
		r.Samples = append(r.Samples, sample)
	}
	return r
}

func event(age int, kind registry.EventKind, name string) history.Event {
	e := history.Event{Event: registry.Event{Kind: kind, Name: name}, Age: age}
	if kind == registry.EventGone {
		e.Units = 140
	}
	return e
}

func between(from, until int, change func(*history.Sample)) func(*history.Sample) {
	return func(s *history.Sample) {
		if from <= s.Age && s.Age < until {
			change(s)
		}
	}
}

func serverAt(fps int) func(*history.Sample) {
	return func(s *history.Sample) { s.Server.FPS, s.Server.FPSMean, s.Server.Slow = fps, fps, fps < 15 }
}

func words(r history.Recording) (text string) {
	hindsight.Complete(&r)
	page := report.New(r).Page(time.UTC)
	for _, finding := range page.Findings {
		text += finding.When + ": " + finding.Text + "\n"
	}
	return text + page.Outcome
}

func TestFindings(t *testing.T) {
	const healthy = "No trouble was found."
	with := func(r history.Recording, change func(*history.Recording)) history.Recording { change(&r); return r }
	pause := func(from, until int) func(*history.Recording) {
		return func(r *history.Recording) {
			r.Pauses = []history.Pause{{Time: r.Started.Add(time.Duration(from) * time.Second), From: from, Until: until}}
		}
	}
	restart := event(700, registry.EventGone, "A")
	restart.Units = 0
	ended := event(690, registry.EventHCEnded, "A")
	ended.Text = "A was ended: an operator asked for a restart"
	for name, c := range map[string]struct {
		history.Recording
		want string
	}{
		"a crash": {
			recording(between(250, 970, serverAt(17)), event(245, registry.EventSuspect, "B"), event(250, registry.EventGone, "B"), event(430, registry.EventJoined, "B")),
			"21:04, minute 4: B left the game; its 140 units fell to the server, whose fps went from 41 to 17 for 12 min. The HC was back after 3 min 5 s.\n",
		},
		"a fall of the fps long after is not tied to it": {
			recording(between(900, 1020, serverAt(9)), event(250, registry.EventGone, "B")),
			"21:04, minute 4: B left the game; its 140 units fell to the server. The HC did not come back.\n" +
				"21:15, minute 15: The server was slow for 2 min, down to 9 fps. The match had up to 300 AI, and the server itself up to 20.\n",
		},
		"the worst comes first": {
			recording(between(60, 180, func(s *history.Sample) { s.HCs[0].Lag, s.HCs[0].Slow = 14, true }),
				event(600, registry.EventStalled, "A"), event(900, registry.EventLive, "A"), event(1500, registry.EventSilent, "B")),
			"21:25, minute 25: B stopped reporting while it held 140 units. The HC did not come back.\n" +
				"21:10, minute 10: A reported for 5 min, but did not create the groups that it was sent.\n" +
				"21:01, minute 1: A was slow for 2 min, down to 46 fps, with its scripts up to 14 s late. It held up to 140 units.\n",
		},
		"slowness is dated from the fall, not from the verdict": {
			recording(between(235, 400, func(s *history.Sample) { serverAt(9)(s); s.Server.Slow = s.Age >= 245 })),
			"21:03, minute 3: The server was slow for 2 min 45 s, down to 9 fps. The match had up to 300 AI, and the server itself up to 20.\n",
		},
		"a late beat":               {recording(nil, event(600, registry.EventSuspect, "A"), event(602, registry.EventLive, "A")), healthy},
		"a planned restart":         {recording(nil, event(600, registry.EventDraining, "A"), restart), healthy},
		"a restart for a new match": {recording(nil, event(500, registry.EventHCRenewed, "A"), event(515, registry.EventSilent, "A"), restart, event(710, registry.EventHCBack, "A")), healthy},
		"one from which it does not come back": {
			recording(nil, event(690, registry.EventHCRenewed, "A"), restart), "21:11, minute 11: A left the game. The HC did not come back.\n",
		},
		"a crash long after one that was only announced": {
			recording(nil, event(5, registry.EventHCRenewed, "A"), restart), "21:11, minute 11: A left the game. The HC did not come back.\n",
		},
		"the supervisor saw it end": {
			recording(nil, ended, event(700, registry.EventGone, "A")),
			"21:11, minute 11: A left the game; its 140 units fell to the server. The supervisor says that A was ended: an operator asked for a restart. The HC did not come back.\n",
		},
		"after the end": {recording(nil, event(1800, registry.EventMatchEnded, ""), event(1800, registry.EventGone, "A")), healthy},
		"HCs fall silent with their server": {
			with(recording(nil, event(1799, registry.EventSuspect, "A"), event(1812, registry.EventSilent, "A"), event(1815, registry.EventSilent, "B")),
				func(r *history.Recording) { r.State = history.Stopped }),
			"No trouble was found before it stopped. A crash of the server and a restart look the same.",
		},
		"a server that hangs": {
			with(recording(nil, event(615, registry.EventSilent, "A"), event(901, registry.EventLive, "A")), pause(600, 900)),
			"21:10, minute 10: The game server was not heard for 5 min. It may have hung, or this node was stopped or cut off.\n",
		},
		"an HC that dies while the node is down": {
			with(recording(nil, event(660, registry.EventSuspect, "A"), event(675, registry.EventSilent, "A")), pause(640, 660)),
			"21:11, minute 11: A stopped reporting while it held 140 units. The HC did not come back.\n",
		},
		"a short restart of hcd": {with(recording(nil, event(603, registry.EventSilent, "A"), event(605, registry.EventLive, "A")), pause(600, 604)), healthy},
		"lost work": {
			with(recording(nil, event(300, registry.EventLapsed, "A")), func(r *history.Recording) { r.Work = []delegation.Tally{{Kind: "town", Sent: 9, Lost: 3, Resent: 2}} }),
			"21:05, minute 5: An HC did not create a group that it was sent. The match lost 3 groups in this way, and sent 2 again.\n",
		},
		"no HC": {
			with(recording(func(s *history.Sample) { s.HCs = nil }), func(r *history.Recording) { r.Events = nil }),
			"minute 0: No HC ever joined, so the server carried all the AI.\n",
		},
	} {
		if got := words(c.Recording); got != c.want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestCapacityIsWhereTheFPSStaysLow(t *testing.T) {
	r := report.New(recording(func(s *history.Sample) { s.AI = 100 + s.Age/3; serverAt(60 - s.AI/14)(s) }))
	if got, want := fmt.Sprint(r.Page(time.UTC).Sections), "kept 20 fps or more up to about 520 AI. With about 670 it usually ran at 12 fps."; !strings.Contains(got, want) {
		t.Error(got)
	}
}

func TestVerdict(t *testing.T) {
	for want, change := range map[string]func(*history.Recording){
		"same for 81 (57%). The mission sent 6 groups, with 50 units, to an HC that was not live. " +
			"Calls that timed out: peek (1). Hooks that were attached: Send. Every self-check passed.": func(*history.Recording) {},
		"Not ready, because the scripts told of no self-check": func(r *history.Recording) { r.Checks = nil },
		"Not ready, because the check echo had not passed yet": func(r *history.Recording) { r.Checks[0].State = registry.CheckWaiting },
		"Not ready, because the check echo failed":             func(r *history.Recording) { r.Checks[0].State = registry.CheckFailed },
		"Not ready, because the hook Send was not attached":    func(r *history.Recording) { r.Hooks["Send"] = false },
		"Not ready, because 9 picks timed out":                 func(r *history.Recording) { r.Timeouts["pick"] = 8 },
		"Not ready, because hcd had no HC for 70 of the 140":   func(r *history.Recording) { r.Observed.Unplaced = 70 },
		"Not ready, because only 3 groups went by":             func(r *history.Recording) { r.Observed.Groups = 3 },
		"Not ready, because the scripts told of no group":      func(r *history.Recording) { r.Observed = history.Observed{} },
		"Not ready, because C never reported":                  func(r *history.Recording) { r.Events = append(r.Events, event(9, registry.EventJoined, "C")) },
	} {
		r := recording(nil)
		r.ObserveMode, r.Observed = true, history.Observed{Groups: 140, Agreed: 81, ToUnhealthy: 6, UnitsToUnhealthy: 50}
		r.Hooks, r.Timeouts = map[string]bool{"Send": true}, map[string]int{"peek": 1}
		r.Checks = []registry.Check{{Name: "echo", State: registry.CheckPassed}}
		r.ReadyAfterGroups = 10
		change(&r)
		explained := report.New(r)
		if got := strings.Join(explained.Page(time.UTC).Sections[0].Lines, " "); !strings.Contains(got, want) || explained.Observe.Ready == strings.HasPrefix(want, "Not") {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
	if verdict := report.New(recording(nil)).Observe; verdict != nil {
		t.Errorf("a match with hcd on has the verdict %+v", verdict)
	}
}

func TestHTMLIsOneFileInWhichNamesStayText(t *testing.T) {
	const name = `"><script>alert(1)</script>`
	r := recording(func(s *history.Sample) { s.HCs[0].Name = name }, event(250, registry.EventGone, name))
	r.ID, r.World, r.Result, r.Work, r.Hooks, r.ObserveMode = name, name, name, []delegation.Tally{{Kind: name}}, map[string]bool{name: true}, true
	hindsight.Complete(&r)
	html := report.HTML{Zone: time.UTC}
	html.Add(r, report.New(r))
	var file strings.Builder
	if err := html.Write(&file); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"<script": 0, "&lt;script&gt;": 13, `data-hc="B"`: 4, "`": 0, "<code>hcd mission install</code>": 2, "<svg": 3, "<h3>Server fps against AI": 1, "href=": 0, "src=": 0, "style=": 0, "NaN": 0} {
		if got := strings.Count(file.String(), text); got != want {
			t.Errorf("%q is there %d times, not %d", text, got, want)
		}
	}
}
