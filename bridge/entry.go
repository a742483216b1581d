package bridge

import (
	"fmt"
	"slices"
)

// entry reads the fields of one entry of a list, and keeps the first fault.
type entry struct {
	values []any
	names  []string
	fault  string
}

// newEntry reads anything but an array as an entry with no fields.
func newEntry(value any, names []string) *entry {
	values, _ := value.([]any)
	return &entry{values: values, names: names}
}

func (e *entry) flag(i int) bool   { return field(e, i, "true or false", as[bool]) }
func (e *entry) text(i int) string { return field(e, i, "a string", as[string]) }

func (e *entry) count(i int, most float64) int {
	return int(field(e, i, "a whole number, 0 or more", func(value any) (int64, bool) { return whole(value, most) }))
}

// optional returns field i, or nil if the entry ends before it.
func (e *entry) optional(i int) any {
	if i < len(e.values) {
		return e.values[i]
	}
	return nil
}

func oneOf[T ~string](e *entry, i int, allowed ...T) T {
	return field(e, i, fmt.Sprint("one of ", allowed), func(value any) (T, bool) {
		text, _ := value.(string)
		index := slices.Index(allowed, T(text))
		return allowed[max(index, 0)], index >= 0
	})
}

func as[T any](value any) (T, bool) {
	typed, ok := value.(T)
	return typed, ok
}

func field[T any](e *entry, i int, what string, read func(any) (T, bool)) (value T) {
	if i >= len(e.values) {
		if e.fault == "" {
			e.fault = fmt.Sprintf("field %s is missing", e.names[len(e.values)])
		}
		return value
	}
	value, ok := read(e.values[i])
	if !ok && e.fault == "" {
		e.fault = fmt.Sprintf("field %s must be %s, not %s", e.names[i], what, describe(e.values[i]))
	}
	return value
}
