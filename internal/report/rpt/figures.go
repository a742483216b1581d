package rpt

import (
	"hcd/internal/history"
	"hcd/internal/report"
)

// figuresLine takes a line of fps, in any of the dialects.
func (r *Reader) figuresLine(line []byte) {
	r.readings = r.readings[:0]
	for _, read := range dialects {
		r.readings = read(line, r.readings)
		if len(r.readings) > 0 {
			break
		}
	}
	for _, reading := range r.readings {
		r.noteRun()
		if reading.game == playerGame {
			r.run.playersFigures++
			continue
		}
		if reading.game == serverGame {
			r.noteServerFPS(reading.fps)
		}
		if m := r.matchOfFigures(); m != nil {
			m.take(reading)
		}
	}
}

// matchOfFigures returns the match that a line of figures belongs to, or nil if it is over.
// A run with no line about a mission's start is one match.
func (r *Reader) matchOfFigures() *match {
	if r.match == nil {
		r.beginMatch()
		r.match.Started = r.run.Started
		r.match.Mission = r.run.mission
		r.match.begun = r.run.begun
		r.match.Clock = r.run.clock
	}
	if r.match.State == history.Ended {
		return nil
	}
	return r.match
}

// noteServerFPS counts a reading for the run, whatever becomes of it in a match.
func (r *Reader) noteServerFPS(fps int) {
	if r.run.FPS == nil {
		r.run.FPS = &report.FPSRange{}
	}
	span := r.run.FPS
	if span.Readings == 0 || fps < span.Min {
		span.Min = fps
		span.MinAt = r.log.clock.hoursAndMinutes()
	}
	span.Max = max(span.Max, fps)
	span.Readings++
}

// take records a reading whose line has no time but its stamp.
func (m *match) take(r reading) {
	elapsed := m.clock.elapsed()
	switch {
	case m.ownClock:
	case elapsed-m.begun > mostMinutes*60 || !m.clock.stamped && len(m.Samples) >= mostMinutes:
		m.unread++
		return
	case m.clock.stamped:
		m.minute = (elapsed - m.begun) / 60
	default:
		m.untimed = true
	}
	if len(m.Samples) == 0 {
		m.loadedBy = m.minute
	}
	if r.game == hcGame {
		m.hcReading(m.hcs.stay(r.name, r.name), r)
	} else {
		m.serverReading(r)
	}
}
