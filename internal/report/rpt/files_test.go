package rpt_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/report/rpt"
	"hcd/registry"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a buffer takes it all
	_ = w.Close()
	return packed.String()
}

func TestAFolderIsReadOldestFirstAndEachRunOnce(t *testing.T) {
	folder := t.TempDir()
	third := oa("2030/01/03 10:00:00")
	cutOff := gzipped(oa("2030/01/05 10:00:00") + several)
	for name, text := range map[string]string{
		"a.RPT":        third + crash + oa("2030/01/04 10:00:00"),
		"a copy.RPT":   third,
		"b.rpt.gz":     gzipped(oa("2030/01/02 10:00:00")),
		"c.txt":        inUTF16(oa("2030/01/01 10:00:00")),
		"d.log.gz":     cutOff[:len(cutOff)/2],
		"a.mdmp":       "a dump",
		"shopping.txt": "milk\n",
	} {
		write(t, filepath.Join(folder, name), text)
	}
	var all heard
	if err := newReader(&all).ReadFiles(t.Context(), []string{folder}); err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, run := range all.Runs {
		files = append(files, run.File)
	}
	same(t, files[:5], []string{"c.txt", "b.rpt.gz", "a.RPT", "a.RPT", "d.log.gz"})
	for _, want := range []string{
		"do not end in .rpt, .log or .txt: a.mdmp.", "a copy.RPT, because another log has the same runs", "d.log.gz: its end", "shopping.txt, because it is not an RPT log",
	} {
		if !strings.Contains(fmt.Sprint(all.Notes), want) {
			t.Errorf("%q is not in %q", want, all.Notes)
		}
	}
}

func TestALogThatWasCutAtTheFrontIsPlacedByItsFirstDate(t *testing.T) {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "a.RPT"), oa("2011/01/01 10:00:00"))
	write(t, filepath.Join(folder, "b.RPT"), strings.Repeat("the end of an earlier run\n", 10_000)+oa("2010/01/01 10:00:00"))
	var all heard
	if err := newReader(&all).ReadFiles(t.Context(), []string{folder}); err != nil {
		t.Fatal(err)
	}
	same(t, all.Runs[0].File, "b.RPT")
}

func TestFilesThatGiveNoRunAreAnError(t *testing.T) {
	folder := t.TempDir()
	for want, paths := range map[string][]string{
		"has no file that ends in .rpt": {t.TempDir()},
		"missing.rpt":                   {write(t, filepath.Join(folder, "good.rpt"), banner), filepath.Join(folder, "missing.rpt")},
		"unpack it":                     {write(t, filepath.Join(folder, "packed.rpt"), gzipped(several))},
		"cannot be unpacked":            {write(t, filepath.Join(folder, "plain.gz"), several)},
	} {
		if err := newReader(&heard{}).ReadFiles(t.Context(), paths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATailFollowsTheLatestRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.RPT")
	log := oa("2030/01/01 10:00:00") + fault("Missing ;", "a.sqf, line 1") + crash +
		oa("2030/01/02 10:00:00") + "Initializing Steam server - Game Port: 2302, Steam Query Port: 27016\n" +
		fault("Missing ;", "a.sqf, line 1") + fault("Missing )", "b.sqf, line 2")
	tail := rpt.NewTail(path, nil)
	update := func(text string) {
		write(t, path, text)
		if err := tail.Update(); err != nil {
			t.Fatal(err)
		}
	}
	for size := 0; size < len(log); size += 37 {
		update(log[:size])
	}
	update(log)
	same(t, tail.QueryPort(), 27016)
	same(t, tail.Run().Crash, nil)
	same(t, tail.Run().ScriptErrors, []registry.ScriptError{
		{File: "b.sqf", Line: 2, Text: "Missing )", Count: 1, New: true}, {File: "a.sqf", Line: 1, Text: "Missing ;", Count: 1},
	})

	update(oa("2030/01/03 10:00:00") + strings.Repeat("a longer file in its place\n", 100))
	same(t, fmt.Sprint(tail.Run().Started.Day(), tail.QueryPort(), tail.Run().ScriptErrors), "3 0 []")
}

func TestATailComparesItsFirstRunWithTheOneGiven(t *testing.T) {
	tail := rpt.NewTail(write(t, filepath.Join(t.TempDir(), "a.RPT"), banner+fault("Missing ;", "a.sqf, line 1")), &registry.Run{})
	if err := tail.Update(); err != nil {
		t.Fatal(err)
	}
	same(t, tail.Run().ScriptErrors[0].New, true)
}

func TestTheLastRunIsReadToItsLastLine(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "a.RPT"), banner+crash+strings.TrimSpace(fault("Missing ;", "")))
	run, err := rpt.LastRun(path)
	if err != nil {
		t.Fatal(err)
	}
	same(t, run.Crash, &registry.Crash{Code: "C0000005", Address: "1BD2262B", Module: "HiveExt.dll"})
	same(t, run.ScriptErrors, []registry.ScriptError{{Text: "Missing ;", Count: 1}})
}
