package mission

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	entryPoint = scriptFolder + `\init.sqf`

	// waspLine follows the statement that sets hcVariable, by which WASP Warfare knows an HC.
	waspLine   = `[] call compile preprocessFileLineNumbers "` + entryPoint + `";`
	hcVariable = "isHeadLessClient"

	// anyLine comes first in any other mission, before the script can wait or exit.
	// It runs beside that script, so that it can neither delay it nor end it with an error.
	anyLine = `[] execVM "` + entryPoint + `";`

	// madeByHcd tells an init file that uninstall must remove from one that was there, but empty.
	madeByHcd = "// hcd mission install made this file. You may add to it."
)

// addLine leaves the line where the operator moved it, unless it would run too early or twice.
func (p *plan) addLine() error {
	switch {
	case p.kind.ownAdapter != "":
		p.notef("%s loads hcd's core itself, so no line is added", p.kind.ownAdapter)
		return nil
	case !p.kind.wasp:
		p.notef("this is not WASP Warfare, so hcd only watches: it places and moves no AI")
	case len(p.kind.missingHooks) > 0:
		// That is no reason to refuse, since the scripts leave alone what they do not find.
		p.notef("this mission has no %s; hcd cannot take over the work that passes there", strings.Join(p.kind.missingHooks, ", "))
	}

	name := p.kind.initFile
	before := decode(p.files[key(name)].content)
	if !p.files.has(name) {
		before = decode([]byte(madeByHcd + "\r\n"))
	}
	detected := 0
	if p.kind.wasp {
		detected, _ = before.detection()
	}
	reason := "does not start hcd"
	switch calls := before.mentions(); {
	case len(calls) == 1 && calls[0].from > detected:
		return nil
	case len(calls) > 0:
		reason = "starts hcd twice, or too early"
	}

	after, err := before.withoutLine()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if !p.kind.wasp {
		after = after.withAnyLine()
	} else if placed, ok := after.withWASPLine(); ok {
		after = placed
	} else {
		return fmt.Errorf("%s: the statement that sets %s on line %d has no end; look for a missing ; or bracket",
			name, hcVariable, before.lineNumber(detected))
	}
	p.set(name, after.content(), reason, fmt.Sprintf("line %d starts hcd", after.lineNumber(after.mentions()[0].from)))
	return nil
}

// removeLine looks in both init files, since the mission may be of another kind than at install.
func (p *plan) removeLine() error {
	if p.kind.ownAdapter != "" {
		return fmt.Errorf("%s loads %s itself; remove that first, then run again", p.kind.ownAdapter, coreLoader)
	}
	for _, name := range []string{usualInit, waspInit} {
		before := p.files[key(name)].content
		after, err := decode(before).withoutLine()
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case string(bytes.TrimSpace(after.ascii)) == madeByHcd:
			p.set(name, nil, "", "")
		case !bytes.Equal(before, after.content()):
			p.set(name, after.content(), "", "no longer starts hcd")
		}
	}
	return nil
}

// withoutLine removes each statement that hcd writes, and fails if any other names the entry point.
// It works from the end, so that an error gives the line's number as it is on disk.
func (s text) withoutLine() (text, error) {
	for _, mention := range slices.Backward(s.mentions()) {
		from, to, ok := s.statementAround(mention)
		if !ok {
			return s, fmt.Errorf("line %d uses %s in a way that hcd did not write; remove that yourself, then run again",
				s.lineNumber(mention.from), entryPoint)
		}
		from, to = s.widenToLine(from, to)
		s = s.splice(from, to, "")
	}
	return s, nil
}

// detection returns where the script last sets hcVariable.
func (s text) detection() (offset int, ok bool) {
	code := slices.DeleteFunc(s.lexemes(), lexeme.endsLine)
	for i := len(code) - 3; i >= 0; i-- {
		if strings.EqualFold(code[i].text, hcVariable) && code[i+1].text == "=" && code[i+2].text != "=" {
			return code[i].from, true
		}
	}
	return 0, false
}

// mentions returns the strings in the code that name the entry point.
func (s text) mentions() []lexeme {
	return slices.DeleteFunc(s.lexemes(), func(l lexeme) bool { return strings.Trim(l.text, `"'`) != entryPoint })
}

func (s text) withAnyLine() text { return s.splice(0, 0, anyLine+s.lineEnding()) }

// withWASPLine adds the line at the first line end after the detection that is outside any statement.
func (s text) withWASPLine() (text, bool) {
	detected, _ := s.detection()
	all := s.lexemes()
	for _, l := range all {
		if l.from > detected && l.settled && l.endsLine() {
			return s.splice(l.to, l.to, waspLine+l.text), true
		}
	}
	s = s.splice(len(s.ascii), len(s.ascii), s.lineEnding()+waspLine)
	return s, all[len(all)-1].settled && len(s.mentions()) == 1 // Not so in an unclosed comment.
}

// statementAround returns the extent of the statement that holds the mention, if it is one that hcd writes.
func (s text) statementAround(mention lexeme) (from, to int, ok bool) {
	code := slices.DeleteFunc(s.lexemes(), lexeme.endsLine)
	end := slices.Index(code, mention) + 2 // The string and its semicolon.
	for _, line := range []string{waspLine, anyLine} {
		statement := decode([]byte(line)).lexemes()
		start := end - len(statement)
		if start < 0 || end > len(code) || start > 0 && code[start-1].text != ";" && code[start-1].text != "{" {
			continue
		}
		if slices.EqualFunc(code[start:end], statement, func(a, b lexeme) bool { return a.text == b.text }) {
			return code[start].from, code[end-1].to, true
		}
	}
	return 0, 0, false
}

// widenToLine takes in the rest of the line and one line end, if the line holds nothing else.
func (s text) widenToLine(from, to int) (int, int) {
	head := bytes.TrimRight(s.ascii[:from], " \t")
	tail := bytes.TrimLeft(s.ascii[to:], " \t")
	if len(head) > 0 && !bytes.ContainsAny(head[len(head)-1:], "\r\n") {
		return from, to
	}
	if len(tail) == 0 {
		return len(bytes.TrimSuffix(bytes.TrimSuffix(head, []byte("\n")), []byte("\r"))), len(s.ascii)
	}
	if at := lineEnd.FindIndex(tail); at != nil && at[0] == 0 {
		return len(head), len(s.ascii) - len(tail) + at[1]
	}
	return from, to
}
