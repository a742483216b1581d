package history

import (
	"maps"
	"math"
	"slices"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/registry"
)

// longestInterval is the most seconds between two reports of a game that runs: relays come every 5, or a little late.
const longestInterval = 7

// sampler makes samples of one match. It knows which reports it has had, since a view goes on showing the last one.
type sampler struct{ last map[int]heard }

// heard is a game's reading, and the age of the match when it came.
type heard struct {
	Reading
	at float64
}

// take returns a look's sample, and whether any report in it is new. It counts the new reports' fps in the match.
func (s *sampler) take(l look, incidents []health.Incident, match *record) (sample Sample, news bool) {
	view, last := l.view, s.last
	s.last = make(map[int]heard, len(last))
	has := func(kind health.Kind) bool {
		return slices.ContainsFunc(incidents, func(i health.Incident) bool { return i.Kind == kind })
	}
	sample = Sample{Age: int(view.MatchAge), HCs: make([]Reading, 0, len(view.HCs))}
	if !view.Stale {
		sample.Players = view.Players
	}
	if has(health.GroupCap) && len(view.Groups) > 0 {
		sample.GroupCap = slices.Max(slices.Collect(maps.Values(view.Groups)))
	}
	current := func(owner int, key string, age float64, r Reading) bool {
		if sample.AI += r.Units; age > longestInterval {
			return false
		}
		const rounding = 0.005 // ages are in whole milliseconds
		now := heard{r, view.MatchAge - age}
		if before, known := last[owner]; !known || owner == l.reporter || before.Reading != r || math.Abs(now.at-before.at) > rounding {
			if news = true; view.Phase != delegation.PhaseEnded {
				match.countFPS(key, r.FPS)
			}
		}
		s.last[owner] = now
		return true
	}
	if server := view.Server; server.Reported && !server.Stale {
		r := newReading("server", server.Units, server.Groups, float64(server.Units), server.FPS, server.Lag, has(health.ServerSlow))
		if current(game.ServerOwner, ServerKey, server.ReportAge, r) {
			sample.Server = &r
		}
	}
	for _, hc := range view.HCs {
		r := newReading(hc.Name, hc.Units, hc.Groups, hc.Load, hc.FPS, hc.Lag, hc.State == registry.StateSlow)
		if hc.Reported && !hc.Stale && current(hc.Owner, HCKey(hc.Name), hc.ReportAge, r) {
			sample.HCs = append(sample.HCs, r)
		}
	}
	return sample, news
}

func newReading(name string, units, groups int, load, fps, lag float64, slow bool) Reading {
	return Reading{
		Name: name, Units: units, Groups: groups, Load: whole(load), Lag: math.Round(min(lag, 1e6)*10) / 10, Slow: slow,
		FPS: whole(fps), FPSMean: whole(fps), fpsSum: int64(whole(fps)), count: 1,
	}
}

// ServerKey is the game server's key in Match.MedianFPS.
const ServerKey = "server"

// HCKey returns an HC's key in Match.MedianFPS.
func HCKey(name string) string { return "hc " + name }

// countFPS keeps what the median is made from. The means in samples would blur it.
func (r *record) countFPS(key string, fps int) {
	const mostGames, mostFPS = 100, 500
	if r.Uncounted {
		return
	}
	if r.FPSCounts == nil {
		r.FPSCounts = map[string]map[int]int{}
	}
	if r.FPSCounts[key] == nil {
		if len(r.FPSCounts) == mostGames {
			return
		}
		r.FPSCounts[key] = map[int]int{}
	}
	r.FPSCounts[key][min(fps, mostFPS)]++
}

func (r *record) medianFPS() map[string]int {
	if r.FPSCounts == nil {
		return r.MedianFPS
	}
	medians := map[string]int{}
	for key, counts := range r.FPSCounts {
		total, below := 0, 0
		for _, count := range counts {
			total += count
		}
		for _, fps := range slices.Sorted(maps.Keys(counts)) {
			if below += counts[fps]; 2*below > total {
				medians[key] = fps
				break
			}
		}
	}
	return medians
}
