package rpt

import (
	"bytes"
	"strconv"
	"time"

	"hcd/internal/history"
)

// startSign is a kind of line that says that a mission starts. One start may be told by several kinds, once by each.
type startSign uint

const (
	engineStart  startSign = 1 << iota // Arma 3's "Starting mission:"
	consoleStart                       // "Game started."
	cbaStart                           // the addon CBA's "MISSINIT:"
	waspStart                          // the mission's own "MISSINIT:"
	waspAnnounce                       // its "MATCH|v1|START"
)

// consoleWords are the lines of a console log in one of the game's languages.
type consoleWords struct {
	// The mission's name stands between mission and read.
	mission, read, started string
}

var consoleLanguages = []consoleWords{
	{mission: "Mission ", read: " read from ", started: "Game started."},
	{mission: "Задание ", read: " считывается из ", started: "Игра начата."},
}

// startLine takes a line about a mission's start or end, and reports whether it was one.
func (r *Reader) startLine(line []byte) bool {
	switch first := line[0]; {
	case first == '[' || isDigit(first):
		return r.cbaLine(line)
	case hasPrefix(line, "MISSINIT:"):
		r.missionInit(waspStart, line)
	case string(line) == "Starting mission:":
		r.start(engineStart)
	case hasPrefix(line, "Mission file: ") && r.match != nil:
		name, _, _ := cutLast(after(line, ": "), " (")
		r.match.Mission = r.words.name(name)
	case hasPrefix(line, "Mission world: ") && r.match != nil:
		r.match.World = r.words.name(after(line, ": "))
	case string(line) == "Game finished." && r.match != nil && r.match.State != history.Ended:
		r.match.State = history.Ended
		r.match.followClock(r.log.clock.elapsed())
	case first == 'M' || first == 'G' || first >= 0x80:
		return r.consoleLine(line)
	default:
		return false
	}
	return true
}

func (r *Reader) consoleLine(line []byte) bool {
	for _, words := range consoleLanguages {
		if string(line) == words.started {
			if m := r.start(consoleStart); m != nil && m.Mission == "" {
				m.Mission = r.run.mission
			}
			return true
		}
		if rest, found := cutPrefix(line, words.mission); found {
			if name, _, found := cutLast(rest, words.read); found {
				r.run.mission = r.words.name(name)
				return true
			}
		}
	}
	return false
}

// cbaLine reads `[FRAME,SECONDS SINCE THE LAUNCH,TIME,"XEH: PreInit Started. v1. MISSINIT: ...`, or
// `TIME (TIME) [x\cba\addons\common\init.sqf:4] MISSINIT: ...`. Arma 3 has its own line for a start.
func (r *Reader) cbaLine(line []byte) bool {
	const longestLead = 100
	lead := line[:min(len(line), longestLead)]
	if len(lead) < 2 || !isDigit(lead[1]) && lead[1] != ':' {
		return false
	}
	lead, _, found := bytes.Cut(lead, []byte(" MISSINIT: "))
	switch {
	case found && bytes.Contains(lead, []byte(`,"XEH: PreInit Started`)):
		if seconds, _, found := leadingNumber(after(lead, ",")); found && r.run.hasHeader && !r.run.Started.IsZero() {
			r.run.loaded = r.run.Started.Add(time.Duration(seconds) * time.Second)
		}
	case !found || !bytes.Contains(lead, []byte(` [x\cba\`)):
		return false
	}
	r.missionInit(cbaStart, line)
	return true
}

// missionInit reads "MISSINIT: missionName=NAME, worldName=WORLD, isMultiplayer=true, isServer=true, ...".
func (r *Reader) missionInit(sign startSign, line []byte) {
	mission, rest, named := cutLast(after(line, "missionName="), ", worldName=")
	switch {
	case bytes.Contains(rest, []byte(", isServer=false")):
		r.endMatch(history.Stopped, false)
		r.noteRun()
		r.run.client = true
	case bytes.Contains(rest, []byte(", isMultiplayer=true, isServer=true")): // a player may host a game
		r.run.client = false
	}
	if m := r.start(sign); m != nil && named {
		m.Mission = r.words.name(mission)
		m.World = r.words.name(before(rest, ","))
	}
}

// start begins a match, unless the sign tells of the one that has just begun. It returns nil if the run is no server's.
func (r *Reader) start(sign startSign) *match {
	if r.run.client {
		return nil
	}
	m := r.match
	// Before its first mission, a server's figures are those of its lobby.
	if m != nil && m.signs == 0 && !m.ownClock && r.run.hasStart() {
		r.match = nil
		r.matches--
	}
	// CBA tells of a start before the mission does.
	sameStart := r.match != nil && m.signs&sign == 0 && m.State != history.Ended && m.minute <= loadingMinutes
	if !sameStart || m.signs == 0 && sign != waspAnnounce || m.signs >= waspStart && sign == cbaStart {
		r.beginMatch()
	}
	r.match.signs |= sign
	return r.match
}

func (r *Reader) beginMatch() {
	r.endMatch(history.Stopped, false)
	r.noteRun()
	r.matches++
	c := &r.log.clock
	r.match = &match{limits: r.limits, clock: c, begun: c.elapsed()}
	r.match.hcs.words = &r.words
	r.match.ID = strconv.Itoa(r.matches)
	r.match.Started = c.now()
	r.match.Clock = c.undated()
	if r.match.Started.IsZero() {
		r.match.Started = r.run.loaded
	}
	r.run.loaded = time.Time{}
}

// endMatch passes on the match in hand. state is what became of it, unless it has ended.
func (r *Reader) endMatch(state history.State, lastOfRun bool) {
	m := r.match
	if m == nil {
		return
	}
	r.match = nil
	if m.State != history.Ended {
		m.followClock(r.log.lastSign)
	}
	recording := m.recording(state)
	recording.Run = new(r.snapshot(r.run.errors.inMatch))
	recording.LastOfRun = lastOfRun
	clear(r.run.errors.inMatch)
	r.run.Matches = append(r.run.Matches, m.ID)
	r.listener.AddMatch(recording)
}
