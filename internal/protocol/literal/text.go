package literal

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxText is how many bytes of a name, label or id are kept.
const MaxText = 128

// Text makes a string from a game safe to store and show: valid UTF-8 with no
// control characters. Stray bytes are read as Latin-1, so that two names which
// differ only in those stay apart.
func Text(raw string) string {
	if isPlain(raw) {
		return strings.Clone(raw) // or it would keep its whole line in memory
	}
	var text strings.Builder
	text.Grow(len(raw))
	for len(raw) > 0 {
		r, size := utf8.DecodeRuneInString(raw)
		if r == utf8.RuneError && size == 1 {
			r = rune(raw[0])
			if unicode.IsControl(r) {
				r += 0x100
			}
		}
		if !unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			text.WriteRune(r)
		}
		raw = raw[size:]
	}
	return text.String()
}

// isPlain reports whether text is all printable ASCII, as nearly all is.
func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Name is Text without surrounding quotes and spaces, cut to MaxText.
func Name(raw string) string {
	trim := func(text string) string {
		return strings.TrimFunc(text, func(r rune) bool { return r == '"' || r == '\'' || unicode.IsSpace(r) })
	}
	name := trim(Text(raw))
	if len(name) > MaxText {
		name = strings.Clone(trim(strings.ToValidUTF8(name[:MaxText], "")))
	}
	return name
}
