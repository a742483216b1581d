package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"hcd/internal/api"
	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/internal/protocol/literal"
	"hcd/internal/report"
)

// History writes a row for each sample, and a column for each game.
func History(w io.Writer, answer api.History) {
	if len(answer.Samples) == 0 {
		fmt.Fprintln(w, "No game reported in that time. `hcd matches` says when there were matches.")
		return
	}
	var hcs []history.Identity
	for _, sample := range answer.Samples {
		for _, reading := range sample.HCs {
			if !slices.Contains(hcs, reading.Identity()) {
				hcs = append(hcs, reading.Identity())
			}
		}
	}
	slices.SortFunc(hcs, history.Identity.Compare)
	headings := []any{"TIME", "PLAYERS", "AI", "PICKS", "server"}
	for _, hc := range hcs {
		headings = append(headings, hc.Label())
	}
	table := NewTable(w, headings...)
	for _, sample := range answer.Samples {
		cells := []any{time.Unix(sample.Time, 0).Format(time.DateTime), report.Cell(sample.Players), sample.AI, sample.Picks, readingCell(sample.Server)}
		for _, hc := range hcs {
			cells = append(cells, readingCell(sample.HC(hc)))
		}
		table.Row(cells...)
	}
	table.End()
	fmt.Fprintf(w, "\nEach row has the worst of %v: a game's lowest fps, and its most units.\n", english.Duration(time.Duration(answer.Step)*time.Second))
}

func readingCell(r *history.Reading) string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf("%2d fps %3d units", r.FPS, r.Units) + when(r.Lag >= 1, " %.0f s late", r.Lag)
}

// HistoryCSV writes a row for each game in each sample.
func HistoryCSV(w io.Writer, answer api.History) {
	out := csv.NewWriter(w)
	defer out.Flush()
	_ = out.Write(strings.Fields("time match name fps fps_mean lag units load groups ai players picks"))
	for _, sample := range answer.Samples {
		for _, r := range sample.Readings() {
			row := []string{time.Unix(sample.Time, 0).Format(time.DateTime), spreadsheetText(sample.Match), spreadsheetText(r.Identity().Label())}
			for _, figure := range []any{r.FPS, r.FPSMean, r.Lag, r.Units, r.Load, r.Groups, sample.AI, report.Cell(sample.Players), sample.Picks} {
				row = append(row, fmt.Sprint(figure))
			}
			_ = out.Write(row)
		}
	}
}

// formula finds what a spreadsheet would run. In some countries it also starts a cell at each semicolon.
var formula = regexp.MustCompile(`(^|;)([\s"]*[=+\-@])`)

func spreadsheetText(text string) string {
	return formula.ReplaceAllString(literal.Text(text), "$1'$2")
}

// Matches writes a line for each match.
func Matches(w io.Writer, answer api.Matches) {
	if len(answer.Matches) == 0 {
		fmt.Fprintln(w, "No match has been recorded. `hcd report FILE` explains those in a server's RPT log.")
		return
	}
	table := NewTable(w, "MATCH", "BEGAN", "WORLD", "MINUTES", "STATE", "RESULT", "PLAYERS", "HCS", "LOSSES", "LOWEST FPS", "FINDINGS")
	for _, m := range answer.Matches {
		table.Row(m.ID, m.Started.Local().Format("2006-01-02 15:04"), m.World, report.Cell(m.Minutes), m.State, m.Result,
			report.Cell(m.PlayersPeak), m.HCs, m.Losses, report.Cell(m.ServerFPSMin), m.Findings)
	}
	table.End()
}

// Explanation writes the week, if there is one, and then the match.
func Explanation(w io.Writer, e api.Explanation) {
	if e.Week != nil {
		Week(w, *e.Week)
	}
	for _, match := range e.Matches {
		fmt.Fprint(w, when(e.Week != nil, "%s", "\n\n"))
		Page(w, match.Page(time.Local))
	}
}

// Week writes the summary of a stretch of time.
func Week(w io.Writer, summary report.WeekSummary) { Page(w, summary.Page(time.Local)) }

// Page writes a report or a summary.
func Page(w io.Writer, page report.Page) {
	say := func(text string) { fmt.Fprintln(w, literal.Text(text)) }
	list := func(lines []report.Line) {
		for _, line := range lines {
			say("* " + when(line.When != "", "%s: ", line.When) + line.Text + when(line.Match != "", " (match %s)", line.Match))
		}
	}
	say("== " + page.Title)
	say(page.About)
	say("")
	list(page.Findings)
	if page.Outcome != "" {
		say(page.Outcome)
	}
	for _, section := range page.Sections {
		say("")
		say("-- " + section.Title)
		textTable(w, section.Table)
		list(section.Items)
		for _, line := range section.Lines {
			say(line)
		}
	}
}

// textTable writes rows of which the first has the headings.
func textTable(w io.Writer, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var headings []any
	for _, heading := range rows[0] {
		headings = append(headings, strings.ToUpper(heading))
	}
	table := NewTable(w, headings...)
	for _, row := range rows[1:] {
		var cells []any
		for _, cell := range row {
			cells = append(cells, cell)
		}
		table.Row(cells...)
	}
	table.End()
}
