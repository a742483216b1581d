//go:build linux

package faults

import (
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/health"
	stored "hcd/internal/history"
)

// The history is driven directly, since an agent writes it only every 45 seconds.
func TestHistoryOutlastsAFullDisk(t *testing.T) {
	shipped(t)
	for name, before := range map[string]time.Duration{"in a match": 10 * time.Minute, "from the first start": 0} {
		t.Run(name, func(t *testing.T) {
			const whileFull = 50 * time.Minute
			disk, now := newDisk(t), time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
			open := func() *stored.Store {
				h := stored.Open(disk, stored.DefaultConfig(), slog.New(slog.DiscardHandler))
				t.Cleanup(h.Close)
				return h
			}
			view := delegation.View{Match: "m1", Server: delegation.Server{Reported: true, FPS: 41}}
			play := func(h *stored.Store, length time.Duration) {
				for end := now.Add(length); now.Before(end); now = now.Add(stored.Step * time.Second) {
					h.Record(health.Snapshot{Observation: health.Observation{Now: now, View: view}}, nil)
					view.MatchAge += stored.Step
					h.Flush()
				}
			}
			if before > 0 {
				h := open()
				play(h, before)
				h.Close()
			}

			free := fill(t, disk)
			h := open()
			play(h, whileFull)
			if problem := h.Problem(); !strings.Contains(problem, "no space left") {
				t.Errorf("on the full disk, the problem is %q", problem)
			}
			free()
			if h.Flush(); h.Problem() != "" {
				t.Errorf("with room again, the problem is %q", h.Problem())
			}
			h.Close()

			samples, _, err := open().Samples(stored.Stretch{Before: math.MaxInt64}, 0)
			if want := int((before + whileFull).Seconds()) / stored.Step; err != nil || len(samples) != want {
				t.Errorf("%d of %d samples were saved: %v", len(samples), want, err)
			}
		})
	}
}
