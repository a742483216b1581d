package report

import (
	"cmp"
	"slices"
)

// spans is a set of stretches of time, in seconds. They may overlap, and come in any order.
type spans []span

type span struct{ from, until int64 }

func (s *spans) add(from, until int64) {
	last := len(*s) - 1
	switch {
	case until <= from:
	case last >= 0 && (*s)[last].from <= from && from <= (*s)[last].until:
		(*s)[last].until = max((*s)[last].until, until)
	default:
		*s = append(*s, span{from: from, until: until})
	}
}

// seconds counts those that lie in any of the stretches.
func (s spans) seconds() (total int) {
	var merged spans
	for _, next := range slices.SortedFunc(slices.Values(s), func(a, b span) int { return cmp.Compare(a.from, b.from) }) {
		merged.add(next.from, next.until)
	}
	for _, part := range merged {
		total += int(part.until - part.from)
	}
	return total
}
