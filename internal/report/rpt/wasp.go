package rpt

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"hcd/internal/history"
	"hcd/internal/protocol/literal"
)

// waspFacts is what only WASP Warfare says of a match. Its lines are "TAG|v1|field|key=value|...".
type waspFacts struct {
	// leap is a much later minute that only one line has named.
	leap int
	// hcsWorked says that a line about the server shows HCs, though it names none.
	hcsWorked bool
	// These count the mission's own lines about trouble.
	stuck                int
	dropped, unconfirmed tally
}

// tally counts the lines of one kind, and notes when the first came.
type tally struct {
	lines int
	first moment
}

func (t *tally) count(m *match) {
	if t.lines == 0 {
		t.first = m.now()
	}
	t.lines++
}

// waspLine takes a line of the mission's, and reports whether it was one.
func (r *Reader) waspLine(line []byte) bool {
	if rest, found := cutPrefix(line, "Server error: Player without identity "); found {
		r.notePlayer(rest)
		return true
	}
	const longestTag = len("SENDTOCLIENT")
	end := bytes.IndexByte(line[:min(len(line), longestTag+1)], '|')
	if end < 0 {
		return false
	}
	version, versioned := cutPrefix(line[end:], "|v")
	_, rest, _ := leadingNumber(version)
	if !versioned || !hasPrefix(rest, "|") {
		return false
	}
	r.waspFigures(line[:end], fields(rest))
	return true
}

// notePlayer reads the engine's `"NAME" (id 123)`. The mission logs a disconnection under that id.
func (r *Reader) notePlayer(text []byte) {
	const most = 1000
	name, id, found := cutLast(text, " (id ")
	if !found || len(text) > 2*literal.MaxText {
		return
	}
	if r.run.players == nil || len(r.run.players) >= most {
		r.run.players = map[string]string{}
	}
	id = bytes.TrimSuffix(id, []byte(")"))
	if r.run.players[string(id)] == "" {
		r.run.players[string(id)] = r.words.name(name)
	}
}

// waspFigures takes a line that says which minute it is, and passes on any other.
func (r *Reader) waspFigures(tag []byte, f fields) {
	switch string(tag) {
	case "HCSTAT":
		if m := r.at(f.last().number("|t=")); m != nil {
			m.waspHC(f)
		}
	case "SRVPERF":
		if m := r.at(f.number("|")); m != nil {
			r.waspServer(f, "|units=")
		}
	case "WASPSCALE":
		if m := r.at(f.number("|")); m != nil {
			hcFPS, _ := f.number("|hc_fps=")
			m.wasp.hcsWorked = m.wasp.hcsWorked || hcFPS > 0
			if m.sample().Server == nil {
				r.waspServer(f, "|AI_TOT=")
			}
		}
	case "GRPBUDGET":
		if m := r.at(f.number("|")); m != nil {
			m.sideGroups(f)
		}
	case "HCDELEG":
		if m := r.at(f.number("|")); m != nil {
			m.hcs.noteOwners(f.text("|perHC="), m.now())
		}
	case "GCSTAT", "SCORE", "DELEGSTAT": // the first two come each minute, even with no HC
		r.at(f.last().number("|t="))
	default:
		r.waspEvent(tag, f)
	}
}

// waspHC reads "|ID|fps=43|units=118|groups=21|who=NAME|t=37" in one pass, as it is the commonest line. Older missions leave out the name.
func (m *match) waspHC(f fields) {
	id, rest := cut(f[1:], "|fps=")
	fps, hasFPS := fieldNumber(rest)
	rest = after(rest, "|units=")
	units, hasUnits := fieldNumber(rest)
	if hasFPS && hasUnits {
		m.hcReading(m.hcs.stay(id, fields(rest).name("|who=", "|t=")), reading{fps: fps, units: units})
	}
}

func (r *Reader) waspServer(f fields, aiKey string) {
	fps, hasFPS := f.number("|fps=")
	ai, hasAI := f.number(aiKey)
	if hasFPS && hasAI {
		r.noteServerFPS(fps)
		r.match.serverReading(reading{fps: fps, ai: ai, players: unknown})
	}
}

func (m *match) sideGroups(f fields) {
	for _, side := range []string{"|west=", "|east=", "|guer="} {
		if groups, known := f.number(side); known && groups >= m.limits.SideGroups {
			m.sample().GroupCap = max(m.sample().GroupCap, groups)
		}
	}
}

// waspEvent takes a line that does not say which minute it is.
func (r *Reader) waspEvent(tag []byte, f fields) {
	if string(tag) == "MATCH" && hasPrefix(f, "|START") {
		m := r.start(waspAnnounce)
		m.World = cmp.Or(m.World, r.words.name(f.text("|world=")))
		return
	}
	if string(tag) == "MATCH" || string(tag) == "WASPSTAT" {
		r.waspEnd(f)
		return
	}
	m := r.match
	if m == nil || m.State == history.Ended {
		return
	}
	switch string(tag) {
	case "HCSIDE":
		m.hcs.connectionLine(f, m.now(), r.run.players)
	case "STUCKSTAT":
		m.wasp.stuck++
	case "SENDTOCLIENT":
		if hasPrefix(f.text("|case="), "delegate-") {
			m.wasp.dropped.count(m)
		}
	case "AICOMSTAT":
		if bytes.Contains(f, []byte("|HCDISPATCH_REAP|")) {
			m.wasp.unconfirmed.count(m)
		}
	}
}

// waspEnd reads "|END|winner=SIDE|durationSec=SECONDS|...", and "|SEQUENCE|ROUNDEND|SIDE|SECONDS|WORLD".
func (r *Reader) waspEnd(f fields) {
	if hasPrefix(f, "|END|") {
		m := r.waspMatch()
		m.Result = r.words.name(f.text("|winner="))
		m.end(f.text("|durationSec="))
	} else if rest, found := cutPrefix(f[1+len(f.text("|")):], "|ROUNDEND|"); found {
		side, seconds, _ := bytes.Cut(rest, []byte("|"))
		m := r.waspMatch()
		// The builds that do not announce a match's start may name the side that was destroyed.
		if m.signs&waspAnnounce != 0 {
			m.Result = r.words.name(side)
		}
		m.end(seconds)
	}
}

// waspMatch returns the match in hand. It begins one if an extract lacks the start.
func (r *Reader) waspMatch() *match {
	if r.match == nil {
		r.beginMatch()
		r.match.Started = time.Time{}
		r.match.Clock = nil
		r.match.note("The log does not have this match's start, so it may lack more.")
	}
	return r.match
}

func (m *match) end(seconds []byte) {
	m.State = history.Ended
	m.ownClock = true
	if length, _, known := leadingNumber(seconds); known && length <= mostMinutes*60 {
		m.Seconds = length
	}
}

// at moves the match on to a line's minute, and returns it. It returns nil if the line does not count.
func (r *Reader) at(minute int, known bool) *match {
	const longestLeap = 6 * 60
	if !known || minute > mostMinutes {
		return nil
	}
	// Only a mission that has started again can be at an earlier minute.
	if r.match != nil && minute < r.match.minute-5 {
		r.endMatch(history.Stopped, false)
	}
	m := r.waspMatch()
	if m.State == history.Ended && minute >= m.Seconds/60 {
		return nil
	}
	// A leap of hours is a garbled line, unless the next one agrees.
	if m.minute > 0 && minute > m.minute+longestLeap && (m.wasp.leap == 0 || minute < m.wasp.leap) {
		m.wasp.leap = minute
		return nil
	}
	m.wasp.leap = 0
	m.ownClock = true
	m.minute = max(m.minute, minute)
	return m
}

// finish adds what the mission's lines have said to a match.
func (w waspFacts) finish(m *match) {
	lost := func(t tally, format string) {
		if t.lines > 0 {
			m.Troubles = append(m.Troubles, history.Trouble{
				Kind: history.WorkLost, Text: fmt.Sprintf(format, t.lines), Time: t.first.time, Age: t.first.minute * 60,
			})
		}
	}
	lost(w.dropped, "The mission could not send a group, because its HC had gone. Such groups in the match: %d")
	lost(w.unconfirmed, "The mission sent a team to an HC, and it was never confirmed. Such teams in the match: %d")
	if w.stuck > 0 {
		m.note("Times that the mission found a commander's team stuck: %d.", w.stuck)
	}
	if w.hcsWorked && len(m.Events) == 0 {
		m.note("The match had HCs, but the log lacks their own lines, so they cannot be judged.")
	}
}

// fields is a line of the mission after its tag and version, such as "|35|fps=41|units=262".
type fields []byte

// text returns the first field that starts with a key, such as "|fps=", without that key.
func (f fields) text(key string) []byte { return before(after(f, key), "|") }

// number reads a field as a whole number.
func (f fields) number(key string) (int, bool) { return fieldNumber(after(f, key)) }

// fieldNumber reads the value that a text starts with.
func fieldNumber(text []byte) (int, bool) {
	number, rest, found := leadingNumber(text)
	if hasPrefix(rest, ".") {
		return rounded(text)
	}
	return number, found && (len(rest) == 0 || rest[0] == '|')
}

// last returns the fields from the last one. Only that can be trusted after a name, which may hold anything.
func (f fields) last() fields { return f[max(0, bytes.LastIndexByte(f, '|')):] }

// name returns what lies between a key and the last place of the key that follows it.
func (f fields) name(key, next string) []byte {
	name, _, found := cutLast(after(f, key), next)
	if !found {
		return nil
	}
	return name
}
