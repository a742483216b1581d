package sqf_test

import (
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
	"hcd/internal/config"
)

// crowd is the size of a match. No HC and no player has a node, so all that they say goes through the server.
type crowd struct {
	hcs int
	// Each player leads eight AI: one is stuck for good, and the others have been told to stop short of their destination.
	players int
	// Each group has six men. The last tenth are the server's. All drive, except that every stuckEvery-th is stuck for good.
	groups, stuckEvery int
	// work is what the mission dispatches in ten minutes.
	work []string
}

var (
	fullCrowd  = crowd{hcs: 4, players: 55, groups: 110, stuckEvery: 10, work: tenMinutes}
	quietCrowd = crowd{hcs: 2, players: 4, groups: 23, stuckEvery: 10, work: tenMinutes[:10]} // 170 units
)

// cost is what a minute takes. Commands are counted, not timed, so it does not depend on the computer.
type cost struct{ server, serverWaits, hc, player float64 }

// crowdedMatch is a match that has been filled with a crowd.
type crowdedMatch struct {
	*match
	crowd   crowd
	players []*sqftest.Machine
}

func (c crowd) start(t testing.TB, d *daemon, files fs.FS) *crowdedMatch {
	m := &crowdedMatch{match: newMatch(t, d, files, 1, c.hcs), crowd: c}
	for i := range c.groups {
		owner := 4 + i%c.hcs
		if i >= c.groups-c.groups/10 {
			owner = 2
		}
		convoy := m.wedge("driver", owner)
		convoy.commander.Destination = []any{12345.6, 1540, 0}
		for range 4 {
			convoy.group.Add(&sqftest.Object{Name: "passenger", Owner: owner, Vehicle: convoy.truck})
		}
		if i%c.stuckEvery != 0 {
			m.drive(convoy, 5)
		}
	}
	for owner := 10; owner < 10+c.players; owner++ {
		group := m.NewGroup("WEST")
		m.players = append(m.players, m.join(sqftest.Player, owner, group.Add(&sqftest.Object{Name: "A player", Owner: owner, Human: true})))
		for i := range 8 {
			group.Add(&sqftest.Object{
				Name: "Vladimir Novak", Owner: owner, Command: []string{"MOVE", "STOP"}[min(i, 1)],
				Position: [3]float64{10234.5, 8765.43, 0.00143433}, Destination: []any{12345.6, 7654.32, 0},
			})
		}
	}
	for _, machine := range slices.Concat(m.hcs, m.players) {
		machine.Extension = nil
	}
	return m
}

// play dispatches the work of some minutes. As many groups die as are made.
func (m *crowdedMatch) play(minutes int) cost {
	const madeAndAlive = 6
	for _, machine := range []*sqftest.Machine{m.server, m.hcs[0], m.players[0]} {
		machine.Commands = 0
		machine.Waits = 0
	}
	work := m.crowd.work[:len(m.crowd.work)*minutes/10]
	for _, kind := range work {
		m.delegate(kind, usualSizes[kind]...)
		m.Run(60 * float64(minutes) / float64(len(work)))
		for len(m.Groups("EAST")) > m.crowd.groups+madeAndAlive {
			m.DeleteGroup(m.Groups("EAST")[m.crowd.groups])
		}
	}
	perMinute := func(count int) float64 { return float64(count) / float64(minutes) }
	return cost{
		server: perMinute(m.server.Commands), serverWaits: perMinute(m.server.Waits),
		hc: perMinute(m.hcs[0].Commands), player: perMinute(m.players[0].Commands),
	}
}

// warmUp is the minutes in which the checks pass and the first groups are found stuck.
const warmUp = 3

// withHcd measures a match with everything on, and fails if any part of hcd was idle in it.
func (c crowd) withHcd(t testing.TB, minutes int) cost {
	d := startDaemon(t, func(s *config.Config) { s.Watchdog.Groups.Recover = true })
	m := c.start(t, d, mission(t))
	m.play(warmUp)
	scans := m.server.Call("standin_scans")
	recoveries := d.Stuck.Counters().Recoveries
	measured := m.play(minutes)

	wantValue(t, m.server, "standin_scans", fmt.Sprint(scans)) // hcd made every pick
	if r := m.stuckReport(); len(r.Stuck) < c.groups/c.stuckEvery || len(r.Unwatched) > 0 || d.Stuck.Counters().Recoveries == recoveries {
		t.Errorf("%d groups are stuck, %q are unwatched, and the counters are %+v", len(r.Stuck), r.Unwatched, d.Stuck.Counters())
	}
	for _, player := range m.players {
		wantLogged(t, player, 1, viaServer)
		if len(logged(player, "is still stuck")) < minutes/2 {
			t.Errorf("owner %d recovered too seldom: %q", player.Owner, player.Log)
		}
	}
	return measured
}

func (c crowd) alone(t testing.TB, minutes int) cost {
	m := c.start(t, nil, withoutHcd(mission(t)))
	m.play(warmUp)
	return m.play(minutes)
}

func TestAFullMatchIsCheapOnTheServer(t *testing.T) {
	t.Parallel()
	if got := fullCrowd.withHcd(t, 10); got.server > 8000 || got.serverWaits > 60 {
		t.Errorf("a minute takes %+v", got)
	}
}

// The server's figures are all that it runs: the stand-in mission's commands, and hcd's.
func BenchmarkFullMatch(b *testing.B) {
	const minutes = 10
	for _, match := range []struct {
		name  string
		crowd crowd
	}{{"full", fullCrowd}, {"quiet", quietCrowd}} {
		b.Run(match.name, func(b *testing.B) {
			for b.Loop() {
				with := match.crowd.withHcd(b, minutes)
				b.ReportMetric(with.server, "server-commands/min")
				b.ReportMetric(with.serverWaits, "server-waits/min")
				b.ReportMetric(with.hc, "hc-commands/min")
				b.ReportMetric(with.player, "player-commands/min")
				b.ReportMetric(match.crowd.alone(b, minutes).server, "mission-alone-commands/min")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
