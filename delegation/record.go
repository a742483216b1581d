package delegation

import (
	"maps"
	"slices"
	"time"

	"hcd/registry"
)

// Writing reports whether this node is the match's writer.
func (t *Tracker) Writing() bool { return t.writing }

// Revision differs whenever the match has changed in a way that must last.
func (t *Tracker) Revision() uint64 { return t.match.Revision }

// rising returns a number above last. Taking the time of day into it keeps it
// above what this node stamped before a restart or a wipe as well.
func (t *Tracker) rising(last int64) int64 { return max(last+1, t.now.UnixMilli()) }

func (t *Tracker) openEpoch() {
	if !t.writing || t.resumed {
		t.match.Stamp = registry.Stamp{Epoch: t.rising(t.match.Stamp.Epoch), Writer: t.node}
		t.writing, t.resumed = true, false
		t.changed()
	}
}

// Resume makes a restarted writer the writer again, without waiting for a
// roster. It stays in its old epoch, so a node that took over meanwhile wins.
func (t *Tracker) Resume() {
	if !t.writing && t.match.Stamp.Writer == t.node {
		t.writing, t.resumed = true, true
		t.changed()
	}
}

// Record returns the whole match. The writer's comes with a fresh stamp.
func (t *Tracker) Record(now time.Time) registry.Match {
	t.Advance(now)
	if t.writing {
		t.match.Stamp.Sequence = t.rising(t.match.Stamp.Sequence)
	}
	return t.copyOfMatch()
}

func (t *Tracker) copyOfMatch() registry.Match {
	record := t.match
	record.Counted = maps.Clone(record.Counted)
	for _, h := range t.hcs {
		copied := h.HC
		copied.Reservations = slices.Clone(h.Reservations)
		record.HCs = append(record.HCs, copied)
	}
	return record
}

// Adopt replaces the match with a record that has a higher stamp. Reports and
// picks that only one of the two has are kept, whichever wins.
func (t *Tracker) Adopt(now time.Time, record registry.Match) {
	t.Advance(now)
	if !record.Stamp.After(t.match.Stamp) {
		t.carryOver(record, maps.Clone(t.match.Counted))
		return
	}
	if record.Stamp.Writer == t.node {
		record = afterRestart(record, func(h registry.HC) bool { return h.Silent && !h.Unconfirmed })
	}
	mine := t.copyOfMatch()
	t.match, t.hcs, t.covered, t.writing = record, nil, record.Counted, false
	t.match.HCs, t.match.Counted = nil, maps.Clone(record.Counted)
	for _, recorded := range record.HCs {
		h := &hc{HC: recorded, units: recorded.Report.Units()}
		h.Reservations = slices.Clone(h.Reservations)
		for _, r := range h.Reservations {
			h.pending += r.Size
		}
		t.hcs = append(t.hcs, h)
	}
	t.carryOver(mine, t.covered)
}

// carryOver takes from a record that lost what the winner has not seen. counted
// is the winner's Counted.
func (t *Tracker) carryOver(loser registry.Match, counted map[string]uint64) {
	defer t.Advance(t.now)
	if loser.ID != t.match.ID {
		return
	}
	if loser.Server.Supersedes(t.match.Server) {
		t.replaceReport(&t.match.Server, loser.Server)
	}
	shift := t.match.Clock - loser.Clock
	for _, known := range loser.HCs {
		h := t.find(known.Owner)
		if h == nil || h.Enlisted != known.Enlisted {
			continue
		}
		if known.Report.Supersedes(h.Report) {
			t.hear(h, known.Report, known.BeatTo, known.HeardAt+shift)
		}
		// A writer that restarted has given the HCs that it could not hear their time afresh.
		excused := known.Unconfirmed && (t.match.Stamp.Writer == t.node || loser.Stamp.Epoch != t.match.Stamp.Epoch)
		if known.Silent && !excused && !h.Silent && !h.Report.Supersedes(known.Report) {
			h.Silent, h.Unconfirmed = true, known.Unconfirmed
		}
		h.CutBefore = max(h.CutBefore, known.CutBefore)
		for _, r := range known.Reservations {
			if r.Number > counted[r.Node] {
				t.reserve(h, r)
				h.Reservations[len(h.Reservations)-1].At = r.At + shift
			}
		}
	}
}

// Restore takes a record from before this node's restart.
func (t *Tracker) Restore(now time.Time, record registry.Match) {
	t.Adopt(now, afterRestart(record, func(h registry.HC) bool { return h.Silent }))
}

// afterRestart gives HCs their time afresh: while hcd was down, it could not hear them.
func afterRestart(record registry.Match, staysSilent func(registry.HC) bool) registry.Match {
	record.HCs = slices.Clone(record.HCs)
	for i := range record.HCs {
		if h := &record.HCs[i]; !staysSilent(*h) {
			h.HeardAt, h.BeatTo, h.Turning, h.Silent, h.Unconfirmed = record.Clock, "", false, false, false
		}
	}
	return record
}
