// Package metrics measures a node for Prometheus. A scrape is read from what the node keeps anyway.
package metrics

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"hcd/cluster"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/protocol/literal"
	"hcd/internal/replica"
	"hcd/internal/version"
	"hcd/watchdog"
)

// Metrics serves a node's metrics.
type Metrics struct {
	http.Handler
	registry *prometheus.Registry
}

// New returns the metrics that every node has.
func New(role string, dog *watchdog.Watchdog) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collector(func(out scrape) {
		out.gauge("build_info", "Always 1.", 1, "version", version.String(), "role", role)
		out.watchdog(dog.Counters())
	}))
	// A compressor would take more memory than all the rest. A name that a game gives twice must not spoil the whole scrape.
	return &Metrics{Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true, ErrorHandling: promhttp.ContinueOnError}), registry: registry}
}

// WatchFleet adds the metrics that a client node does not have.
func (m *Metrics) WatchFleet(snapshot func() health.Snapshot, picks func() map[string]replica.PickCount, deliveries func() []notify.Delivery) {
	m.registry.MustRegister(collector(func(out scrape) {
		status := snapshot()
		out.match(status.View)
		out.server(status.Server, status.AIOnHCs)
		out.nodes(status.Status)
		out.supervised(status.Overview)
		out.health(status)
		out.picks(picks())
		out.deliveries(deliveries())
	}))
}

// collector describes nothing in advance, so a series ends with the HC that it is about.
type collector func(scrape)

func (collector) Describe(chan<- *prometheus.Desc)       {}
func (c collector) Collect(out chan<- prometheus.Metric) { c(out) }

// scrape takes the samples of one scrape. Labels are names and values in turn.
type scrape chan<- prometheus.Metric

func (out scrape) gauge(name, help string, value float64, labels ...string) {
	out.sample(prometheus.GaugeValue, name, help, value, labels)
}

func (out scrape) counter(name, help string, value uint64, labels ...string) {
	out.sample(prometheus.CounterValue, name, help, float64(value), labels)
}

func (out scrape) sample(kind prometheus.ValueType, name, help string, value float64, labels []string) {
	pairs := prometheus.Labels{}
	for i := 0; i < len(labels); i += 2 {
		pairs[labels[i]] = literal.Text(labels[i+1])
	}
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("hcd_"+name, help, nil, pairs), kind, value)
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func (out scrape) nodes(status cluster.Status) {
	inState := map[cluster.MemberState]float64{}
	voters := 0.0
	for _, node := range status.Nodes {
		inState[node.State]++
		voters += flag(node.Voter)
	}
	for _, state := range []cluster.MemberState{cluster.StateAlive, cluster.StateFailed, cluster.StateLeft} {
		out.gauge("nodes", "Nodes in each state.", inState[state], "state", string(state))
	}
	out.gauge("voters", "Nodes that vote.", voters)
	out.gauge("quorum", "1 while the fleet has a leader.", flag(status.Quorum))
	out.gauge("leader", "1 on the leader.", flag(status.Leader == status.Node))
}

func (out scrape) health(status health.Snapshot) {
	ofKind := map[health.Kind]float64{}
	for _, incident := range status.Incidents {
		ofKind[incident.Kind]++
	}
	for _, kind := range health.Kinds {
		out.gauge("incidents", "What needs a person now.", ofKind[kind], "kind", string(kind))
	}
	out.gauge("expected_hcs", "HCs that should be in the match.", float64(status.ExpectedCount))
	out.gauge("maintenance_seconds", "Time until maintenance ends.", status.Maintenance)
}

func (out scrape) picks(counts map[string]replica.PickCount) {
	const help = "Picks that this node answered."
	for kind, count := range counts {
		out.counter("picks_total", help, count.Placed, "kind", kind, "outcome", "placed")
		out.counter("picks_total", help, count.Fallback, "kind", kind, "outcome", "fallback")
		out.counter("picks_total", help, count.Refused, "kind", kind, "outcome", "refused")
	}
}

func (out scrape) deliveries(deliveries []notify.Delivery) {
	for _, delivery := range deliveries {
		const help = "This node's attempts to deliver an alert."
		out.counter("alerts_total", help, delivery.Sent, "route", delivery.Route, "outcome", "sent")
		out.counter("alerts_total", help, delivery.Failed, "route", delivery.Route, "outcome", "failed")
	}
}

func (out scrape) watchdog(counters watchdog.Counters) {
	out.gauge("watchdog_sessions", "Players' sessions that are kept.", float64(counters.Sessions))
	out.counter("watchdog_passes_total", "Passes over a player's group.", counters.Passes)
	out.counter("watchdog_group_units_total", "Units in the group, with the player, summed over passes.", counters.GroupUnits)
	out.counter("watchdog_watched_units_total", "Units that passed every gate, summed over passes.", counters.Watched)
	out.counter("watchdog_recovered_units_total", "Units that a pass found stuck and handed to recovery.", counters.Recovered)
	for result, count := range counters.Recoveries {
		out.counter("watchdog_recoveries_total", "Recoveries that have ended.", count,
			"mode", string(result.Mode), "phase", strconv.Itoa(result.Phase), "outcome", string(result.Outcome))
	}
}
