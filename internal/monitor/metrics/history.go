package metrics

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
)

const (
	// Step is the time between two samples.
	Step = 5 * time.Second
	// Span is how far back the samples go.
	Span = time.Hour
)

// Sample is the match at one moment. A game that was not reporting is left out.
type Sample struct {
	// Time is in Unix seconds.
	Time   int64     `json:"time"`
	Server *Reading  `json:"server"`
	HCs    []Reading `json:"hcs"`
}

// Reading is one game's part of a Sample.
type Reading struct {
	Name  string `json:"name"`
	Units int32  `json:"units"`
	Load  int32  `json:"load"`
	FPS   int32  `json:"fps"`
}

// History keeps the last hour of samples in memory. Its zero value is ready, and safe for concurrent use.
type History struct {
	mu      sync.Mutex
	samples []Sample
}

// Run takes a sample every Step until ctx ends.
func (h *History) Run(ctx context.Context, f *replica.Replica, now func() time.Time) {
	for ticks := time.Tick(Step); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			h.Record(now(), f.Status().View)
		}
	}
}

// Record adds a sample, and drops those over an hour old.
func (h *History) Record(now time.Time, view delegation.View) {
	sample := Sample{Time: now.Unix(), HCs: make([]Reading, 0, len(view.HCs))}
	if server := view.Server; server.Reported && view.RosterAge < 3*Step.Seconds() {
		sample.Server = &Reading{"server", int32(server.Units), int32(server.Units), whole(server.FPS)}
	}
	for _, hc := range view.HCs {
		if hc.Reported && hc.State != "silent" {
			sample.HCs = append(sample.HCs, Reading{hc.Name, int32(hc.Units), whole(hc.Load), whole(hc.FPS)})
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	// Times must rise, so a clock that is set back takes the samples after it along.
	h.samples = append(slices.DeleteFunc(h.samples, func(old Sample) bool {
		return old.Time >= sample.Time || old.Time <= now.Add(-Span).Unix()
	}), sample)
}

// After returns the samples that are later than a time in Unix seconds, oldest first.
func (h *History) After(unix int64) []Sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(append([]Sample{}, h.samples...), func(s Sample) bool { return s.Time <= unix })
}

func whole(value float64) int32 { return int32(math.Round(min(value, math.MaxInt32))) }
