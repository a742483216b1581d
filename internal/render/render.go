// Package render writes the API's answers for a terminal.
package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"hcd/internal/english"
	"hcd/internal/protocol/literal"
)

// Table writes aligned columns. No cell can hold a control character.
type Table struct{ columns *tabwriter.Writer }

// NewTable starts a table with its headings.
func NewTable(w io.Writer, headings ...any) Table {
	t := Table{columns: tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	t.Row(headings...)
	return t
}

// Row adds a row. An empty cell shows as a dash.
func (t Table) Row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cmp.Or(literal.Text(fmt.Sprint(cell)), "-")
	}
	fmt.Fprintln(t.columns, strings.Join(texts, "\t"))
}

// End writes the table.
func (t Table) End() { _ = t.columns.Flush() }

// when returns a value's text if it is known, and else an empty cell.
func when(known bool, format string, value any) string {
	if !known {
		return ""
	}
	return fmt.Sprintf(format, value)
}

// whole rounds halves up, as the page does. The verb %.0f alone would round 22.5 to 22.
func whole(value float64) string { return fmt.Sprintf("%.0f", math.Round(value)) }

// Age words a number of seconds.
func Age(seconds float64) string { return english.Duration(time.Duration(seconds) * time.Second) }
