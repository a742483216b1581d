package service

import (
	"context"
	"sync/atomic"
	"time"
)

// missedProbes is how many ticks may pass without a good probe.
const missedProbes = 6

// hangs probes at each tick, and returns true once too many in a row have failed or not returned.
// It counts ticks and not time, so a host that was suspended is not taken for a hung agent.
func hangs(ctx context.Context, ticks <-chan time.Time, probe func() error) bool {
	var unanswered atomic.Int32
	for {
		select {
		case <-ctx.Done():
			return false
		case <-ticks:
		}
		if unanswered.Add(1) > missedProbes {
			return true
		}
		go func() {
			if probe() == nil {
				unanswered.Store(0)
			}
		}()
	}
}
