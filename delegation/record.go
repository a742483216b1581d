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

// openEpoch makes this node the writer, because the game server has called it.
func (t *Tracker) openEpoch() {
	if !t.writing {
		t.startWriting()
	} else if !t.resumed {
		return
	}
	t.match.Stamp = registry.Stamp{Epoch: t.rising(t.match.Stamp.Epoch), Writer: t.node}
	t.resumed = false
	t.changed()
}

// Resume makes a restarted writer the writer again, without waiting for a
// roster. It stays in its old epoch, so a node that took over meanwhile wins.
func (t *Tracker) Resume() {
	if !t.writing && t.record.Stamp.Writer == t.node {
		t.startWriting()
		t.resumed = true
	}
}

// startWriting begins again from the record, since the time-outs that this node
// worked out as a follower may only show that there was no writer.
func (t *Tracker) startWriting() {
	t.writing = true
	t.rebuild()
	t.match.ResumedAt = t.match.Clock
	t.changed()
}

// Record returns the match as its writer last stamped it. On the writer it
// first makes a new record, which covers every input so far.
func (t *Tracker) Record(now time.Time) registry.Match {
	t.Advance(now)
	if t.writing {
		t.match.Stamp.Sequence = t.rising(t.match.Stamp.Sequence)
		t.record = unshared(t.match)
		t.recordAt = t.now
		t.inputs = nil
		t.record.HCs = t.copyOfHCs()
	}
	return t.LastRecord(now)
}

func (t *Tracker) copyOfHCs() (hcs []registry.HCRecord) {
	for _, h := range t.hcs {
		copied := h.HCRecord
		copied.Reservations = slices.Clone(h.Reservations)
		hcs = append(hcs, copied)
	}
	return hcs
}

// LastRecord returns the last record with its clock at now, and makes no new one.
// Callers share it and must not change it.
func (t *Tracker) LastRecord(now time.Time) registry.Match {
	record := t.record
	record.Clock += max(0, now.Sub(t.recordAt))
	record.Time = now.UTC()
	return record
}

// Adopt replaces the match with a record whose Clock is current, unless that has a
// lower stamp. The inputs that it does not cover are applied on top.
func (t *Tracker) Adopt(now time.Time, record registry.Match) {
	t.Advance(now)
	if t.match.Stamp.After(record.Stamp) || t.writing && record.Stamp == t.match.Stamp {
		return
	}
	if record.Time.IsZero() {
		record.ServerAt = record.RosterAt // a record of format 1 notes neither time
	}
	t.record = record
	t.recordAt = t.now
	t.writing = false
	t.inputs = slices.DeleteFunc(t.inputs, func(in Input) bool { return in.Number <= record.Counted[in.Node] })
	t.rebuild()
	t.Advance(now)
}

// Restore adopts a record that was stored, in the log or a checkpoint, and so may be old.
func (t *Tracker) Restore(now time.Time, record registry.Match) {
	t.Advance(now)
	switch {
	case !record.Stamp.After(t.match.Stamp):
		return
	case record.ID == t.match.ID && record.Stamp.Epoch == t.match.Stamp.Epoch:
		// The match's own clock does not depend on hosts agreeing on the time of day.
		record.Clock = max(record.Clock, t.match.Clock)
	case !record.Time.IsZero():
		record.Clock += max(0, now.Sub(record.Time))
	}
	t.Adopt(now, record)
}

// rebuild makes the view afresh: the last record, and then the inputs that it does not cover.
func (t *Tracker) rebuild() {
	record := t.LastRecord(t.now)
	t.match = unshared(record)
	t.hcs = nil
	for _, recorded := range record.HCs {
		h := &hc{HCRecord: recorded, units: recorded.Report.Units()}
		h.Reservations = slices.Clone(h.Reservations)
		for _, r := range h.Reservations {
			h.pending += r.Size
		}
		t.hcs = append(t.hcs, h)
	}
	for _, in := range t.inputs {
		t.apply(in)
	}
	for _, h := range t.hcs {
		// This node's own restart closed that connection, which says nothing about the HC.
		if h.BeatTo == t.node && h.HeardAt < t.clockAt(t.started) && h.State != registry.StateSuspect && !h.cut() {
			h.BeatTo = ""
		}
	}
}

// unshared returns a copy of a match, without its HCs, that may be changed.
func unshared(match registry.Match) registry.Match {
	match.HCs = nil
	match.Counted = cloned(match.Counted)
	match.Work = cloned(match.Work)
	match.Tallies = cloned(match.Tallies)
	return match
}

func cloned[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return maps.Clone(m)
}
