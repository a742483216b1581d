package history

import (
	"errors"
	"io"
	"iter"
	"slices"

	"go.etcd.io/bbolt"

	"hcd/registry"
)

// Stretch is the time between two moments in Unix seconds, which it excludes.
type Stretch struct{ After, Before int64 }

// Holds reports whether a moment is in the stretch.
func (s Stretch) Holds(unix int64) bool { return s.After < unix && unix < s.Before }

// between yields a bucket's rows from one position to another, inclusive.
func between(bucket *bbolt.Bucket, first, last position) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor := bucket.Cursor()
		key, value := cursor.Seek(first.key(0))
		for key != nil && keyPosition(key) <= last {
			if !yield(key, value) {
				return
			}
			key, value = cursor.Next()
		}
		mustBeSound(key, value)
	}
}

// mustBeSound checks a row that says where the data ends. A damaged one would hide all
// that is recorded after it, so like a damaged page it panics, for catch to report.
func mustBeSound(key, sealed []byte) {
	if _, sound := unseal(key, sealed); key != nil && !sound {
		panic("a row is out of order")
	}
}

// hasDetail reports whether the detail is still kept for every minute between two positions.
func hasDetail(tx *bbolt.Tx, first, last position) bool {
	oldest, _ := tx.Bucket(detailBucket).Cursor().First()
	for key := range between(tx.Bucket(minuteBucket), first, last) {
		return oldest != nil && keyPosition(oldest) <= keyPosition(key)
	}
	return true
}

// rowsBetween yields the samples between two positions, written or not, each covering one step.
func (h *History) rowsBetween(tx *bbolt.Tx, first, last position, step int, yield func(row)) {
	var held []row // the latest, which the next may yet be merged into
	take := func(r row) {
		if held = appendRow(held, r, step); len(held) > 1 {
			yield(held[0])
			held = append(held[:0], held[1])
		}
	}
	if tx != nil {
		bucket := tx.Bucket(detailBucket)
		if step == MinuteStep {
			bucket = tx.Bucket(minuteBucket)
		}
		var d decoder
		for key, value := range between(bucket, first, last) {
			if r, sound := d.row(key, value); sound {
				take(r)
			}
		}
	}
	for _, r := range h.rows {
		if r.Sample = r.clone(); first <= r.at && r.at <= last {
			take(r)
		}
	}
	for _, r := range held {
		yield(r)
	}
}

// Samples returns those of a stretch, oldest first, and the seconds that each
// covers. If points is above zero, they are thinned to about that many.
func (h *History) Samples(stretch Stretch, points int) (samples []Sample, step int, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A sample has the time of its first part, so the search starts where that step does.
	bounds := func(era uint64, step int) (first, last position) {
		return positionOf(era, stretch.After-stretch.After%int64(step)), positionOf(era, stretch.Before)
	}
	samples = []Sample{}
	err = h.search(func(tx *bbolt.Tx) {
		stored := Step
		step = thinnedStep(h.played(stretch), points)
		for era := range h.at.era() + 1 {
			if first, last := bounds(era, MinuteStep); step >= MinuteStep || tx != nil && !hasDetail(tx, first, last) {
				stored, step = MinuteStep, max(step, MinuteStep)
			}
		}
		ids := map[uint64]string{}
		for _, match := range h.matches {
			ids[match.number] = match.ID
		}
		for era := range h.at.era() + 1 {
			first, last := bounds(era, stored)
			h.rowsBetween(tx, first, last, stored, func(r row) {
				r.Match = ids[r.match]
				switch latest := len(samples) - 1; {
				case !stretch.Holds(r.Time):
				case step > stored && latest >= 0 && samples[latest].Time/int64(step) == r.Time/int64(step):
					samples[latest].merge(r.Sample)
				default:
					samples = append(samples, r.Sample)
				}
			})
		}
	})
	sortByTime(samples)
	return samples, step, err
}

// played returns the seconds of a stretch from its first match to its last.
func (m *memory) played(stretch Stretch) int64 {
	first, last := int64(lastTime), int64(0)
	for _, match := range m.matches {
		from, until := min(match.First.unix(), match.Last.unix()), max(match.First.unix(), match.Last.unix())
		if from < stretch.Before && until > stretch.After {
			first, last = min(first, max(from, stretch.After)), max(last, min(until, stretch.Before))
		}
	}
	return last - first
}

// thinnedStep returns the shortest step that cuts so many seconds into about so many points.
func thinnedStep(seconds int64, points int) int {
	if points <= 0 {
		return Step
	}
	least, unit := min(max(1, seconds/int64(points)), 1<<30), int64(Step)
	if least > MinuteStep-Step {
		unit = MinuteStep
	}
	return int((least + unit - 1) / unit * unit)
}

// search reads the file. While that is unusable the transaction is nil, and only memory is left to search.
func (h *History) search(find func(*bbolt.Tx)) error {
	if h.file == nil {
		find(nil)
		return nil
	}
	return h.transact((*bbolt.DB).View, func(tx *bbolt.Tx) error { find(tx); return nil })
}

func (h *History) eventsBetween(tx *bbolt.Tx, first, last position, wanted func(unix int64, match uint64) bool) (events []Event) {
	if tx != nil {
		for key, value := range between(tx.Bucket(eventBucket), first, last) {
			if event, found := decodeEvent(key, value, wanted); found {
				events = append(events, event)
			}
		}
	}
	for _, e := range h.events {
		if wanted(e.Time.Unix(), e.match) {
			events = append(events, e.Event)
		}
	}
	return events
}

// Events returns those of a stretch, oldest first. recent is what the fleet
// still holds; the history adds the older ones.
func (h *History) Events(stretch Stretch, recent []registry.Event) (events []registry.Event, err error) {
	type identity struct {
		source string
		number uint64
	}
	listed := map[identity]bool{}
	recent = slices.DeleteFunc(slices.Clone(recent), func(e registry.Event) bool {
		listed[identity{e.Source, e.Number}] = true
		return !stretch.Holds(e.Time.Unix())
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	err = h.search(func(tx *bbolt.Tx) {
		for _, e := range h.eventsBetween(tx, 0, h.at, func(unix int64, _ uint64) bool { return stretch.Holds(unix) }) {
			if !listed[identity{e.Source, e.Number}] {
				events = append(events, e.Event)
			}
		}
	})
	return append(events, recent...), err
}

// Matches returns them all, oldest first.
func (h *History) Matches() (matches []Match) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, match := range h.matches {
		if match != h.current {
			matches = append(matches, h.describe(match))
		}
	}
	// A node that was away learns late of the matches that it missed.
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Started.Compare(b.Started) })
	if h.current != nil {
		matches = append(matches, h.describe(h.current))
	}
	return matches
}

func (m *memory) describe(of *record) Match {
	match := of.Match
	if match.State == "" || of != m.current && match.State == Running {
		match.State = Stopped
	}
	return match
}

// ErrNoMatch says that the history has no match with an id.
var ErrNoMatch = errors.New("no such match")

// Recording returns all that is known of a match.
func (h *History) Recording(id string) (recording Recording, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	match := h.byID[id]
	if match == nil {
		return recording, ErrNoMatch
	}
	recording.Match, recording.Step = h.describe(match), Step
	recording.MedianFPS, recording.ReadyAfterGroups = match.medianFPS(), h.config.ReadyAfterGroups
	err = h.search(func(tx *bbolt.Tx) {
		if tx != nil && !hasDetail(tx, match.First, match.Last) {
			recording.Step = MinuteStep
		}
		h.rowsBetween(tx, match.First, match.Last, recording.Step, func(r row) {
			if r.match == match.number {
				recording.Samples = append(recording.Samples, r.Sample)
			}
		})
		recording.Events = h.eventsBetween(tx, match.First, match.Last, func(_ int64, number uint64) bool { return number == match.number })
	})
	return recording, err
}

// Usable reports whether there is a file to write a copy of.
func (h *History) Usable() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.file != nil
}

// WriteTo writes a whole copy of the file. Recording goes on meanwhile.
func (h *History) WriteTo(w io.Writer) (size int64, err error) {
	h.Flush()
	h.mu.Lock()
	f, fault := h.file, h.fault
	h.mu.Unlock()
	if f == nil {
		return 0, fault
	}
	err = catch(func() error {
		return f.db.View(func(tx *bbolt.Tx) (err error) { size, err = tx.WriteTo(w); return err })
	})
	return size, err
}
