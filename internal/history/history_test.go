package history_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/internal/history/hindsight"
	"hcd/registry"
)

var (
	noon    = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	allTime = history.Stretch{Before: math.MaxInt64}
)

// node feeds a history as a node would, by a clock of its own.
type node struct {
	*history.Store
	t      testing.TB
	dir    string
	config history.Config
	now    time.Time
	view   delegation.View
	events uint64
}

func newNode(t testing.TB, config history.Config) *node {
	n := &node{t: t, dir: t.TempDir(), config: config, now: noon}
	n.open()
	n.view.Server = delegation.Server{Reported: true, Units: 7, Groups: 2, FPS: 41}
	for i := range 4 {
		n.view.HCs = append(n.view.HCs, delegation.HC{
			Owner: 4 + i, Name: fmt.Sprint("HC-AI-Control-", i+1), State: "live", Reported: true, Units: 130, Load: 130, Groups: 21, FPS: 46,
		})
	}
	n.begin("m1")
	return n
}

// successor returns a node that goes on with the match in a folder of its own, which has this file. It is not yet open.
func (n *node) successor(file []byte) *node {
	next := &node{t: n.t, dir: n.t.TempDir(), config: n.config, now: n.now, view: n.view, events: 10}
	if err := os.WriteFile(next.path(), file, 0o600); err != nil {
		n.t.Fatal(err)
	}
	return next
}

func (n *node) path() string { return filepath.Join(n.dir, history.FileName) }

func (n *node) open() {
	n.Store = history.Open(n.dir, n.config, slog.New(slog.DiscardHandler))
	n.t.Cleanup(n.Close)
}

func (n *node) restart() { n.Close(); n.open() }

func (n *node) record(events ...registry.Event) {
	view := n.view
	view.HCs = slices.Clone(view.HCs) // a snapshot never changes
	n.Record(health.Snapshot{Observation: health.Observation{Now: n.now, View: view}}, events)
}

func (n *node) begin(match string) {
	n.view.Match, n.view.MatchAge = match, 0
	n.raise(registry.EventMatch)
}

func (n *node) raise(kind registry.EventKind) registry.Event {
	n.events++
	event := registry.Event{Time: n.now, Kind: kind, Match: n.view.Match, Text: "HC-AI-Control-1 (owner 4) is live: beats to node alpha", Source: "s", Number: n.events}
	n.record(event)
	return event
}

func (n *node) wait(length time.Duration) {
	n.now, n.view.MatchAge = n.now.Add(length), n.view.MatchAge+length.Seconds()
}

// play records for a while, with one look in each step.
func (n *node) play(length, step time.Duration) {
	for ; length > 0; length -= step {
		n.record()
		n.wait(step)
	}
}

func (n *node) samples(stretch history.Stretch, points int) ([]history.Sample, int) {
	n.t.Helper()
	samples, step, err := n.Samples(stretch, points)
	if err != nil {
		n.t.Fatal(err)
	}
	return samples, step
}

func (n *node) recording(id string) history.Recording {
	n.t.Helper()
	recording, err := n.Recording(id)
	if err != nil {
		n.t.Fatal(err)
	}
	return recording
}

func (n *node) size() int64 {
	info, err := os.Stat(n.path())
	if err != nil {
		n.t.Fatal(err)
	}
	return info.Size()
}

func TestSamplesAreTheSameBeforeAndAfterAWriteAndARestart(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	n.view.Players, n.view.HCs = new(6), n.view.HCs[:3]
	n.view.HCs[0].FPS, n.view.HCs[1].Stale, n.view.HCs[2].Reported = 1e30, true, false
	n.play(7*time.Second, time.Second)
	n.Flush() // in the middle of a step
	n.view.Server.FPS, n.view.Server.Lag, n.view.Work = 11, 2.34, []delegation.Tally{{Kind: "town", Sent: 5}}
	n.play(3*time.Second, time.Second)

	for _, when := range []string{"partly written", "after a restart"} {
		samples, step := n.samples(allTime, 0)
		if len(samples) != 2 || step != 5 {
			t.Fatalf("%s: %d samples of %d s", when, len(samples), step)
		}
		s := samples[1]
		got := fmt.Sprintln(s.Time-noon.Unix(), s.Match, s.AI, *s.Players, s.Picks, s.Server.FPS, s.Server.FPSMean, s.Server.Lag, len(s.HCs), s.HCs[0].FPS)
		if want := "5 m1 137 6 5 11 23 2.3 1 2147483647\n"; got != want {
			t.Errorf("%s: got %swant %s", when, got, want)
		}
		if later, _ := n.samples(history.Stretch{After: s.Time, Before: math.MaxInt64}, 0); len(later) != 0 {
			t.Errorf("%s: %d samples come after the last", when, len(later))
		}
		n.restart()
	}
	n.play(5*time.Second, time.Second)
	if samples, _ := n.samples(allTime, 0); samples[2].Picks != 0 {
		t.Errorf("a restart counted %d picks again", samples[2].Picks)
	}
}

func TestAQuietTimeHasNoSamplesAndCostsNoWrites(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	n.play(time.Minute, time.Second)
	n.view.Stale, n.view.Server.Stale, n.view.HCs = true, true, nil
	n.view.RosterAge, n.view.Server.ReportAge = 1, 1
	n.play(time.Second, time.Second)
	n.Flush()
	before, _ := os.ReadFile(n.path())
	n.view.RosterAge, n.view.Server.ReportAge = 3600, 3600
	n.play(time.Hour, time.Minute)
	n.Flush()
	after, _ := os.ReadFile(n.path())
	if samples, _ := n.samples(allTime, 0); len(samples) != 12 || !bytes.Equal(before, after) {
		t.Errorf("%d samples; the file changed: %v", len(samples), !bytes.Equal(before, after))
	}
	if match := n.Matches()[0]; match.State != history.Stopped || match.Seconds != 59 {
		t.Errorf("the match is %s after %d s", match.State, match.Seconds)
	}
}

func TestAReportIsNotRepeatedWhileTheViewStillShowsIt(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	n.view.HCs = nil
	n.play(2*time.Second, time.Second)
	for age := 1.0; age < 40; age++ {
		n.view.RosterAge, n.view.Server.ReportAge, n.view.Stale, n.view.Server.Stale = age, age, age >= 15, age >= 15
		n.play(time.Second, time.Second)
	}
	if samples, _ := n.samples(allTime, 0); len(samples) != 1 {
		t.Errorf("2 s of reports gave %d samples", len(samples))
	}
}

func TestOldSamplesKeepEachMinutesWorstAndThenGo(t *testing.T) {
	n := newNode(t, history.Config{Detail: time.Hour, Keep: 4 * time.Hour, MaxSizeMB: 10})
	for hour := range 7 {
		n.begin(fmt.Sprint("hour", hour))
		n.play(10*time.Minute, 5*time.Second)
		n.view.Server.FPS = 5
		n.play(5*time.Second, 5*time.Second)
		n.view.Server.FPS = 41
		n.play(50*time.Minute-5*time.Second, 5*time.Second)
		n.Flush()
	}
	n.restart()
	var ids []string
	for _, match := range n.Matches() {
		ids = append(ids, match.ID)
	}
	if got := strings.Join(ids, " "); got != "hour2 hour3 hour4 hour5 hour6" {
		t.Errorf("kept: %s", got)
	}
	old, fresh := n.recording("hour3"), n.recording("hour6")
	if dip := old.Samples[10].Server; old.Step != 60 || len(old.Samples) != 60 || dip.FPS != 5 || dip.FPSMean != 38 {
		t.Errorf("an old match has %d samples of %d s, and its dip is %+v", len(old.Samples), old.Step, dip)
	}
	if fresh.Step != 5 || len(fresh.Samples) != 720 {
		t.Errorf("a fresh match has %d samples of %d s", len(fresh.Samples), fresh.Step)
	}
	if events, _ := n.Events(allTime, nil); len(events) != 5 {
		t.Errorf("%d events are left", len(events))
	}
	thinned, step := n.samples(allTime, 5)
	if len(thinned) != 5 || step != 3600 || thinned[0].Server.FPS != 5 {
		t.Errorf("thinned to %d samples of %d s, the first with %d fps", len(thinned), step, thinned[0].Server.FPS)
	}
}

func TestAClockThatJumpsLosesNothing(t *testing.T) {
	const year = 365 * 24 * time.Hour
	n := newNode(t, history.DefaultConfig())
	jumps := []time.Duration{-5 * time.Minute, 10 * year, -10 * year, -20 * year, 20 * year, -time.Minute, -70 * year}
	for i, jump := range jumps {
		n.play(10*time.Minute, 5*time.Second)
		n.Flush()
		if i%2 == 0 {
			n.restart()
		}
		n.now = n.now.Add(jump)
		n.record()
		n.raise(registry.EventGone)
	}
	n.restart()
	recording := n.recording("m1")
	if samples, _ := n.samples(history.Stretch{After: -1, Before: math.MaxInt64}, 0); len(samples) != 7*120+1 || len(recording.Samples) != len(samples) {
		t.Fatalf("%d samples by time, and %d in the match", len(samples), len(recording.Samples))
	}
	for i, sample := range recording.Samples {
		if sample.Age != 5*i {
			t.Fatalf("sample %d is from second %d of the match", i, sample.Age)
		}
	}
	for i, event := range recording.Events {
		if event.Age != 600*i {
			t.Errorf("event %d is from second %d of the match", i, event.Age)
		}
	}
	if len(recording.Events) != 8 || recording.Seconds != 70*60 {
		t.Errorf("%d events in %d s", len(recording.Events), recording.Seconds)
	}
}

func TestTheSizeCapDropsWhatWasRecordedFirst(t *testing.T) {
	config := history.DefaultConfig()
	config.MaxSizeMB = 1
	n := newNode(t, config)
	for i := range 100 {
		n.now = n.now.Add(-time.Hour) // so the newest data has the earliest times
		n.begin(fmt.Sprint("m", i+1))
		n.play(10*time.Minute, 5*time.Second)
		n.Flush()
		if n.size() > 1<<20 {
			t.Fatalf("the file has %d bytes after %d matches", n.size(), i+1)
		}
	}
	if kept := n.Matches(); len(kept) < 15 || len(kept) > 50 || len(n.recording("m99").Samples) != 120 || len(n.recording("m88").Samples) != 120 {
		t.Errorf("%d matches are kept", len(kept))
	}
}

func TestEventsAreKeptOnceAndOutlastTheFleets(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	var raised []registry.Event
	for range 5 {
		n.play(time.Minute, time.Minute)
		raised = append(raised, n.raise(registry.EventGone))
	}
	n.restart()
	n.record(raised...) // a start brings them all again
	events, err := n.Events(history.Stretch{After: raised[0].Time.Unix(), Before: raised[4].Time.Unix()}, raised[3:])
	if err != nil || len(events) != 3 || events[0].Number != raised[1].Number || events[2].Number != raised[3].Number {
		t.Errorf("%+v, %v", events, err)
	}
	if stored := n.recording("m1").Events; len(stored) != 6 {
		t.Errorf("%d events are stored", len(stored))
	}
}

func TestObserveCountsByTheHCsStates(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	n.view.Mode, n.view.HCs[1].State = "observe", "silent"
	for _, group := range [][3]int{{8, 4, 4}, {8, 4, 6}, {10, 5, 4}, {3, 99, 4}, {1, 2, 4}, {1, 4, 0}, {1, 0, 4}} {
		n.Observed("m1", group[0], group[1], group[2])
	}
	n.record()
	n.view.Mode = "on"
	n.Observed("m1", 8, 4, 0) // a fallback
	n.play(time.Second, time.Second)
	n.restart()
	want := history.Observed{Groups: 7, Agreed: 1, ToUnhealthy: 2, UnitsToUnhealthy: 13, Unplaced: 1}
	if got := n.recording("m1").Observed; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAMatchThatTheNodeMissedIsNotJudgedAgain(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	n.play(time.Minute, step)
	n.restart()
	n.view.Match = ""
	n.record(
		registry.Event{Time: n.now, Kind: registry.EventMatch, Match: "missed"},
		registry.Event{Time: n.now, Kind: registry.EventGone, Match: "missed", Name: "renewed"},
	)
	if missed := n.recording("missed"); len(hindsight.Complete(&missed)) > 0 {
		t.Errorf("the judge recorded nothing, but it has %+v", missed.Incidents)
	}
}

func TestAMatchThatWasPushedAsideKeepsItsAge(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	n.play(10*time.Minute, step)
	n.begin("intruder")
	n.play(time.Minute, step)
	n.begin("m1")
	n.play(time.Minute, step)
	n.restart()
	n.play(time.Minute, step)
	gone := n.raise(registry.EventGone)
	r := n.recording("m1")
	if last := r.Events[len(r.Events)-1]; r.Seconds != 13*60 || r.Samples[len(r.Samples)-1].Age != 13*60 || !r.At(last.Age).Equal(gone.Time) {
		t.Errorf("it took %d s, and its last event is from second %d", r.Seconds, last.Age)
	}
}
