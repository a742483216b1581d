package hindsight

import (
	"cmp"
	"slices"
	"time"

	"hcd/internal/health"
	"hcd/internal/history"
)

// game picks one game's reading from a sample, or nil.
type game func(*history.Sample) *history.Reading

func server(sample *history.Sample) *history.Reading { return sample.Server }

// strains returns the times in which a game was slow, or a side had nearly all its groups.
func strains(r *history.Recording) []history.Incident {
	incidents := slices.Concat(
		slowSpells(r, health.ServerSlow, history.Identity{}, server),
		spells(r, health.GroupCap, server, func(s *history.Sample) bool { return s.GroupCap > 0 }),
	)
	seen := map[history.Identity]bool{}
	for i := range r.Samples {
		for j := range r.Samples[i].HCs {
			if reading := &r.Samples[i].HCs[j]; reading.Slow && !seen[reading.Identity()] {
				hc := reading.Identity()
				seen[hc] = true
				incidents = append(incidents, slowSpells(r, health.Slow, hc, func(s *history.Sample) *history.Reading { return s.HC(hc) })...)
			}
		}
	}
	return incidents
}

func slowSpells(r *history.Recording, kind health.Kind, hc history.Identity, of game) []history.Incident {
	incidents := spells(r, kind, of, func(s *history.Sample) bool { return of(s).Slow })
	for i, incident := range incidents {
		if !r.FromLog {
			incidents[i] = ended(at(kind, onset(r, of, incident.Age)), incident.Age+incident.Seconds)
		}
		incidents[i].Name = hc.Name
		incidents[i].Twin = hc.Twin
	}
	return incidents
}

// onset returns the sample in which the figures first were as bad as at an age. A game was marked as slow only after a while.
func onset(r *history.Recording, of game, age int) *history.Sample {
	const while = 30
	samples := r.During(age-max(while, r.Step), age+1)
	var first *history.Sample
	var bad *history.Reading
	for i := range slices.Backward(samples) {
		reading := of(&samples[i])
		if reading == nil {
			continue
		}
		if bad == nil {
			bad = reading
		}
		if reading.FPS > bad.FPS+2 || reading.Lag < bad.Lag/2 {
			break
		}
		first = &samples[i]
	}
	return cmp.Or(first, &r.Samples[0])
}

func at(kind health.Kind, sample *history.Sample) history.Incident {
	incident := history.Incident{Incident: health.Incident{Kind: kind}, Age: sample.Age}
	if sample.Time > 0 {
		incident.Since = time.Unix(sample.Time, 0)
	}
	return incident
}

// spells finds the stretches in which a game is in trouble. A minute without it parts two of them.
func spells(r *history.Recording, kind health.Kind, of game, troubled func(*history.Sample) bool) (incidents []history.Incident) {
	var first, last *history.Sample
	end := func() {
		if first != nil {
			incidents = append(incidents, ended(at(kind, first), last.Age+r.Step))
		}
		first = nil
	}
	for i := range r.Samples {
		sample := &r.Samples[i]
		if of(sample) == nil {
			continue
		}
		if first != nil && sample.Age-last.Age > r.LongestPause() {
			end()
		}
		if troubled(sample) {
			first = cmp.Or(first, sample)
			last = sample
		} else if first != nil && sample.Age-last.Age >= 60 {
			end()
		}
	}
	end()
	return incidents
}
