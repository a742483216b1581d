// Package rpt reads the RPT and console logs of Arma 2 OA and Arma 3 servers. It
// finds each run with its crash and script errors, and gives each match the same
// records that the history would have of it.
//
// Every word that it takes from a log has lost its passwords, addresses and players' ids.
package rpt

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/internal/report"
	"hcd/registry"
)

// Limits says which of a log's figures count as trouble.
type Limits struct {
	ServerFPS, HCFPS float64
	// SideGroups is how many groups bring a side close to the engine's limit.
	SideGroups int
}

// Listener is told what logs hold, oldest first. A run comes after its matches.
type Listener interface {
	AddMatch(history.Recording)
	AddRun(report.Run)
	// AddNote tells of something that was not read.
	AddNote(string)
}

// Why a text gave no run.
var (
	ErrEmpty     = errors.New("it is empty")
	ErrNotRPT    = errors.New("it is not an RPT log or a console log of an Arma server, in plain text (if it is packed, unpack it)")
	ErrNotServer = errors.New("it is the RPT log of an HC or a player, which has no match's figures: give the server's")
	ErrRepeated  = errors.New("another log has the same runs")
)

// Reader reads logs one after another. It holds only one run and one match at a time.
type Reader struct {
	limits Limits
	// listener is nil if only the latest run is wanted.
	listener Listener

	log   log
	run   run
	match *match
	// matches numbers the matches of all logs.
	matches int
	words   words
	// readings is room for those of one line.
	readings []reading

	// lastRPTRun is the latest run whose script errors are all known. A console log has none, and an extract only some.
	lastRPTRun *registry.Run
	// launches has the number of the log in which each run's header was first seen.
	launches map[launch]int
}

// log is what is known of the log in hand.
type log struct {
	name   string
	number int
	clock  clock
	// lastSign is the clock's reading at the latest line that has been dealt with.
	lastSign int
	// command is the latest line that may be a header's command line.
	command []byte

	sawText, sawServer bool
	// These count what was left out.
	garbledLines, clientRuns, repeatedRuns int
}

// NewReader returns a Reader that tells a listener what it finds.
func NewReader(limits Limits, listener Listener) *Reader {
	return &Reader{limits: limits, listener: listener, launches: map[launch]int{}}
}

// Read reads one log. It returns an error if the log gave no run.
func (r *Reader) Read(name string, text io.Reader) error {
	r.beginLog(name)
	split := &splitter{take: r.line}
	decoder := decoding(split)
	_, failure := io.Copy(decoder, text)
	failure = errors.Join(failure, decoder.Close())
	split.flush()
	r.endRun(history.Unfinished)

	l := r.log
	switch {
	case l.sawServer:
		r.noteGaps(split.longLines, failure)
		return nil
	case failure != nil:
		return failure
	case l.repeatedRuns > 0:
		return ErrRepeated
	case l.clientRuns > 0:
		return ErrNotServer
	case l.sawText, l.garbledLines+split.longLines > 0:
		return ErrNotRPT
	default:
		return ErrEmpty
	}
}

func (r *Reader) beginLog(name string) {
	r.log = log{name: name, number: r.log.number + 1}
	r.run = run{}
}

func (r *Reader) noteGaps(longLines int, failure error) {
	note := func(count int, noun, reason string) {
		if count > 0 {
			r.listener.AddNote(fmt.Sprintf("Not read in %s: %s, %s.", r.log.name, english.Count(count, noun), reason))
		}
	}
	note(r.log.garbledLines, "line", "damaged or in another encoding than the start of the file. If logs were joined, give each by itself")
	note(longLines, "line", "longer than any that the game writes. If logs were joined, give each by itself")
	note(r.log.clientRuns, "run", "of an HC or a player")
	note(r.log.repeatedRuns, "run", "which another log has too")
	if failure != nil {
		r.listener.AddNote(fmt.Sprintf("Not read in %s: its end (%v).", r.log.name, failure))
	}
}

// line takes one line. The last has ended false if nothing ends it.
func (r *Reader) line(raw []byte, ended bool) {
	line, legible := trim(raw)
	if !legible {
		r.log.garbledLines++
		return
	}
	r.log.sawText = r.log.sawText || len(bytes.TrimSpace(raw)) > 0
	line = r.log.clock.cutStamp(line)
	if len(line) < 2 {
		return
	}
	if r.errorLine(line) || r.runLine(line) {
		return
	}
	if r.listener != nil && !r.run.repeated {
		r.missionLine(line, ended)
	}
	r.log.lastSign = r.log.clock.elapsed()
}

// missionLine takes a line about the mission. Only the start of a line says what it is, since a player's name may hold anything.
func (r *Reader) missionLine(line []byte, ended bool) {
	if line[0] == '"' {
		// Without its closing quote a line is cut off, and a number in it may be too.
		if len(line) < 3 || line[len(line)-1] != '"' {
			return
		}
		line = line[1 : len(line)-1]
		ended = true
	}
	switch {
	case r.startLine(line), r.run.client:
	case ended && r.waspLine(line):
	default:
		r.figuresLine(line)
	}
}
