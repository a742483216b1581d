package sqf_test

import (
	"fmt"
	"io/fs"
	"slices"
	"testing"
)

// tenMinutes is the work of an average ten minutes: 8 towns, 16 static gunners, 7 teams and 3 patrols.
var tenMinutes = slices.Concat(
	slices.Repeat([]string{"town", "static", "team", "static"}, 7),
	[]string{"town", "static", "patrol", "static", "patrol", "patrol"},
)

var usualSizes = map[string][]any{"town": {8, 8, 7, 7, 7}, "team": {10}, "patrol": {6}}

// serverWork plays ten minutes at 600 units, and returns the commands that the server runs a minute.
func serverWork(t testing.TB, d *daemon, files fs.FS, hcs int, delegating bool) float64 {
	m := newMatch(t, d, files, 1, hcs)
	m.Run(10)
	for i := range 100 {
		m.hcs[i%hcs].Call(`_this call standin_create`, slices.Repeat([]any{"Soldier"}, 6)...)
	}
	// A match has its groups already: the minute in which the scripts first see them is not counted.
	m.Run(60)
	before := m.server.Commands
	for _, kind := range tenMinutes {
		if delegating {
			m.delegate(kind, usualSizes[kind]...)
		}
		m.Run(600 / float64(len(tenMinutes)))
		for len(m.Units())-hcs > 603 {
			m.DeleteGroup(m.Groups("EAST")[0])
		}
	}
	return float64(m.server.Commands-before) / 10
}

// Commands are counted, not timed, so the result does not depend on the machine.
func TestTheServerDoesLessScriptWorkThanWithoutHcd(t *testing.T) {
	t.Parallel()
	with, without := serverWork(t, startDaemon(t), mission(t), 3, true), serverWork(t, nil, withoutHcd(mission(t)), 3, true)
	if with > without/2 {
		t.Errorf("%.0f commands a minute with hcd, and %.0f without", with, without)
	}
}

func BenchmarkServerScriptWork(b *testing.B) {
	for _, hcs := range []int{1, 2, 4} {
		b.Run(fmt.Sprint(hcs, " HCs"), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(serverWork(b, nil, withoutHcd(mission(b)), hcs, true), "mission-commands/min")
				b.ReportMetric(serverWork(b, startDaemon(b), mission(b), hcs, true), "hcd-commands/min")
				b.ReportMetric(serverWork(b, startDaemon(b), mission(b), hcs, false), "idle-commands/min")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
