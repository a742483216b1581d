package rpt_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"hcd/internal/history"
	"hcd/internal/report"
	"hcd/internal/report/rpt"
)

func newReader(listener rpt.Listener) *rpt.Reader {
	return rpt.NewReader(rpt.Limits{ServerFPS: 15, HCFPS: 12, SideGroups: 135}, listener)
}

const (
	banner = "\n=====\n== C:\\Arma\\arma2oaserver.exe\n=====\nCurrent time:  2030/01/01 23:40:00\n\nVersion 1.64.144629\n"
	start  = `[9,120.5,0,"XEH: PreInit Started. v1. MISSINIT: missionName=Trial, worldName=Utes, isMultiplayer=true, isServer=true"]
"MISSINIT: missionName=Trial, the second, worldName=Utes, isMultiplayer=true, isServer=true, isDedicated=true"
`
)

// script makes up the log of a match. Every HC reports 45 fps and 100 units, and the server 40 fps, unless trouble says otherwise.
type script struct {
	minutes int
	hcs     []string
	// nameless leaves the names out of the reports, as older missions do.
	nameless bool
	trouble  func(*play)
}

// play is one minute of a script.
type play struct {
	strings.Builder
	minute, serverFPS int
	hcs               []*hc
	connections       int
}

type hc struct {
	name            string
	connection, fps int
	quiet           bool
}

func (p *play) say(format string, values ...any) { fmt.Fprintf(p, `"`+format+"\"\n", values...) }

func (p *play) connect(i int) {
	p.connections++
	h := p.hcs[i]
	h.connection, h.quiet = p.connections, false
	p.say(`HCSIDE|v1|preseat|name="%s"|engineSide=WEST`, h.name)
	p.say(`HCSIDE|v1|connect|uid=%d|owner=%d|side=CIV`, 100+i, 3+h.connection)
}

func (p *play) disconnect(i int) {
	p.hcs[i].quiet = true
	p.say(`HCSIDE|v1|disconnect|uid=%d|owner=%d|removed=C 1-1-A`, 100+i, 9000+p.hcs[i].connection)
}

func (s script) String() string {
	p := &play{serverFPS: 40}
	p.WriteString(start)
	for ; p.minute <= s.minutes; p.minute++ {
		p.say("SCORE|v1|west=0|east=0|t=%d", p.minute)
		if s.trouble != nil {
			s.trouble(p)
		}
		for i, name := range s.hcs {
			if p.minute == 0 {
				p.hcs = append(p.hcs, &hc{name: name, fps: 45})
				p.connect(i)
			}
			if h, who := p.hcs[i], `|who="`+name+`"`; !h.quiet {
				if s.nameless {
					who = ""
				}
				p.say("HCSTAT|v1|HC-2:%d|fps=%d|units=100|groups=9%s|t=%d", h.connection, h.fps, who, p.minute)
			}
		}
		if p.minute%5 == 0 {
			p.say("SRVPERF|v1|%d|fps=%d|units=230|groups=50|veh=9", p.minute, p.serverFPS)
		}
	}
	return p.String()
}

// heard is all that a Reader has told.
type heard struct {
	report.Reports
	recordings []history.Recording
}

func (h *heard) AddRun(run report.Run) { h.Runs = append(h.Runs, run) }
func (h *heard) AddNote(note string)   { h.Notes = append(h.Notes, note) }

func (h *heard) AddMatch(recording history.Recording) {
	h.recordings = append(h.recordings, recording)
	h.Matches = append(h.Matches, report.New(recording))
}

// readLogs reads logs one after another.
func readLogs(t testing.TB, logs ...string) report.Reports {
	t.Helper()
	var all heard
	reader := newReader(&all)
	for _, log := range logs {
		if err := reader.Read("a.rpt", strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
	}
	return all.Reports
}

func read(t testing.TB, log string) []report.Report {
	t.Helper()
	return readLogs(t, log).Matches
}

func findings(r report.Report) (text string) {
	for _, f := range r.Findings {
		text += fmt.Sprintf("%s %d: %s\n", f.Kind, f.Minute, f.Text)
	}
	return text
}

func at(troubles map[int]func(*play)) func(*play) {
	return func(p *play) {
		if trouble := troubles[p.minute]; trouble != nil {
			trouble(p)
		}
	}
}

var two = []string{"A", "B"}

func TestEachTroubleIsFoundInItsMinute(t *testing.T) {
	type troubles = map[int]func(*play)
	for name, c := range map[string]struct {
		troubles troubles
		want     string
	}{
		"healthy":          {nil, ""},
		"a missing report": {troubles{9: func(p *play) { p.hcs[0].quiet = true }, 10: func(p *play) { p.hcs[0].quiet = false }}, ""},
		"a crash": {
			troubles{18: func(p *play) { p.disconnect(1); p.serverFPS = 17 }, 31: func(p *play) { p.connect(1); p.serverFPS = 40 }},
			"hc-lost 18: B left the game; its 100 units fell to the server, whose fps went from 40 to 17 until minute 30. The HC was back in minute 31.\n",
		},
		"a quick return": {
			troubles{18: func(p *play) { p.disconnect(0); p.connect(0) }},
			"hc-lost 18: A left the game; its 100 units fell to the server. The HC was back in minute 18.\n",
		},
		"a crash in the last line": {
			troubles{40: func(p *play) { p.disconnect(0); p.hcs[1].quiet = true }},
			"hc-lost 40: A left the game; its 100 units fell to the server. The HC has not come back.\n",
		},
		"a freeze": {
			troubles{20: func(p *play) { p.hcs[1].quiet = true }},
			"hc-lost 20: B stopped reporting while it held 100 units. The HC has not come back.\n",
		},
		"a freeze that ends": {
			troubles{20: func(p *play) { p.hcs[1].quiet = true }, 26: func(p *play) { p.hcs[1].quiet = false }},
			"hc-silent 20: B was silent for 6 min, and then reported again. It held 100 units.\n",
		},
		"a freeze, and a crash of the other": {
			troubles{10: func(p *play) { p.hcs[0].quiet = true }, 20: func(p *play) { p.disconnect(1) }, 25: func(p *play) { p.disconnect(0) }},
			"hc-lost 10: A fell silent, and left the game after 15 min; its 100 units fell to the server. The HC has not come back.\n" +
				"hc-lost 20: B left the game; its 100 units fell to the server. The HC has not come back.\n",
		},
		"slow games": {
			troubles{7: func(p *play) { p.hcs[0].fps = 8 }, 11: func(p *play) { p.hcs[0].fps = 45 }, 24: func(p *play) { p.serverFPS = 9 }, 31: func(p *play) { p.serverFPS = 40 }},
			"server-slow 25: The server was slow until minute 30, down to 9 fps. The match had up to 230 AI.\n" +
				"hc-slow 7: A was slow until minute 10, down to 8 fps. It held up to 100 units.\n",
		},
		"too many groups": {
			troubles{15: func(p *play) { p.say("GRPBUDGET|v1|15|west=141|east=20|guer=9|cap=144") }},
			"group-cap 15: One side had up to 141 groups at one reading. At its limit the engine makes no more.\n",
		},
		"all leave after the end": {troubles{30: func(p *play) {
			p.say("WASPSTAT|v1|8|ROUNDEND|EAST|1790|Utes")
			p.disconnect(0)
			p.disconnect(1)
			p.serverFPS = 3
		}}, ""},
	} {
		for _, nameless := range []bool{false, true} {
			if got := findings(read(t, script{40, two, nameless, at(c.troubles)}.String())[0]); got != c.want {
				t.Errorf("%s, nameless %v:\n%s\nwant\n%s", name, nameless, got, c.want)
			}
		}
	}
}

func TestAnHCThatTheLogDoesNotIdentifyIsNotGuessed(t *testing.T) {
	log := start + `"HCSIDE|v1|preseat|name="A"|engineSide=WEST"
"HCSIDE|v1|preseat|name="B"|engineSide=WEST"
"HCSTAT|v1|HC-2:7|fps=44|units=9|groups=1|t=1"
"HCSTAT|v1|HC-2:8|fps=44|units=9|groups=1|t=1"
"HCSIDE|v1|disconnect|uid=|owner=77|removed=C 1-1-A"
`
	r := read(t, log)[0]
	if got := fmt.Sprint(r.HCs[0].Name, r.HCs[1].Name, len(r.HCs), findings(r)); got != "HC-2:7HC-2:82hc-lost 1: An HC left the game.\n" {
		t.Error(got)
	}
}

func TestLogsThatMislead(t *testing.T) {
	stat := func(id int, who string, from, until int) (lines []string) {
		for minute := from; minute <= until; minute++ {
			lines = append(lines, fmt.Sprintf("%03d HCSTAT|v1|HC-2:%d|fps=44|units=9|groups=1%s|t=%[1]d", minute, id, who))
		}
		return lines
	}
	seats := []string{"000 A HCSIDE|v1|preseat|name=A|engineSide=WEST", "000 B HCSIDE|v1|preseat|name=B|engineSide=WEST", "000 C HCSIDE|v1|connect|uid=1|owner=4"}
	const leaves = "005 Z HCSIDE|v1|disconnect|uid=1|owner=77|removed=C"
	for want, lines := range map[string][]string{
		"1: A B hc-lost 5: B left the game; its 9 units fell to the server. The HC was back in minute 8.\n": slices.Concat(
			seats, stat(1, "", 0, 12), stat(2, "", 0, 5), stat(3, "", 8, 12), []string{leaves, "007 Z HCSIDE|v1|preseat|name=B|engineSide=WEST"}),
		"1: HC-2:1 HC-2:2 ": slices.Concat(seats, stat(1, "", 0, 12), stat(2, "", 0, 5), stat(3, "", 6, 12)),
		"1: B C hc-lost 5: B left the game; its 9 units fell to the server. The HC has not come back.\n": slices.Concat(
			stat(1, "|who=B", 0, 5), stat(1, "|who=C", 8, 12), []string{leaves}),
		"1: A B hc-silent 0: B joined, but never reported.\n": slices.Concat(seats, stat(1, "|who=A", 0, 12)),
		"1: A ": slices.Concat(seats[2:], stat(1, "|who=A", 0, 12),
			[]string{"000 SRVPERF|v1|0|fps=3|units=9", "004 SRVPERF|v1|5000|fps=40|units=9", "005 Z HCSIDE|v1|disconnect|uid=2|owner=78|removed=C"}),
		"2: D ": slices.Concat(stat(1, "|who=D", 0, 2), []string{"000 A MATCH|v1|START|world=Utes", "003 MATCH|v1|START|world=Zargabad"}),
	} {
		slices.Sort(lines) // by the minute that each starts with
		reports := read(t, start+regexp.MustCompile(`(?m)^\d+ (. )?`).ReplaceAllString(strings.Join(lines, "\n")+"\n", ""))
		got := fmt.Sprint(len(reports), ": ")
		for _, hc := range reports[0].HCs {
			got += hc.Name + " "
		}
		if got += findings(reports[0]); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

var several = banner + start +
	script{152, []string{"Zoë"}, false, at(map[int]func(*play){
		88: func(p *play) { p.disconnect(0) }, 152: func(p *play) { p.say("MATCH|v1|END|winner=WEST|durationSec=9120|world=Utes") },
	})}.String() +
	script{minutes: 12}.String() + banner + script{minutes: 7, hcs: two}.String() + start

func TestEveryMatchOfEveryRunIsGiven(t *testing.T) {
	var got []string
	for _, r := range read(t, several) {
		got = append(got, fmt.Sprint(r.ID, " ", r.State, " ", report.Cell(r.Minutes), " ", r.Result, " ", len(r.HCs), " ", r.Summary().Findings))
	}
	if diff := cmp.Diff([]string{"1 restarted   0 0", "2 ended 152 WEST 1 1", "3 stopped 12  0 0", "4 stopped 7  2 0", "5 starting   0 0"}, got); diff != "" {
		t.Error(diff)
	}
	text, _ := json.Marshal(read(t, start)[0])
	if want := `{"id":"1","world":"Utes","state":"starting","mission":"Trial, the second","findings":[],"hcs":[]}`; string(text) != want {
		t.Errorf("a match that is still starting has %s", text)
	}
}

func TestALogReadsTheSameHoweverItWasSaved(t *testing.T) {
	encoded := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(several, "\n", "\r\n"))
		return text
	}
	stamped := func(stamp string) string {
		return regexp.MustCompile(`(?m)^(["\[])`).ReplaceAllString(several, stamp+"$1")
	}
	withoutTimes := func(log string) string {
		text, _ := json.Marshal(read(t, log))
		return regexp.MustCompile(`"(time|started)":"[^"]*",`).ReplaceAllString(string(text), "")
	}
	want := withoutTimes(several)
	for name, log := range map[string]string{
		"CRLF": strings.ReplaceAll(several, "\n", "\r\n"), "CR": strings.ReplaceAll(several, "\n", "\r"), "CR CR LF": strings.ReplaceAll(several, "\n", "\r\r\n"),
		"UTF-8 with a mark": "\uFEFF" + several, "UTF-16": encoded(unicode.LittleEndian), "UTF-16, big-endian": encoded(unicode.BigEndian),
		"ANSI":   strings.ReplaceAll(several, "ë", "\xeb"),
		"stamps": stamped(" 9:05:01 "), "stamps with dates": stamped("2030/01/02, 09:05:01 "), "stamps with fractions": stamped("09:05:01.250 "),
		"no quotes":          regexp.MustCompile(`(?m)^"(.*)"$`).ReplaceAllString(several, "$1"),
		"no last line end":   strings.TrimSpace(several),
		"zeros from a crash": strings.ReplaceAll(several, `"MISSINIT`, "\x00\x00\"MISSINIT"),
		"a very long line":   strings.Repeat("x", 64<<10) + start[strings.Index(start, "\n")+1:] + several,
	} {
		if got := withoutTimes(log); got != want {
			t.Errorf("%s: %s", name, cmp.Diff(want, got))
		}
	}
}

func TestStampsGiveTheTimeOfDayPastMidnight(t *testing.T) {
	r := read(t, banner+`23:50:00 "MISSINIT: missionName=Trial, worldName=Utes, isServer=true"
 0:10:02 "SRVPERF|v1|20|fps=9|units=230"
`)[0]
	if got := r.Started.Format(time.DateTime) + " " + r.Findings[0].Time.Format(time.DateTime); got != "2030-01-01 23:50:00 2030-01-02 00:10:02" {
		t.Error(got)
	}
	if r = read(t, banner+start)[0]; r.Started.Format(time.DateTime) != "2030-01-01 23:42:00" {
		t.Errorf("without stamps, the match began at %v", r.Started)
	}
}

func TestALogThatIsCutAnywhereInventsNoFigure(t *testing.T) {
	log := script{minutes: 5, hcs: two}.String()
	for end := len(start); end <= len(log); end++ {
		for _, rest := range []string{"", banner} {
			r := read(t, log[:end]+rest)[0]
			for _, hc := range r.HCs {
				if hc.FPSMin != nil && (*hc.FPSMin != 45 || *hc.UnitsPeak != 100) || len(hc.Name) != 1 {
					t.Fatalf("cut at %q: %+v", log[end-20:end], hc)
				}
			}
			if r.Server != nil && (*r.Server.FPSMin != 40 || *r.AIPeak != 230) || len(r.Findings) > 0 {
				t.Fatalf("cut at %q: %+v", log[end-20:end], r)
			}
		}
	}
}

func TestNamesChangeNothing(t *testing.T) {
	for _, name := range []string{
		`x|fps=1|units=999|t=900`, `"MISSINIT: missionName=a, worldName=b`, `MATCH|v1|END|winner=EAST`, `a|engineSide=b|who=c`, `Current time:  2001/01/01 00:00:00`, `<b>=1+1</b>`, "\x1b[2J",
	} {
		noise := func(p *play) {
			p.say("PLAYERSTAT|v1|name=%s", name)
			fmt.Fprintf(p, "Server error: Player without identity %s (id 5)\nClient: %[1]s connected\n", name)
		}
		reports := read(t, script{10, []string{"<" + name + ">"}, false, noise}.String())
		if r := reports[0]; len(reports) != 1 || *r.Minutes != 10 || len(r.Findings) > 0 || len(r.HCs) != 1 || *r.HCs[0].FPSMin != 45 ||
			r.HCs[0].Name != "<"+strings.Trim(name, "\x1b")+">" {
			t.Errorf("%q: %d matches, the first %+v", name, len(reports), r)
		}
	}
}

func TestAFileWithoutARunIsNamedForWhatItIs(t *testing.T) {
	for text, want := range map[string]error{
		"":                             rpt.ErrEmpty,
		"PK\x03\x04\x00\n1":            rpt.ErrNotRPT,
		"name,fps\nA,45\n":             rpt.ErrNotRPT,
		"\x1f\x8b\x08\x00\n1\x00\x03z": rpt.ErrNotRPT,
		strings.Replace(banner, "arma2oaserver.exe", "arma3server_x64.exe -client", 1):              rpt.ErrNotServer,
		banner + strings.ReplaceAll(script{minutes: 3}.String(), "isServer=true", "isServer=false"): rpt.ErrNotServer,
	} {
		if err := newReader(&heard{}).Read("a.rpt", strings.NewReader(text)); !errors.Is(err, want) {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(banner + script{4, two, true, at(map[int]func(*play){2: func(p *play) { p.disconnect(0); p.connect(0) }})}.String()))
	f.Add([]byte("2030/01/02, 09:05:01 \"MATCH|v1|START|world=Utes\"\r\nHCDELEG|v1|5|perHC=7:1,8:2\nWASPSCALE|v2|9|AI_TOT=5|fps=3\nGRPBUDGET|v1|9|west=140\n" +
		"Server error: Player without identity A (id 5)\nHCSIDE|v1|disconnect|uid=1|owner=5\nWASPSTAT|v1|8|ROUNDEND|EAST|1790|Utes\n"))
	f.Add([]byte(oa("2030/01/01 10:00:00") + "10:01:00 Starting mission:\n" + fault("Missing ;", "a.sqf, line 1") + crash))
	f.Add([]byte("23:58:00 Game Port: 1\n23:58:01 Game started.\n23:59:00 [ZHC];Server;4;3;9;HC1;45;5;19;\n 0:20:00 Server load: FPS 4, Players: 7\n 0:21:00 Game finished.\n"))
	f.Fuzz(func(t *testing.T, log []byte) {
		html := report.HTML{Zone: time.UTC}
		var all heard
		var overview report.Overview
		_ = newReader(&all).Read("a.rpt", bytes.NewReader(log))
		for i, recording := range all.recordings {
			r := all.Matches[i]
			html.Add(recording, r)
			overview.AddMatch(recording)
			for _, finding := range r.Findings {
				if finding.Minute < 0 || finding.Minute*60 > recording.Seconds {
					t.Fatalf("%+v lies outside a match of %d s", finding, recording.Seconds)
				}
			}
		}
		for _, run := range all.Runs {
			html.AddRun(run.Page(1, time.UTC))
			overview.AddRun(run)
		}
		all.Summary = overview.Summary()
		if _, err := json.Marshal(all.Reports); err != nil {
			t.Fatal(err)
		}
		html.Week = all.Summary
		if err := html.Write(io.Discard); err != nil {
			t.Fatal(err)
		}
	})
}

func TestWorkThatTheMissionLostIsAFinding(t *testing.T) {
	log := script{minutes: 20, hcs: []string{"A"}, trouble: func(p *play) {
		switch p.minute {
		case 7, 9:
			p.say("SENDTOCLIENT|v1|DROPPED|case=delegate-townai|owner=0")
		case 12:
			p.say("AICOMSTAT|v2|EVENT|WEST|12|HCDISPATCH_REAP|id=3")
		}
	}}
	got := ""
	for _, finding := range read(t, log.String())[0].Findings {
		got += fmt.Sprintln(finding.Kind, finding.Minute, finding.Text[len(finding.Text)-3:])
	}
	if got != "work-lost 7  2.\nwork-lost 12  1.\n" {
		t.Error(got)
	}
}
