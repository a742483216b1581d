package render

import (
	"fmt"
	"io"
	"strings"
	"time"

	"hcd/internal/api"
	"hcd/internal/english"
	"hcd/internal/protocol/literal"
)

// Units writes who owns each group, and what became of each kind of work.
func Units(w io.Writer, units api.Units) {
	groupTable(w, units)
	if len(units.Work) == 0 {
		return
	}
	fmt.Fprint(w, "\nGroups of each kind in this match:\n")
	table := NewTable(w, "KIND", "SENT", "CONFIRMED", "LOST", "SENT AGAIN")
	for _, tally := range units.Work {
		table.Row(tally.Kind, tally.Sent, tally.Confirmed, tally.Lost, tally.Resent)
	}
	table.End()
}

func groupTable(w io.Writer, units api.Units) {
	if len(units.Groups) == 0 {
		fmt.Fprintln(w, "No group has been reported or reserved.")
		return
	}
	table := NewTable(w, "HC", "OWNER", "UNITS", "GROUP")
	for _, group := range units.Groups {
		id := group.Group
		if group.Pending {
			id = "(pending: " + strings.TrimSpace(group.Kind+" "+group.Label) + ")"
		} else if age, stale := units.Stale[group.Owner]; stale {
			id += fmt.Sprintf(" (as reported %v ago)", Age(age))
		}
		table.Row(group.Name, group.Owner, group.Units, id)
	}
	table.End()
}

// Events writes the history, oldest first, in local time.
func Events(w io.Writer, events api.Events) {
	if len(events.Events) == 0 {
		fmt.Fprintln(w, "No events.")
		return
	}
	table := NewTable(w, "ID", "TIME", "KIND", "WHAT HAPPENED")
	for _, event := range events.Events {
		table.Row(when(event.ID > 0, "%d", event.ID), event.Time.Local().Format(time.DateTime), event.Kind, event.Text+when(event.Output != "", ": %s", strings.ReplaceAll(event.Output, "\n", " | ")))
	}
	table.End()
}

// Pick writes a dry run's decision, and what it was made from.
func Pick(w io.Writer, pick api.Pick) {
	if pick.Fallback != "" {
		fmt.Fprintf(w, "No HC would be named, and the game would fall back to %q.\n", pick.Fallback)
	}
	for i, owner := range pick.Owners {
		var name string
		for _, hc := range pick.HCs {
			if hc.Owner == owner {
				name = hc.Name
			}
		}
		fmt.Fprintf(w, "%s (%s) would go to %s (owner %d).\n", english.Count(pick.Sizes[i], "unit"), literal.Text(pick.Kind), literal.Text(name), owner)
	}
	fmt.Fprintf(w, "Why: %s. Nothing was reserved.\n", pick.Reason)
	if len(pick.HCs) > 0 {
		fmt.Fprintln(w)
		hcs(w, pick.HCs)
	}
}
