package history

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/monitor/alert"
	"hcd/registry"
)

// Record takes in the match as it stands. The incidents say what counts as trouble by the settings in force.
func (h *History) Record(now time.Time, view delegation.View, incidents ...alert.Incident) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if view.Match == "" {
		return
	}
	h.at = h.at.next(now.Unix())
	match := h.match(view.Match, now.Add(-time.Duration(view.MatchAge*float64(time.Second))))
	h.current, match.seen, match.age = match, now, view.MatchAge
	for id, observed := range h.observed.take() {
		if of := h.byID[id]; of != nil {
			of.Observed.add(observed)
			of.unsaved = true
		}
	}
	sample := newSample(view, incidents)
	sample.Time, sample.Picks = h.at.unix(), max(0, sent(view.Work)-sent(match.Work))
	reporting := sample.Server != nil || len(sample.HCs) > 0
	if reporting {
		h.rows = appendRow(h.rows, row{h.at, match.number, sample}, Step)
	}
	// A match that is over stays in the view, and must not cost a write each minute.
	if state := match.State; match.follow(view) != state || reporting || !view.Stale {
		match.Last, match.unsaved = h.at, true
	}
}

// match returns a match's record, which it makes if there is none.
func (m *memory) match(id string, started time.Time) *record {
	if m.byID[id] == nil {
		match := &record{Match: Match{ID: id, Started: started.Round(time.Second), State: Stopped}, First: m.at, Last: m.at, number: 1, seen: started}
		if len(m.matches) > 0 {
			match.number += m.matches[len(m.matches)-1].number
		}
		m.matches, m.byID[id], match.unsaved = append(m.matches, match), match, true
	}
	return m.byID[id]
}

// follow takes the facts of a view, keeps those that it lacks, and returns the state.
func (m *Match) follow(view delegation.View) string {
	m.World, m.Mission, m.Scripts = cmp.Or(view.World, m.World), cmp.Or(view.Mission, m.Mission), cmp.Or(view.Scripts, m.Scripts)
	if view.Timeouts != nil {
		m.Timeouts = view.Timeouts
	}
	if view.Hooks != nil {
		m.Hooks = view.Hooks
	}
	if sent(view.Work) >= sent(m.Work) {
		m.Work = view.Work
	}
	quiet := view.RosterAge
	if view.Server.Reported {
		quiet = min(quiet, view.Server.ReportAge)
	}
	switch {
	case view.Phase == delegation.PhaseEnded:
		m.State, m.Result, m.Seconds = Ended, view.Result, whole(view.MatchAge-view.EndedAge)
	case view.Stale:
		m.State, m.Seconds = Stopped, max(m.Seconds, whole(view.MatchAge-quiet))
	default:
		m.State, m.Seconds = Running, max(m.Seconds, whole(view.MatchAge-quiet))
		m.ObserveMode = view.Mode == modeObserve
	}
	return m.State
}

func sent(work []delegation.Tally) (groups int) {
	for _, kind := range work {
		groups += kind.Sent
	}
	return groups
}

func newSample(view delegation.View, incidents []alert.Incident) Sample {
	has := func(kind string) bool {
		return slices.ContainsFunc(incidents, func(i alert.Incident) bool { return i.Kind == kind })
	}
	sample := Sample{Age: int(view.MatchAge), HCs: make([]Reading, 0, len(view.HCs))}
	if !view.Stale {
		sample.Players = view.Players
	}
	if has(alert.GroupCap) && len(view.Groups) > 0 {
		sample.GroupCap = slices.Max(slices.Collect(maps.Values(view.Groups)))
	}
	reading := func(name string, units, groups int, load, fps, lag float64, slow bool) Reading {
		sample.AI += units
		return Reading{
			Name: name, Units: units, Groups: groups, Load: whole(load), Lag: math.Round(min(lag, 1e6)*10) / 10, Slow: slow,
			FPS: whole(fps), FPSMean: whole(fps), fpsSum: int64(whole(fps)), count: 1,
		}
	}
	if s := view.Server; s.Reported && !s.Stale {
		sample.Server = new(reading("server", s.Units, s.Groups, float64(s.Units), s.FPS, s.Lag, has(alert.ServerSlow)))
	}
	for _, hc := range view.HCs {
		if hc.Reported && !hc.Stale {
			sample.HCs = append(sample.HCs, reading(hc.Name, hc.Units, hc.Groups, hc.Load, hc.FPS, hc.Lag, hc.State == registry.StateSlow))
		}
	}
	return sample
}

// RecordEvents takes in events. One that it has had before is skipped.
func (h *History) RecordEvents(now time.Time, events []registry.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.at = h.at.next(now.Unix())
	for _, event := range events {
		if highest, known := h.sources[event.Source]; known && event.Source != "" && event.Number <= highest {
			continue
		}
		h.sources[event.Source] = event.Number
		if event.Kind == registry.EventMatch && event.Match != "" {
			h.match(event.Match, event.Time)
		}
		stored := eventRow{at: h.at, Event: Event{Event: event}}
		if match := h.byID[event.Match]; match != nil {
			stored.match, stored.Age = match.number, int(max(0, match.age+event.Time.Sub(match.seen).Seconds()))
			match.Last, match.unsaved = h.at, true
			match.hear(stored.Event)
		}
		h.events = append(h.events, stored)
	}
}

// hear takes what an event shows of its match. That is all there is of a match from before this node's time.
func (m *Match) hear(event Event) {
	if m.State == Ended {
		return
	}
	switch event.Kind {
	case registry.EventMatchEnded:
		m.State, m.Result, m.Seconds = Ended, event.Result, event.Age
	case registry.EventJoined, registry.EventGone: // only a roster brings these
		m.Seconds = max(m.Seconds, event.Age)
	}
}
