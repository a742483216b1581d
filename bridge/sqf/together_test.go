package sqf_test

import (
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/registry"
)

// Each feature has tests of its own. Here they share the server: delegation, a player's watchdog, the survey and recovery.
func TestAllFeaturesWorkInOneMatch(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"on", "observe", "no daemon"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			var d *daemon
			if mode != "no daemon" {
				d = startDaemon(t, recovering)
				d.change(registry.Change{Action: registry.ActionMode, Mode: mode})
			}
			m := startMatch(t, d, 3)
			squad := m.NewGroup("WEST")
			player := m.join(sqftest.Player, 9, squad.Add(&sqftest.Object{Name: "Ann", Owner: 9, Human: true}))
			player.Extension = nil
			squad.Add(&sqftest.Object{Name: "man", Owner: 9, Command: "STOP"})
			m.wedge("driver", 4)
			units := func() (total int) {
				for _, count := range m.load() {
					total += count
				}
				return total
			}
			before := units()

			m.Run(10)
			m.delegateEachKind()
			m.Run(10)
			m.disconnect(m.hcs[2])
			m.Run(110)
			m.delegateEachKind()
			m.Run(10)
			if made := units() - before; made != 2*27 {
				t.Errorf("%d units were made, of %d: %v", made, 2*27, m.load())
			}
			acts := map[bool]int{true: 1}[mode == "on"]
			wantLogged(t, player, acts, "hcd's watchdog runs, by way of the server")
			wantLogged(t, m.hcs[0], acts, "recovery of group")
		})
	}
}
