package history

import (
	"cmp"
	"math"
	"slices"
)

// adopt adds to a file's index the samples and events that were held in memory while
// no file was open. They get positions after the file's, and the file's numbers for their matches.
func (m *memory) adopt(held memory) {
	held.events = slices.DeleteFunc(held.events, func(e eventRow) bool { return !m.isNews(e.Event.Event) })
	adopted := map[uint64]*record{}
	for _, match := range held.matches {
		if held.hasNewsOf(match) {
			adopted[match.number] = m.adoptMatch(*match, held.rows)
		}
	}
	place := func(at position, heldNumber uint64) uint64 {
		match := adopted[heldNumber]
		if m.at = max(m.at, at); match == nil {
			return 0
		}
		match.First, match.Last = min(match.First, at), max(match.Last, at)
		return match.number
	}
	rowAt, eventAt := m.at, m.at
	for _, r := range held.rows {
		rowAt = rowAt.next(r.at.unix())
		m.rows = append(m.rows, row{rowAt, place(rowAt, r.match), r.Sample})
	}
	for _, e := range held.events {
		eventAt = eventAt.next(e.at.unix())
		m.events = append(m.events, eventRow{eventAt, place(eventAt, e.match), e.Event})
	}
	if held.current != nil {
		m.at = m.at.next(held.at.unix())
		place(m.at, held.current.number)
		m.current, m.sampler = adopted[held.current.number], held.sampler
	}
}

func (m *memory) hasNewsOf(match *record) bool {
	return match == m.current ||
		slices.ContainsFunc(m.rows, func(r row) bool { return r.match == match.number }) ||
		slices.ContainsFunc(m.events, func(e eventRow) bool { return e.match == match.number })
}

// adoptMatch returns the index's record of a held match. It corrects the picks in the match's rows.
func (m *memory) adoptMatch(held record, rows []row) *record {
	stored := m.byID[held.ID]
	if stored == nil {
		stored = m.match(held.ID, held.Started)
		stored.First, stored.Last = math.MaxUint64, 0
	} else if !held.filed {
		uncount(rows, held.number, held.Picks-stored.Picks)
		held = stored.followedBy(held)
	}
	held.number, held.First, held.Last = stored.number, stored.First, stored.Last
	held.unsaved, held.filed = true, true
	*stored = held
	return stored
}

// uncount leaves at most so many picks in a match's rows. The first row of a record that began afresh has all the earlier ones too.
func uncount(rows []row, match uint64, picks int) {
	for i, r := range slices.Backward(rows) {
		if r.match == match {
			rows[i].Picks = max(0, min(r.Picks, picks))
			picks -= r.Picks
		}
	}
}

// followedBy joins two records of one match, of which the later was begun without the earlier.
func (r record) followedBy(later record) record {
	if r.State == Ended || later.State == "" {
		return r
	}
	if r.State != "" && later.firstHeard > r.Seconds {
		r.addPause(later.firstHeard, later.seen, later.age)
	}
	later.Troubles = slices.DeleteFunc(later.Troubles, func(t Trouble) bool { return r.hasTrouble(t.Name) })
	later.Pauses, later.Troubles = slices.Concat(r.Pauses, later.Pauses), slices.Concat(r.Troubles, later.Troubles)
	later.Started, later.Seconds, later.Picks = r.Started, max(r.Seconds, later.Seconds), max(r.Picks, later.Picks)
	later.World, later.Mission = cmp.Or(later.World, r.World), cmp.Or(later.Mission, r.Mission)
	if sent(r.Work) > sent(later.Work) {
		later.Work = r.Work
	}
	// The later count may have come from another node, and then holds the earlier. A sum could give a verdict too much evidence.
	if r.Observed.Groups > later.Observed.Groups {
		later.Observed = r.Observed
	}
	// Only a report's samples still cover both parts, so it takes its medians from those.
	later.FPSCounts, later.MedianFPS, later.Uncounted = nil, nil, true
	return later
}
