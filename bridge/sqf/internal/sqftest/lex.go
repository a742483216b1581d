package sqftest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// place is a line of a file.
type place struct {
	file string
	line int
}

func (p place) errorf(format string, args ...any) scriptError {
	return scriptError(fmt.Sprintf("%s:%d: ", p.file, p.line) + fmt.Sprintf(format, args...))
}

func (p place) fail(format string, args ...any) any { panic(p.errorf(format, args...)) }

// isHcds says whether the file is one of hcd's scripts.
func (p place) isHcds() bool { return strings.HasPrefix(strings.TrimPrefix(p.file, `\`), `hcd\`) }

type token struct {
	text   string // in lower case, unless it is a string; empty at the end
	line   int
	offset int
}

// tokens is a script or a config, and how far it has been read.
type tokens struct {
	file   string
	source string
	rest   []token
}

var (
	numberPattern = regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
	longOperators = []string{"==", "!=", "<=", ">=", "&&", "||", ">>"}
)

// tokenize takes text that may come from the preprocessor. If it does not, file is its name.
func tokenize(file, source string) tokens {
	if named, ok := strings.CutPrefix(source, headerStart); ok {
		file, source, _ = strings.Cut(named, headerEnd)
	}
	ts := tokens{file: file, source: source}
	line := 1
	for offset := 0; offset < len(source); {
		word := firstWord(source[offset:])
		switch {
		case word == "":
			place{file, line}.fail("invalid text at %.20q", source[offset:])
		case isString(word):
			ts.rest = append(ts.rest, token{word, line, offset})
		case word[0] > ' ':
			ts.rest = append(ts.rest, token{strings.ToLower(word), line, offset})
		}
		line += strings.Count(word, "\n")
		offset += len(word)
	}
	ts.rest = append(ts.rest, token{"", line, len(source)})
	return ts
}

// firstWord returns the token or the blank that s starts with, or "" if there is none.
func firstWord(s string) string {
	switch {
	case isString(s):
		return firstString(s)
	case isNumber(s):
		return numberPattern.FindString(s)
	case isName(s):
		end := 1
		for end < len(s) && (isName(s[end:]) || isDigit(s[end])) {
			end++
		}
		return s[:end]
	case len(s) > 1 && slices.Contains(longOperators, s[:2]):
		return s[:2]
	case strings.Contains(" \t\r\n-+*/%^!<>=(){}[],;:$", s[:1]):
		return s[:1]
	}
	return ""
}

// firstString reads on past each doubled quote.
func firstString(s string) string {
	end := 0
	for end < len(s) && s[end] == s[0] {
		length := strings.IndexByte(s[end+1:], s[0])
		if length < 0 {
			return ""
		}
		end += length + 2
	}
	return s[:end]
}

func unquote(word string) string {
	quote := word[:1]
	return strings.ReplaceAll(word[1:len(word)-1], quote+quote, quote)
}

func isDigit(c byte) bool       { return c >= '0' && c <= '9' }
func isNumber(word string) bool { return word != "" && (isDigit(word[0]) || word[0] == '.') }
func isString(word string) bool { return word != "" && (word[0] == '"' || word[0] == '\'') }

func isName(word string) bool {
	return word != "" && (word[0] == '_' || word[0] >= 'a' && word[0] <= 'z' || word[0] >= 'A' && word[0] <= 'Z')
}

func (ts *tokens) here() place { return place{ts.file, ts.rest[0].line} }

func (ts *tokens) peek() string { return ts.rest[0].text }

// next consumes a token, though never the end.
func (ts *tokens) next() token {
	first := ts.rest[0]
	if len(ts.rest) > 1 {
		ts.rest = ts.rest[1:]
	}
	return first
}

func (ts *tokens) accept(word string) bool {
	if ts.peek() != word {
		return false
	}
	ts.next()
	return true
}

func (ts *tokens) expect(word string) {
	if !ts.accept(word) {
		ts.here().fail("missing %s before %q", word, ts.peek())
	}
}
