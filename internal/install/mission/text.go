package mission

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
)

// A text is a file that can be searched as ASCII, yet edited without changing any other byte.
type text struct {
	bom, body []byte
	// ascii has one byte for each of body's code units, so offsets carry over in any encoding.
	ascii []byte
	width int // A code unit's size.
	low   int // Which of a code unit's bytes holds ASCII.
}

func decode(content []byte) text {
	s := text{width: 1}
	switch {
	case bytes.HasPrefix(content, []byte("\xef\xbb\xbf")):
		s.bom = content[:3]
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		s = text{bom: content[:2], width: 2}
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		s = text{bom: content[:2], width: 2, low: 1}
	}
	s.body = content[len(s.bom):]
	s.ascii = make([]byte, len(s.body)/s.width)
	for i := range s.ascii {
		unit := s.body[i*s.width:]
		s.ascii[i] = unit[s.low]
		if unit[s.low] >= 0x80 || s.width == 2 && unit[1-s.low] != 0 {
			s.ascii[i] = '?'
		}
	}
	return s
}

func (s text) content() []byte { return notNil(slices.Concat(s.bom, s.body)) }

// splice returns the text with other ASCII in place of s.ascii[from:to].
func (s text) splice(from, to int, ascii string) text {
	units := make([]byte, len(ascii)*s.width)
	for i := range len(ascii) {
		units[i*s.width+s.low] = ascii[i]
	}
	return decode(slices.Concat(s.bom, s.body[:from*s.width], units, s.body[to*s.width:]))
}

var lineEnd = regexp.MustCompile(`\r\n|\n|\r`)

// lineEnding returns the text's first line end, or that of Windows.
func (s text) lineEnding() string {
	return cmp.Or(string(lineEnd.Find(s.ascii)), "\r\n")
}

func (s text) lineNumber(offset int) int {
	return 1 + len(lineEnd.FindAllIndex(s.ascii[:offset], -1))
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
func (s text) lexemes() []lexeme {
	var all []lexeme
	depth := 0
	between := true
	for _, at := range token.FindAllIndex(s.ascii, -1) {
		word := bytes.ToLower(s.ascii[at[0]:at[1]])
		switch first := word[0]; {
		case first == ' ' || first == '\t' || first == '/' && len(word) > 1:
			continue
		case first == '#':
			if bytes.HasPrefix(word, []byte("#if")) {
				depth++
			} else if bytes.HasPrefix(word, []byte("#endif")) {
				depth--
			}
			continue
		case first == '(' || first == '[' || first == '{':
			depth++
		case first == ')' || first == ']' || first == '}':
			depth--
		}
		l := lexeme{text: string(word), from: at[0], to: at[1]}
		if !l.endsLine() {
			between = l.text == ";"
		}
		l.settled = between && depth == 0
		all = append(all, l)
	}
	return all
}
