package demo

import (
	"errors"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/protocol/client"
	"hcd/internal/protocol/literal"
	"hcd/internal/sim"
	"hcd/watchdog/groups"
)

const (
	world       = "Demo Island"
	surveyEvery = 15 * time.Second
)

var towns = [][]any{
	{"Northport", []int{2300, 6900}}, {"Midvale", []int{3600, 4100}}, {"Eastgate", []int{6900, 5300}}, {"Southbay", []int{5500, 1500}},
	{"Millbrook", []int{1200, 3300}}, {"Highcross", []int{4700, 6500}}, {"Fordham", []int{2500, 1300}}, {"Stonefield", []int{6700, 3200}},
}

// traffic is the AI that drives about the demo's world.
type traffic struct {
	*sim.Traffic
	surveyed time.Duration
}

func newTraffic(seed uint64) *traffic { return &traffic{Traffic: sim.NewTraffic(seed, 110)} }

// survey brings the traffic up to the match's time, and has each machine survey
// its share. As in a game, a call that fails is lost.
func (t *traffic) survey(d *demo) {
	if d.match.Time() < t.surveyed+surveyEvery {
		return
	}
	t.surveyed += surveyEvery
	for range surveyEvery / time.Second {
		t.Step()
	}
	status, err := d.server().Status(d.ctx)
	if err != nil {
		return
	}
	game, err := client.Dial(d.server().bridge)
	if err != nil {
		return
	}
	defer game.Close()
	xEdges, yEdges := [][]any{{100, "001000"}, {200, "002000"}}, [][]any{{100, "000001"}, {200, "000002"}}
	_, _ = game.Call(literal.Array("map", world, sim.TrafficMapSize, xEdges, yEdges, towns))
	for owner, groups := range shareOut(t.Groups, status.HCs) {
		_, _ = game.Call(t.Survey(status.Match, owner, groups))
	}
}

// shareOut gives each HC a fifth of the groups, and the server the rest, with those of an HC that has gone.
func shareOut(groups []*sim.Traveller, hcs []delegation.HC) map[int][]*sim.Traveller {
	shares := map[int][]*sim.Traveller{}
	for i, group := range groups {
		owner := 2
		if at := slices.IndexFunc(hcs, func(hc delegation.HC) bool { return hc.Name == sim.Name(i%5) && !hc.Stale }); at >= 0 {
			owner = hcs[at].Owner
		}
		shares[owner] = append(shares[owner], group)
	}
	return shares
}

func (d *demo) showSpots() error {
	d.title("Where the AI got stuck")
	var report groups.Report
	if err := d.server().Get(d.ctx, "/v1/stuck", &report); err != nil {
		return err
	}
	if len(report.Spots) == 0 {
		return errors.New("hcd found no stuck group")
	}
	d.say("the HCs and the server have surveyed their groups all along, and hcd found one stuck %d times", report.Episodes)
	for _, spot := range report.Spots[:min(len(report.Spots), 3)] {
		d.say("%d times at grid %s, %s: %s", spot.Episodes, spot.Grid, spot.Near(), spot.VehicleList())
	}
	return nil
}
