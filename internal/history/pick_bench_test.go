package history_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hcd/bridge"
	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/internal/replica"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/watchdog"
)

// BenchmarkPick times picks on two nodes, of which only one keeps a history. They take turns in a random order.
func BenchmarkPick(b *testing.B) {
	games := map[string]testkit.Game{"with": dialLoneNode(b, true), "without": dialLoneNode(b, false)}
	turns, took := []string{"with", "without"}, map[string][]time.Duration{}
	random, pace := rand.New(rand.NewPCG(1, 1)), time.Tick(20*time.Millisecond)
	for round := 1; b.Loop(); round++ {
		<-pace // reports with no pause would fill the recorder's queue, and then cost it nothing
		random.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		for _, name := range turns {
			game := games[name]
			game.Call(`["roster","m1",[[4,"A",true]]]`)
			game.Call(fmt.Sprintf(`["beat","m1",4,%d,46,[["group-%d",6]],0,["work-%d"]]`, round, round, round-1))
			request, began := fmt.Sprintf(`["pick","m1","town","Elektro",[6],["work-%d"]]`, round), time.Now()
			reply := game.Call(request)
			took[name] = append(took[name], time.Since(began))
			if !strings.HasPrefix(reply, `["ok"`) {
				b.Fatalf("the node %s a history said %s", name, reply)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, times := range took {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1e6, "median-µs-"+name)
	}
}

func dialLoneNode(b *testing.B, recorded bool) testkit.Game {
	settings, log := agenttest.Config(b, "alpha"), slog.New(slog.DiscardHandler)
	config, err := settings.Node()
	if err != nil {
		b.Fatal(err)
	}
	config.Log = log
	fleet, err := replica.Start(config, settings.Delegation, time.Now)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { fleet.Close() })
	listener, err := net.Listen("tcp", settings.Bridge)
	if err != nil {
		b.Fatal(err)
	}
	var loops sync.WaitGroup
	server := &bridge.Server{MaxConnections: 1, Log: log, Watchdog: watchdog.New(settings.Watchdog), Fleet: fleet}
	if recorded {
		monitor := func() health.Snapshot { return health.Snapshot{} }
		recorder := history.NewRecorder(history.Open(settings.DataDir, settings.History, log), fleet, monitor, time.Now)
		b.Cleanup(recorder.Close)
		server.History = recorder
		loops.Go(func() { recorder.Run(b.Context()) })
	}
	loops.Go(func() { server.Serve(b.Context(), listener) })
	b.Cleanup(loops.Wait)
	return testkit.Dial(b, settings.Bridge)
}
