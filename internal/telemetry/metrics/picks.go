package metrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"hcd/delegation"
	"hcd/internal/replica"
)

// CountedFleet is a fleet whose picks are counted. They are not timed: that would double what one takes.
type CountedFleet struct {
	*replica.Replica
	kinds map[string]outcomes
}

// outcomes holds a kind's counters, so that a pick need not look them up.
type outcomes struct{ placed, fallback, refused prometheus.Counter }

// CountPicks wraps a fleet for the bridge. A game may name any kind, so only
// those in the settings get a label of their own.
func (m *Metrics) CountPicks(f *replica.Replica, kinds map[string]delegation.Kind) CountedFleet {
	picks := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "hcd_picks_total", Help: "Picks that this node answered.",
	}, []string{"kind", "outcome"})
	counted := CountedFleet{f, map[string]outcomes{}}
	for kind := range kinds {
		counted.kinds[kind] = outcomes{
			picks.WithLabelValues(kind, "placed"), picks.WithLabelValues(kind, "fallback"), picks.WithLabelValues(kind, "refused"),
		}
	}
	m.registry.MustRegister(picks)
	return counted
}

// Pick is the fleet's.
func (c CountedFleet) Pick(request delegation.Request) (delegation.Decision, error) {
	decision, err := c.Replica.Pick(request)
	counters, known := c.kinds[strings.ToLower(request.Kind)]
	if !known {
		counters = c.kinds["other"]
	}
	switch {
	case err != nil:
		counters.refused.Inc()
	case decision.Fallback != "":
		counters.fallback.Inc()
	default:
		counters.placed.Inc()
	}
	return decision, err
}
