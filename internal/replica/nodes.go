package replica

import (
	"slices"

	"hcd/cluster"
	"hcd/registry"
)

// nodeWatch raises the events about nodes. A node tells of its own start, stop and
// return. It cannot tell of its own death, so the eldest live node does that.
type nodeWatch map[string]watchedNode

type watchedNode struct {
	state cluster.MemberState
	// told says that this node has raised the event for that state.
	told bool
}

// review is called each second. It returns an event for each node whose state
// has lasted that long, and differs from the latest event about it.
func (w nodeWatch) review(fleet cluster.Status, eldest bool, lastNodeEvent func(node string) registry.EventKind) (events []registry.Event) {
	// A node that was wiped is listed twice for a while, once as alive.
	current := map[string]cluster.Member{}
	for _, node := range fleet.Nodes {
		if current[node.Name].State != cluster.StateAlive {
			current[node.Name] = node
		}
	}
	for _, node := range fleet.Nodes {
		if node != current[node.Name] || len(current) == 1 {
			continue
		}
		if w[node.Name].state != node.State {
			w[node.Name] = watchedNode{state: node.State}
			continue
		}
		up := node.State == cluster.StateAlive && node.Name == fleet.Node
		down := node.State == cluster.StateFailed && eldest && !w[node.Name].told
		switch {
		case up && lastNodeEvent(node.Name) != registry.EventNodeUp:
			events = append(events, registry.Event{Kind: registry.EventNodeUp, Name: node.Name, Text: "node " + node.Name + " is up"})
		case down && !slices.Contains([]registry.EventKind{registry.EventNodeDown, registry.EventNodeStopped}, lastNodeEvent(node.Name)):
			events = append(events, registry.Event{Kind: registry.EventNodeDown, Name: node.Name, Text: "node " + node.Name + " is down"})
		default:
			continue
		}
		w[node.Name] = watchedNode{node.State, true}
	}
	return events
}
