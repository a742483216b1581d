package literal

import (
	"strings"
	"testing"
)

func TestName(t *testing.T) {
	for raw, want := range map[string]string{
		`"HC-1"`:                       "HC-1",
		` ""HC 1"" `:                   "HC 1",
		`O'Neill's "box" 2`:            `O'Neill's "box" 2`,
		"Штаб":                         "Штаб",
		"J\xfcrgen":                    "Jürgen",
		"HC\x85":                       "HCƅ",
		"\x1b[2JHC\r\n\u009b\u202e":    "[2JHC",
		"x" + strings.Repeat("ш", 100): "x" + strings.Repeat("ш", 63),
	} {
		if got := Name(raw); got != want || Name(got) != got {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}
