package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hcd/internal/report"
	"hcd/internal/report/rpt"
	"hcd/registry"
)

// overview reads a log, and returns the summary's words and figures.
func overview(t *testing.T, log string) (string, *report.Overview) {
	t.Helper()
	var o report.Overview
	if err := rpt.NewReader(rpt.Limits{ServerFPS: 15}, &o).Read("a.RPT", strings.NewReader(log)); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(o.Summary().Page(time.Local)), &o
}

func runAt(start string) string {
	return "== arma2oaserver.exe\nCurrent time:  2030/01/" + start + ":00\n"
}

const crashLine = "Exception code: C0000005 ACCESS_VIOLATION at 0080761E\n"

func TestTheTimeFromACrashToTheNextStartIsTrouble(t *testing.T) {
	stamped := runAt("01 10:00") + "10:00:00 SERVER FPS: 40  PLAYERS: 1\n10:05:00 SERVER FPS: 40  PLAYERS: 1\n" + crashLine
	unstamped := runAt("01 10:00") + `[9,0,0,"XEH: PreInit Started. v1. MISSINIT: missionName=A, worldName=B, isMultiplayer=true, isServer=true"]` + "\n" +
		`"SRVPERF|v1|0|fps=40|units=9"` + "\n" + `"SRVPERF|v1|5|fps=40|units=9"` + "\n" + crashLine
	for _, crashed := range []string{stamped, unstamped} {
		for next, want := range map[string]string{
			runAt("01 10:20"): "Everything worked for 25% of the 20 min that there is evidence for. There was trouble for 15 min.",
			runAt("09 10:20"): "Between the crashes, no trouble was found in the 5 min",
		} {
			if got, _ := overview(t, crashed+next); !strings.Contains(got, want) || !strings.Contains(got, "2030-01-01 10:05 The server crashed") {
				t.Errorf("got %s, want %q and the crash's time", got, want)
			}
		}
	}
}

func TestTheLoadingOfAMissionIsNoWorstMinute(t *testing.T) {
	_, o := overview(t, runAt("01 10:00")+"10:02:00 SERVER FPS: 3  PLAYERS: 1\n10:05:00 SERVER FPS: 40  PLAYERS: 1\n"+runAt("02 10:00"))
	if worst := o.Summary().WorstMinutes; len(worst) != 1 || worst[0].FPS != 40 {
		t.Errorf("%+v", worst)
	}
}

func TestASummaryListsEachNewScriptErrorOnceAndTheLatestOfThousands(t *testing.T) {
	var o report.Overview
	add := func(lines ...int) {
		var run report.Run
		for _, line := range lines {
			run.ScriptErrors = append(run.ScriptErrors, registry.ScriptError{File: "a.sqf", Line: line, New: true})
		}
		o.AddRun(run)
	}
	listed := func() (lines []int) {
		for _, e := range o.Summary().NewScriptErrors {
			lines = append(lines, e.Line)
		}
		return lines
	}
	add(1)
	add(2, 3)
	add(1, 4)
	for range 2 {
		if got := fmt.Sprint(listed(), o.Notes()); got != "[4 2 3 1] []" {
			t.Errorf("got %s", got)
		}
	}
	for line := range 100_000 {
		add(line)
	}
	if got := listed(); len(got) > 6000 || got[0] != 99_999 || len(o.Notes()) != 1 {
		t.Errorf("got %d errors from line %d, and the notes %q", len(got), got[0], o.Notes())
	}
}
