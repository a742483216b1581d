// Package alert decides what needs a person, and tells them once.
package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/cluster"
	"hcd/internal/replica"
)

// The kinds of incident.
const (
	Gone        = "gone"
	Silent      = "silent"
	Stalled     = "stalled"
	TooFew      = "too-few"
	ServerQuiet = "server-quiet"
	NoQuorum    = "no-quorum"
	// These two are shown and never sent: by themselves they do the match no harm.
	NodeDown    = "node-down"
	NodeProblem = "node-problem"
)

// Test is the kind of an alert that a person asked for, and waits for.
const Test = "test"

// Kinds lists every kind of incident.
var Kinds = []string{Gone, Silent, Stalled, TooFew, ServerQuiet, NoQuorum, NodeDown, NodeProblem}

// Incident is something that needs a person.
type Incident struct {
	Kind string `json:"kind"`
	// Name is that of the HC or node that it is about, if any.
	Name  string `json:"name"`
	Owner int    `json:"owner"`
	Text  string `json:"text"`
}

func (i Incident) aboutHC() bool { return i.Kind == Gone || i.Kind == Silent || i.Kind == Stalled }

// Incidents lists what needs a person now, the gravest first.
func (j *Judge) Incidents(status replica.Status) []Incident {
	incidents := []Incident{}
	if !status.Quorum {
		incidents = append(incidents, noQuorum(status))
	}
	switch hcs, age := j.hcIncidents(status), rosterAge(status); {
	case age >= j.config.QuietAfter:
		incidents = append(incidents, serverQuiet(status))
	case age >= rosterOverdue && slices.ContainsFunc(hcs, func(i Incident) bool { return i.Kind == Silent }):
		// Too soon to be sure, but nobody should go looking at the HCs alone.
		incidents = append(append(incidents, serverQuiet(status)), hcs...)
	default:
		incidents = append(incidents, hcs...)
	}
	for _, node := range status.Nodes {
		switch {
		case down(node) && status.Quorum:
			incidents = append(incidents, Incident{Kind: NodeDown, Name: node.Name, Text: "node " + node.Name + " is down"})
		case node.Degraded && node.Name != status.Node:
			incidents = append(incidents, Incident{Kind: NodeProblem, Name: node.Name, Text: "the disk of node " + node.Name + " is failing"})
		}
	}
	for _, problem := range status.Problems {
		incidents = append(incidents, Incident{Kind: NodeProblem, Name: status.Node, Text: problem})
	}
	return incidents
}

// hcIncidents passes over a drained HC: whoever drained it may well restart it.
func (j *Judge) hcIncidents(status replica.Status) (incidents []Incident) {
	for _, event := range j.gone {
		if event.Match == status.Match && !status.Settings.Drained[event.Name] {
			incidents = append(incidents, Incident{Gone, event.Name, event.Owner, event.Text})
		}
	}
	drained := 0
	for _, hc := range status.HCs {
		switch {
		case hc.Drained:
			drained++
		case hc.State == Silent || hc.State == Stalled:
			text := fmt.Sprintf("%s (owner %d) is %s: %s", hc.Name, hc.Owner, hc.State, hc.Reason)
			incidents = append(incidents, Incident{hc.State, hc.Name, hc.Owner, text})
		}
	}
	// A shortfall that those explain is no second incident.
	if live := liveHCs(status); live+drained+len(incidents) < j.config.ExpectedHCs {
		incidents = append(incidents, Incident{Kind: TooFew, Text: fmt.Sprintf("too few HCs are live: %d of %d", live, j.config.ExpectedHCs)})
	}
	return incidents
}

func noQuorum(status replica.Status) Incident {
	var missing []string
	for _, node := range status.Nodes {
		if down(node) || node.Degraded {
			missing = append(missing, node.Name)
		}
	}
	text := "quorum is lost: picks go on, but settings cannot change"
	if len(missing) > 0 {
		text += " (out of service: " + strings.Join(missing, ", ") + ")"
	}
	return Incident{Kind: NoQuorum, Text: text}
}

func serverQuiet(status replica.Status) Incident {
	text := fmt.Sprintf("the game server has sent no roster for %v", rosterAge(status).Truncate(time.Second))
	if !alive(status, status.Writer) {
		text += "; its node " + status.Writer + " is down"
	}
	return Incident{Kind: ServerQuiet, Text: text}
}

// down counts a voter that was stopped cleanly too, since quorum misses it all the same.
func down(node cluster.Member) bool {
	return node.State == "failed" || node.State == "left" && node.Voter
}

func alive(status replica.Status, name string) bool {
	return slices.ContainsFunc(status.Nodes, func(node cluster.Member) bool { return node.Name == name && node.State == "alive" })
}

func rosterAge(status replica.Status) time.Duration {
	return time.Duration(status.RosterAge * float64(time.Second))
}

func liveHCs(status replica.Status) (live int) {
	for _, hc := range status.HCs {
		if hc.State == "live" {
			live++
		}
	}
	return live
}

// Sender names the node that sends the fleet's alerts, or "" if none can. Of the
// live nodes that have someone to tell, it is the game server's, or else the
// first by name. Each node works that out alone, so it needs no quorum.
func Sender(status replica.Status) (name string) {
	for _, node := range status.Nodes {
		if node.Alerts && node.Name == status.Writer {
			return node.Name
		} else if node.Alerts {
			name = min(cmp.Or(name, node.Name), node.Name)
		}
	}
	return name
}
