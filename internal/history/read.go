package history

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"hcd/registry"
)

// Stretch is the time between two moments in Unix seconds, which it excludes.
type Stretch struct{ After, Before int64 }

// Holds reports whether a moment is in the stretch.
func (s Stretch) Holds(unix int64) bool { return s.After < unix && unix < s.Before }

func (s Stretch) overlaps(from, until time.Time) bool {
	return from.Unix() < s.Before && until.Unix() > s.After
}

// search reads the file. While that is unusable the transaction is nil, and only memory is left to search.
func (s *Store) search(find func(*bbolt.Tx)) error {
	s.lock()
	defer s.mu.Unlock()
	if s.file == nil {
		find(nil)
		return nil
	}
	return s.transact((*bbolt.DB).View, func(tx *bbolt.Tx) error {
		find(tx)
		return nil
	})
}

// rows yields a bucket's rows from one position to another, inclusive.
func rows(tx *bbolt.Tx, bucket []byte, first, last position) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if tx == nil {
			return
		}
		cursor := tx.Bucket(bucket).Cursor()
		key, value := cursor.Seek(first.key(0))
		for key != nil && keyPosition(key) <= last {
			if !yield(key, value) {
				return
			}
			key, value = cursor.Next()
		}
		mustBeIntact(key, value)
	}
}

// hasDetail reports whether the detail is still kept for every minute between two positions.
func hasDetail(tx *bbolt.Tx, first, last position) bool {
	for key := range rows(tx, minuteBucket, first, last) {
		oldest, _ := tx.Bucket(detailBucket).Cursor().First()
		return oldest != nil && keyPosition(oldest) <= keyPosition(key)
	}
	return true
}

func bucketOf(step int) []byte {
	if step >= MinuteStep {
		return minuteBucket
	}
	return detailBucket
}

// bounds yields the first and the last position of a stretch, for each era.
func (x *index) bounds(stretch Stretch) iter.Seq2[position, position] {
	return func(yield func(first, last position) bool) {
		for era := range x.end.era() + 1 {
			// A row has the time of its first part, so the search starts where its minute does.
			if !yield(positionOf(era, stretch.After-stretch.After%MinuteStep), positionOf(era, stretch.Before)) {
				return
			}
		}
	}
}

// Samples returns those of a stretch, oldest first, and the seconds that each
// covers. If points is above zero, they are thinned to about that many.
func (s *Store) Samples(stretch Stretch, points int) (samples []Sample, step int, err error) {
	samples = []Sample{}
	// leftOut is the latest sample from before the stretch. The rest of its step, which may not be written yet, goes with it.
	var leftOut Sample
	add := func(sample *Sample) {
		last := len(samples) - 1
		switch {
		case sample.Match == "" || !stretch.Holds(sample.Time) || sample.sameStep(&leftOut, Step):
			leftOut = Sample{Time: sample.Time, Match: sample.Match}
		case points > 0 && last >= 0 && samples[last].Time/int64(step) == sample.Time/int64(step):
			samples[last].merge(sample) // even across matches
		default:
			samples = appendSample(samples, sample, step)
		}
	}
	err = s.search(func(tx *bbolt.Tx) {
		step = thinnedStep(s.played(stretch), points)
		for first, last := range s.bounds(stretch) {
			if !hasDetail(tx, first, last) {
				step = max(step, MinuteStep)
			}
		}
		ids := s.ids()
		var d decoder
		for first, last := range s.bounds(stretch) {
			for key, value := range rows(tx, bucketOf(step), first, last) {
				if sample := d.decode(key, value); sample != nil {
					sample.Match = ids[keyNumber(key)]
					add(sample)
				}
			}
		}
		for i := range s.samples {
			add(&s.samples[i])
		}
	})
	// This matters only where the clock was set back.
	slices.SortStableFunc(samples, func(a, b Sample) int { return cmp.Compare(a.Time, b.Time) })
	return samples, step, err
}

// ids returns the ids of the matches in the file, by their numbers.
func (x *index) ids() map[uint64]string {
	ids := map[uint64]string{}
	for id, match := range x.matches {
		if match.number != 0 {
			ids[match.number] = id
		}
	}
	return ids
}

// played returns the seconds of a stretch from its first match to its last.
func (x *index) played(stretch Stretch) int64 {
	first := int64(lastTime)
	last := int64(0)
	for _, match := range x.matches {
		if end := match.At(match.Seconds); stretch.overlaps(match.Started, end) {
			first = min(first, max(match.Started.Unix(), stretch.After))
			last = max(last, min(end.Unix(), stretch.Before))
		}
	}
	return last - first
}

// thinnedStep returns the shortest step that cuts so many seconds into about so many points.
func thinnedStep(seconds int64, points int) int {
	if points <= 0 {
		return Step
	}
	least := min(max(1, seconds/int64(points)), 1<<30)
	unit := int64(Step)
	if least > MinuteStep-Step {
		unit = MinuteStep
	}
	return int((least + unit - 1) / unit * unit)
}

// findEvents returns the events that are wanted, written or not, in the order of their coming.
func (s *Store) findEvents(tx *bbolt.Tx, wanted func(unix int64, match string, kind registry.EventKind) bool) (events []*Event) {
	ids := s.ids()
	for key, value := range rows(tx, eventBucket, 0, s.end) {
		event := decodeEvent(key, value, func(head eventHead) bool { return wanted(head.unix, ids[head.match], registry.EventKind(head.kind)) })
		if event != nil {
			events = append(events, event)
		}
	}
	for _, event := range s.events {
		if wanted(event.Time.Unix(), event.Match, event.Kind) {
			events = append(events, new(event.Event))
		}
	}
	return events
}

// Events returns those of a stretch, oldest first. recent is what the fleet
// still holds; the history adds the older ones.
func (s *Store) Events(stretch Stretch, recent []registry.Event) (events []registry.Event, err error) {
	type origin struct {
		source string
		number uint64
	}
	listed := map[origin]bool{}
	for _, event := range recent {
		listed[origin{source: event.Source, number: event.Number}] = true
	}
	err = s.search(func(tx *bbolt.Tx) {
		for _, event := range s.findEvents(tx, func(unix int64, _ string, _ registry.EventKind) bool { return stretch.Holds(unix) }) {
			if !listed[origin{source: event.Source, number: event.Number}] {
				events = append(events, event.Event)
			}
		}
	})
	for _, event := range recent {
		if stretch.Holds(event.Time.Unix()) {
			events = append(events, event)
		}
	}
	return events, err
}

// Narrow returns the end of a stretch that still holds its latest so many events. It decodes none of them.
func (s *Store) Narrow(stretch Stretch, count int) (Stretch, error) {
	var times []int64
	err := s.search(func(tx *bbolt.Tx) {
		s.findEvents(tx, func(unix int64, _ string, _ registry.EventKind) bool {
			if stretch.Holds(unix) {
				times = append(times, unix)
			}
			return false
		})
	})
	slices.Sort(times)
	if len(times) > count {
		stretch.After = times[len(times)-count] - 1
	}
	return stretch, err
}

// Matches returns them all, oldest first.
func (s *Store) Matches() []Match {
	s.lock()
	defer s.mu.Unlock()
	var matches []Match
	for _, match := range s.inOrder() {
		matches = append(matches, s.describe(match))
	}
	return matches
}

// inOrder returns the matches, oldest first. The current one is last, whatever the clock has done.
func (s *Store) inOrder() (matches []*record) {
	for _, match := range s.matches {
		if match != s.current {
			matches = append(matches, match)
		}
	}
	slices.SortFunc(matches, func(a, b *record) int { return cmp.Or(a.Started.Compare(b.Started), a.arrival-b.arrival) })
	if s.current != nil {
		matches = append(matches, s.current)
	}
	return matches
}

func (s *Store) describe(of *record) Match {
	match := of.Match
	if match.State == "" || of != s.current && match.State == Running {
		match.State = Stopped
	}
	return match
}
