package report

import (
	_ "embed"
	"html/template"
	"io"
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

	matches []illustrated
}

type illustrated struct {
	Page
	Charts []chart
}

// mostCharted is how many matches have charts: the latest. A log may hold thousands.
const mostCharted = 30

// Add adds a match after those before it.
func (h *HTML) Add(recording history.Recording, r Report) {
	h.matches = append(h.matches, illustrated{r.Page(h.Zone), played(recording).charts(r)})
	if older := len(h.matches) - mostCharted - 1; older >= 0 {
		h.matches[older].Charts = nil
	}
}

// Write writes the document.
func (h *HTML) Write(w io.Writer) error {
	return document.Execute(w, map[string]any{
		"Matches": h.matches, "StylesheetURL": h.StylesheetURL, "Stylesheet": template.CSS(Stylesheet),
	})
}
