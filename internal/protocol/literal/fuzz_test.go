package literal

import (
	"math"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// FuzzParse checks that whatever parses can be written, and then stays as it is.
func FuzzParse(f *testing.F) {
	f.Add(`["beat","m1",4,1e+009,-1.#IND,[["g""1",8],[<null>,any],['x',1.#INF]],true]`)
	f.Add("[\"\xff\x00\", [[[[scalar NaN, B 1-1-A:1 REMOTE]]]]]")
	f.Fuzz(func(t *testing.T, line string) {
		values, err := Parse(line)
		if err != nil {
			return
		}
		written := Array(defined(values)...)
		again, err := Parse(written)
		if err != nil || Array(again...) != written {
			t.Fatalf("%q was written as %q, and read back as %v (%v)", line, written, again, err)
		}
	})
}

// defined puts a number in place of what only the engine may print.
func defined(values []any) []any {
	for i, value := range values {
		switch v := value.(type) {
		case nil:
			values[i] = math.NaN()
		case []any:
			defined(v)
		}
	}
	return values
}

func FuzzName(f *testing.F) {
	f.Add("\" HC-1\x9b\u202e\"")
	f.Add(strings.Repeat("é", MaxText-1) + " x")
	f.Fuzz(func(t *testing.T, raw string) {
		name := Name(raw)
		if len(name) > MaxText || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || Name(name) != name {
			t.Fatalf("%q became %q", raw, name)
		}
	})
}
