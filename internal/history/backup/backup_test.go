package backup_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/history"
	"hcd/internal/history/backup"
	"hcd/internal/replica"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

// testdata has a backup of each format, with a history of each format. Every later release must open them whole.
func TestFormatOneOpens(t *testing.T) {
	saved, err := backup.Open("testdata/format-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := saved.Restore(dir, func(string, []byte) error { return nil }); err != nil {
		t.Fatal(err)
	}
	past := history.Open(dir, history.DefaultConfig(), slog.New(slog.DiscardHandler))
	defer past.Close()
	r, err := past.Recording("m1")
	if err != nil {
		t.Fatal(err, past.Problem())
	}
	last := r.Samples[len(r.Samples)-1]
	got := fmt.Sprintln(saved.Node, r.World, r.Observed.Groups, len(r.Samples), last.Time, *last.Players, last.Server.Lag, last.HCs[3].Name, last.HCs[3].FPSMean, r.Events[1].Kind, r.Events[1].Age)
	if want := "alpha Utes 1 24 1893499315 6 2.5 HC-AI-Control-4 46 gone 120\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

// textHistory is a history whose file is a text.
type textHistory struct{ *strings.Reader }

func (textHistory) Check() (history.Condition, error) { return history.Condition{}, nil }

func TestOnlyAWholeFileIsTaken(t *testing.T) {
	whole, err := backup.Make(backup.Manifest{Node: "alpha"}, []byte("settings"), textHistory{strings.NewReader("samples")})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "backup")
	// restore returns what a file brings back, or "" if it is refused.
	restore := func(content []byte) (restored string) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		saved, err := backup.Open(path)
		if err != nil {
			return ""
		}
		dir := t.TempDir()
		if err := saved.Restore(dir, func(_ string, fleet []byte) error { restored = string(fleet); return nil }); err != nil {
			t.Fatal(err)
		}
		if err := saved.Restore(dir, func(string, []byte) error { return errors.New("it got as far as the fleet") }); err == nil || !strings.Contains(err.Error(), "never overwrites") {
			t.Fatalf("a second restore: %v", err)
		}
		past, _ := os.ReadFile(filepath.Join(dir, history.FileName))
		return restored + " " + string(past)
	}
	const want = "settings samples"
	if got := restore(whole); got != want {
		t.Fatalf("restored %q", got)
	}
	for i := range whole {
		if got := restore(whole[:i]); got != "" {
			t.Errorf("cut to %d of %d bytes, it restored %q", i, len(whole), got)
		}
		damaged := bytes.Clone(whole)
		damaged[i] ^= 0x10
		if got := restore(damaged); got != "" && got != want {
			t.Errorf("with byte %d changed, it restored %q", i, got)
		}
	}
}

// The findings are those that the release that made the file gave for it.
func TestOldMatchesKeepTheirFindings(t *testing.T) {
	saved, err := backup.Open("testdata/format-1-troubles.zip")
	if err != nil {
		t.Fatal(err)
	}
	settings := agenttest.Config(t, "bravo")
	if err := saved.Restore(settings.DataDir, func(dir string, fleet []byte) error { return replica.Restore(dir, settings.Name, fleet) }); err != nil {
		t.Fatal(err)
	}
	var clock testkit.Clock
	clock.Advance(24 * time.Hour)
	for range 2 {
		node, stop := agenttest.Start(t, settings, agent.Options{Now: clock.Now})
		testkit.Eventually(t, "the fleet's events are back", func() bool { return node.Fleet.Status().Quorum && len(node.Fleet.Events()) > 20 })
		for id, want := range map[string]string{
			"sim-0-1": "hc-missing  00:05:01, gap  00:07:01, work-lost  00:07:41, 427 AI",
			"sim-0-2": "hc-lost HC-2 00:23:56, hc-lost HC-1 00:11:55, hc-missing  00:15:31, server-slow  00:15:00, " +
				"hc-silent HC-3 00:17:58, work-lost  00:24:36, hc-slow HC-2 00:20:55, 439 AI",
		} {
			explained, err := api.Client{Address: node.HTTP}.Explain(t.Context(), id, false)
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			for _, finding := range explained.Matches[0].Findings {
				got += fmt.Sprintf("%s %s %s, ", finding.Kind, finding.Name, finding.Time.UTC().Format(time.TimeOnly))
			}
			got += fmt.Sprint(*explained.Matches[0].AIPeak, " AI")
			if got != want {
				t.Errorf("%s:\ngot  %s\nwant %s", id, got, want)
			}
		}
		stop()
	}
}

func TestARestoreThatFailsLeavesNothing(t *testing.T) {
	saved, err := backup.Open("testdata/format-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "data")
	found := func(fault error) func(string, []byte) error {
		return func(dir string, fleet []byte) error {
			return errors.Join(os.WriteFile(filepath.Join(dir, "node.json"), fleet, 0o600), fault)
		}
	}
	err = saved.Restore(dir, found(errors.New("the disk is full")))
	if _, absent := os.Stat(dir); err == nil || absent == nil {
		t.Fatalf("the folder is there after %v", err)
	}
	err = saved.Restore(dir, found(nil))
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 2 {
		t.Errorf("run again, it gives %v, %v", entries, err)
	}
}
