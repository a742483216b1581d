package alert

import (
	"cmp"
	"slices"
	"strings"

	"hcd/cluster"
	"hcd/internal/replica"
)

// Sender names the one node that sends the fleet's alerts, or "" if none has a
// webhook or a command. It is the game server's node. If that is down or has
// neither, it is the first of the others by name. Each node works this out
// alone, so it needs no quorum.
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

func nodeIncidents(status replica.Status) (incidents []Incident) {
	for _, node := range status.Nodes {
		switch {
		case isDown(node) && status.Quorum:
			incidents = append(incidents, Incident{Kind: NodeDown, Name: node.Name, Text: "node " + node.Name + " is down"})
		case node.Degraded && node.Name != status.Node:
			incidents = append(incidents, Incident{Kind: NodeProblem, Name: node.Name, Text: "the disk of node " + node.Name + " is failing"})
		}
	}
	for _, problem := range status.Problems {
		if !strings.HasPrefix(problem, "no quorum:") { // that is an incident of its own
			incidents = append(incidents, Incident{Kind: NodeProblem, Name: status.Node, Text: problem})
		}
	}
	return incidents
}

func noQuorum(status replica.Status) Incident {
	var missing []string
	for _, node := range status.Nodes {
		if isDown(node) || node.Degraded {
			missing = append(missing, node.Name)
		}
	}
	text := "quorum is lost: picks go on, but settings cannot change"
	if len(missing) > 0 {
		text += " (out of service: " + strings.Join(missing, ", ") + ")"
	}
	return Incident{Kind: NoQuorum, Text: text}
}

// isDown also counts a voter that was stopped cleanly, since quorum still needs it.
func isDown(node cluster.Member) bool {
	return node.State == cluster.StateFailed || node.State == cluster.StateLeft && node.Voter
}

func isAlive(status replica.Status, name string) bool {
	return slices.ContainsFunc(status.Nodes, func(node cluster.Member) bool { return node.Name == name && node.State == cluster.StateAlive })
}
