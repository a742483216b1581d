package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hcd/internal/game"
	"hcd/registry"
)

func writeLog(t *testing.T, path, command, body string, written time.Time) {
	t.Helper()
	rule := strings.Repeat("=", 69)
	text := fmt.Sprintf("%s\r\n== C:\\Arma\\arma3server_x64.exe\r\n== %s\r\n%[1]s\r\nCurrent time:  2030/01/01 12:00:00\r\n%[3]s\r\n", rule, command, body)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, written, written); err != nil {
		t.Fatal(err)
	}
}

func TestTheLogOfAnHCOrAnotherServerIsNotTaken(t *testing.T) {
	dir := t.TempDir()
	now := time.Now()
	path := func(minute int) string {
		return filepath.Join(dir, fmt.Sprintf("arma3server_x64_2030-01-01_12-%02d-00.rpt", minute))
	}
	command := game.ReadCommand([]string{"arma3server_x64.exe"})
	log := serverLog{port: 2302, since: now.Add(-time.Minute)}
	writeLog(t, path(0), `"C:\Arma\arma3server_x64.exe" -port=2302`, "", now.Add(-time.Hour))
	writeLog(t, path(2), `"C:\Arma\arma3server_x64.exe" -port=2402`, "", now)
	writeLog(t, path(3), `"C:\Arma\arma3server_x64.exe" -client -port=2302`, "", now)
	log.find(command, dir)
	if log.path != "" {
		t.Fatalf("it takes %s", log.path)
	}
	writeLog(t, path(1), `"C:\Arma\arma3server_x64.exe"`, "12:00:01 Initializing Steam server - Game Port: 2302, Steam Query Port: 2315", now)
	log.find(command, dir)
	log.read()
	if log.path != path(1) || log.queryPort != 2315 {
		t.Errorf("it takes %s, with the query port %d", log.path, log.queryPort)
	}
}

func TestTheArchiveKeepsTheFirstAndTheNewestAndTellsWhichErrorsAreNew(t *testing.T) {
	scriptError := func(line int) string {
		return fmt.Sprintf("Error in expression <(1>\r\n  Error position: <(1>\r\n  Error Missing )\r\nFile a.sqf, line %d\r\n", line)
	}
	path := filepath.Join(t.TempDir(), "server.RPT")
	log := serverLog{configured: path, port: 2302, keep: 2}
	foreign := filepath.Join(filepath.Dir(path), "hcd-logs-2302", "0 notes.txt")
	for run := range 4 {
		log.begin(time.Time{})
		writeLog(t, path, "arma2oaserver.exe", scriptError(1)+scriptError(10+run), time.Unix(int64(1e9+run), 0))
		log.find(game.Command{}, "")
		log.read()
		if err := log.archive(); err != nil {
			t.Fatal(err)
		}
		writeLog(t, foreign, "", "", time.Unix(1, 0))
	}
	for _, found := range log.run.ScriptErrors {
		if found.New != (found.Line == 13) || len(log.run.ScriptErrors) != 2 {
			t.Errorf("the last run has %+v", log.run.ScriptErrors)
		}
	}
	archived := archivedIn(log.archiveFolder())
	if _, err := os.Stat(foreign); err != nil || len(archived) != 3 ||
		filepath.Base(archived[0]) != "2001-09-09_01-46-40.000Z_first_server.RPT" || filepath.Base(archived[1]) != "2001-09-09_01-46-42.000Z_server.RPT" {
		t.Errorf("the archive holds %v, and the operator's file: %v", archived, err)
	}

	log.keep = 0
	writeLog(t, path, "", "", time.Now())
	err := log.archive()
	if _, left := os.Stat(path); err != nil || left != nil || len(archivedIn(log.archiveFolder())) != 3 {
		t.Errorf("with keep_logs 0, files were touched: %v, %v", err, left)
	}
}

func TestAReportCarriesOneRunAtMost(t *testing.T) {
	var box outbox
	for range 2 * maxEvents {
		box.add(registry.Event{Run: &registry.Run{ScriptErrors: make([]registry.ScriptError, 1000)}})
	}
	if events := box.next(); len(events) != 1 || len(events[0].Run.ScriptErrors) != errorsPerEvent || len(box.events) != maxEvents {
		t.Errorf("%d events are sent, of %d", len(events), len(box.events))
	}
}
