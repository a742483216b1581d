package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"hcd/internal/history"
	"hcd/internal/report"
)

// Logs gathers the report of a server's logs: a summary, the runs, and then the matches.
// The summary is known last and logs may be huge, so the rest waits in temporary files.
type Logs struct {
	asJSON        bool
	runs, matches *spool
	overview      report.Overview
	// started numbers the runs. A file has one remnant at most.
	started  int
	remnants []report.Run
	// document is nil unless HTML is wanted.
	document *report.HTML
}

// NewLogs starts a report, in words or as a report.Reports in JSON. It must be closed.
func NewLogs(asJSON, withHTML bool) (*Logs, error) {
	runs, err := newSpool()
	if err != nil {
		return nil, err
	}
	matches, err := newSpool()
	if err != nil {
		runs.close()
		return nil, err
	}
	l := &Logs{asJSON: asJSON, runs: runs, matches: matches}
	if withHTML {
		l.document = &report.HTML{Zone: time.Local}
	}
	return l, nil
}

// Close removes the temporary files.
func (l *Logs) Close() {
	l.runs.close()
	l.matches.close()
}

// AddMatch adds a match of the run that comes next.
func (l *Logs) AddMatch(recording history.Recording) {
	l.overview.AddMatch(recording)
	match := report.New(recording)
	short := match.BesideRun()
	if l.asJSON {
		l.matches.addJSON(match)
	} else {
		l.matches.addPage(short.Page(time.Local))
	}
	if l.document != nil {
		l.document.Add(recording, short)
	}
}

// AddRun adds a run.
func (l *Logs) AddRun(run report.Run) {
	l.overview.AddRun(run)
	if !run.Remnant {
		l.started++
	}
	switch {
	case !l.asJSON:
		l.runs.addPage(run.Page(l.started, time.Local))
	case run.Remnant:
		l.remnants = append(l.remnants, run)
	default:
		l.runs.addJSON(run)
	}
	if l.document != nil {
		l.document.AddRun(run.Page(l.started, time.Local))
	}
}

// AddNote tells of something that was not read.
func (l *Logs) AddNote(note string) { l.overview.AddNote(note) }

// HTML returns the report as a document with charts, if that was wanted.
func (l *Logs) HTML() ([]byte, error) {
	document := *l.document
	document.Week = l.overview.Summary()
	document.Pages = l.overview.NotePages()
	var html bytes.Buffer
	err := document.Write(&html)
	return html.Bytes(), err
}

// Write writes the report.
func (l *Logs) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	write := l.writeWords
	if l.asJSON {
		write = l.writeJSON
	}
	return errors.Join(write(out), out.Flush())
}

func (l *Logs) writeWords(out io.Writer) error {
	pages := l.overview.NotePages()
	if summary := l.overview.Summary(); summary != nil {
		pages = append([]report.Page{summary.Page(time.Local)}, pages...)
	}
	for _, page := range pages {
		Page(out, page)
		fmt.Fprint(out, betweenPages)
	}
	err := l.runs.copyTo(out)
	fmt.Fprint(out, when(l.matches.entries > 0, "%s", betweenPages))
	return errors.Join(err, l.matches.copyTo(out))
}

func (l *Logs) writeJSON(out io.Writer) error {
	fmt.Fprint(out, "{")
	if summary := l.overview.Summary(); summary != nil {
		fmt.Fprintf(out, "\n  \"summary\": %s,", indented(summary, "  "))
	}
	if notes := l.overview.Notes(); len(notes) > 0 {
		fmt.Fprintf(out, "\n  \"notes\": %s,", indented(notes, "  "))
	}
	if len(l.remnants) > 0 {
		fmt.Fprintf(out, "\n  \"remnants\": %s,", indented(l.remnants, "  "))
	}
	fmt.Fprint(out, "\n  \"runs\": [")
	err := l.runs.copyTo(out)
	fmt.Fprint(out, "\n  ],\n  \"matches\": [")
	err = errors.Join(err, l.matches.copyTo(out))
	fmt.Fprint(out, "\n  ]\n}\n")
	return err
}

func indented(value any, margin string) []byte {
	text, _ := json.MarshalIndent(value, margin, "  ") // cannot fail: a report has only finite numbers, and times before the year 9999
	return text
}

const betweenPages = "\n\n"

// spool is a list in a temporary file.
type spool struct {
	file *os.File
	// out keeps the first error of any write.
	out     *bufio.Writer
	entries int
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "hcd-report-")
	if err != nil {
		return nil, fmt.Errorf("a report needs a temporary file: %w", err)
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, even a killed hcd leaves none
	return &spool{file: file, out: bufio.NewWriter(file)}, nil
}

func (s *spool) addPage(page report.Page) {
	fmt.Fprint(s.out, when(s.entries > 0, "%s", betweenPages))
	Page(s.out, page)
	s.entries++
}

func (s *spool) addJSON(value any) {
	const margin = "    "
	fmt.Fprint(s.out, when(s.entries > 0, "%s", ","), "\n", margin)
	_, _ = s.out.Write(indented(value, margin))
	s.entries++
}

func (s *spool) copyTo(w io.Writer) error {
	if err := s.out.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(w, s.file)
	return err
}

func (s *spool) close() {
	s.file.Close()
	_ = os.Remove(s.file.Name())
}
