package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hcd/internal/protocol/literal"
	"hcd/watchdog/groups"
)

// Stuck writes the groups that are stuck now, and then the worst spots.
func Stuck(w io.Writer, r groups.Status) {
	world := literal.Text(cmp.Or(r.Name, "this world"))
	if r.Watching {
		stuckNow(w, r, world)
	} else {
		fmt.Fprintf(w, "No survey is arriving from %s, so hcd cannot tell what is stuck now. Surveys need a running match with this version's scripts, and begin once the check \"destination\" has seen AI move (see hcd status).\n", world)
	}
	fmt.Fprintln(w)
	spots(w, r, world)
	if others := slices.DeleteFunc(slices.Clone(r.Worlds), func(name string) bool { return strings.EqualFold(name, r.Name) }); len(others) > 0 {
		fmt.Fprintf(w, "\nOther worlds, for --world: %s.\n", literal.Text(strings.Join(others, ", ")))
	}
}

func stuckNow(w io.Writer, r groups.Status, world string) {
	recovery := "off"
	if r.Recover {
		recovery = "on"
	}
	fmt.Fprintf(w, "Groups stuck now on %s: %d of %d. Recovery is %s.\n", world, len(r.Stuck), r.Groups, recovery)
	if len(r.Unwatched) > 0 {
		fmt.Fprintf(w, "Not counted, since no survey is arriving from them: %s.\n", literal.Text(strings.Join(r.Unwatched, ", ")))
	}
	if len(r.Apart) > 0 {
		holding := len(slices.DeleteFunc(slices.Clone(r.Apart), func(g groups.Current) bool { return g.Intent != groups.Holding }))
		fmt.Fprintf(w, "Standing short of their destination, but not stuck: %d holding their place, %d unable to move.\n", holding, len(r.Apart)-holding)
	}
	if len(r.Stuck) == 0 {
		return
	}
	fmt.Fprintln(w)
	table := NewTable(w, "GROUP", "ON", "STOOD", "VEHICLE", "GRID", "POSITION", "TOWN")
	for _, g := range r.Stuck {
		table.Row(g.Group, cmp.Or(g.Machine, fmt.Sprint("owner ", g.Owner)), time.Duration(g.Seconds)*time.Second,
			groups.Vehicle{Class: g.Vehicle}.Name(), g.Grid, place(g.Position), g.Near())
	}
	table.End()
}

func spots(w io.Writer, r groups.Status, world string) {
	const most = 20
	if len(r.Spots) == 0 {
		fmt.Fprintf(w, "hcd has seen no group get stuck on %s.\n", world)
		return
	}
	fmt.Fprintf(w, "Where groups have got stuck on %s, over all matches since %s:\n\n", world, r.Since.Local().Format(time.DateOnly))
	table := NewTable(w, "TIMES", "GRID", "POSITION", "TOWN", "LAST", "VEHICLES")
	for _, s := range r.Spots[:min(len(r.Spots), most)] {
		table.Row(s.Episodes, s.Grid, place(s.Position), s.Near(), s.Last.Local().Format(time.DateOnly), s.VehicleList())
	}
	table.End()
	if len(r.Spots) > most {
		fmt.Fprintf(w, "\nLesser spots: %d. --json shows them.\n", len(r.Spots)-most)
	}
}
