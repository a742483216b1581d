package sqf_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/internal/config"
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
			m.openStuckMap()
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
			m.Run(130)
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

// Any script error fails a test, so this needs only to make things happen in every order.
func TestARandomMatchEndsWithNoErrorAndNoUnitHeld(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			d := startDaemon(t, recovering, func(s *config.Config) { s.Watchdog.Groups.StuckTime /= 9 })
			m := newMatch(t, d, mission(t), seed, 1)
			m.openStuckMap()
			m.wedge("on the server", 2)
			m.orders()
			var players []*sqftest.Machine
			owner := 10
			oneOf := func(machines *[]*sqftest.Machine, act func(*sqftest.Machine)) func() {
				return func() {
					if len(*machines) > 0 {
						act((*machines)[random.IntN(len(*machines))])
					}
				}
			}
			joinHC := func() {
				hc := m.joinHC(fmt.Sprint("HC-", owner%3), owner)
				if m.hcs = append(m.hcs, hc); random.IntN(2) == 0 {
					hc.Extension = nil
				}
				m.wedge("on an HC", owner)
			}
			joinPlayer := func() {
				squad := m.NewGroup("WEST")
				player := m.join(sqftest.Player, owner, squad.Add(&sqftest.Object{Name: "Ann", Owner: owner, Human: true}))
				player.Extension, players = nil, append(players, player)
				squad.Add(&sqftest.Object{Name: "man", Owner: owner, Command: "MOVE", Position: [3]float64{1000, 1000}, Destination: []any{1500, 1000, 0}})
			}
			changeDaemon := func() {
				if d.Agent == nil {
					d.start()
				} else if mode := []string{"on", "observe", ""}[random.IntN(3)]; mode == "" {
					d.stop()
				} else {
					m.mode(mode)
				}
			}
			happenings := []func(){
				joinHC, joinHC, joinPlayer, changeDaemon, changeDaemon, m.delegateEachKind, m.delegateEachKind,
				oneOf(&m.hcs, func(hc *sqftest.Machine) { hc.Frozen = !hc.Frozen }),
				oneOf(&m.hcs, func(hc *sqftest.Machine) {
					m.disconnect(hc)
					m.hcs = slices.DeleteFunc(m.hcs, func(other *sqftest.Machine) bool { return other == hc })
				}),
				oneOf(&players, func(player *sqftest.Machine) { player.Call(`"recover" call hcd_act`) }),
				oneOf(&players, func(player *sqftest.Machine) { player.Call(`"diagnose" call hcd_act`) }),
				oneOf(&players, func(player *sqftest.Machine) { player.Unit.Dead = !player.Unit.Dead }),
			}
			for m.Run(4); owner < 70; owner++ {
				happenings[random.IntN(len(happenings))]()
				m.Run(0.2 + 8*random.Float64())
			}

			for _, hc := range m.hcs {
				hc.Frozen = false
			}
			m.Run(8)
			for _, machine := range append(players, m.server) {
				machine.Call(`WFBE_GameOver = true`)
			}
			m.Run(20)
			for _, machine := range slices.Concat(players, m.hcs, []*sqftest.Machine{m.server}) {
				wantValue(t, machine, "[hcd_running, hcd_held]", "[false,[]]")
			}
		})
	}
}
