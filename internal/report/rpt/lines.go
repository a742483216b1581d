package rpt

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far over what the engine writes. A longer line is skipped.
const maxLine = 64 << 10

// eachLine passes on the lines of a text with any line ends. The last has ended false if nothing ends it.
func eachLine(r io.Reader, take func(line []byte, ended bool)) error {
	// Notepad marks UTF-16 and UTF-8. Anything else stays as it is: only names can be more than ASCII.
	text := transform.NewReader(bufio.NewReaderSize(r, maxLine), unicode.BOMOverride(transform.Nop))
	buffer, kept, tooLong := make([]byte, maxLine), 0, false
	for {
		size, err := io.ReadFull(text, buffer[kept:])
		block := buffer[:kept+size]
		whole := bytes.LastIndexAny(block, "\r\n") + 1
		for lines := range bytes.Lines(block[:whole]) {
			for len(lines) > 0 {
				end := bytes.IndexByte(lines, '\r')
				if end < 0 {
					end = len(lines) - 1
				}
				if end > 0 && !tooLong {
					take(lines[:end], true)
				}
				lines, tooLong = lines[end+1:], false
			}
		}
		if kept = copy(buffer, block[whole:]); kept == maxLine {
			kept, tooLong = 0, true
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			if kept > 0 && !tooLong {
				take(buffer[:kept], false)
			}
			return nil
		} else if err != nil {
			return err
		}
	}
}

func cutPrefix(text []byte, prefix string) (rest []byte, found bool) {
	if len(text) < len(prefix) || string(text[:len(prefix)]) != prefix {
		return text, false
	}
	return text[len(prefix):], true
}

// leadingNumber reads the digits that a text starts with, and returns what follows them.
func leadingNumber(text []byte) (number int, rest []byte, found bool) {
	const mostDigits = 9
	size := 0
	for ; size < len(text) && '0' <= text[size] && text[size] <= '9'; size++ {
		number = number*10 + int(text[size]-'0')
	}
	return number, text[size:], size > 0 && size <= mostDigits
}

// fields is a line of the mission after its tag and version, such as "|35|fps=41|units=262".
type fields []byte

// text returns the first field that starts with a key, such as "|fps=", without that key.
func (f fields) text(key string) []byte {
	for rest := []byte(f); len(rest) > 0; {
		value, found := cutPrefix(rest, key)
		if !found {
			value = rest[1:]
		}
		end := bytes.IndexByte(value, '|')
		if end < 0 {
			end = len(value)
		}
		if found {
			return value[:end]
		}
		rest = value[end:]
	}
	return nil
}

// number reads a field as a whole number, and drops a fraction.
func (f fields) number(key string) (int, bool) {
	number, rest, found := leadingNumber(f.text(key))
	return number, found && (len(rest) == 0 || rest[0] == '.' && !bytes.ContainsRune(rest, 'e'))
}

// last returns the fields from the last one. Only that can be trusted after a name, which may hold anything.
func (f fields) last() fields { return f[max(0, bytes.LastIndexByte(f, '|')):] }

// name returns what lies between a key and the last place of the key that follows it.
func (f fields) name(key, next string) []byte {
	_, rest, _ := bytes.Cut(f, []byte(key))
	return rest[:max(0, bytes.LastIndex(rest, []byte(next)))]
}
