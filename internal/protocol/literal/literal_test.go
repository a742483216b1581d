package literal

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestParseTakesWhatTheEnginePrints(t *testing.T) {
	for line, want := range map[string][]any{
		`[]`:                                   {},
		"[ 1 , -2.5,1e+009 ]\r\n":              {1.0, -2.5, 1e9},
		`[1.#INF,-1.#INF,-1.#IND,1e+999]`:      {math.Inf(1), math.Inf(-1), math.NaN(), math.Inf(1)},
		`[<null>,any,scalar,<NULL-object>]`:    {nil, nil, nil, nil},
		`[true,FALSE,[[]]]`:                    {true, false, []any{[]any{}}},
		`["say ""hi""","",'it''s',"a,]['"]`:    {`say "hi"`, "", "it's", "a,]['"},
		"[\"J\xf6rg\"]":                        {"J\xf6rg"},
		`[[B 1-1-A:1 (HC) REMOTE,scalar NaN]]`: {[]any{nil, nil}},
	} {
		got, err := Parse(line)
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); err != nil || diff != "" {
			t.Errorf("Parse(%q): %v\n%s", line, err, diff)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for line, want := range map[string]string{
		`ping`:                  `expected "[" at column 1`,
		`["ping"`:               "the line ends",
		`["ping",]`:             "expected a value at column 9",
		`["ping`:                "column 2 has no closing quote",
		`["a" "b"]`:             `expected "," or "]" at column 6`,
		`[ping]`:                "expected a value at column 2",
		`[] x`:                  "expected the end of the line",
		"[]\x00":                "expected the end of the line",
		strings.Repeat("[", 99): "nested more than 16 deep",
	} {
		if _, err := Parse(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want %q", line, err, want)
		}
	}
}

func TestArrayWritesOnlyPlainData(t *testing.T) {
	got := Array("a\"b\n", 0.25, math.NaN(), math.Inf(-1), []int{4, 5}, true, []string{})
	if want := `["a""b ",0.25,0,-3e+38,[4,5],true,[]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
