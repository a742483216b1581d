// Package rpt reads the log of a WASP Warfare server, and gives each match in
// it the same samples and events that the history would have recorded.
package rpt

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"time"

	"hcd/internal/history"
	"hcd/internal/protocol/literal"
)

// Limits says which of a log's figures count as trouble.
type Limits struct {
	ServerFPS, HCFPS float64
	// SideGroups is how many groups bring a side close to the engine's limit.
	SideGroups int
}

// Why a text gave no match.
var (
	ErrEmpty     = errors.New("it is empty, so it is not an RPT log with a match in it")
	ErrNotRPT    = errors.New("it is not an RPT log: give the server's, which is usually %LOCALAPPDATA%\\ArmA 2 OA\\arma2oaserver.RPT")
	ErrNotServer = errors.New("it is the RPT log of an HC or a player, which has no match's figures: give the server's, arma2oaserver.RPT")
	ErrNoMatch   = errors.New("it is an RPT log, but has no match in it: no line shows WASP Warfare starting on a server")
)

// Read passes on each match of a log, oldest first. It holds only one at a time.
func Read(log io.Reader, limits Limits, each func(history.Recording)) error {
	r := reader{limits: limits, each: each}
	if err := eachLine(log, r.line); err != nil {
		return err
	}
	switch r.finish(history.Unfinished); {
	case r.matches > 0:
		return nil
	case r.client:
		return ErrNotServer
	case r.sawBanner:
		return ErrNoMatch
	case r.sawLine:
		return ErrNotRPT
	default:
		return ErrEmpty
	}
}

type reader struct {
	limits Limits
	each   func(history.Recording)
	clock  clock
	// match is nil between the server's launch and its first mission.
	match   *match
	matches int
	// client says that this run is not a server's.
	client             bool
	sawLine, sawBanner bool
	// players holds the names that the engine has given to connections' ids.
	players map[string]string
}

func (r *reader) line(line []byte, ended bool) {
	r.sawLine = true
	// A crash can leave zero bytes, and two logs that were joined a byte order mark.
	for len(line) > 0 && (line[0] <= ' ' || line[0] >= 0x80) {
		line = line[1:]
	}
	if len(line) > 0 && '0' <= line[0] && line[0] <= '9' {
		line = r.clock.cutStamp(line)
	}
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	switch {
	case len(line) < 2:
	case line[0] == '"':
		// Without its closing quote a line is cut off, and a number in it may be too.
		if line[len(line)-1] == '"' {
			r.scriptLine(line[1 : len(line)-1])
		}
	case ended && !r.engineLine(line):
		r.scriptLine(line)
	}
}

// engineLine takes a line that is not the mission's, and reports whether it was one.
func (r *reader) engineLine(line []byte) bool {
	if rest, found := cutPrefix(line, "Current time:"); found {
		r.finish(history.Stopped)
		r.clock.launch(rest)
		r.players, r.client, r.sawBanner = nil, false, true
	} else if rest, found := cutPrefix(line, "Server error: Player without identity "); found {
		r.notePlayer(rest)
	} else if line[0] == '[' && bytes.Contains(line, []byte(`"XEH: PreInit Started`)) {
		r.clock.noteLoad(line)
	} else {
		return false
	}
	return true
}

// notePlayer reads `"NAME" (id 123)`. A disconnection is logged under that id.
func (r *reader) notePlayer(text []byte) {
	const key, most = " (id ", 1000
	at := bytes.LastIndex(text, []byte(key))
	if at < 0 || len(text) > 2*literal.MaxText {
		return
	}
	if r.players == nil || len(r.players) >= most {
		r.players = map[string]string{}
	}
	if id := bytes.TrimSuffix(text[at+len(key):], []byte(")")); r.players[string(id)] == "" {
		r.players[string(id)] = literal.Name(string(text[:at]))
	}
}

// scriptLine takes what the mission has logged. Only the start of a line
// says what it is, since a player's name may hold anything.
func (r *reader) scriptLine(line []byte) {
	if rest, found := cutPrefix(line, "MISSINIT:"); found {
		r.missionStart(rest)
		return
	}
	const longestTag = len("SENDTOCLIENT")
	end := bytes.IndexByte(line[:min(len(line), longestTag+1)], '|')
	if end < 0 || r.client {
		return
	}
	version, versioned := cutPrefix(line[end:], "|v")
	_, rest, _ := leadingNumber(version)
	if !versioned || len(rest) == 0 || rest[0] != '|' {
		return
	}
	f := fields(rest)
	switch tag := line[:end]; string(tag) {
	case "HCSTAT":
		if m := r.at(f.last().number("|t=")); m != nil {
			m.hcReading(f)
		}
	case "SRVPERF":
		if m := r.at(f.number("|")); m != nil {
			m.serverReading(f, "|units=")
		}
	case "WASPSCALE":
		if m := r.at(f.number("|")); m != nil && m.sample().Server == nil {
			m.serverReading(f, "|AI_TOT=")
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
		r.eventLine(tag, f)
	}
}

// eventLine takes a line that does not say which minute it is.
func (r *reader) eventLine(tag []byte, f fields) {
	kind, m := f.text("|"), r.match
	if string(tag) == "MATCH" && string(kind) == "START" {
		if m == nil || m.announced || m.State == history.Ended || m.minute > loadingMinutes {
			r.begin()
		}
		r.match.announced = true
		r.match.World = cmp.Or(r.match.World, name(f.text("|world=")))
		return
	}
	if m == nil || m.State == history.Ended && string(tag) != "MATCH" {
		return
	}
	switch string(tag) {
	case "HCSIDE":
		m.hcs.connectionLine(f, m.now(), r.players)
	case "MATCH":
		if string(kind) == "END" {
			m.end(f.text("|winner="), f.text("|durationSec="))
		}
	case "WASPSTAT": // |sequence|ROUNDEND|winner|seconds|world
		if rest, found := cutPrefix(f[1+len(kind):], "|ROUNDEND|"); found {
			winner, seconds, _ := bytes.Cut(rest, []byte("|"))
			m.end(winner, seconds)
		}
	case "STUCKSTAT":
		m.stuck++
	case "SENDTOCLIENT":
		if _, delegation := cutPrefix(f.text("|case="), "delegate-"); delegation {
			m.count(&m.dropped)
		}
	case "AICOMSTAT":
		if bytes.Contains(f, []byte("|HCDISPATCH_REAP|")) {
			m.count(&m.unconfirmed)
		}
	}
}

// at moves the match on to a line's minute, and returns it. It returns nil if the line does not count.
func (r *reader) at(minute int, known bool) *match {
	if !known || minute > mostMinutes {
		return nil
	}
	// Only a mission that has started again can be at an earlier minute.
	if r.match == nil || minute < r.match.minute-5 {
		r.begin()
		r.match.Started = time.Time{}
		r.match.Notes = []string{"The log does not have this match's start, so it may lack more."}
	}
	if r.match.State == history.Ended {
		return nil
	}
	// A leap of hours is a garbled line, unless the next one agrees.
	if m := r.match; m.minute > 0 && minute > m.minute+longestLeap && (m.leap == 0 || minute < m.leap) {
		m.leap = minute
		return nil
	}
	r.match.leap = 0
	r.match.minute = max(r.match.minute, minute)
	return r.match
}

// missionStart reads " missionName=NAME, worldName=WORLD, isMultiplayer=true, isServer=true, ...".
func (r *reader) missionStart(text []byte) {
	if r.client = bytes.Contains(text, []byte(", isServer=false")); r.client {
		r.finish(history.Stopped)
		return
	}
	r.begin()
	if at := bytes.LastIndex(text, []byte(", worldName=")); at >= 0 {
		_, mission, _ := bytes.Cut(text[:at], []byte("="))
		world, _, _ := bytes.Cut(text[at+len(", worldName="):], []byte(","))
		r.match.Mission, r.match.World = name(mission), name(world)
	}
}

func (r *reader) begin() {
	r.finish(history.Stopped)
	r.matches++
	r.match = &match{limits: r.limits, clock: &r.clock}
	r.match.ID, r.match.Started = strconv.Itoa(r.matches), r.clock.matchStart()
}

// finish passes on the match in hand. state is what became of it, unless it has ended.
func (r *reader) finish(state history.State) {
	if r.match != nil {
		r.each(r.match.recording(state))
		r.match = nil
	}
}

func name(raw []byte) string { return literal.Name(string(raw)) }
