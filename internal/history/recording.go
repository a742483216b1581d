package history

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"hcd/internal/health"
	"hcd/registry"
)

// ErrNoMatch says that the history has no match with an id.
var ErrNoMatch = errors.New("no such match")

// depth says how much of a match's figures is read.
type depth int

const (
	// bare has neither figures nor events, unless the match's incidents must be made from them.
	bare depth = iota
	// outline has the server's reading of each minute, which is enough for a list or a summary.
	outline
	// full has all that is kept.
	full
)

// Period is all that is known of a stretch of time. Each list has the oldest first.
type Period struct {
	Matches []Recording
	// Incidents and Runs include those outside any match.
	Incidents []health.Incident
	Runs      []Run
	Restarts  []Restart
	// SignsOfLife has a time in each minute outside a match in which a supervisor saw the server run.
	SignsOfLife []time.Time
}

// Recording returns all that is known of a match.
func (s *Store) Recording(id string) (Recording, error) {
	var found []Recording
	err := s.search(func(tx *bbolt.Tx) {
		if match := s.matches[id]; match != nil {
			found, _ = s.recordings(tx, []*record{match}, full)
		}
	})
	if len(found) == 0 {
		return Recording{}, cmp.Or(err, ErrNoMatch)
	}
	return found[0], err
}

// Period returns all that touches a stretch. Of the figures, its matches may have only the server's of each minute.
func (s *Store) Period(stretch Stretch) (Period, error) { return s.period(stretch, outline) }

// Timeline is a Period that is sure to have only the incidents, the restarts, and when each match was played.
func (s *Store) Timeline(stretch Stretch) (Period, error) { return s.period(stretch, bare) }

func (s *Store) period(stretch Stretch, depth depth) (period Period, err error) {
	err = s.search(func(tx *bbolt.Tx) {
		matches := slices.DeleteFunc(s.inOrder(), func(m *record) bool { return !stretch.overlaps(m.Started, m.At(m.Seconds)) })
		recordings, line := s.recordings(tx, matches, depth)
		period = line.within(stretch)
		period.Matches = recordings
		period.SignsOfLife = s.signsOfLife(tx, stretch)
	})
	return period, err
}

// recordings reads some matches in one pass over the events, and returns the timeline of the whole history too.
func (s *Store) recordings(tx *bbolt.Tx, matches []*record, depth depth) ([]Recording, *timeline) {
	recordings := make([]Recording, len(matches))
	byID := make(map[string]*Recording, len(matches))
	read := map[string]bool{}
	for i, match := range matches {
		recordings[i] = Recording{Match: s.describe(match), ReadyAfterGroups: s.config.ReadyAfterGroups}
		if depth != bare || match.Unjudged() > 0 {
			read[match.ID] = true
			s.readSamples(tx, match, depth, &recordings[i])
		}
		byID[match.ID] = &recordings[i]
	}
	line := newTimeline()
	wanted := func(_ int64, match string, kind registry.EventKind) bool {
		return read[match] || slices.Contains(timelineEvents, kind)
	}
	for _, event := range s.findEvents(tx, wanted) {
		line.hear(event)
		if r := byID[event.Match]; r != nil {
			r.Events = append(r.Events, *event)
		}
	}
	// The status knows of an incident's start and end before its events come, and a report must not contradict it.
	for _, incident := range slices.Concat(s.last.Recorded, s.last.Incidents) {
		incident.Since = cmp.Or(incident.Since, s.last.Now)
		line.hear(&Event{Event: incident.Event(s.last.Now), Age: int(s.last.MatchAge)})
	}
	line.giveIncidents(recordings, byID)
	line.giveRuns(byID)
	return recordings, line
}

func (s *Store) readSamples(tx *bbolt.Tx, match *record, depth depth, into *Recording) {
	into.Step = MinuteStep
	if depth == full && hasDetail(tx, match.First, match.Last) {
		into.Step = Step
	}
	// Where no incidents were recorded, only the HCs' readings show that one was slow.
	d := decoder{skipHCs: depth != full && match.Unjudged() < MinuteStep}
	for key, value := range rows(tx, bucketOf(into.Step), match.First, match.Last) {
		if match.number == 0 || keyNumber(key) != match.number {
			continue
		}
		if sample := d.decode(key, value); sample != nil {
			sample.Match = match.ID
			into.Samples = appendSample(into.Samples, sample, into.Step)
		}
	}
	for i := range s.samples {
		if s.samples[i].Match == match.ID {
			into.Samples = appendSample(into.Samples, &s.samples[i], into.Step)
		}
	}
}

func (s *Store) signsOfLife(tx *bbolt.Tx, stretch Stretch) (times []time.Time) {
	for first, last := range s.bounds(stretch) {
		for key := range rows(tx, minuteBucket, first, last) {
			if keyNumber(key) == 0 {
				times = append(times, time.Unix(keyPosition(key).unix(), 0))
			}
		}
	}
	for i := range s.samples {
		if s.samples[i].Match == "" {
			times = append(times, time.Unix(s.samples[i].Time, 0))
		}
	}
	return times
}
