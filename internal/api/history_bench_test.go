package api_test

import (
	"fmt"
	"io"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/historytest"
)

// serve starts an agent on a made-up history, and returns a function that makes a benchmark of a route.
func serve(b *testing.B, plan historytest.Plan) func(path string) func(*testing.B) {
	settings := agenttest.Config(b, "alpha")
	historytest.Fill(b, settings.DataDir, plan)
	running, _ := agenttest.Start(b, settings, agent.Options{})
	return func(path string) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				if err := (api.Client{Address: running.HTTP}).Download(b.Context(), path, io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
}

// BenchmarkNinetyDaysOfRoutes asks for what each view of the page needs, with 16 HCs.
func BenchmarkNinetyDaysOfRoutes(b *testing.B) {
	now := time.Now()
	route := serve(b, historytest.NinetyDays(now))
	for _, days := range []int{1, 7, 90} {
		after := now.AddDate(0, 0, -days).Unix()
		b.Run(fmt.Sprint("chart/days=", days), route(fmt.Sprint("/v1/history?points=600&after=", after)))
		b.Run(fmt.Sprint("timeline/days=", days), route(fmt.Sprint("/v1/timeline?after=", after)))
	}
	b.Run("matches", route("/v1/matches"))
	b.Run("week", route("/v1/week"))
	b.Run("week as HTML", route("/v1/week.html"))
	b.Run("report as HTML", route("/v1/report.html"))
	b.Run("backup", route("/v1/backup"))
}

// BenchmarkMatchesByEvents lists and reports matches. Ten times the events should take at most ten times as long.
func BenchmarkMatchesByEvents(b *testing.B) {
	for _, matches := range []int{1, 100} {
		for _, events := range []int{6_000, 60_000} {
			b.Run(fmt.Sprintf("matches=%d/events=%d", matches, events), func(b *testing.B) {
				route := serve(b, historytest.Plan{Until: time.Now(), Matches: matches, HCs: 4, Losses: events / historytest.EventsOfLoss / matches})
				b.Run("list", route("/v1/matches"))
				b.Run("report", route("/v1/report"))
			})
		}
	}
}
