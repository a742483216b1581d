//go:build unix

package test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestHistoryHasEachNodesStartsAndStops(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, "")
	eldest := f[0]
	// A busy machine can add a down and an up of its own.
	lastWords := func(count int) func(node) string {
		return func(n node) string {
			kinds := slices.Compact(strings.Fields(eventsAbout(t, eldest.Name)(n)))
			return strings.Join(kinds[max(0, len(kinds)-count):], " ")
		}
	}
	f.expect(t, "node-up", lastWords(1))
	eldest.Signal(syscall.SIGSTOP)
	f[1:].expect(t, "node-up node-down", lastWords(2))
	eldest.Signal(syscall.SIGCONT)
	f.expect(t, "node-down node-up", lastWords(2))
	f.settle(t)

	eldest.Signal(os.Interrupt)
	eldest.Wait()
	eldest.Start()
	f.expect(t, "node-stopped node-up", lastWords(2))
}
