package mission

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	entryPoint = scriptFolder + `\init.sqf`
	startLine  = `[] call compile preprocessFileLineNumbers "` + entryPoint + `";`

	// hcVariable is how the mission knows an HC. The scripts start once it is set.
	hcVariable = "isHeadLessClient"
)

var startStatement = decode([]byte(startLine)).lexemes()

// addLine leaves the line where the operator moved it, unless it would run too early or twice.
func (s source) addLine(p *plan) error {
	before, err := os.ReadFile(s.initFile)
	if err != nil {
		return err
	}
	file := decode(before)
	detected, ok := file.detection()
	if !ok {
		return fmt.Errorf("%s never sets %s: %s", s.initFile, hcVariable, adviceForOthers)
	}
	reason := "does not start hcd"
	if calls := file.mentions(); len(calls) == 1 && calls[0].from > detected {
		return nil
	} else if len(calls) > 0 {
		reason = "starts hcd twice, or before " + hcVariable + " is set"
	}

	if file, err = s.withoutLine(file); err != nil {
		return err
	}
	file, ok = file.withLine()
	if !ok {
		return fmt.Errorf("%s: the statement that sets %s on line %d has no end; look for a missing ; or bracket",
			s.initFile, hcVariable, decode(before).lineNumber(detected))
	}
	p.changes = append(p.changes, change{
		path: s.initFile, name: filepath.Base(s.initFile), before: before, after: file.content(), reason: reason,
		detail: fmt.Sprintf("line %d starts hcd", file.lineNumber(file.mentions()[0].from)),
	})
	return nil
}

func (s source) removeLine(p *plan) error {
	before, err := os.ReadFile(s.initFile)
	if err != nil {
		return err
	}
	file, err := s.withoutLine(decode(before))
	if after := file.content(); err == nil && !bytes.Equal(before, after) {
		p.changes = append(p.changes, change{
			path: s.initFile, name: filepath.Base(s.initFile), before: before, after: append([]byte{}, after...),
			detail: "no longer starts hcd",
		})
	}
	return err
}

// withoutLine works from the end, so that an error gives the line's number as it is on disk.
func (s source) withoutLine(file script) (script, error) {
	for _, mention := range slices.Backward(file.mentions()) {
		from, to, ok := file.statementAround(mention)
		if !ok {
			return file, fmt.Errorf("%s: line %d uses %s in a way that hcd did not write; remove that yourself, then run again",
				s.initFile, file.lineNumber(mention.from), entryPoint)
		}
		from, to = file.widenToLine(from, to)
		file = file.splice(from, to, "")
	}
	return file, nil
}

// detection returns where the script last sets hcVariable.
func (s script) detection() (offset int, ok bool) {
	code := slices.DeleteFunc(s.lexemes(), lexeme.endsLine)
	for i := len(code) - 3; i >= 0; i-- {
		if strings.EqualFold(code[i].text, hcVariable) && code[i+1].text == "=" && code[i+2].text != "=" {
			return code[i].from, true
		}
	}
	return 0, false
}

// mentions returns the strings in the code that name the entry point.
func (s script) mentions() []lexeme {
	return slices.DeleteFunc(s.lexemes(), func(l lexeme) bool { return strings.Trim(l.text, `"'`) != entryPoint })
}

// withLine adds the line at the first line end after the detection that is outside any statement.
func (s script) withLine() (script, bool) {
	detected, _ := s.detection()
	all := s.lexemes()
	for _, l := range all {
		if l.from > detected && l.settled && l.endsLine() {
			return s.splice(l.to, l.to, startLine+l.text), true
		}
	}
	ending := "\r\n"
	if used := lineEnd.Find(s.text); used != nil {
		ending = string(used)
	}
	s = s.splice(len(s.text), len(s.text), ending+startLine)
	return s, all[len(all)-1].settled && len(s.mentions()) == 1 // Not so in an unclosed comment.
}

// statementAround returns the extent of the start statement that holds the mention, if it is in one.
func (s script) statementAround(mention lexeme) (from, to int, ok bool) {
	code := slices.DeleteFunc(s.lexemes(), lexeme.endsLine)
	end := slices.Index(code, mention) + 2 // The string and its semicolon.
	start := end - len(startStatement)
	if start < 0 || end > len(code) || start > 0 && code[start-1].text != ";" && code[start-1].text != "{" {
		return 0, 0, false
	}
	same := slices.EqualFunc(code[start:end], startStatement, func(a, b lexeme) bool { return a.text == b.text })
	return code[start].from, code[end-1].to, same
}

// widenToLine takes in the rest of the line and one line end, if the line holds nothing else.
func (s script) widenToLine(from, to int) (int, int) {
	head := bytes.TrimRight(s.text[:from], " \t")
	tail := bytes.TrimLeft(s.text[to:], " \t")
	if len(head) > 0 && !bytes.ContainsAny(head[len(head)-1:], "\r\n") {
		return from, to
	}
	if len(tail) == 0 {
		return len(bytes.TrimSuffix(bytes.TrimSuffix(head, []byte("\n")), []byte("\r"))), len(s.text)
	}
	if at := lineEnd.FindIndex(tail); at != nil && at[0] == 0 {
		return len(head), len(s.text) - len(tail) + at[1]
	}
	return from, to
}
