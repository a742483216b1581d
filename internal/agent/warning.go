package agent

import (
	"sync/atomic"
	"time"

	"hcd/internal/health"
	"hcd/registry"
)

// followRestarts returns the bridge's RestartIn. That reads the latest snapshot's time, so a game's call waits for no lock.
func followRestarts(monitor *Monitor, now func() time.Time) func() (time.Duration, bool) {
	var next atomic.Pointer[time.Time]
	monitor.Subscribe(func(snapshot health.Snapshot, _ []registry.Event) {
		if server := snapshot.SupervisedServer; server != nil && !server.Stale {
			next.Store(server.NextRestart)
		} else {
			next.Store(nil)
		}
	})
	return func() (time.Duration, bool) {
		at := next.Load()
		if at == nil {
			return 0, false
		}
		return at.Sub(now()), true
	}
}
