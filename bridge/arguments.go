package bridge

import (
	"fmt"
	"math"
)

// arguments reads a call's required arguments by position and keeps the first
// mistake in err, so that a call reads them all and checks once.
type arguments struct {
	call   string
	names  []string
	values []any
	err    error
}

// need records that argument i is not what it must be, unless ok.
func (a *arguments) need(i int, ok bool, what string) {
	if !ok && a.err == nil {
		a.err = failf(codeArguments, "%s: %s must be %s, not %s", a.call, a.names[i], what, describe(a.values[i]))
	}
}

func (a *arguments) text(i int) string {
	text, ok := a.values[i].(string)
	a.need(i, ok, "a string")
	return text
}

func (a *arguments) number(i int) float64 {
	number, ok := finite(a.values[i])
	a.need(i, ok, "a finite number")
	return number
}

func (a *arguments) whole(i int, most float64) int64 {
	number, ok := whole(a.values[i], most)
	a.need(i, ok, "a whole number, 0 or more")
	return number
}

func (a *arguments) list(i int) []any {
	list, ok := a.values[i].([]any)
	a.need(i, ok, "an array")
	return list
}

// optional returns argument i, or nil if the request ends before it.
func (a *arguments) optional(i int) any {
	if i < len(a.values) {
		return a.values[i]
	}
	return nil
}

func finite(value any) (float64, bool) {
	number, ok := value.(float64)
	if !ok || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, false
	}
	return number, true
}

func whole(value any, most float64) (int64, bool) {
	number, ok := finite(value)
	return int64(number), ok && number >= 0 && number <= most && number == math.Trunc(number)
}

func describe(value any) string {
	switch v := value.(type) {
	case nil:
		return "an undefined value"
	case string:
		return fmt.Sprintf("the string %.40q", v)
	case []any:
		return fmt.Sprintf("an array of %d", len(v))
	default:
		return fmt.Sprint(v)
	}
}
