package rpt

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"hcd/registry"
)

// mostErrors bounds the list of a run's script errors.
const mostErrors = 500

// errorStage is how much of an error has been read. The engine writes each as:
//
//	Error in expression <code, on any number of lines>
//	  Error position: <code, on any number of lines>
//	  Error Missing )
//	File mpmissions\m.Utes\a.sqf, line 244
//
// The last line is missing for code that is in no file. The code may hold anything, and is never kept.
type errorStage int

const (
	noError errorStage = iota
	atExpression
	atPosition
	atMessage
)

// scriptErrors gathers a run's.
type scriptErrors struct {
	stage   errorStage
	pending errorKey
	// inMatch has those since the last match's end.
	inRun, inMatch errorCounts
	unlisted       int
}

type errorKey struct {
	file string
	line int
	text string
}

type errorCounts map[errorKey]int

// errorLine takes a line of a script error, and reports whether it was one.
func (r *Reader) errorLine(line []byte) bool {
	e := &r.run.errors
	if rest, found := cutPrefix(line, "File "); found {
		r.placeLine(rest)
		return true
	}
	if e.stage == atMessage {
		r.endError()
	}
	rest, found := cutPrefix(line, "Error ")
	switch {
	case !found:
		return false
	case hasPrefix(rest, "in expression <"):
		r.endError()
		e.stage = atExpression
	case hasPrefix(rest, "position: <"):
		e.stage = atPosition
	case e.stage == atPosition:
		e.pending.text = r.words.text(rest)
		e.stage = atMessage
	}
	r.log.lastSign = r.log.clock.elapsed()
	return true
}

// placeLine reads "PATH, line 244". Arma 3 writes "PATH..., line 244". A fault in a config file has more after the number.
func (r *Reader) placeLine(text []byte) {
	e := &r.run.errors
	number, rest, found := leadingNumber(after(text, ", line "))
	switch {
	case found && len(rest) > 0:
		r.run.configFaults++
	case found && e.stage == atMessage:
		e.pending.file = r.words.text(bytes.TrimSuffix(before(text, ", line "), []byte("...")))
		e.pending.line = number
	}
	if e.stage == atMessage {
		r.endError()
	}
}

// endError counts the error in hand, with as much as is known of it.
func (r *Reader) endError() {
	e := &r.run.errors
	if e.stage == noError {
		return
	}
	r.noteRun()
	if e.inRun == nil {
		e.inRun = errorCounts{}
		e.inMatch = errorCounts{}
	}
	if len(e.inRun) < mostErrors || e.inRun[e.pending] > 0 {
		e.inRun[e.pending]++
		e.inMatch[e.pending]++
	} else {
		e.unlisted++
	}
	e.stage = noError
	e.pending = errorKey{}
}

// list returns the errors: first those that the previous run did not have, and then the most frequent.
func (counts errorCounts) list(previous *registry.Run) []registry.ScriptError {
	// A full list may have left out any error.
	canTell := previous != nil && len(previous.ScriptErrors) < mostErrors && len(counts) > 0
	old := map[errorKey]bool{}
	if canTell {
		for _, e := range previous.ScriptErrors {
			old[errorKey{file: inAnyMission(e.File), line: e.Line, text: e.Text}] = true
		}
	}
	list := make([]registry.ScriptError, 0, len(counts))
	for key, count := range counts {
		isNew := canTell && !old[errorKey{file: inAnyMission(key.file), line: key.line, text: key.text}]
		list = append(list, registry.ScriptError{File: key.file, Line: key.line, Text: key.text, Count: count, New: isNew})
	}
	slices.SortFunc(list, func(a, b registry.ScriptError) int {
		switch {
		case a.New && !b.New:
			return -1
		case b.New && !a.New:
			return 1
		default:
			return cmp.Or(b.Count-a.Count, strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Text, b.Text))
		}
	})
	return list
}

// inAnyMission takes the mission's folder from a path. Its name changes with each build and world, and an old error is not new for that.
func inAnyMission(path string) string {
	path = strings.ToLower(strings.ReplaceAll(path, "/", `\`))
	if _, rest, found := strings.Cut(path, `mpmissions\`); found {
		_, path, _ = strings.Cut(rest, `\`)
	}
	return path
}
