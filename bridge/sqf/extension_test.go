package sqf_test

import (
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
)

// Each call to a library that is missing has the game search its disk.
func TestTheServerAndHCsSeldomLookForAMissingExtension(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	m := newMatch(t, d, mission(t), 1, 2)
	calls := map[int]int{}
	for _, machine := range []*sqftest.Machine{m.server, m.hcs[0]} {
		machine.Extension = func(string) string {
			calls[machine.Owner]++
			return ""
		}
	}
	m.Run(10)
	for range 10 {
		m.delegate("team", 4)
		m.Run(60)
	}
	if calls[2] != 3 || calls[4] != 3 || m.load()[4]+m.load()[5] != 40 {
		t.Errorf("in ten minutes, the calls were %v, and the units made %v", calls, m.load())
	}

	// The operator puts it in place.
	m.server.Extension = d.extension()
	m.Run(320)
	m.wantFleet("HC-1 live", "HC-2 live")
}
