package mission

import (
	"bytes"
	"regexp"
	"slices"
)

// A script is an SQF file that can be searched as text, yet edited without changing any other byte.
type script struct {
	bom, body []byte
	// text has one byte for each of body's code units, so offsets carry over in any encoding.
	text       []byte
	width, low int // A code unit's size, and which of its bytes holds ASCII.
}

func decode(content []byte) script {
	s := script{width: 1}
	switch {
	case bytes.HasPrefix(content, []byte("\xef\xbb\xbf")):
		s.bom = content[:3]
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		s.bom, s.width = content[:2], 2
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		s.bom, s.width, s.low = content[:2], 2, 1
	}
	s.body = content[len(s.bom):]
	s.text = make([]byte, len(s.body)/s.width)
	for i := range s.text {
		unit := s.body[i*s.width:]
		s.text[i] = unit[s.low]
		if unit[s.low] >= 0x80 || s.width == 2 && unit[1-s.low] != 0 {
			s.text[i] = '?'
		}
	}
	return s
}

func (s script) content() []byte { return slices.Concat(s.bom, s.body) }

// splice returns the script with ASCII text in place of text[from:to].
func (s script) splice(from, to int, ascii string) script {
	units := make([]byte, len(ascii)*s.width)
	for i := range len(ascii) {
		units[i*s.width+s.low] = ascii[i]
	}
	return decode(slices.Concat(s.bom, s.body[:from*s.width], units, s.body[to*s.width:]))
}

var lineEnd = regexp.MustCompile(`\r\n|\n|\r`)

func (s script) lineNumber(offset int) int {
	return 1 + len(lineEnd.FindAllIndex(s.text[:offset], -1))
}

// token splits SQF into comments, preprocessor lines, strings, line ends, words and single characters.
// A single-quoted string stops at its line's end, so that a stray apostrophe spoils no more.
var token = regexp.MustCompile(`//[^\r\n]*|/\*(?s:.*?)(?:\*/|\z)|#(?:\\\r?\n|[^\r\n])*|"[^"]*"?|'[^'\r\n]*'|\r\n|\w+|(?s:.)`)

// A lexeme is a token of code or a line end, in lower case.
type lexeme struct {
	text     string
	from, to int
	// settled says that a new statement after it would be run, and would split no other.
	settled bool
}

func (l lexeme) endsLine() bool { return l.text[0] == '\r' || l.text[0] == '\n' }

// lexemes leaves out spaces, comments and the preprocessor's lines.
func (s script) lexemes() []lexeme {
	var all []lexeme
	depth, between := 0, true
	for _, at := range token.FindAllIndex(s.text, -1) {
		text := bytes.ToLower(s.text[at[0]:at[1]])
		switch first := text[0]; {
		case first == ' ' || first == '\t' || first == '/' && len(text) > 1:
			continue
		case first == '#':
			if bytes.HasPrefix(text, []byte("#if")) {
				depth++
			} else if bytes.HasPrefix(text, []byte("#endif")) {
				depth--
			}
			continue
		case first == '(' || first == '[' || first == '{':
			depth++
		case first == ')' || first == ']' || first == '}':
			depth--
		}
		l := lexeme{text: string(text), from: at[0], to: at[1]}
		if !l.endsLine() {
			between = l.text == ";"
		}
		l.settled = between && depth == 0
		all = append(all, l)
	}
	return all
}
