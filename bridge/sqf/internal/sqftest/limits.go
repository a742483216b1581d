package sqftest

import "fmt"

// A limit is far above what any sound script needs. One that runs away meets it, and
// fails with its file and line, before it can hang the tests or use up their memory.
type limit struct {
	most int
	of   string
}

var (
	blockLimit   = limit{1_000_000, "blocks run without a pause"}
	depthLimit   = limit{1000, "blocks open at once"}
	itemLimit    = limit{100_000, "items in an array"}
	nestingLimit = limit{100, "arrays inside each other"}
	textLimit    = limit{10_000_000, "bytes in a text"}
	scriptLimit  = limit{10_000, "scripts on one machine"}
	objectLimit  = limit{100_000, "objects created"}
	logLimit     = limit{1_000_000, "lines in the log"}
	inboxLimit   = limit{100_000, "public variables on their way to one machine"}
)

func (l limit) Error() string { return fmt.Sprintf("the script runs away: over %d %s", l.most, l.of) }

// check ends the running script if n is over the limit.
func (l limit) check(n int) {
	if n > l.most {
		panic(l)
	}
}

// checkLength is for a command's result, which can be only a few times as long as its operands.
func checkLength(v any) {
	switch v := v.(type) {
	case string:
		textLimit.check(len(v))
	case *Array:
		itemLimit.check(len(v.Items))
	}
}

// A walk goes down into nested arrays. They are shared, so a small one may hold itself, or another a billion times over.
type walk struct{ depth, items, bytes int }

// each returns what convert makes of each of an array's items.
func each[T any](w *walk, a *Array, convert func(any) T) []T {
	w.items += len(a.Items)
	itemLimit.check(w.items)
	w.depth++
	nestingLimit.check(w.depth)
	converted := make([]T, len(a.Items))
	for i, item := range a.Items {
		converted[i] = convert(item)
	}
	w.depth--
	return converted
}
