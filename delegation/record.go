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
// picks that this node has and the record lacks are put back on top of it.
func (t *Tracker) Adopt(now time.Time, record registry.Match) {
	if !record.Stamp.After(t.match.Stamp) {
		return
	}
	if record.Stamp.Writer == t.node {
		record = afterRestart(record)
	}
	t.Advance(now)
	mine, myHCs := t.match, t.hcs
	t.match, t.hcs, t.covered, t.writing = record, nil, record.Counted, false
	t.match.HCs, t.match.Counted = nil, maps.Clone(record.Counted)
	for _, recorded := range record.HCs {
		h := &hc{HC: recorded, units: recorded.Report.Units()}
		h.Reservations = slices.Clone(h.Reservations)
		for _, r := range h.Reservations {
			h.pending += r.Size
		}
		t.hcs = append(t.hcs, h)
		if known := findHC(myHCs, h.Owner); known != nil && mine.ID == record.ID {
			t.carryOver(h, known, record.Clock-mine.Clock)
		}
	}
	if mine.ID == record.ID && mine.Server.Supersedes(record.Server) {
		t.match.Server = mine.Server
	}
	t.Advance(now)
}

// carryOver adds to h what only known has. Known's times are behind h's by shift.
func (t *Tracker) carryOver(h, known *hc, shift time.Duration) {
	if known.Report.Supersedes(h.Report) {
		t.hear(h, known.Report, known.BeatTo, known.HeardAt+shift)
	}
	if !h.Report.Supersedes(known.Report) {
		h.Silent = h.Silent || known.Silent
	}
	h.CutBefore = max(h.CutBefore, known.CutBefore)
	for _, r := range known.Reservations {
		if r.Number > t.covered[r.Node] {
			t.reserve(h, r)
			h.Reservations[len(h.Reservations)-1].At = r.At + shift
		}
	}
}

// Restore takes a record from before this node's restart.
func (t *Tracker) Restore(now time.Time, record registry.Match) { t.Adopt(now, afterRestart(record)) }

// afterRestart gives HCs their time afresh: while hcd was down, it could not hear them.
func afterRestart(record registry.Match) registry.Match {
	record.HCs = slices.Clone(record.HCs)
	for i := range record.HCs {
		if h := &record.HCs[i]; !h.Silent {
			h.HeardAt, h.BeatTo, h.Turning = record.Clock, "", false
		}
	}
	return record
}
