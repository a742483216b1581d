package groups

import (
	"maps"
	"slices"
	"strings"

	"hcd/delegation"
	"hcd/internal/game"
)

// Report is what is stuck on one world: now, and over all its matches.
type Report struct {
	Chart
	Worlds []string `json:"worlds"`
	// Watching is true if fresh surveys come from this world. Without them, an empty Stuck says nothing.
	Watching bool `json:"watching"`
	Groups   int  `json:"groups"` // in those surveys
	// Unwatched names the server and the HCs of a running match that have no fresh survey.
	Unwatched []string  `json:"unwatched"`
	Recover   bool      `json:"recover"`
	Stuck     []Current `json:"stuck"` // the longest first
	// Apart are the groups that stand as long, but hold their place or cannot move. They make no spot.
	Apart []Current `json:"apart"`
}

// Report takes a world's name, or "" for the match's or else the latest.
// What it shows is on disk, if the disk works.
func (m *Monitor) Report(world string) Report {
	match := m.fleet.Outline()
	config := m.Config()
	m.atlasMu.Lock()
	defer m.atlasMu.Unlock()
	m.collect()
	m.save()

	r := Report{Worlds: m.atlas.names(match.World), Unwatched: []string{}, Recover: recovers(config, match), Stuck: []Current{}, Apart: []Current{}}
	switch i := slices.IndexFunc(r.Worlds, func(name string) bool { return strings.EqualFold(name, world) }); {
	case i >= 0:
		world = r.Worlds[i]
	case world != "":
		r.Chart = Chart{World: World{Name: world, Towns: []Town{}}, Spots: []Spot{}}
		return r
	case match.Match != "":
		world = match.World
	default:
		world = m.atlas.latest()
	}
	r.Chart = m.atlas.chart(world, config.Groups.SpotRadius)
	if strings.EqualFold(world, match.World) {
		r.addCurrent(m.fleetMachines(match), match)
	}
	return r
}

func (r *Report) addCurrent(machines []Machine, match delegation.Outline) {
	surveyed := map[int]bool{}
	for _, machine := range machines {
		r.Watching = true
		surveyed[machine.Owner] = true
		r.Groups += machine.Groups
		for _, group := range machine.Stuck {
			group.Place = r.place(group.Position)
			r.cover(group.Position)
			r.Stuck = append(r.Stuck, group)
		}
		for _, group := range machine.Apart {
			group.Place = r.place(group.Position)
			r.Apart = append(r.Apart, group)
		}
	}
	slices.SortFunc(r.Stuck, longestFirst)
	slices.SortFunc(r.Apart, longestFirst)
	if match.Match == "" || match.Ended {
		return
	}
	for _, owner := range append([]int{game.ServerOwner}, slices.Sorted(maps.Keys(match.HCs))...) {
		if !surveyed[owner] {
			name, _ := nameOf(match, owner)
			r.Unwatched = append(r.Unwatched, name)
		}
	}
}

// Machines lists the fleet's machines that have a fresh survey.
func (m *Monitor) Machines() []Machine { return m.fleetMachines(m.fleet.Outline()) }

// Summary returns a match's part of its report, or nil if no episode of it is kept.
func (m *Monitor) Summary(match string) *Summary {
	m.atlasMu.Lock()
	defer m.atlasMu.Unlock()
	m.collect()
	return m.atlas.summary(match, m.Config().Groups.SpotRadius)
}
