package rpt

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoding turns what Notepad has marked as UTF-16 into UTF-8. Anything else stays as it is: only names can be more than ASCII.
func decoding(w io.Writer) io.WriteCloser {
	return transform.NewWriter(w, unicode.BOMOverride(transform.Nop))
}

// longestLine is far over what the engine writes. A longer line is skipped.
const longestLine = 64 << 10

// splitter passes on the lines of the text that is written to it, whatever their ends.
type splitter struct {
	take func(line []byte, ended bool)
	// begun is a line whose end has not come yet.
	begun     []byte
	longLines int
}

func (s *splitter) Write(text []byte) (int, error) {
	for lines := range bytes.Lines(text) {
		for len(lines) > 0 {
			end := bytes.IndexByte(lines, '\r')
			if end < 0 && lines[len(lines)-1] != '\n' {
				s.keep(lines)
				break
			}
			if end < 0 {
				end = len(lines) - 1
			}
			s.endLine(lines[:end], true)
			lines = bytes.TrimPrefix(lines[end+1:], []byte("\n"))
		}
	}
	return len(text), nil
}

// flush passes on a last line that nothing ends.
func (s *splitter) flush() { s.endLine(nil, false) }

func (s *splitter) keep(part []byte) {
	if len(s.begun) < longestLine {
		s.begun = append(s.begun, part...)
	}
}

func (s *splitter) endLine(line []byte, ended bool) {
	if len(s.begun) > 0 {
		s.keep(line)
		line = s.begun
		s.begun = s.begun[:0]
	}
	if len(line) >= longestLine {
		s.longLines++
	} else if len(line) > 0 {
		s.take(line, ended)
	}
}

// trim takes spaces from a line, and what may stand before it: a crash can leave zero bytes, and joining logs a byte order mark.
// A line is not legible if its encoding is not the one that its file began with.
func trim(line []byte) (trimmed []byte, legible bool) {
	const mostForeignBytes = 256
	foreign := 0
	for len(line) > 0 && (line[0] <= ' ' || line[0] >= 0x80) {
		if line[0] >= 0x80 {
			foreign++
		}
		line = line[1:]
	}
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line, foreign < mostForeignBytes && (len(line) < 2 || line[1] != 0)
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func cutPrefix(text []byte, prefix string) (rest []byte, found bool) {
	if !hasPrefix(text, prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

// cut is bytes.Cut for a label that is a string. In texts as short as a line's fields it is several times as fast.
func cut(text []byte, label string) (start, rest []byte) {
	for i, letter := range text {
		if letter == label[0] && (len(label) == 1 || len(text) > i+1 && text[i+1] == label[1] && hasPrefix(text[i:], label)) {
			return text[:i], text[i+len(label):]
		}
	}
	return text, nil
}

// after returns what follows the first place of a label in a text, or nil.
func after(text []byte, label string) []byte {
	_, rest := cut(text, label)
	return rest
}

// before returns a text up to the first place of a label, or all of it.
func before(text []byte, label string) []byte {
	start, _ := cut(text, label)
	return start
}

// cutLast cuts a text around the last place of a label. Only that can be trusted after a name, which may hold anything.
func cutLast(text []byte, label string) (start, rest []byte, found bool) {
	for i := len(text) - len(label); i >= 0; i-- {
		if text[i] == label[0] && hasPrefix(text[i:], label) {
			return text[:i], text[i+len(label):], true
		}
	}
	return text, nil, false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// leadingNumber reads the digits that a text starts with, and returns what follows them.
func leadingNumber(text []byte) (number int, rest []byte, found bool) {
	const mostDigits = 9
	size := 0
	for ; size < len(text) && isDigit(text[size]); size++ {
		number = number*10 + int(text[size]-'0')
	}
	return number, text[size:], size > 0 && size <= mostDigits
}

// rounded reads the figure that a text starts with, to the nearest whole number.
func rounded(text []byte) (number int, found bool) {
	number, rest, found := leadingNumber(text)
	if len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		if rest[1] >= '5' {
			number++
		}
		_, rest, _ = leadingNumber(rest[1:])
	}
	return number, found && !hasPrefix(rest, "e+") && !hasPrefix(rest, "e-")
}
