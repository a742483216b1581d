package english

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// namePart is a number, or the text between two.
var namePart = regexp.MustCompile(`\d+|\D+`)

// CompareNames orders names as a person would, with HC-2 before HC-10. Only equal names compare as equal.
func CompareNames(a, b string) int {
	return cmp.Or(slices.CompareFunc(namePart.FindAllString(a, -1), namePart.FindAllString(b, -1), compareParts), cmp.Compare(a, b))
}

func compareParts(a, b string) int {
	if !isNumber(a) || !isNumber(b) {
		return cmp.Compare(strings.ToLower(a), strings.ToLower(b))
	}
	a = strings.TrimLeft(a, "0")
	b = strings.TrimLeft(b, "0")
	return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
}

func isNumber(part string) bool { return '0' <= part[0] && part[0] <= '9' }
