package history

import (
	"cmp"
	"time"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// heardEvent is an event with the time, in Unix seconds, at which the store got it.
type heardEvent struct {
	Event
	heard int64
}

// Record takes a snapshot and its new events. An event that the store has had before is skipped.
func (s *Store) Record(snapshot health.Snapshot, events []registry.Event) {
	s.closeBatch(snapshot, events)
	if s.mu.TryLock() { // whoever holds it may be waiting for the disk
		defer s.mu.Unlock()
		s.takeIn()
	}
}

// lock takes the store's lock, and brings the store up to date.
func (s *Store) lock() {
	s.mu.Lock()
	s.takeIn()
}

// takeIn moves all that is in the inbox to what waits for the next write.
func (s *Store) takeIn() {
	for _, b := range s.empty() {
		if b.Match != "" {
			s.addView(&b)
		}
		for _, event := range b.events {
			s.addEvent(heardEvent{Event: Event{Event: event}, heard: b.Now.Unix()})
		}
		if server := b.SupervisedServer; server != nil && !server.Stale && server.State == supervisor.ServerRunning {
			s.addSignOfLife(b.Now)
		}
		s.last = b.Snapshot
	}
}

// addView takes a batch that shows a match. It corrects the batch's MatchAge.
func (s *Store) addView(b *batch) {
	changed := s.current != nil && s.current.ID != b.Match
	if changed {
		lastWords := *b
		lastWords.View = s.last.View
		s.addFigures(lastWords)
		s.sampler = sampler{}
		s.urgent = true
	}
	match := s.match(b.Match, b.Now.Add(-time.Duration(b.MatchAge*float64(time.Second))))
	if changed && match.watched {
		match.AgeOffset = max(0, match.ageAt(b.Now)-b.MatchAge)
	}
	b.MatchAge += match.AgeOffset
	s.current = match
	match.seen = b.Now
	match.age = b.MatchAge
	s.addFigures(*b)

	before := match.State
	match.follow(b.View)
	// A match that is over stays in the view, and must not cost a write each minute.
	if match.State != before || match.State == Running {
		match.unsaved = true
	}
	if match.State == Ended && before != Ended {
		s.urgent = true
	}
}

// addFigures adds a batch's figures to the current match.
func (s *Store) addFigures(b batch) {
	match := s.current
	for _, group := range b.groups {
		if group.match == match.ID {
			match.Observed.count(group, b.View)
			match.unsaved = true
		}
	}
	if match.State == Ended {
		return // what games do on the end screen is no part of the match
	}
	sample, fresh := s.sampler.take(match, b)
	if !fresh {
		return
	}
	if sample.Server != nil {
		sample.Server.Slow = b.Incidents.Has(health.ServerSlow)
	}
	s.samples = appendSample(s.samples, &sample, Step)
	match.unsaved = true
}

// addSignOfLife notes a minute in which a supervisor saw the server run outside any match, as a sample with no figures.
// In a mission without hcd's scripts, that is all that shows that it worked.
func (s *Store) addSignOfLife(now time.Time) {
	minute := now.Truncate(time.Minute)
	if minute.Equal(s.lastSignOfLife) || s.current != nil && s.current.State == Running {
		return
	}
	s.lastSignOfLife = minute
	s.samples = append(s.samples, Sample{Time: now.Unix()})
}

// match returns a match's record, which it makes if there is none.
func (x *index) match(id string, started time.Time) *record {
	if x.matches[id] == nil {
		x.add(&record{Match: Match{ID: id, Started: started.Round(time.Second)}, seen: started, unsaved: true})
		if x.judging {
			x.matches[id].JudgedFrom = new(0)
		}
	}
	return x.matches[id]
}

func (r *record) ageAt(t time.Time) float64 { return r.age + t.Sub(r.seen).Seconds() }

// follow takes the facts of a view, and keeps those that it lacks.
func (r *record) follow(view delegation.View) {
	r.watched = true
	r.World = cmp.Or(view.World, r.World)
	r.Mission = cmp.Or(view.Mission, r.Mission)
	r.Scripts = cmp.Or(view.Scripts, r.Scripts)
	if view.Timeouts != nil {
		r.Timeouts = view.Timeouts
	}
	if view.Hooks != nil {
		r.Hooks = view.Hooks
	}
	if view.Checks != nil {
		r.Checks = view.Checks
		r.Placing = view.Placing
	}
	if sent(view.Work) >= sent(r.Work) {
		r.Work = view.Work
	}
	if view.Phase == delegation.PhaseEnded {
		r.end(view.Result, whole(view.MatchAge-view.EndedAge))
		return
	}
	quiet := view.RosterAge
	if view.Server.Reported {
		quiet = min(quiet, view.Server.ReportAge)
	}
	r.Seconds = max(r.Seconds, whole(view.MatchAge-quiet))
	r.State = Stopped
	if !view.Stale {
		r.State = Running
		r.ObserveMode = view.Mode == modeObserve
		if r.JudgedFrom == nil {
			r.JudgedFrom = new(int(view.MatchAge))
		}
	}
}

func (m *Match) end(result string, seconds int) {
	m.State = Ended
	m.Result = result
	m.Seconds = seconds
}

func sent(work []delegation.Tally) (groups int) {
	for _, kind := range work {
		groups += kind.Sent
	}
	return groups
}

func (s *Store) addEvent(event heardEvent) {
	if highest, known := s.sources[event.Source]; known && event.Source != "" && event.Number <= highest {
		return
	}
	s.sources[event.Source] = event.Number
	if event.Kind == registry.EventHCExpected || event.Kind == registry.EventIncident {
		s.judging = true
	}
	if event.Kind == registry.EventMatch && event.Match != "" {
		s.match(event.Match, event.Time)
	}
	if match := s.matches[event.Match]; match != nil {
		event.Age = cmp.Or(event.Age, int(max(0, match.ageAt(event.Time))))
		match.hear(event.Event)
		match.unsaved = true
	}
	s.events = append(s.events, event)
}

// hear takes what an event shows of its match. That is all there is of a match from before this node's time.
func (m *Match) hear(event Event) {
	switch {
	case m.State == Ended:
	case event.Kind == registry.EventMatchEnded:
		m.end(event.Result, event.Age)
	case m.State == "" && (event.Kind == registry.EventJoined || event.Kind == registry.EventGone): // only a roster brings these
		m.Seconds = max(m.Seconds, event.Age)
	}
}
