package test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/internal/report"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/historytest"
)

var playBeforeKill = flag.Duration("play-before-kill", 0, "how long TestAKillLosesUnderAMinute plays; it needs over a minute")

func printedJSON[T any](t *testing.T, p *agenttest.Process, arguments ...string) (value T) {
	t.Helper()
	if output := p.Must(append(arguments, "--json")...); json.Unmarshal([]byte(output), &value) != nil {
		t.Fatalf("hcd %v printed %s", arguments, output)
	}
	return value
}

func withoutAgent(t *testing.T, arguments ...string) (string, error) {
	output, err := exec.Command(agenttest.Program(t), arguments...).CombinedOutput()
	return string(output), err
}

func mustSay(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestAMatchIsExplainedBackedUpAndRestored(t *testing.T) {
	t.Parallel()
	node, dir := agenttest.NewProcess(t, "alpha").Start(), t.TempDir()
	node.Must("mode", "observe")
	game := testkit.Dial(t, node.Bridge)
	for _, request := range []string{
		`["roster","m1",[[4,"=1+1",true],[5,"<b>B",true]],[["world","Utes"],["players",3],["hooks",[["Send",true]]]]]`,
		`["relay","m1",2,1,41,[["s",9]]]`, `["relay","m1",4,1,46,[["a",20]]]`, `["relay","m1",5,1,44,[["b",140]]]`,
		`["observed","m1","town",[[8,4,4],[8,5,4],"bad",[6,9,4]]]`, `["observed","m0","town",[[8,4,4]]]`,
	} {
		if reply := game.Call(request); reply != `["ok"]` {
			t.Fatalf("%s got %s", request, reply)
		}
	}
	rows, err := csv.NewReader(strings.NewReader(node.Must("history", "--since", "1h", "--csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	mustSay(t, fmt.Sprint(rows), "m1 server 41 41 0 9 9 1 169 3 0]", "m1 '=1+1 46 ")
	game.Call(`["roster","m1",[[4,"=1+1",true]]]`)
	node.Must("weight", "=1+1", "2")

	page, saved := filepath.Join(dir, "report.html"), filepath.Join(dir, "saved")
	mustSay(t, node.Must("report", "now", "--html", page), "Match m1 on Utes", "<b>B left the game; its 140 units fell to the server.",
		"The mission placed 3 groups. hcd would have chosen the same for 1 (33%).", "1 group, with 6 units, to an HC that was not live", "Not ready, because only 3")
	html, _ := os.ReadFile(page)
	mustSay(t, string(html), "&lt;b&gt;B left the game", "<style>")
	mustSay(t, node.Must("events", "--since", "5m", "--kind", "gone"), "is gone")
	mustSay(t, node.Must("events", "--until", "1h"), "No events")
	node.Must("backup", saved)
	node.Must("backup", saved)
	if output, err := node.Run("backup", page); err == nil || !strings.Contains(output, "left alone") {
		t.Errorf("a backup over another file: %v, %s", err, output)
	}

	whole, _ := os.ReadFile(saved)
	cut, unused := filepath.Join(dir, "cut"), filepath.Join(dir, "unused")
	if err := os.WriteFile(cut, whole[:len(whole)-1], 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := withoutAgent(t, "restore", cut, "--data-dir", unused)
	if _, absent := os.Stat(unused); err == nil || absent == nil || !strings.Contains(output, "cut off") {
		t.Errorf("a cut backup: %v, %s", err, output)
	}
	node.Kill()
	if output, err := withoutAgent(t, "restore", saved, "--data-dir", node.DataDir); err == nil {
		t.Errorf("a restore over data: %s", output)
	}
	restored := agenttest.NewProcess(t, "bravo")
	if output, err := withoutAgent(t, "restore", saved, "--data-dir", restored.DataDir, "--name", "bravo"); err != nil {
		t.Fatal(output)
	}

	for _, p := range []*agenttest.Process{node.Start(), restored.Start()} {
		testkit.Eventually(t, p.Name+" has its events", func() bool { return strings.Contains(p.Must("events"), "is gone") })
		r := printedJSON[report.Reports](t, p, "report", "m1").Matches[0]
		got := fmt.Sprintln(r.World, *r.Server.FPSMin, r.HCs[0].Name, *r.HCs[0].UnitsPeak, r.HCs[0].Losses, r.Observe.Groups, p.Status().Settings.Weights)
		if want := "Utes 41 <b>B 140 1 3 map[=1+1:2]\n"; got != want || len(printedJSON[api.Matches](t, p, "matches").Matches) != 1 {
			t.Errorf("%s has %swant %s", p.Name, got, want)
		}
	}
}

func TestAKillLosesUnderAMinute(t *testing.T) {
	if *playBeforeKill == 0 {
		t.Skip("it plays in real time: give -play-before-kill 89s")
	}
	node := agenttest.NewProcess(t, "alpha").Start()
	game := testkit.Dial(t, node.Bridge)
	for second := range int(playBeforeKill.Seconds()) {
		game.Call(`["roster","m1",[]]`)
		game.Call(fmt.Sprintf(`["relay","m1",2,%d,41,[]]`, second+1))
		time.Sleep(time.Second)
	}
	node.Kill()
	killed := time.Now().Unix()
	samples := printedJSON[api.History](t, node.Start(), "history", "--until", fmt.Sprint(killed-1)).Samples
	if len(samples) == 0 || killed-samples[len(samples)-1].Time > 60 {
		t.Fatalf("killed at %d, it has %+v", killed, samples)
	}
	t.Logf("the last sample began %d s before the kill", killed-samples[len(samples)-1].Time)
}

func TestPicksGoOnWithoutAHistory(t *testing.T) {
	t.Parallel()
	node := agenttest.NewProcess(t, "alpha")
	if err := os.Mkdir(filepath.Join(node.DataDir, "history.db"), 0o700); err != nil {
		t.Fatal(err)
	}
	game := testkit.Dial(t, node.Start().Bridge)
	game.Call(`["roster","m1",[[4,"A",true]]]`)
	game.Call(`["relay","m1",4,1,46,[]]`)
	mustSay(t, game.Call(`["pick","m1","town","",[8]]`), `["ok",[4]]`)
	mustSay(t, fmt.Sprint(node.Status().Problems), "the history cannot be saved")
	mustSay(t, node.Must("history"), "46 fps")
	mustSay(t, node.Must("backup", filepath.Join(t.TempDir(), "saved")), "The history is not")
}

func TestALogNeedsNoAgent(t *testing.T) {
	t.Parallel()
	log, notes := filepath.Join(t.TempDir(), "server.RPT"), filepath.Join(t.TempDir(), "notes")
	for path, text := range map[string]string{
		log:   "\"MISSINIT: missionName=Trial, worldName=Utes, isServer=true\"\r\n\"HCSTAT|v1|HC-2:7|fps=8|units=90|groups=9|who=\"\x1b[2JA\"|t=4\"\r\n",
		notes: "buy milk\n",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		arguments []string
		says      string
		fails     bool
	}{
		{[]string{log}, "* minute 4: [2JA was slow at one reading, down to 8 fps.", false},
		{[]string{log, "--html", log}, "would overwrite", true},
		{[]string{notes}, "is not an RPT log", true},
		{[]string{log + ".rpt"}, "server.RPT.rpt", true},
	} {
		output, err := withoutAgent(t, append([]string{"report", "--http", testkit.FreeAddress(t)}, c.arguments...)...)
		if mustSay(t, output, c.says); c.fails != (err != nil) || strings.Contains(output, "agent") {
			t.Errorf("%v: %v, %s", c.arguments, err, output)
		}
	}
}

func TestABundleHoldsNoSecret(t *testing.T) {
	t.Parallel()
	node, dir := agenttest.NewProcess(t, "alpha"), t.TempDir()
	hook, settings := testkit.FreeAddress(t), filepath.Join(dir, "hcd.yaml")
	for name, text := range map[string]string{
		"hcd.yaml": "token: SECRET-token-0123456789\nkey_file: key\nlog: {file: hcd.log}\n" +
			"alerts: {webhook: 'http://" + hook + "/SECRET-hook', command: [notify, SECRET-argument]}\n" +
			"supervisor: {state_dir: .}\n",
		"supervisor.log": "the supervisor's line: SECRET-token-0123456789\n",
		"key":            "SECRET-key-0123456789\n",
		"hcd.log":        "an old line: SECRET-token-0123456789 SECRET-key-0123456789 http://" + hook + "/SECRET-former-hook\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	node.Flags = []string{"--config", settings}
	node.Start()
	for i, want := range [][]string{{"an old line", "the supervisor's line", `"node":"alpha"`, "delegation.slow_after"}, {"an old line", "status.json is left out"}} {
		path := filepath.Join(dir, fmt.Sprint(i, ".zip"))
		node.Must("bundle", path, "--config", settings, "--data-dir", node.DataDir)
		archive, err := zip.OpenReader(path)
		if err != nil {
			t.Fatal(err)
		}
		var all []byte
		for _, file := range archive.File {
			text, _ := fs.ReadFile(archive, file.Name)
			if all = append(all, text...); strings.Contains(string(text), "SECRET") || strings.Contains(string(text), hook) {
				t.Errorf("%s holds a secret:\n%s", file.Name, text)
			}
		}
		archive.Close()
		mustSay(t, string(all), want...)
		node.Kill()
	}
}

func TestAReportBeginsWithTheWeekAndIsWrittenDespiteAClosedPipe(t *testing.T) {
	t.Parallel()
	node := agenttest.NewProcess(t, "alpha")
	historytest.Fill(t, node.DataDir, historytest.Plan{Until: time.Now(), Matches: 4, HCs: 1})
	text := node.Start().Must("report")
	mustSay(t, text, "Everything worked for 99.8% of the 23 h 54 min", "in HiveExt.dll", "(match m4)", "\n== Match m4 on Chernarus")
	if !strings.HasPrefix(text, "== Summary") || !strings.HasPrefix(node.Must("report", "last"), "== Match m4") {
		t.Errorf("only a report that names no match begins with the week:\n%s", text)
	}

	log := filepath.Join(t.TempDir(), "server.RPT")
	must(t, os.WriteFile(log, []byte("\"MISSINIT: missionName=Trial, worldName=Utes, isServer=true\"\n"), 0o600))
	for _, arguments := range [][]string{{"report"}, {"report", "m2"}, {"report", log}, {"week"}} {
		reader, closedPipe, err := os.Pipe()
		must(t, errors.Join(err, reader.Close()))
		page := filepath.Join(t.TempDir(), "report.html")
		cmd := exec.Command(agenttest.Program(t), append(arguments, "--http", node.HTTP, "--html", page)...)
		cmd.Stdout = closedPipe
		_ = cmd.Run()
		closedPipe.Close()
		html, _ := os.ReadFile(page)
		mustSay(t, string(html), "<h2>Match ", "</html>")
	}
}

func TestABackupOutlastsDamageToTheHistory(t *testing.T) {
	t.Parallel()
	node := agenttest.NewProcess(t, "alpha").Start()
	saved := filepath.Join(t.TempDir(), "saved")
	testkit.Dial(t, node.Bridge).Call(`["roster","m1",[[4,"A",true]]]`)
	node.Must("backup", saved)
	good, _ := os.ReadFile(saved)
	node.Kill()
	must(t, os.WriteFile(filepath.Join(node.DataDir, "history.db"), bytes.Repeat([]byte("x"), 1<<16), 0o600))
	output, err := node.Start().Run("backup", saved)
	if after, _ := os.ReadFile(saved); err == nil || !bytes.Equal(after, good) {
		t.Errorf("the good backup was replaced: %s", output)
	}
	mustSay(t, output, "history.db is damaged", "give another name")
}
