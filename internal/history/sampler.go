package history

import (
	"math"
	"slices"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/registry"
)

// longestInterval is the most seconds between two reports of a game that runs: relays come every 5, or a little late.
const longestInterval = 7

// mostListed bounds each list in a match's record, which every write stores again.
const mostListed = 500

// sampler makes the samples of one match.
type sampler struct {
	// newest is the age of the match at the latest report that a sample has. A view goes on showing a report until the next.
	newest float64
	begun  bool
	// picks counts the groups sent since the last sample, and hcs are those of the last view.
	picks int
	hcs   []delegation.HC
}

// take returns a batch's sample, and whether any report in it is new.
func (s *sampler) take(match *record, b batch) (sample Sample, fresh bool) {
	sample = Sample{Time: max(0, b.Now.Unix()), Match: match.ID, Age: int(b.MatchAge), HCs: make([]Reading, 0, len(b.HCs))}
	if !b.Stale {
		sample.Players = b.Players
	}
	// read returns a game's reading: the worst that it has sent to this node or, failing that, what the view has.
	read := func(owner int, shown Reading, current bool, age float64) (Reading, bool) {
		const rounding = 0.005 // ages are in whole milliseconds
		if current {
			sample.AI += shown.Units
		}
		current = current && age <= longestInterval && b.Phase != delegation.PhaseEnded
		if at := b.MatchAge - age; current && (!s.begun || at > s.newest+rounding) {
			s.begun = true
			s.newest = at
			fresh = true
		}
		if heard, known := b.readings[reporter{match: match.ID, owner: owner}]; known {
			fresh = true
			return heard, true
		}
		return shown, current
	}

	server := b.Server
	if r, known := read(game.ServerOwner, newReading(server.Units, server.Groups, server.FPS, server.Lag), server.Reported && !server.Stale, server.ReportAge); known {
		r.Name = "server"
		r.Load = r.Units
		sample.Server = &r
	}
	match.numberTwins(b.HCs)
	for _, hc := range s.withLeavers(b.HCs) {
		if r, known := read(hc.Owner, newReading(hc.Units, hc.Groups, hc.FPS, hc.Lag), hc.Reported && !hc.Stale, hc.ReportAge); known {
			r.Name = hc.Name
			r.Twin = match.Identify(hc.Name, hc.Owner).Twin
			r.Load = whole(hc.Load)
			r.Slow = hc.State == registry.StateSlow
			sample.HCs = append(sample.HCs, r)
			match.noteReporter(r.Identity())
		}
	}
	s.hcs = b.HCs
	if match.watched || b.MatchAge < Step { // what was sent before the first view has no time
		s.picks += max(0, sent(b.Work)-sent(match.Work))
	}
	if fresh {
		sample.Picks = s.picks
		s.picks = 0
	}
	return sample, fresh
}

// withLeavers adds the HCs that have gone since the last view, since they may have reported first.
func (s *sampler) withLeavers(hcs []delegation.HC) []delegation.HC {
	for _, earlier := range s.hcs {
		if !slices.ContainsFunc(hcs, func(hc delegation.HC) bool { return hc.Owner == earlier.Owner }) {
			earlier.Stale = true
			hcs = append(slices.Clip(hcs), earlier)
		}
	}
	return hcs
}

func newReading(units, groups int, fps, lag float64) Reading {
	return Reading{
		Units: units, Groups: groups, Lag: math.Round(min(lag, 1e6)*10) / 10,
		FPS: whole(fps), FPSMean: whole(fps), fpsSum: int64(whole(fps)), count: 1,
	}
}

// whole rounds a figure from a game, which may be of any size.
func whole(value float64) int { return int(math.Round(max(0, min(value, math.MaxInt32)))) }

func (m *Match) noteReporter(hc Identity) {
	if len(m.Reporters) < mostListed && !slices.Contains(m.Reporters, hc) {
		m.Reporters = append(m.Reporters, hc)
	}
}

// numberTwins tells apart the HCs that share a name. Each keeps its number, and a
// newcomer takes the lowest that is free, so one that reconnects gets its own again.
func (m *Match) numberTwins(hcs []delegation.HC) {
	taken := make(map[Identity]bool, len(hcs))
	numberedFirst := func(a, b delegation.HC) int {
		return m.Identify(b.Name, b.Owner).Twin - m.Identify(a.Name, a.Owner).Twin
	}
	for _, hc := range slices.SortedStableFunc(slices.Values(hcs), numberedFirst) {
		// The game may go on listing a connection that has died, beside the one that replaces it.
		if hc.Stale || hc.Reported && hc.State == registry.StateSuspect {
			continue
		}
		id := m.Identify(hc.Name, hc.Owner)
		for taken[id] {
			id.Twin = max(2, id.Twin+1)
		}
		taken[id] = true
		if id != m.Identify(hc.Name, hc.Owner) && len(m.Twins) < mostListed {
			m.Twins = append(m.Twins, Twin{Identity: id, Owner: hc.Owner})
		}
	}
}
