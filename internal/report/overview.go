package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/internal/history"
)

// Overview is what comes first in a report from logs: the summary of several runs, and what was not read.
// Add a run's matches and then the run, oldest first.
type Overview struct {
	// A console log has no dates, and tells of the same runs as the RPT logs beside it. So the two are never added up.
	dated, undated runList
	notes          []string
}

// runList sums up runs that follow one another.
type runList struct {
	week  Week
	count int
	// latest is not in the week yet: it is over only if another follows.
	latest      history.Run
	from, until time.Time
}

func (o *Overview) listOf(started time.Time) *runList {
	if started.IsZero() {
		return &o.undated
	}
	return &o.dated
}

// AddMatch adds a match.
func (o *Overview) AddMatch(recording history.Recording) {
	o.listOf(recording.Run.Started).week.AddMatch(recording)
}

// AddRun adds a run.
func (o *Overview) AddRun(run Run) {
	list := o.listOf(run.Started)
	if list.count > 0 {
		list.latest.Over = true
		if list.latest.Crash == nil {
			list.latest.Ended = run.Started
		}
		list.week.AddRun(list.latest)
	}
	list.count++
	list.latest = history.Run{Run: run.Run, Unplanned: run.Crash != nil}
	if len(run.Matches) > 0 {
		list.latest.Match = run.Matches[len(run.Matches)-1]
	}
	if run.Minutes != nil && !run.Started.IsZero() {
		list.latest.Ended = run.Started.Add(time.Duration(*run.Minutes) * time.Minute)
	}
	list.from = cmp.Or(list.from, run.Started)
	list.until = slices.MaxFunc([]time.Time{list.until, run.Started, list.latest.Ended}, time.Time.Compare)
}

// AddNote tells of something that was not read.
func (o *Overview) AddNote(note string) { o.notes = append(o.notes, note) }

// Summary returns that of all the runs, or nil if there is only one.
func (o *Overview) Summary() *WeekSummary {
	if o.dated.count+o.undated.count < 2 {
		return nil
	}
	list := o.dated
	if list.count == 0 {
		list = o.undated
	}
	list.week.AddRun(list.latest)
	summary := list.week.Summary()
	summary.From = list.from
	if !list.from.IsZero() {
		summary.Until = slices.MaxFunc([]time.Time{summary.Until, list.until}, time.Time.Compare)
	}
	return &summary
}

// Notes says what was not read, or is not in the summary.
func (o *Overview) Notes() []string {
	if o.dated.count == 0 || o.undated.count == 0 {
		return o.notes
	}
	return append(slices.Clip(o.notes), fmt.Sprintf(
		"Listed below, but not in the summary: %s of the logs with no date. A console log or an extract may tell of the same runs as an RPT log.",
		english.Count(o.undated.count, "part")))
}

// NotePages returns a page with the notes, if there are any.
func (o *Overview) NotePages() []Page {
	page := Page{Title: "Left out", About: "This report, or its summary, lacks the following."}
	for _, note := range o.Notes() {
		page.Findings = append(page.Findings, Line{Text: note})
	}
	if len(page.Findings) == 0 {
		return nil
	}
	return []Page{page}
}
