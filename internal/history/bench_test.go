package history_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"hcd/internal/history"
	"hcd/registry"
)

// BenchmarkNinetyDays fills a history with four HCs that never rest, in matches of
// six hours with an event every five minutes, and then reads and writes it.
func BenchmarkNinetyDays(b *testing.B) {
	const day = 24 * time.Hour
	n, random := newNode(b, history.DefaultConfig()), rand.New(rand.NewPCG(1, 1))
	vary := func() {
		n.view.Server.FPS = float64(20 + random.IntN(28))
		for i := range n.view.HCs {
			n.view.HCs[i].Units, n.view.HCs[i].FPS = 60+random.IntN(140), float64(30+random.IntN(18))
		}
	}
	for match := range 91 * 4 {
		n.begin(fmt.Sprint("m", match))
		for range 6 * 12 {
			vary()
			n.play(5*time.Minute, 5*time.Second)
			n.raise(registry.EventLive)
		}
		n.Flush()
	}
	size := float64(n.size()) / 1e6
	chart := func(length time.Duration) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				samples, _ := n.samples(history.Stretch{After: n.now.Add(-length).Unix(), Before: n.now.Unix()}, 600)
				if err := json.NewEncoder(io.Discard).Encode(samples); err != nil || len(samples) < 400 {
					b.Fatal(len(samples), err)
				}
			}
			b.ReportMetric(size, "MB-on-disk")
		}
	}
	b.Run("chart of a day", chart(day))
	b.Run("chart of 90 days", chart(90*day))
	b.Run("an hour of recording", func(b *testing.B) {
		before := bytesWritten(b)
		for b.Loop() {
			for range time.Hour / history.FlushEvery {
				vary()
				n.play(history.FlushEvery, time.Second)
				n.raise(registry.EventLive)
				n.Flush()
			}
		}
		b.ReportMetric((bytesWritten(b)-before)/1e6/float64(b.N), "MB-written/hour")
	})
}

// bytesWritten returns what this process has handed to the system to write.
func bytesWritten(b *testing.B) float64 {
	counters, err := os.ReadFile("/proc/self/io")
	if err != nil {
		b.Skip("only Linux says what a process has written")
	}
	count, _ := strconv.ParseFloat(string(regexp.MustCompile(`wchar: (\d+)`).FindSubmatch(counters)[1]), 64)
	return count
}
