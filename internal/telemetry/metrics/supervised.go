package metrics

import "hcd/internal/supervisor"

// supervised leaves out the HCs of a supervisor that has stopped, since their states are old.
func (out scrape) supervised(overview supervisor.Overview) {
	for _, s := range overview.Supervisors {
		out.gauge("supervisor_up", "1 while a node's supervisor reports.", flag(s.Running), "node", s.Node)
	}
	for _, hc := range overview.Supervised {
		if hc.Stale {
			continue
		}
		for _, state := range supervisor.States {
			out.gauge("supervised_state", "1 for the state that a supervised HC is in.", flag(hc.State == state), "name", hc.Name, "node", hc.Node, "state", state)
		}
		out.counter("supervised_restarts_total", "Starts of a supervised HC after its first.", uint64(hc.Restarts), "name", hc.Name, "node", hc.Node)
	}
}
