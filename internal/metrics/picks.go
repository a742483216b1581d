package metrics

import (
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"hcd/delegation"
	"hcd/internal/fleet"
)

// CountedFleet is a fleet whose picks are counted and timed.
type CountedFleet struct {
	*fleet.Fleet
	kinds map[string]outcomes
	took  prometheus.Histogram
}

// outcomes holds a kind's counters, so that a pick need not look them up.
type outcomes struct{ placed, fallback, refused prometheus.Counter }

// CountPicks wraps a fleet for the bridge. A game may name any kind, so only
// those in the settings get a label of their own.
func (m *Metrics) CountPicks(f *fleet.Fleet, kinds map[string]delegation.Kind) CountedFleet {
	picks := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "hcd_picks_total", Help: "Picks that this node answered.",
	}, []string{"kind", "outcome"})
	counted := CountedFleet{f, map[string]outcomes{}, prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "hcd_pick_duration_seconds", Help: "Time taken to decide a pick.",
		Buckets: []float64{1e-5, 1e-4, 1e-3, 1e-2},
	})}
	for kind := range kinds {
		counted.kinds[kind] = outcomes{
			picks.WithLabelValues(kind, "placed"), picks.WithLabelValues(kind, "fallback"), picks.WithLabelValues(kind, "refused"),
		}
	}
	m.registry.MustRegister(picks, counted.took)
	return counted
}

// Pick is the fleet's.
func (c CountedFleet) Pick(request delegation.Request) (delegation.Decision, error) {
	began := time.Now()
	decision, err := c.Fleet.Pick(request)
	c.took.Observe(time.Since(began).Seconds())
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
