package demo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/api"
	"hcd/internal/render"
	"hcd/internal/sim"
)

func (d *demo) activateTowns() error {
	d.title("Towns activate")
	for towns := 0; towns < 3; {
		seen := len(d.picks)
		if err := d.play(time.Second); err != nil {
			return err
		}
		for _, pick := range d.picks[seen:] {
			if pick.Kind == "town" {
				towns++
				d.sayAt(pick.At, "a town wants %d groups: %s", len(pick.Groups), d.describe(pick))
			}
		}
	}
	return d.showLoadAt(8 * time.Minute)
}

func (d *demo) killLeader() error {
	d.title("The leader dies")
	status, _, err := d.playUntil("a leader", func(s api.Status) bool { return s.Leader != "" })
	if err != nil {
		return err
	}
	i, seen := d.find(status.Leader), len(d.picks)
	leader := d.nodes[i]
	if leader == d.server() {
		d.say("the game server's own node leads, so the game turns to another")
		d.match.Close()
	}
	leader.kill()
	d.nodes = slices.Delete(d.nodes, i, i+1)
	d.say("node %s, the Raft leader, is killed. A commander wants three teams at once", leader.name)
	for range 3 {
		d.match.Order("team", sim.Group{Size: 10, Delay: 5 * time.Second, Life: 10 * time.Minute})
	}
	status, took, err := d.playUntil("a new leader", func(s api.Status) bool { return s.Leader != "" && s.Leader != leader.name })
	if err != nil {
		return err
	}
	d.say("%d ms later %s leads. Meanwhile %s", took.Milliseconds(), status.Leader, tally(d.picks[seen:]))
	return d.showLoadAt(38 * time.Minute)
}

func (d *demo) compare() error {
	d.title("The match ends")
	if err := d.showLoadAt(matchLength); err != nil {
		return err
	}
	d.say("in all: %s", tally(d.picks))
	d.title("The heaviest HC's units less the lightest's, averaged from 15:00 on, given the same orders and crash:\n")
	balance := d.match.Balance()
	table := render.NewTable(d.Out, "PICKER", "MEAN GAP")
	row := func(picker string, gap float64) {
		const longest = 40
		bar := int(longest * gap / max(balance.HCD, balance.Mission, balance.Coin))
		table.Row(picker, fmt.Sprintf("%5.1f  %s", gap, strings.Repeat("#", bar)))
	}
	row("hcd", balance.HCD)
	row("the mission's own", balance.Mission)
	row("a coin flip", balance.Coin)
	table.End()
	if i := slices.IndexFunc(d.picks, func(p sim.Pick) bool { return p.Err != nil }); i >= 0 {
		return errors.Join(errors.New("a pick failed"), d.picks[i].Err)
	}
	return nil
}

// showLoadAt plays to a time, and says what the game server's node sees then.
func (d *demo) showLoadAt(mark time.Duration) error {
	if err := d.playTo(mark); err != nil {
		return err
	}
	status, err := d.server().Status(d.ctx)
	if err != nil {
		return err
	}
	var units, groups int
	var loads []string
	for _, hc := range status.HCs {
		units, groups = units+hc.Units, groups+hc.Groups
		loads = append(loads, fmt.Sprintf("%s has %d", hc.Name, hc.Units))
	}
	slices.Sort(loads)
	d.say("%d AI in %d groups: %s", units, groups, strings.Join(loads, ", "))
	return nil
}

// describe says where a pick's groups went.
func (d *demo) describe(pick sim.Pick) string {
	var shares []string
	for _, hc := range d.match.HCs() {
		var sizes []string
		for i, owner := range pick.Owners {
			if owner == hc.Owner {
				sizes = append(sizes, fmt.Sprint(pick.Groups[i].Size))
			}
		}
		if len(sizes) > 0 {
			shares = append(shares, strings.Join(sizes, "+")+" to "+hc.Name)
		}
	}
	if len(shares) == 0 {
		return "no HC takes them"
	}
	return strings.Join(shares, ", ")
}

func tally(picks []sim.Pick) string {
	if len(picks) == 0 {
		return "no pick was asked for"
	}
	var placed int
	var times []time.Duration
	for _, pick := range picks {
		if times = append(times, pick.Took); len(pick.Owners) > 0 {
			placed++
		}
	}
	slices.Sort(times)
	return fmt.Sprintf("%d of %d picks named an HC, in %.2f ms at the median", placed, len(picks), times[len(times)/2].Seconds()*1000)
}
