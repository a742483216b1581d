package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"regexp"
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
	// Week, if set, comes first, and then an index of the matches. Pages follow the index.
	Week  *WeekSummary
	Pages []Page
	// LeftOut counts the matches before those that it has.
	LeftOut int

	matches     []explained
	runs        []Page
	runsLeftOut int
}

type explained struct {
	report Report
	charts []chart
}

// MostShown is how many matches and runs a document has: the latest. A log may hold thousands.
const MostShown = 100

// Add adds a match after those before it.
func (h *HTML) Add(recording history.Recording, r Report) {
	h.matches = append(h.matches, explained{report: r, charts: played(recording).charts(r)})
	if len(h.matches) > MostShown {
		h.matches = slices.Delete(h.matches, 0, 1)
		h.LeftOut++
	}
}

// AddRun adds the page of a run after those before it.
func (h *HTML) AddRun(page Page) {
	h.runs = append(h.runs, page)
	if len(h.runs) > MostShown {
		h.runs = slices.Delete(h.runs, 0, 1)
		h.runsLeftOut++
	}
}

// Write writes the document, with the newest match on top.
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
		html.Body(h.body()...),
	)).Render(w)
}

// anchors has the id of each match's article, by the match's id, which may be any text.
type anchors map[string]string

func (h *HTML) body() (nodes []g.Node) {
	matches := newestFirst(h.matches)
	links := anchors{}
	for i, m := range h.matches {
		links[m.report.ID] = fmt.Sprint("match-", h.LeftOut+i+1)
	}
	if h.Week != nil {
		nodes = append(nodes, links.article(h.Week.Page(h.Zone)))
	}
	if len(h.matches) > 1 {
		nodes = append(nodes, h.index(matches, links))
	}
	for _, page := range slices.Concat(h.Pages, newestFirst(h.runs)) {
		nodes = append(nodes, links.article(page))
	}
	if h.runsLeftOut > 0 {
		nodes = append(nodes, html.P(html.Class("report"), g.Textf("The %d runs before these are left out here.", h.runsLeftOut)))
	}
	for _, m := range matches {
		nodes = append(nodes, links.article(m.report.Page(h.Zone),
			html.ID(links[m.report.ID]),
			g.Map(m.charts, figure),
			g.If(len(h.matches) > 1, html.P(html.A(html.Href("#index"), g.Text("All matches")))),
		))
	}
	return nodes
}

func (h *HTML) index(matches []explained, links anchors) g.Node {
	return html.Nav(html.Class("report"), html.ID("index"),
		html.H2(g.Text("Matches")),
		html.Div(html.Class("rows"), html.Table(
			html.Tr(each("th", []string{"Match", "Began", "World", "Minutes", "State", "HCs lost", "Lowest fps", "Findings"})),
			g.Map(matches, func(m explained) g.Node {
				s := m.report.Summary()
				cells := []string{dated(s.Started, h.Zone), s.World, Cell(s.Minutes), string(s.State), fmt.Sprint(s.Losses), Cell(s.ServerFPSMin), fmt.Sprint(s.Findings)}
				return html.Tr(html.Td(links.to(s.ID, s.ID)), g.Map(cells, cell))
			}),
		)),
		g.If(h.LeftOut > 0, html.P(g.Textf("The %d matches before these are left out here.", h.LeftOut))),
	)
}

// to returns a link to a match, or only the text if the document lacks the match.
func (a anchors) to(match, text string) g.Node {
	if a[match] == "" {
		return g.Text(text)
	}
	return html.A(html.Href("#"+a[match]), g.Text(text))
}

func (a anchors) article(page Page, more ...g.Node) g.Node {
	return html.Article(append([]g.Node{
		html.Class("report"),
		html.H2(g.Text(page.Title)),
		html.P(html.Class("about"), prose(page.About)),
		a.list("findings", page.Findings),
		g.If(page.Outcome != "", html.P(html.Class("outcome"), prose(page.Outcome))),
		g.Map(page.Sections, func(section Section) g.Node {
			return g.Group{html.H3(g.Text(section.Title)), table(section.Table), a.list("items", section.Items), g.Map(section.Lines, paragraph)}
		}),
	}, more...)...)
}

func (a anchors) list(class string, lines []Line) g.Node {
	return g.If(len(lines) > 0, html.Ol(html.Class(class), g.Map(lines, func(line Line) g.Node {
		return html.Li(
			g.If(line.When != "", html.B(g.Text(line.When))),
			prose(" "+line.Text+" "),
			g.If(line.Match != "", a.to(line.Match, "Match "+line.Match)),
		)
	})))
}

func cell(text string) g.Node { return html.Td(g.Text(cmp.Or(text, "-"))) }

func table(rows [][]string) g.Node {
	if len(rows) == 0 {
		return nil
	}
	return html.Div(html.Class("rows"), html.Table(
		html.Tr(each("th", rows[0])),
		g.Map(rows[1:], func(cells []string) g.Node { return html.Tr(g.Map(cells, cell)) }),
	))
}

func figure(c chart) g.Node {
	path := func(s series) g.Node { return g.El("path", html.Class(s.Class), s.owner(), g.Attr("d", s.Path)) }
	key := func(s series) g.Node {
		return g.Group{html.Span(html.Class("key "+s.Class), s.owner(), g.Text(s.Name)), g.Text(" ")}
	}
	marks := series{Name: "finding", Class: "marks", Path: c.Marks}
	return g.Group{html.H3(g.Text(c.Title)), html.Figure(
		html.Div(html.Class("y"), each("span", c.YLabels)),
		html.SVG(g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", chartWidth, chartHeight)), g.Attr("preserveAspectRatio", "none"),
			html.Role("img"), html.Aria("label", c.Title),
			path(series{Class: "grid", Path: c.grid()}),
			g.If(c.Marks != "", path(marks)),
			g.Map(c.Series, path),
		),
		html.Div(html.Class("x"), each("span", c.XLabels)),
		html.FigCaption(
			g.Map(c.Series, key),
			g.If(c.Marks != "", key(marks)),
			html.Span(html.Class("across"), g.Text(c.Across)),
		),
	)}
}

// owner names a line's HC, so that a page that embeds the report can give it the colour that it has there.
func (s series) owner() g.Node { return g.If(s.OfHC, html.Data("hc", s.Name)) }

// command finds one that a text quotes.
var command = regexp.MustCompile("`(hcd [^`]+)`")

func paragraph(text string) g.Node { return html.P(prose(text)) }

// prose shows the commands in a text as code.
func prose(text string) (parts g.Group) {
	from := 0
	for _, at := range command.FindAllStringSubmatchIndex(text, -1) {
		parts = append(parts, g.Text(text[from:at[0]]), html.Code(g.Text(text[at[2]:at[3]])))
		from = at[1]
	}
	return append(parts, g.Text(text[from:]))
}

// each puts each value, as text, in an element of its own.
func each[T string | int](element string, values []T) g.Node {
	return g.Map(values, func(value T) g.Node { return g.El(element, g.Text(fmt.Sprint(value))) })
}
