package metrics

import (
	"strconv"

	"hcd/watchdog/groups"
)

// WatchGroups adds the metrics of the groups on HCs and the server. A machine with no fresh survey has no series.
func (m *Metrics) WatchGroups(monitor *groups.Monitor) {
	m.registry.MustRegister(collector(func(out scrape) {
		for _, machine := range monitor.Machines() {
			id := []string{"name", machine.Name, "owner", strconv.Itoa(machine.Owner)}
			out.gauge("surveyed_groups", "Groups in the latest survey of an HC or the server.", float64(machine.Groups), id...)
			out.gauge("stuck_groups", "Those of them that are stuck.", float64(len(machine.Stuck)), id...)
		}
		counters := monitor.Counters()
		out.counter("stuck_episodes_total", "Times that this node found a group stuck.", counters.Episodes)
		out.counter("stuck_recoveries_total", "Times that this node asked a game to recover a group.", counters.Recoveries)
		out.counter("surveys_refused_total", "Surveys that were past a limit.", counters.Refused)
	}))
}
