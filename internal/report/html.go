package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	"maragu.dev/gomponents/html"

	"hcd/internal/history"
)

// Stylesheet styles the HTML, and nothing around it.
//
//go:embed report.css
var Stylesheet string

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
	styles := html.StyleEl(g.Raw(Stylesheet))
	if h.StylesheetURL != "" {
		styles = html.Link(html.Rel("stylesheet"), html.Href(h.StylesheetURL))
	}
	return html.Doctype(html.HTML(html.Lang("en"), html.Class("report-file"),
		html.Head(
			html.Meta(html.Charset("utf-8")),
			html.Meta(html.Name("viewport"), html.Content("width=device-width, initial-scale=1")),
			html.TitleEl(g.Text("hcd report")),
			styles,
		),
		html.Body(
			g.If(h.leftOut > 0, html.P(
				g.Textf("The first %d matches are left out here. ", h.leftOut), html.Code(g.Text("hcd report")), g.Text(" prints them all."),
			)),
			g.Map(h.matches, func(m explained) g.Node {
				return article(m.report.Page(h.Zone), played(m.recording).charts(m.report))
			}),
		),
	)).Render(w)
}

func article(page Page, charts []chart) g.Node {
	return html.Article(html.Class("report"),
		html.H2(g.Text(page.Title)),
		html.P(html.Class("about"), g.Text(page.About)),
		g.If(len(page.Findings) > 0, html.Ol(html.Class("findings"), g.Map(page.Findings, func(finding Line) g.Node {
			return html.Li(html.B(g.Text(finding.When)), g.Text(" "+finding.Text))
		}))),
		g.If(page.Outcome != "", html.P(html.Class("outcome"), g.Text(page.Outcome))),
		g.Map(page.Sections, func(section Section) g.Node {
			return g.Group{html.H3(g.Text(section.Title)), table(section.Table), each("p", section.Lines)}
		}),
		g.Map(charts, figure),
	)
}

func table(rows [][]string) g.Node {
	if len(rows) == 0 {
		return nil
	}
	cell := func(text string) g.Node { return html.Td(g.Text(cmp.Or(text, "-"))) }
	return html.Div(html.Class("rows"), html.Table(
		html.Tr(each("th", rows[0])),
		g.Map(rows[1:], func(cells []string) g.Node { return html.Tr(g.Map(cells, cell)) }),
	))
}

func figure(c chart) g.Node {
	path := func(class, outline string) g.Node { return g.El("path", html.Class(class), g.Attr("d", outline)) }
	key := func(class, name string) g.Node {
		return g.Group{html.Span(html.Class("key "+class), g.Text(name)), g.Text(" ")}
	}
	return g.Group{html.H3(g.Text(c.Title)), html.Figure(
		html.Div(html.Class("y"), each("span", c.YLabels)),
		html.SVG(g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", chartWidth, chartHeight)), g.Attr("preserveAspectRatio", "none"),
			html.Role("img"), html.Aria("label", c.Title),
			path("grid", c.grid()),
			g.If(c.Marks != "", path("marks", c.Marks)),
			g.Map(c.Series, func(s series) g.Node { return path(s.Class, s.Path) }),
		),
		html.Div(html.Class("x"), each("span", c.XLabels)),
		html.FigCaption(
			g.Map(c.Series, func(s series) g.Node { return key(s.Class, s.Name) }),
			g.If(c.Marks != "", key("marks", "finding")),
			html.Span(html.Class("across"), g.Text(c.Across)),
		),
	)}
}

// each puts each value, as text, in an element of its own.
func each[T string | int](element string, values []T) g.Node {
	return g.Map(values, func(value T) g.Node { return g.El(element, g.Text(fmt.Sprint(value))) })
}
