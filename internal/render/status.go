package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/english"
	"hcd/internal/protocol/literal"
	"hcd/registry"
)

// Status writes the match, its HCs, what is supervised and, if there are several, the nodes.
func Status(w io.Writer, status api.Status) {
	if status.Role == config.RoleClient {
		fmt.Fprintf(w, "%s is a client node (hcd %s) with its bridge on %s. See `hcd watchdog`.\n", status.Node, status.Version, status.Bridge)
		return
	}
	match(w, status)
	absentees(w, status)
	fmt.Fprintln(w)
	supervisedServer(w, status.SupervisedServer, time.Unix(status.Time, 0))
	supervised(w, status)
	if len(status.Nodes) > 1 {
		nodes(w, status)
		fmt.Fprintln(w)
	}
	Check(w, status)
}

// Watch returns one screen of `hcd status --watch`: the status, or why there is none.
func Watch(address string, status api.Status, err error) string {
	var text strings.Builder
	// A small window may have no room for the list of problems.
	problems := when(len(status.Incidents) > 0, " Problems: %d.", len(status.Incidents))
	fmt.Fprintf(&text, "%s, %s. Ctrl+C stops.%s\n\n", address, time.Now().Format(time.TimeOnly), problems)
	if err != nil {
		fmt.Fprintln(&text, err)
	} else {
		Status(&text, status)
	}
	return text.String()
}

// Check writes what needs a person or, if nothing does, how things stand.
func Check(w io.Writer, status api.Status) {
	if len(status.Incidents) == 0 {
		fmt.Fprintln(w, literal.Text(status.Summary.Text))
	}
	for _, incident := range status.Incidents {
		fmt.Fprintln(w, "Problem:", literal.Text(incident.FullText())+began(incident.Since, time.Unix(status.Time, 0)))
	}
	if status.Maintenance > 0 {
		Maintenance(w, status.Maintenance)
	}
}

func began(since, now time.Time) string {
	return when(!since.IsZero(), " (since %s)", clockTime(since, now))
}

// clockTime has the date only if that is not today's.
func clockTime(t, now time.Time) string {
	if t.Local().Format(time.DateOnly) == now.Local().Format(time.DateOnly) {
		return t.Local().Format(time.TimeOnly)
	}
	return t.Local().Format(time.DateTime)
}

// Maintenance writes how many seconds of it are left.
func Maintenance(w io.Writer, seconds float64) {
	if seconds <= 0 {
		fmt.Fprintln(w, "Maintenance is off.")
		return
	}
	fmt.Fprintf(w, "Maintenance is on for another %v: no alert is sent, and no HC or game server is started or ended.\n", Age(math.Ceil(seconds)))
}

// Mode writes the mode.
func Mode(w io.Writer, status api.Status) {
	if status.Role == config.RoleClient {
		fmt.Fprintln(w, "A client node has no mode.")
		return
	}
	fmt.Fprintf(w, "The mode is %s.\n", status.Mode)
}

// Brief writes the match in one line.
func Brief(w io.Writer, status api.Status) {
	if status.Unscripted() || status.Match == "" {
		fmt.Fprintln(w, literal.Text(status.Summary.Text))
		return
	}
	fmt.Fprintf(w, "Match %s: %s; live HCs: %d\n", literal.Text(status.Match), facts(status), status.LiveHCs())
}

func match(w io.Writer, status api.Status) {
	if status.Unscripted() {
		fmt.Fprintln(w, "The mission sends no roster, so hcd goes by the processes and the Steam query. `hcd mission install` adds hcd's scripts to it.")
		return
	}
	if status.Match == "" {
		fmt.Fprintf(w, "No match, mode %s. The game server should call %s.\n", status.Mode, status.Bridge)
		return
	}
	fmt.Fprintf(w, "Match %s, mode %s, last roster %v ago\n", literal.Text(status.Match), status.Mode, Age(status.RosterAge))
	fmt.Fprintln(w, "Phase:", facts(status))
	if !status.Stale {
		checks(w, status.Facts)
	}
	fmt.Fprintln(w)
	if len(status.HCs) == 0 {
		fmt.Fprintln(w, "No HC is connected.")
	} else {
		hcs(w, status.HCs)
		fmt.Fprintln(w)
	}
	expected(w, status)
	if slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool { return hc.TakesWork() && !hc.Stale }) {
		fmt.Fprintf(w, "Imbalance: %s\n", english.Count(status.Imbalance, "unit"))
	}
	fmt.Fprintln(w, "Left on the server:", serverLoad(status))
	if !status.Stale && len(status.Groups) > 0 {
		var sides []string
		for _, side := range slices.Sorted(maps.Keys(status.Groups)) {
			sides = append(sides, fmt.Sprint(side, " ", status.Groups[side]))
		}
		fmt.Fprintln(w, "Groups on each side:", literal.Text(strings.Join(sides, ", ")))
	}
}

// checks writes how far the scripts have proved themselves, and what they place because of that.
func checks(w io.Writer, facts registry.Facts) {
	if len(facts.Checks) == 0 {
		return
	}
	names := map[registry.CheckState][]string{}
	for _, check := range facts.Checks {
		names[check.State] = append(names[check.State], check.Name)
	}
	text := fmt.Sprintf("%d of %d passed", len(names[registry.CheckPassed]), len(facts.Checks))
	for _, state := range []registry.CheckState{registry.CheckFailed, registry.CheckWaiting} {
		if len(names[state]) > 0 {
			text += fmt.Sprintf("; %s: %s", state, strings.Join(names[state], ", "))
		}
	}
	fmt.Fprintln(w, "Checks:", literal.Text(text))
	fmt.Fprintln(w, "Placed by hcd:", literal.Text(cmp.Or(strings.Join(facts.Placing, ", "), "nothing; the mission places all its AI itself")))
}

func expected(w io.Writer, status api.Status) {
	var absent []string
	for _, hc := range status.Expected {
		if !hc.Present {
			absent = append(absent, hc.Name)
		}
	}
	if status.ExpectedCount > 0 {
		fmt.Fprintf(w, "Expected HCs: %d%s\n", status.ExpectedCount, when(len(absent) > 0, "; not in the match: %s", literal.Text(strings.Join(absent, ", "))))
	}
}

// facts gives the phase, the map and the players, as far as they are known now.
func facts(status api.Status) string {
	text := string(status.Phase)
	switch {
	case status.Phase == delegation.PhaseEnded:
		text += fmt.Sprintf(" %v ago", Age(status.EndedAge)) + when(status.Result != "", " (%s)", status.Result)
	case !status.Stale:
		text += " for " + Age(status.MatchAge)
	default:
		text += " when last heard"
	}
	text += when(status.World != "", ", on %s", status.World)
	if status.Players != nil && !status.Stale {
		text += ", " + english.Count(*status.Players, "player")
	}
	return literal.Text(text)
}

func serverLoad(status api.Status) string {
	server := status.Server
	switch {
	case !server.Reported:
		return "not reported yet"
	case server.Stale:
		return fmt.Sprintf("not known, since its last report is %v old", Age(server.ReportAge))
	}
	share := when(!status.AIOnHCs.Partial, ", %s%% of all", whole(100*server.Share))
	return fmt.Sprintf("%s%s, at %s fps, lag %s", english.Count(server.Units, "unit"), share, whole(server.FPS), lag(server.Lag))
}

// hcs leaves out the figures of an HC that has none, or only old ones. It has
// columns for the side and the registration only if the mission reports them.
func hcs(w io.Writer, list []delegation.HC) {
	seats := slices.ContainsFunc(list, func(hc delegation.HC) bool { return hc.Side != "" || hc.Registered != nil })
	row := func(figures []any, side, registered, reason string) []any {
		if seats {
			figures = append(figures, side, registered)
		}
		return append(figures, reason)
	}
	table := NewTable(w, row([]any{"HC", "OWNER", "STATE", "UNITS", "PENDING", "GROUPS", "WEIGHT", "LOAD", "FPS", "LAG"}, "SIDE", "REGISTERED", "REASON")...)
	for _, hc := range list {
		current := hc.Reported && !hc.Stale
		table.Row(row([]any{
			hc.Name, hc.Owner, hc.State, when(current, "%d", hc.Units), hc.Pending, when(current, "%d", hc.Groups), hc.Weight,
			when(current, "%s", whole(hc.Load)), when(current, "%s", whole(hc.FPS)), when(current, "%s", lag(hc.Lag)),
		}, hc.Side, yesOrNo(hc.Registered), hc.Reason)...)
	}
	table.End()
}

func lag(seconds float64) string { return fmt.Sprintf("%.1fs", math.Round(seconds*10)/10) }

func yesOrNo(answer *bool) string {
	switch {
	case answer == nil:
		return ""
	case *answer:
		return "yes"
	default:
		return "no"
	}
}

func nodes(w io.Writer, status api.Status) {
	table := NewTable(w, "NODE", "STATE", "VOTE", "ROLE", "ADDRESS", "VERSION")
	for _, node := range status.Nodes {
		state := node.State
		vote := "spare"
		if node.Degraded {
			state += ", disk failing"
		}
		switch {
		case node.Name == status.Leader && node.Voter:
			vote = "leader"
		case node.Voter:
			vote = "voter"
		case node.State == cluster.StateLeft:
			vote = ""
		}
		table.Row(node.Name, state, vote, node.Role, node.Address, node.Version)
	}
	table.End()
}
