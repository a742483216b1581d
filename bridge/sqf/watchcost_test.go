package sqf_test

import (
	"fmt"
	"slices"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
)

// textSize is about how many bytes str makes of a value.
func textSize(value any) int {
	switch v := value.(type) {
	case []any:
		size := 1
		for _, item := range v {
			size += textSize(item) + 1
		}
		return size
	case float64:
		return len(fmt.Sprintf("%.6g", v))
	case string:
		return len(v) + 2
	default:
		return len("false")
	}
}

// watchCost is a minute's script commands on each kind of machine, and the bytes of the public variables between them.
type watchCost struct{ server, hc, player, playerBytes, hcBytes float64 }

// measureWatching plays 55 players with no node and eight AI each, of whom one is stuck; four HCs
// with no node and 25 groups each; and ten groups on the server. If it is not on, nobody asks or surveys.
func measureWatching(b *testing.B, on bool) (cost watchCost) {
	const players, minutes = 55, 4
	m := newMatch(b, startDaemon(b), mission(b), 1, 4)
	position, destination := [3]float64{10234.5, 8765.43, 0.00143433}, []any{12345.6, 7654.32, 0}
	for i := range 110 {
		c := m.wedge("driver", []int{4, 5, 6, 7, 2}[i/25])
		c.commander.Position, c.commander.Destination = position, destination
	}
	var guests []*sqftest.Machine
	for owner := 10; owner < 10+players; owner++ {
		group := m.NewGroup("WEST")
		guests = append(guests, m.join(sqftest.Player, owner, group.Add(&sqftest.Object{Name: "A player", Owner: owner, Human: true})))
		for i := range 8 {
			group.Add(&sqftest.Object{Name: "Vladimir Novak", Owner: owner, Command: []string{"MOVE", "STOP"}[min(i, 1)], Position: position, Destination: destination})
		}
	}
	for _, machine := range slices.Concat(m.hcs, guests) {
		machine.Extension = nil
	}
	m.Run(85)
	for _, machine := range slices.Concat(m.hcs, guests, []*sqftest.Machine{m.server}) {
		if !on {
			machine.Call(`hcd_surveyDue = 1e10; hcd_askDue = 1e10; hcd_asked = []`)
		}
	}
	m.Run(10)
	m.server.Commands, m.hcs[0].Commands, guests[0].Commands = 0, 0, 0
	m.OnSend = func(_ *sqftest.Machine, _ int, name string, value any) (float64, bool) {
		switch size := float64(len(name)+textSize(value)) / minutes; name {
		case "hcd_question", "hcd_answer":
			cost.playerBytes += size
		case "hcd_groups":
			cost.hcBytes += size
		}
		return 0, false
	}
	m.Run(60 * minutes)
	cost.server, cost.hc, cost.player = float64(m.server.Commands)/minutes, float64(m.hcs[0].Commands)/minutes, float64(guests[0].Commands)/minutes
	return cost
}

// Commands and bytes are counted, so the result does not depend on the machine.
func BenchmarkWatchingEveryAI(b *testing.B) {
	for b.Loop() {
		on, off := measureWatching(b, true), measureWatching(b, false)
		b.ReportMetric(on.server-off.server, "server-commands/min")
		b.ReportMetric(on.hc-off.hc, "hc-commands/min")
		b.ReportMetric(on.player-off.player, "player-commands/min")
		b.ReportMetric(on.playerBytes, "all-players-B/min")
		b.ReportMetric(on.hcBytes, "all-hcs-B/min")
	}
	b.ReportMetric(0, "ns/op")
}
