package history

import (
	"cmp"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/registry"
)

// Record takes in the match as it stands. The incidents say what counts as trouble by the settings in force.
func (h *History) Record(now time.Time, view delegation.View, incidents ...health.Incident) {
	h.record(look{now: now, view: view}, incidents)
}

// look is the match at one moment.
type look struct {
	now  time.Time
	view delegation.View
	// reporter is the owner whose report has just come, if the look was taken for that.
	reporter int
}

func (h *History) record(l look, incidents []health.Incident) {
	h.mu.Lock()
	defer h.mu.Unlock()
	view := l.view
	if view.Match == "" {
		return
	}
	h.at = h.at.next(l.now.Unix())
	match := h.match(view.Match, l.now.Add(-time.Duration(view.MatchAge*float64(time.Second))))
	resumed, state := match != h.current, match.State
	if resumed {
		h.turnTo(match)
	}
	match.seen, match.age = l.now, view.MatchAge
	if observed := h.observed.take(match.ID); observed.Groups > 0 {
		match.Observed.add(observed)
		match.unsaved = true
	}
	// What games do on the end screen is no part of the match.
	if sample, news := h.sampler.take(l, incidents, match); news && view.Phase != delegation.PhaseEnded {
		sample.Time, sample.Picks = h.at.unix(), max(0, sent(view.Work)-match.Picks)
		h.rows, match.Picks = appendRow(h.rows, row{h.at, match.number, sample}, Step), match.Picks+sample.Picks
		match.Last, match.unsaved = h.at, true
	}
	if match.follow(l, resumed); match.State == Running {
		match.noteMissing(l, incidents)
		if state == "" {
			match.firstHeard = match.Seconds
		}
	}
	// A match that is over stays in the view, and must not cost a write each minute.
	if match.State != state || match.State == Running {
		match.Last, match.unsaved = h.at, true
	}
	h.urgent = h.urgent || match.State == Ended && state != Ended
}

// turnTo makes a match the current one.
func (m *memory) turnTo(match *record) {
	if last := m.current; last != nil {
		last.MedianFPS, last.FPSCounts = last.medianFPS(), nil
		last.unsaved, m.urgent = true, true
	}
	m.current, m.sampler = match, sampler{}
}

// match returns a match's record, which it makes if there is none.
func (m *memory) match(id string, started time.Time) *record {
	if m.byID[id] == nil {
		match := &record{Match: Match{ID: id, Started: started.Round(time.Second)}, First: m.at, Last: m.at, number: 1, seen: started}
		if len(m.matches) > 0 {
			match.number += m.matches[len(m.matches)-1].number
		}
		m.matches, m.byID[id], match.unsaved = append(m.matches, match), match, true
	}
	return m.byID[id]
}

// follow takes the facts of a look, and keeps those that it lacks. resumed says that this node has not been watching.
func (m *Match) follow(l look, resumed bool) {
	view := l.view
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
	heard := whole(view.MatchAge - quiet)
	switch {
	case view.Phase == delegation.PhaseEnded:
		m.State, m.Result, m.Seconds = Ended, view.Result, whole(view.MatchAge-view.EndedAge)
	case view.Stale:
		m.State, m.Seconds = Stopped, max(m.Seconds, heard)
	default:
		paused := m.State == Stopped || m.State == Running && (resumed || heard-m.Seconds > longestInterval)
		if paused && len(m.Pauses) < mostListed {
			m.addPause(heard, l.now, view.MatchAge)
		}
		m.State, m.Seconds, m.ObserveMode = Running, max(m.Seconds, heard), view.Mode == modeObserve
	}
}

// addPause notes one from the match's last sign of life. It is dated from now, when the match is age seconds old.
func (m *Match) addPause(until int, now time.Time, age float64) {
	from := now.Add(-time.Duration(int(age)-m.Seconds) * time.Second)
	m.Pauses = append(m.Pauses, Pause{from.Truncate(time.Second), m.Seconds, max(m.Seconds, until)})
}

// noteMissing keeps the first word of each HC that should be in the match, and is not.
func (m *Match) noteMissing(l look, incidents []health.Incident) {
	// An HC that was given up in the last match may only be loading this one.
	const loading, joining = 3 * 60, 5 * 60
	for _, incident := range incidents {
		missing := incident.Kind == health.Missing && l.view.MatchAge > loading ||
			incident.Kind == health.TooFew && l.view.MatchAge > joining && len(m.Troubles) == 0
		if missing && len(m.Troubles) < mostListed && !m.hasTrouble(incident.Name) {
			m.Troubles = append(m.Troubles, Trouble{HCMissing, incident.Name, incident.Text, l.now.Truncate(time.Second), int(l.view.MatchAge)})
		}
	}
}

func (m *Match) hasTrouble(name string) bool {
	return slices.ContainsFunc(m.Troubles, func(t Trouble) bool { return t.Name == name })
}

// mostListed keeps a match's record, which each write stores again, small.
const mostListed = 100

func sent(work []delegation.Tally) (groups int) {
	for _, kind := range work {
		groups += kind.Sent
	}
	return groups
}

// RecordEvents takes in events. One that it has had before is skipped.
func (h *History) RecordEvents(now time.Time, events []registry.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.at = h.at.next(now.Unix())
	for _, event := range events {
		if !h.isNews(event) {
			continue
		}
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

// isNews reports whether an event comes for the first time, and remembers it.
func (m *memory) isNews(event registry.Event) bool {
	if highest, known := m.sources[event.Source]; known && event.Source != "" && event.Number <= highest {
		return false
	}
	m.sources[event.Source] = event.Number
	return true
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
		if m.State == "" {
			m.Seconds = max(m.Seconds, event.Age)
		}
	}
}
