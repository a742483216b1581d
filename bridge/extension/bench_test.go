//go:build linux

package extension_test

import (
	"slices"
	"testing"
	"time"

	"hcd/internal/testkit"
)

// measure reports the times that call returns, in place of the loop's own.
func measure(b *testing.B, call func() time.Duration) {
	var times []time.Duration
	for b.Loop() {
		times = append(times, call())
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
}

// BenchmarkCall measures how long a ping holds the game, beside a plain Go client of the same agent.
func BenchmarkCall(b *testing.B) {
	a := startAgent(b)
	b.Run("baseline", func(b *testing.B) {
		client := testkit.Dial(b, a.Bridge)
		measure(b, func() time.Duration {
			start := time.Now()
			client.Call(ping)
			return time.Since(start)
		})
	})
	for _, p := range []platform{linux, wine} {
		calls := func(b *testing.B, g *game) {
			measure(b, func() time.Duration {
				g.call(ping)
				return g.took
			})
		}
		b.Run(p.name+"/answering", func(b *testing.B) { calls(b, p.start(b, a.env())) })
		b.Run(p.name+"/absent", func(b *testing.B) { calls(b, p.start(b, absentNode(b).env())) })
		b.Run(p.name+"/frozen", func(b *testing.B) {
			a.freeze()
			defer a.thaw()
			calls(b, p.start(b, a.env()))
		})
		b.Run(p.name+"/freezing", func(b *testing.B) {
			g := p.start(b, a.env())
			measure(b, func() time.Duration {
				g.startMatch("m1", 4)
				a.freeze()
				defer a.thaw()
				g.call(ping)
				return g.took
			})
		})
	}
}
