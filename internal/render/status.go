package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/english"
	"hcd/internal/protocol/literal"
)

// Status writes the match, its HCs and the nodes.
func Status(w io.Writer, status api.Status) {
	if status.Role == config.RoleClient {
		fmt.Fprintf(w, "%s is a client node (hcd %s) with its bridge on %s. See `hcd watchdog`.\n", status.Node, status.Version, status.Bridge)
		return
	}
	match(w, status)
	absentees(w, status)
	fmt.Fprintln(w)
	supervised(w, status.Supervised)
	nodes(w, status)
	fmt.Fprintln(w)
	Check(w, status)
}

// Check writes what needs a person or, if nothing does, how things stand.
func Check(w io.Writer, status api.Status) {
	if len(status.Incidents) == 0 {
		// An older agent gives no summary.
		fmt.Fprintln(w, literal.Text(cmp.Or(status.Summary.Text, "The agent lists no incident.")))
	}
	for _, incident := range status.Incidents {
		fmt.Fprintln(w, "Problem:", literal.Text(incident.Text))
	}
	if status.Maintenance > 0 {
		Maintenance(w, status.Maintenance)
	}
}

// Maintenance writes how many seconds of it are left.
func Maintenance(w io.Writer, seconds float64) {
	if seconds <= 0 {
		fmt.Fprintln(w, "Maintenance is off.")
		return
	}
	fmt.Fprintf(w, "Maintenance is on for another %v: no alert is sent, and no HC is started or ended.\n", Age(math.Ceil(seconds)))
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
	fmt.Fprintf(w, "Match %s: %s; live HCs: %d\n", literal.Text(status.Match), facts(status), LiveHCs(status))
}

// LiveHCs counts the HCs that are live.
func LiveHCs(status api.Status) (live int) {
	for _, hc := range status.HCs {
		if hc.State == delegation.StateLive && !hc.Stale {
			live++
		}
	}
	return live
}

func match(w io.Writer, status api.Status) {
	if status.Match == "" {
		fmt.Fprintf(w, "No match, mode %s. The game server should call %s.\n", status.Mode, status.Bridge)
		return
	}
	fmt.Fprintf(w, "Match %s, mode %s, last roster %v ago\n", literal.Text(status.Match), status.Mode, Age(status.RosterAge))
	if status.Phase != "" {
		fmt.Fprintln(w, "Phase:", facts(status))
	}
	fmt.Fprintln(w)
	if len(status.HCs) == 0 {
		fmt.Fprintln(w, "No HC is connected.")
	} else {
		hcs(w, status.HCs)
		fmt.Fprintln(w)
	}
	if slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool { return hc.TakesWork() && !hc.Stale }) {
		fmt.Fprintf(w, "Imbalance: %s\n", english.Count(status.Imbalance, "unit"))
	}
	fmt.Fprintln(w, "Left on the server:", serverLoad(status.View))
	if !status.Stale && len(status.Groups) > 0 {
		var sides []string
		for _, side := range slices.Sorted(maps.Keys(status.Groups)) {
			sides = append(sides, fmt.Sprint(side, " ", status.Groups[side]))
		}
		fmt.Fprintln(w, "Groups on each side:", literal.Text(strings.Join(sides, ", ")))
	}
}

// facts gives the phase, the map and the players, as far as they are known now.
func facts(status api.Status) string {
	text := status.Phase
	switch {
	case status.Phase == delegation.PhaseEnded:
		text += fmt.Sprintf(" %v ago", Age(status.EndedAge)) + when(status.Result != "", " (%s)", status.Result)
	case !status.Stale:
		text += fmt.Sprint(" for ", Age(status.MatchAge))
	default:
		text += " when last heard"
	}
	text += when(status.World != "", ", on %s", status.World)
	if status.Players != nil && !status.Stale {
		text += ", " + english.Count(*status.Players, "player")
	}
	return literal.Text(text)
}

func serverLoad(view delegation.View) string {
	server := view.Server
	switch {
	case !server.Reported:
		return "not reported yet"
	case server.Stale:
		return fmt.Sprintf("not known, since its last report is %v old", Age(server.ReportAge))
	}
	// An HC's old units would be a part of the share.
	share := when(!slices.ContainsFunc(view.HCs, func(hc delegation.HC) bool { return hc.Stale && hc.Units > 0 }), ", %s%% of all", whole(100*server.Share))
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

// absentees lists the settings that the table of HCs does not show, such as one on a misspelt name.
func absentees(w io.Writer, status api.Status) {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(status.Settings.Drained)) {
		if !Connected(status, name) {
			settings = append(settings, name+" is drained")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(status.Settings.Weights)) {
		if !Connected(status, name) {
			settings = append(settings, fmt.Sprint(name, " has weight ", status.Settings.Weights[name]))
		}
	}
	if len(settings) > 0 {
		fmt.Fprintln(w, "Not connected:", literal.Text(strings.Join(settings, ", ")))
	}
}

// Connected reports whether an HC in the roster bears the name.
func Connected(status api.Status, name string) bool {
	return slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool { return hc.Name == name })
}

func nodes(w io.Writer, status api.Status) {
	table := NewTable(w, "NODE", "STATE", "VOTE", "ROLE", "ADDRESS", "VERSION")
	for _, node := range status.Nodes {
		state, vote := node.State, "spare"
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
