package metrics

import "hcd/internal/supervisor"

// supervised leaves out the HCs of a supervisor that has stopped, since their states are old.
func (out scrape) supervised(overview supervisor.Overview) {
	for _, s := range overview.Supervisors {
		out.gauge("supervisor_up", "1 while a node's supervisor reports.", flag(s.Running), "node", s.Node)
	}
	if server := overview.SupervisedServer; server != nil && !server.Stale {
		out.supervisedServer(*server)
	}
	for _, hc := range overview.Supervised {
		if hc.Stale {
			continue
		}
		for _, state := range supervisor.States {
			out.gauge("supervised_state", "1 for the state that a supervised HC is in.", flag(hc.State == state), "name", hc.Name, "node", hc.Node, "state", string(state))
		}
		out.counter("supervised_restarts_total", "Starts of a supervised HC after its first.", uint64(hc.Restarts), "name", hc.Name, "node", hc.Node)
	}
}

func (out scrape) supervisedServer(server supervisor.ServerStatus) {
	out.gauge("supervised_server_state", "1 for the state that the supervised game server is in.", 1, "state", string(server.State))
	out.gauge("supervised_server_up", "1 unless it is down or being restarted.", flag(server.Outage == nil && server.PID != 0 && server.State != supervisor.ServerGivenUp))
	out.counter("supervised_server_restarts_total", "Its starts after the first.", uint64(server.Restarts))
	if server.NextRestart != nil {
		out.gauge("supervised_server_next_restart_timestamp_seconds", "When its next planned restart is due or, once it is due, when its wait ends.", float64(server.NextRestart.Unix()))
	}
	if server.Query != nil {
		out.gauge("supervised_server_query_players", "People on it, by its Steam query.", float64(server.Query.People))
	}
}
