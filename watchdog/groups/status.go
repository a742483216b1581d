package groups

import (
	"maps"
	"slices"
	"strings"

	"hcd/delegation"
	"hcd/internal/game"
)

// Status is what is stuck on one world: now, and over all its matches.
type Status struct {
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

// Status takes a world's name, or "" for the match's or else the latest.
// What it shows is on disk, if the disk works.
func (m *Monitor) Status(world string) Status {
	match := m.fleet.Outline()
	config := m.Config()
	m.atlasMu.Lock()
	defer m.atlasMu.Unlock()
	m.collect()
	m.save()

	s := Status{Worlds: m.atlas.names(match.World), Unwatched: []string{}, Recover: recovers(config, match), Stuck: []Current{}, Apart: []Current{}}
	switch i := slices.IndexFunc(s.Worlds, func(name string) bool { return strings.EqualFold(name, world) }); {
	case i >= 0:
		world = s.Worlds[i]
	case world != "":
		s.Chart = Chart{World: World{Name: world, Towns: []Town{}}, Spots: []Spot{}}
		return s
	case match.Match != "":
		world = match.World
	default:
		world = m.atlas.latest()
	}
	s.Chart = m.atlas.chart(world, config.Groups.SpotRadius)
	if strings.EqualFold(world, match.World) {
		s.addCurrent(m.fleetMachines(match), match)
	}
	return s
}

func (s *Status) addCurrent(machines []Machine, match delegation.Outline) {
	surveyed := map[int]bool{}
	for _, machine := range machines {
		s.Watching = true
		surveyed[machine.Owner] = true
		s.Groups += machine.Groups
		for _, group := range machine.Stuck {
			group.Place = s.place(group.Position)
			s.cover(group.Position)
			s.Stuck = append(s.Stuck, group)
		}
		for _, group := range machine.Apart {
			group.Place = s.place(group.Position)
			s.Apart = append(s.Apart, group)
		}
	}
	slices.SortFunc(s.Stuck, longestFirst)
	slices.SortFunc(s.Apart, longestFirst)
	if match.Match == "" || match.Ended {
		return
	}
	for _, owner := range append([]int{game.ServerOwner}, slices.Sorted(maps.Keys(match.HCs))...) {
		if !surveyed[owner] {
			name, _ := nameOf(match, owner)
			s.Unwatched = append(s.Unwatched, name)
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
