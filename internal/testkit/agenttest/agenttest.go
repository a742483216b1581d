// Package agenttest starts agents for tests: inside the test's process, where
// the clock can be injected, or as real processes that can be killed.
package agenttest

import (
	"sync"
	"testing"

	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/testkit"
)

// Config returns the shipped settings, with free ports and an empty data directory.
func Config(t testing.TB, name string) config.Config {
	t.Helper()
	settings := config.Default()
	settings.Name = name
	settings.DataDir = t.TempDir()
	for _, address := range []*string{&settings.Bridge, &settings.HTTP, &settings.Gossip, &settings.Raft} {
		*address = testkit.FreeAddress(t)
	}
	return settings
}

// Start runs an agent in this process until stop is called or the test ends.
func Start(t testing.TB, settings config.Config, options agent.Options) (running *agent.Agent, stop func()) {
	t.Helper()
	running, err := agent.Start(settings, options)
	if err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		if err := running.Close(); err != nil {
			t.Errorf("closing %s: %v", settings.Name, err)
		}
	})
	t.Cleanup(stop)
	return running, stop
}
