package rpt_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"hcd/internal/report"
	"hcd/registry"
)

func header(program, date string) string {
	return fmt.Sprintf("\n=====\n== C:\\Arma\\%s\n=====\nExe timestamp: 2029/01/01 01:02:03\nCurrent time:  %s\n\nVersion 1.63.131129\n", program, date)
}

func oa(date string) string { return header("arma2oaserver.exe", date) }

// fault is a script error as the engine writes it. place may be empty.
func fault(message, place string) string {
	text := "Error in expression <_a = 1;\n\n_b = _c>\n  Error position: <_c\n};>\n  Error " + message + "\n"
	if place != "" {
		text += "File " + place + "\n"
	}
	return text
}

const crash = `=======================================================
-------------------------------------------------------
Exception code: C0000005 ACCESS_VIOLATION at 1BD2262B
graphics:  No
Version 1.63.131129
Fault address:  1BD2262B 01:0002162B C:\Users\Kim\Arma\@mod\HiveExt.dll
file:     Trial (__cur_mp)
`

// brief puts the runs in a few words, one a line.
func brief(runs []report.Run) (text string) {
	for _, run := range runs {
		if !run.Started.IsZero() {
			text += run.Started.Format("01-02 15:04 ")
		}
		text += run.Version
		if run.Remnant {
			text += "remnant"
		}
		if run.Crash != nil {
			text += fmt.Sprint(" ", *run.Crash)
		}
		if run.FPS != nil {
			text += fmt.Sprint(" fps", *run.FPS)
		}
		text += fmt.Sprintln(" matches", run.Matches)
	}
	return text
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachRunIsGivenWithItsCrash(t *testing.T) {
	got := readLogs(t, " 9:00:00 \"SERVER FPS: 20  PLAYERS: 1\"\n"+
		oa("2030/01/01 10:00:00")+"10:01:00 \"SERVER FPS: 51  PLAYERS: 1\"\n10:04:00 \"SERVER FPS: 33  PLAYERS: 2\"\n"+crash+
		oa("2030/01/01 11:00:00")+
		oa("2030/01/01 12:00:00")+"Exception code: C00000FD STACK_OVERFLOW at 0080761E\n")
	same(t, brief(got.Runs), `remnant fps{20 09:00 20 1} matches [1]
01-01 10:00 1.63.131129 {C0000005 1BD2262B HiveExt.dll} fps{33 10:04 51 2} matches [2]
01-01 11:00 1.63.131129 matches []
01-01 12:00 1.63.131129 {C00000FD 0080761E } matches []
`)
	same(t, findings(got.Matches[1]), "server-crash 4: The server crashed in HiveExt.dll with the code C0000005 (an access violation), at 1BD2262B.\n")
}

func TestScriptErrorsAreGroupedAndTheNewComeFirst(t *testing.T) {
	old := func(mission string) string { return fault("Missing )", `mpmissions\`+mission+`\a.sqf, line 244`) }
	got := readLogs(t,
		oa("2030/01/01 10:00:00")+start+strings.Repeat(old("v20300101.Utes"), 4)+"File config.cpp, line 3: '/CfgX.y': Missing ';'\n",
		"10:59:00 Host identity created.\n", // a console log has no errors to compare with
		oa("2030/01/01 11:00:00")+strings.Repeat(old("v2.Utes"), 3)+fault("Zero divisor", `x\b.sqf..., line 60`)+strings.Repeat(fault("Missing ;", ""), 2))
	same(t, got.Runs[0].ScriptErrors, []registry.ScriptError{{File: `mpmissions\v20300101.Utes\a.sqf`, Line: 244, Text: "Missing )", Count: 4}})
	same(t, got.Runs[0].Notes, []string{"Not counted: 1 line about faults in config files."})
	same(t, findings(got.Matches[0]), `script-error 0: Script error in mpmissions\v20300101.Utes\a.sqf, line 244, 4 times: Missing ).`+"\n")
	same(t, got.Runs[2].ScriptErrors, []registry.ScriptError{
		{Text: "Missing ;", Count: 2, New: true},
		{File: `x\b.sqf`, Line: 60, Text: "Zero divisor", Count: 1, New: true},
		{File: `mpmissions\v2.Utes\a.sqf`, Line: 244, Text: "Missing )", Count: 3},
	})
}

func TestErrorsPastTheListAreSaid(t *testing.T) {
	var log strings.Builder
	for line := range 503 {
		log.WriteString(fault("Missing ;", fmt.Sprint("a.sqf, line ", line)))
	}
	run := readLogs(t, banner+log.String()).Runs[0]
	same(t, len(run.ScriptErrors), 500)
	same(t, run.Notes, []string{"Not counted: 3 more script errors after the first 500 places."})
	same(t, run.Page(1, time.UTC).Outcome, "And 480 more script errors, less often. `hcd report --json` lists them.")
}

func TestEachDialectGivesItsFigures(t *testing.T) {
	for lines, want := range map[string]string{
		"Server load: FPS 48, memory used: 2335 MB, NG:0, G:44, Players: 72 (L:3, R:0, B:0, G:69, D:0)": "server 48, ai , players 72",
		`"SERVER FPS: 52  PLAYERS: 1"`:                            "server 52, ai , players 1",
		`"[ASU] Perf-profiling : FPS=48.6 nbPlayers=3 nbAIs=120"`: "server 49, ai 120, players 3",
		"2030-01-01 18:00:00:611 | Antistasi | Info | File=A3A_fnc_logPerformance |  ServerFPS=113.475 Players=7 DeadUnits=49 AllUnits=176":      "server 113, ai 176, players 7",
		"2030-01-01 18:00:00:611 | Antistasi | Info | File: A3A_fnc_logPerformance |  ServerFPS:6.16, Players:3, DeadUnits:22, AllUnits:24, A:0": "server 6, ai 24, players 3",
		"[KPLIB] [STATS] Server - FPS: 40.2 - Local groups: 5 - Local units: 1\n[KPLIB] [STATS] HC1 - FPS: 45.07 - Local groups: 5 - Local units: 19\n" +
			"[KPLIB] [STATS] HC1 fan - FPS: 9 - Local groups: 1 - Local units: 1\n[KPLIB] [STATS] Server - FPS: 1 - FPS: 80 - Local groups: 1 - Local units: 1": "server 40, ai , players , HC1 45 19",
		`"Server: 47.2 fps, 3 local groups, 9 local units|| HC1: 45 fps, 5 local groups, 19 local units"`: "server 47, ai , players , HC1 45 19",
		`"[ZHC];Server;47.2;3;9;HC1;45;5;19;"`: "server 47, ai , players , HC1 45 19",
	} {
		r := read(t, "18:00:00 "+lines+"\n")[0]
		got := fmt.Sprintf("server %d, ai %s, players %s", *r.Server.FPSMin, report.Cell(r.AIPeak), report.Cell(r.PlayersPeak))
		for _, hc := range r.HCs {
			got += fmt.Sprint(", ", hc.Name, " ", *hc.FPSMin, " ", *hc.UnitsPeak)
		}
		same(t, got+findings(r), want)
	}
}

func TestAnHCThatReportsSeldomIsLostOnlyWhenItStops(t *testing.T) {
	log := func(minutes, hcUntil int) (text string) {
		for minute := 0; minute <= minutes; minute++ {
			text += fmt.Sprintf("18:%02d:00 [KPLIB] [STATS] Server - FPS: 40 - Local groups: 5 - Local units: 1\n", minute)
			if minute%5 == 0 && minute <= hcUntil {
				text += fmt.Sprintf("18:%02d:30 [KPLIB] [STATS] HC1 - FPS: 45 - Local groups: 5 - Local units: 19\n", minute)
			}
		}
		return text
	}
	same(t, findings(read(t, log(4, 4))[0]), "")
	same(t, findings(read(t, log(59, 59))[0]), "")
	same(t, findings(read(t, log(59, 20))[0]), "hc-lost 25: HC1 stopped reporting while it held 19 units. The HC has not come back.\n")
}

func TestAConsoleLogIsOneMatchAcrossMidnight(t *testing.T) {
	var log strings.Builder
	log.WriteString("\uFEFF18:47:55 Game Port: 5040, Steam Query Port: 5041\n18:47:55 Mission Trial.Altis read from bank.\n18:48:00 Game started.\n")
	for minute := 18*60 + 49; minute <= 34*60+48; minute++ {
		fps := 40
		if minute == 22*60+20 {
			fps = 0
		}
		fmt.Fprintf(&log, "%2d:%02d:00 Server load: FPS %d, memory used: 2335 MB, Players: 72 (L:3)\n", minute/60%24, minute%60, fps)
	}
	got := readLogs(t, log.String())
	same(t, brief(got.Runs), " fps{0 22:20 40 960} matches [1]\n")
	match := got.Matches[0]
	same(t, fmt.Sprint(match.Mission, " ", *match.Minutes), "Trial.Altis 960")
	same(t, match.Page(time.UTC).Findings, []report.Line{{When: "22:20, minute 212", Text: "The server was slow at one reading, down to 0 fps."}})
}

func TestAMatchBeginsWhereTheLogSaysSo(t *testing.T) {
	const boot = "Host identity created.\n9:00:01 Game Port: 2302, Steam Query Port: 2303\n"
	const arma3 = "9:01:00 Starting mission:\n9:01:00  Mission file: Trial (__cur_mp)\n9:01:00  Mission world: Altis\n"
	for log, want := range map[string]string{
		header("arma3server_x64.exe", "2030/01/01 09:00:00") + arma3 + "9:31:00 x y\n" + strings.ReplaceAll(arma3, "9:01", "9:32"): "1 run: Trial Altis stopped, Trial Altis starting, ",
		// A server for Linux prints both logs as one.
		"9:00:00 " + boot + arma3 + "9:01:09 Game started.\n9:40:00 Game finished.\n":                                         "1 run: Trial Altis ended, ",
		"9:00:00 " + boot + "9:01:00 Задание Проба считывается из папки.\n9:02:00 Игра начата.\n9:09:00 x y\n9:10:00 " + boot: "2 run: Проба  stopped, ",
	} {
		all := readLogs(t, log)
		got := fmt.Sprint(len(all.Runs), " run: ")
		for _, match := range all.Matches {
			got += fmt.Sprint(match.Mission, " ", match.World, " ", match.State, ", ")
		}
		same(t, got, want)
	}
}

func TestAStampAfterALongSilenceIsTheNextDays(t *testing.T) {
	stamped := func(stamp string) string {
		return stamp + ` "MISSINIT: missionName=Trial, worldName=Utes, isServer=true"` + "\n"
	}
	matches := read(t, oa("2030/01/01 19:00:00")+stamped("19:05:00")+"20:00:00 the last line\n"+stamped("18:30:00"))
	same(t, matches[1].Started.Format(time.DateTime), "2030-01-02 18:30:00")
}

func TestAnExtractHasNoFindingThatItDoesNotCarry(t *testing.T) {
	r := read(t, "WASPSTAT|v1|3|ROUNDEND|WEST|2580|Chernarus\nWASPSCALE|v2|7|players=4|AI_TOT=155|groups=40|fps=38|hc_fps=45\n")[0]
	same(t, fmt.Sprint(r.State, " ", *r.Minutes, " ", *r.Server.FPSMin, findings(r)), "ended 43 38")
	same(t, r.Notes[1], "The match had HCs, but the log lacks their own lines, so they cannot be judged.")
}

func TestAResultIsTheWinnerOrNone(t *testing.T) {
	const announced, roundEnd = "\"MATCH|v1|START|world=Utes\"\n", "\"WASPSTAT|v1|8|ROUNDEND|EAST|1790|Utes\"\n"
	for lines, want := range map[string]string{
		roundEnd:             "ended ",
		announced + roundEnd: "ended EAST",
		roundEnd + "\"MATCH|v1|END|winner=WEST|durationSec=1790\"\n": "ended WEST",
	} {
		r := read(t, start+lines)[0]
		same(t, fmt.Sprint(r.State, " ", r.Result), want)
	}
}

func inUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	return encoded
}

func TestWhatIsNotReadIsSaid(t *testing.T) {
	for name, c := range map[string]struct{ log, want string }{
		"UTF-16 after plain text": {banner + inUTF16(several), "in another encoding"},
		"plain text after UTF-16": {inUTF16(banner) + several, "If logs were joined"},
		"an HC's run":             {banner + header("arma2oa.exe -client", "2030/01/02 10:00:00") + crash, "1 run, of an HC or a player"},
	} {
		got := readLogs(t, c.log)
		if len(got.Runs) != 1 || got.Runs[0].Crash != nil || !strings.Contains(fmt.Sprint(got.Notes), c.want) {
			t.Errorf("%s: %s%v", name, brief(got.Runs), got.Notes)
		}
	}
}

func TestNoSecretOfALogIsInAReport(t *testing.T) {
	for _, secret := range []string{"hunter2-of-the-server", "203.0.113.7", "2001:db8:0:1::7", "76561190000000001", "9182736", "0123456789abcdef0123456789abcdef"} {
		log := header("arma2oaserver.exe -password=hunter2-of-the-server -ip=203.0.113.7", "2030/01/01 10:00:00") + strings.ReplaceAll(
			`"MISSINIT: missionName=a @, worldName=b @, isServer=true"
"MATCH|v1|START|world=@"
"HCSIDE|v1|preseat|name=seated @|engineSide=WEST"
"HCSIDE|v1|connect|uid=@|owner=4"
Server error: Player without identity "gone @" (id 5)
"HCSIDE|v1|disconnect|uid=@|owner=5"
"HCSTAT|v1|@|fps=4|units=9|groups=1|t=1"
"HCSTAT|v1|HC-2:8|fps=4|units=9|groups=1|who=@|t=2"
"[ZHC];@;47.2;3;9;"
"MATCH|v1|END|winner=@|durationSec=900"
`+fault("Undefined variable in expression: p_@", `users\@\a.sqf, line 1`)+strings.Replace(crash, "HiveExt", "@", 1), "@", secret)
		var all heard
		if err := newReader(&all).Read("a.rpt", strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
		shown, _ := json.Marshal(all.Reports)
		output := bytes.NewBuffer(shown)
		html := report.HTML{Zone: time.UTC}
		html.Add(all.recordings[0], all.Matches[0])
		html.AddRun(all.Runs[0].Page(1, time.UTC))
		if err := html.Write(output); err != nil {
			t.Fatal(err)
		}
		if text := output.String(); strings.Contains(text, secret[:len(secret)-2]) || !strings.Contains(text, "(hidden)") {
			t.Errorf("%s is shown: %s", secret, shown)
		}
	}
}
