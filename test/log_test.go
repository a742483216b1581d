package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/report"
	"hcd/internal/testkit"
)

func serverLog(day, rest string) string {
	return "== arma2oaserver.exe -password=SECRET-word\r\nCurrent time:  2030/01/" + day + " 10:00:00\r\n" +
		"10:01:00 \"SERVER FPS: 40  PLAYERS: 1\"\r\n10:04:00 \"SERVER FPS: 30  PLAYERS: 1\"\r\n" + rest
}

func TestSeveralLogsBeginWithASummary(t *testing.T) {
	t.Parallel()
	folder, page := t.TempDir(), filepath.Join(t.TempDir(), "report.html")
	for name, text := range map[string]string{
		"z.RPT": "Exception code: C00000FD\r\n" + serverLog("01", "Exception code: C0000005 ACCESS_VIOLATION at 0080761E\r\n"),
		"a.RPT": serverLog("02", "Error in expression <x>\r\nError position: <x>\r\nError Bad <b>SECRET-word\r\nFile a.sqf, line 7\r\n"),
		"a.bin": "something else",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(arguments ...string) string {
		output, err := withoutAgent(t, append([]string{"report", folder, "--http", testkit.FreeAddress(t)}, arguments...)...)
		if err != nil || strings.Contains(output, "SECRET") {
			t.Fatalf("%v: %s", err, output)
		}
		return output
	}

	text := run("--html", page)
	if !strings.HasPrefix(text, "== Summary\nFrom 2030-01-01 10:00 to 2030-01-02 10:04. Matches: 2. Crashes of the server: 1.") {
		t.Error(text)
	}
	html, _ := os.ReadFile(page)
	for _, shown := range []string{text, string(html)} {
		mustSay(t, shown, "Summary", "a.bin", "Before the first run in z.RPT", "a stack overflow", "Run 1, in z.RPT", "Run 2, in a.RPT",
			"New script error in a.sqf, line 7, once", "It had 1 script error.", "30 to 40 fps")
	}
	mustSay(t, string(html), "Bad &lt;b&gt;(hidden)")

	var all report.Reports
	if err := json.Unmarshal([]byte(run("--json")), &all); err != nil {
		t.Fatal(err)
	}
	if len(all.Runs) != 2 || len(all.Remnants) != 1 || len(all.Summary.NewScriptErrors) != 1 || len(all.Notes) != 2 ||
		all.Matches[0].Findings[0].Kind != report.ServerCrash || all.Matches[1].Findings[0].Kind != report.ScriptError {
		t.Errorf("%+v", all)
	}
}
