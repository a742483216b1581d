// Package literal reads and writes SQF array literals, the syntax of the bridge.
//
// A value is a []any, a string, a float64, a bool, or nil for whatever else the
// engine prints, such as <null>, any or an object's name.
package literal

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// MaxDepth bounds nesting. The deepest call needs four levels.
const MaxDepth = 16

// ErrTooDeep reports arrays nested beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("arrays are nested more than %d deep", MaxDepth)

// Parse reads one array. Its strings share memory with line and keep their
// bytes, valid UTF-8 or not. Its numbers may be infinite or NaN.
func Parse(line string) ([]any, error) {
	p := parser{text: line, open: make([]any, 0, 32)}
	if p.peek() != '[' {
		return nil, p.expected(`"["`)
	}
	array, err := p.array(1)
	if err != nil {
		return nil, err
	}
	p.peek()
	if p.at < len(p.text) {
		return nil, p.expected("the end of the line")
	}
	return array, nil
}

type parser struct {
	text string
	at   int
	// open holds the values so far of the arrays that are being read, so that each is allocated once, at its size.
	open []any
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func (p *parser) expected(what string) error {
	if p.at == len(p.text) {
		return fmt.Errorf("expected %s, but the line ends", what)
	}
	return fmt.Errorf("expected %s at column %d, found %.12q", what, p.at+1, p.text[p.at:])
}

func (p *parser) array(depth int) ([]any, error) {
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	p.at++
	if p.peek() == ']' {
		p.at++
		return []any{}, nil
	}
	first := len(p.open)
	for {
		value, err := p.value(depth)
		if err != nil {
			return nil, err
		}
		p.open = append(p.open, value)
		switch p.peek() {
		case ',':
			p.at++
		case ']':
			p.at++
			array := make([]any, len(p.open)-first)
			copy(array, p.open[first:])
			p.open = p.open[:first]
			return array, nil
		default:
			return nil, p.expected(`"," or "]"`)
		}
	}
}

func (p *parser) value(depth int) (any, error) {
	switch c := p.peek(); c {
	case '[':
		return p.array(depth + 1)
	case '"', '\'':
		return p.quoted(c)
	default:
		if number, plain := p.decimal(); plain {
			return number, nil
		}
		return p.word(depth)
	}
}

// decimal reads a number such as 1234.56, which is most of a long request. With 15 digits
// at most, both sides of its division are exact, so the result is the one that ParseFloat gives.
func (p *parser) decimal() (number float64, plain bool) {
	digits := 0
	scale := 1.0
	pointed := false
	for end := p.at; end < len(p.text) && digits <= 15; end++ {
		switch c := p.text[end]; {
		case c >= '0' && c <= '9':
			number = number*10 + float64(c-'0')
			digits = digits + 1
			if pointed {
				scale *= 10
			}
		case c == '.' && !pointed:
			pointed = true
		case (c == ',' || c == ']') && digits > 0:
			p.at = end
			return number / scale, true
		default:
			return 0, false
		}
	}
	return 0, false
}

func (p *parser) quoted(quote byte) (string, error) {
	start := p.at + 1
	doubled := false
	for end := start; end < len(p.text); end++ {
		if p.text[end] != quote {
			continue
		}
		if end+1 < len(p.text) && p.text[end+1] == quote {
			end = end + 1
			doubled = true
			continue
		}
		p.at = end + 1
		if !doubled {
			return p.text[start:end], nil
		}
		return strings.ReplaceAll(p.text[start:end], string([]byte{quote, quote}), string(quote)), nil
	}
	return "", fmt.Errorf("the string at column %d has no closing quote", start)
}

// word reads anything unquoted. Inside a list an unknown word is nil, so that
// it costs only its entry; among a call's own arguments it is a mistake.
func (p *parser) word(depth int) (any, error) {
	rest := p.text[p.at:]
	if end := strings.IndexAny(rest, `,[]"`); end >= 0 {
		rest = rest[:end]
	}
	value, known := decodeWord(strings.ToLower(strings.TrimSpace(rest)))
	if rest == "" || !known && depth == 1 {
		return nil, p.expected("a value")
	}
	p.at += len(rest)
	return value, nil
}

func decodeWord(word string) (value any, known bool) {
	switch word {
	case "true", "false":
		return word == "true", true
	case "1.#inf":
		return math.Inf(1), true
	case "-1.#inf":
		return math.Inf(-1), true
	case "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", "nan", "-nan":
		return math.NaN(), true
	case "any", "nil", "scalar", "scalar nan", "bool", "string", "array":
		return nil, true
	}
	if number, err := strconv.ParseFloat(word, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return number, true
	}
	return nil, strings.HasPrefix(word, "<") && strings.HasSuffix(word, ">")
}
