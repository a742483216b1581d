//go:build linux

package extension_test

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkBusyHost measures a game that never sleeps, beside four busy loops. Each round is
// three frames of 3 ms, with a roster, a report and a pick in them.
func BenchmarkBusyHost(b *testing.B) {
	b.Run("waiting", func(b *testing.B) { playBusy(b, linux.start(b, startAgent(b).env()), "") })
	b.Run("posting", func(b *testing.B) { playBusy(b, linux.start(b, startAgent(b).env()), "post ") })
}

func playBusy(b *testing.B, g *game, prefix string) {
	g.startMatch("m1", 4)
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	for range 4 {
		loop := exec.CommandContext(ctx, "sh", "-c", "while :; do :; done")
		must(b, loop.Start())
		go loop.Wait() //nolint:errcheck // It ends by being killed.
	}
	go func() { // The pipe stays full, so the game never waits for its next call.
		var groups []string
		for i := range 40 {
			groups = append(groups, fmt.Sprintf(`["g%d",8]`, i))
		}
		for sequence := 2; ctx.Err() == nil; sequence++ {
			for _, request := range []string{
				prefix + `["roster","m1",[[4,"HC",true]]]`,
				prefix + fmt.Sprintf(`["relay","m1",4,%d,45,[%s]]`, sequence, strings.Join(groups, ",")),
				pick("m1"),
			} {
				_, _ = g.send(outputSize, "!frame 3000"), g.send(outputSize, request)
			}
		}
	}()

	var reports, picks timings
	for b.Loop() {
		for _, t := range []*timings{&reports, &reports, &picks} {
			g.result()
			reply := g.result()
			t.add(reply, g.took)
		}
	}
	b.ReportMetric(0, "ns/op")
	reports.report(b, "report")
	picks.report(b, "pick")
}

type timings struct {
	times      []time.Duration
	unanswered int
}

func (t *timings) add(reply string, took time.Duration) {
	t.times = append(t.times, took)
	if reply == "" {
		t.unanswered++
	}
}

func (t *timings) report(b *testing.B, name string) {
	slices.Sort(t.times)
	b.ReportMetric(t.times[len(t.times)/2].Seconds()*1e6, name+"-p50-µs")
	b.ReportMetric(t.times[len(t.times)*99/100].Seconds()*1e6, name+"-p99-µs")
	b.ReportMetric(float64(t.unanswered), name+"s-unanswered")
}
