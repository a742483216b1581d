package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/config"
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
	nodes(w, status)
	if len(status.Incidents) > 0 {
		fmt.Fprintln(w)
		Check(w, status)
	}
}

// Check writes only what needs a person.
func Check(w io.Writer, status api.Status) {
	if len(status.Incidents) == 0 {
		fmt.Fprintln(w, "Nothing needs attention.")
	}
	for _, incident := range status.Incidents {
		fmt.Fprintln(w, "Problem:", literal.Text(incident.Text))
	}
}

func match(w io.Writer, status api.Status) {
	if status.Match == "" {
		fmt.Fprintf(w, "No match, mode %s. No game server has called %s yet.\n", status.Mode, status.Bridge)
		return
	}
	age := time.Duration(status.RosterAge) * time.Second
	fmt.Fprintf(w, "Match %s, mode %s, last roster %v ago\n\n", literal.Text(status.Match), status.Mode, age)
	if len(status.HCs) == 0 {
		fmt.Fprintln(w, "No HC is connected.")
	} else {
		hcs(w, status.HCs)
		fmt.Fprintf(w, "\nImbalance: %d units\n", status.Imbalance)
	}
	if server := status.Server; server.Reported {
		fmt.Fprintf(w, "Left on the server: %d units, %.0f%% of all, at %.0f fps\n", server.Units, 100*server.Share, server.FPS)
	} else {
		fmt.Fprintln(w, "Left on the server: not reported yet")
	}
}

func hcs(w io.Writer, list []delegation.HC) {
	table := NewTable(w, "HC", "OWNER", "STATE", "UNITS", "PENDING", "GROUPS", "WEIGHT", "LOAD", "FPS", "REASON")
	for _, hc := range list {
		table.Row(hc.Name, hc.Owner, hc.State, hc.Units, hc.Pending, hc.Groups, hc.Weight,
			fmt.Sprintf("%.0f", hc.Load), when(hc.Reported, "%.0f", hc.FPS), hc.Reason)
	}
	table.End()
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
		case node.State == "left":
			vote = ""
		}
		table.Row(node.Name, state, vote, node.Role, node.Address, node.Version)
	}
	table.End()
}
