package sqftest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A script's values are nil, float32, bool, string, and the types below.
type (
	// Array is shared by reference, as in the game.
	Array struct{ Items []any }
	// Side is one of the game's sides, such as "CIV".
	Side string

	text      string
	namespace string // its command, such as "missionnamespace"
)

// Value converts Go data to a script's: any number, and nested []any.
func Value(v any) any {
	switch v := v.(type) {
	case int:
		return float32(v)
	case float64:
		return float32(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = Value(item)
		}
		return &Array{items}
	}
	return v
}

// Plain converts a script's data to Go's: float64 and nested []any.
func Plain(v any) any { return new(walk).plain(v) }

func (w *walk) plain(v any) any {
	switch v := v.(type) {
	case float32:
		return float64(v)
	case *Array:
		return each(w, v, w.plain)
	}
	return v
}

func arrayOf[T any](items []T) *Array {
	a := &Array{make([]any, len(items))}
	for i, item := range items {
		a.Items[i] = item
	}
	return a
}

func deepCopy(v any) any { return new(walk).copy(v) }

func (w *walk) copy(v any) any {
	if a, ok := v.(*Array); ok {
		return &Array{each(w, a, w.copy)}
	}
	return v
}

// filter returns the items that pass a test, in a slice of their own.
func filter[T any](items []T, passes func(T) bool) []T {
	var passed []T
	for _, item := range items {
		if passes(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

func typeName(v any) string {
	switch v.(type) {
	case nil:
		return "NOTHING"
	case float32:
		return "SCALAR"
	case bool:
		return "BOOL"
	case string:
		return "STRING"
	case *Array:
		return "ARRAY"
	case *code:
		return "CODE"
	case *Object:
		return "OBJECT"
	case *Group:
		return "GROUP"
	case Side:
		return "SIDE"
	case *thread:
		return "SCRIPT"
	}
	return strings.ToUpper(strings.TrimPrefix(fmt.Sprintf("%T", v), "sqftest."))
}

// str prints as the game does: six digits, and inner quotes left single.
func str(v any) string { return new(walk).str(v) }

func (w *walk) str(v any) string {
	switch v := v.(type) {
	case nil:
		return "<null>"
	case float32:
		return strNumber(float64(v))
	case string:
		w.bytes += len(v)
		textLimit.check(w.bytes)
		return `"` + v + `"`
	case *Array:
		return "[" + strings.Join(each(w, v, w.str), ",") + "]"
	case *Object:
		if v.null() {
			return "<NULL-object>"
		}
		return v.Name
	case *Group:
		return "<group>"
	case *code:
		return "{" + v.source + "}"
	}
	return fmt.Sprint(v)
}

func strNumber(n float64) string {
	switch {
	case math.IsNaN(n):
		return "-1.#IND"
	case math.IsInf(n, 0):
		return fmt.Sprintf("%g.#INF", math.Copysign(1, n))
	}
	s := strconv.FormatFloat(n, 'g', 6, 64)
	if e := strings.IndexByte(s, 'e'); e >= 0 {
		return s[:e+2] + "0" + s[e+2:]
	}
	return s
}

// unquoted prints as format does, where a string is itself.
func unquoted(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return str(v)
}

// index is how in, find and array subtraction compare: text by case, and nested arrays never equal.
func (a *Array) index(v any) int {
	if _, nested := v.(*Array); nested || v == nil {
		return -1
	}
	v = orNull(v)
	return slices.IndexFunc(a.Items, func(item any) bool { return orNull(item) == v })
}

// orNull turns a deleted group into grpNull, and a deleted object into objNull.
func orNull(v any) any {
	switch v := v.(type) {
	case *Group:
		if v.null() {
			return grpNull
		}
	case *Object:
		if v.null() {
			return objNull
		}
	}
	return v
}
