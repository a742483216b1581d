package agent

import (
	"sync/atomic"
	"time"

	"hcd/internal/health"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// followRestarts returns the bridge's RestartIn. That reads the latest snapshot's server, so a game's call waits for no lock.
func followRestarts(monitor *Monitor, now func() time.Time) func() (time.Duration, bool) {
	var latest atomic.Pointer[supervisor.ServerStatus]
	monitor.Subscribe(func(snapshot health.Snapshot, _ []registry.Event) { latest.Store(snapshot.SupervisedServer) })
	return func() (time.Duration, bool) {
		switch server := latest.Load(); {
		case server == nil || server.Stale:
			return 0, false
		case server.State == supervisor.ServerEndingHCs || server.State == supervisor.ServerEnding:
			return 0, true
		default:
			return server.RestartBy.Sub(now()), !server.RestartBy.IsZero()
		}
	}
}
