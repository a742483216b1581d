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
	// matchEnded is the end of the latest match, if that is known.
	matchEnded   time.Time
	forgotErrors bool
}

// mostNewErrors bounds the memory that the summary takes.
const mostNewErrors = 5000

func (o *Overview) listOf(started time.Time) *runList {
	if started.IsZero() {
		return &o.undated
	}
	return &o.dated
}

// AddMatch adds a match.
func (o *Overview) AddMatch(recording history.Recording) {
	list := o.listOf(recording.Run.Started)
	list.week.AddMatch(recording)
	list.matchEnded = time.Time{}
	if !recording.Started.IsZero() && recording.Seconds > 0 {
		list.matchEnded = recording.At(recording.Seconds)
	}
}

// AddRun adds a run.
func (o *Overview) AddRun(run Run) {
	list := o.listOf(run.Started)
	if list.count > 0 {
		list.endLatest(run.Started)
	}
	list.count++
	list.latest = history.Run{Run: run.Run, Unplanned: run.Crash != nil}
	if len(run.Matches) > 0 {
		list.latest.Match = run.Matches[len(run.Matches)-1]
		list.latest.Ended = list.matchEnded // all that a log without stamps says of its end
	}
	if run.Minutes != nil && !run.Started.IsZero() {
		list.latest.Ended = run.Started.Add(time.Duration(*run.Minutes) * time.Minute)
	}
	list.from = cmp.Or(list.from, run.Started)
	list.until = slices.MaxFunc([]time.Time{list.until, run.Started, list.latest.Ended}, time.Time.Compare)
}

// endLatest adds the latest run to the week, since another has started.
func (l *runList) endLatest(nextStart time.Time) {
	// After a longer time, the logs in between are likelier to be missing than the server to have been down.
	const longestOutage = 24 * time.Hour
	l.latest.Over = true
	if l.latest.Crash == nil {
		l.latest.Ended = nextStart
	} else if crashed := l.latest.Ended; !crashed.IsZero() && nextStart.Sub(crashed) <= longestOutage {
		l.week.trouble.add(crashed.Unix(), nextStart.Unix())
	}
	l.week.AddRun(l.latest)
	if errors := l.week.summary.NewScriptErrors; len(errors) > mostNewErrors {
		l.week.summary.NewScriptErrors = errors[len(errors)-mostNewErrors:]
		l.forgotErrors = true
	}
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
	notes := slices.Clone(o.notes)
	if o.dated.count > 0 && o.undated.count > 0 {
		notes = append(notes, fmt.Sprintf(
			"Listed below, but not in the summary: %s with no date. A log with dates may tell of the same runs.", english.Count(o.undated.count, "run")))
	}
	if o.dated.forgotErrors || o.undated.forgotErrors {
		notes = append(notes, "Listed below, but not in the summary: the new script errors of the oldest runs, as there are too many.")
	}
	return notes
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
