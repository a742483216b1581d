package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"time"

	"hcd/internal/history"
)

// Stylesheet styles the HTML, and nothing around it.
//
//go:embed report.css
var Stylesheet string

//go:embed report.html
var layout string

var document = template.Must(template.New("report").Parse(layout))

// HTML is a document of reports. It has no scripts, and loads nothing but its stylesheet.
type HTML struct {
	// Zone is that of its times.
	Zone *time.Location
	// StylesheetURL, if set, is linked to. Otherwise the stylesheet is part of the document.
	StylesheetURL string

	matches []explained
	leftOut int
}

type explained struct {
	recording history.Recording
	report    Report
}

// mostShown is how many matches a document has: the latest. A log may hold thousands.
const mostShown = 100

// Add adds a match after those before it.
func (h *HTML) Add(recording history.Recording, r Report) {
	if h.matches = append(h.matches, explained{recording, r}); len(h.matches) > mostShown {
		h.matches, h.leftOut = slices.Delete(h.matches, 0, 1), h.leftOut+1
	}
}

// Write writes the document.
func (h *HTML) Write(w io.Writer) error {
	type illustrated struct {
		Page
		Charts []chart
	}
	var pages []illustrated
	for _, m := range h.matches {
		pages = append(pages, illustrated{m.report.Page(h.Zone), played(m.recording).charts(m.report)})
	}
	return document.Execute(w, map[string]any{
		"Matches": pages, "LeftOut": h.leftOut, "StylesheetURL": h.StylesheetURL, "Stylesheet": template.CSS(Stylesheet),
	})
}
