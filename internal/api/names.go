package api

import (
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// checkSpelling refuses a name that is none of the known ones, but differs from
// one only in letter case, spaces or signs. Any other name may be of an HC that is yet to join.
func checkSpelling(name string, known []string, otherwise string) error {
	near := slices.IndexFunc(known, func(k string) bool { return letters(k) == letters(name) })
	if near < 0 || letters(name) == "" || slices.Contains(known, name) {
		return nil
	}
	return failf(http.StatusBadRequest, "nothing is named %q; did you mean %q?%s", name, known[near], otherwise)
}

// letters keeps a name's letters and digits, in lower case.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
