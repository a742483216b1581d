package sqftest

import (
	"fmt"
	"strings"
)

// scriptError is what the game would report, or what these tests refuse to let pass.
type scriptError string

func (e scriptError) Error() string { return string(e) }

// terminated unwinds a script that was ended while it was suspended.
type terminated struct{}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil, terminated:
	case scriptError:
		*err = cause
	default:
		panic(cause)
	}
}

// A form is one overload of a command. It reports whether it takes these operands.
type form func(t *thread, left, right any) (result any, ok bool)

var nulars, unaries, binaries = map[string][]form{}, map[string][]form{}, map[string][]form{}

func define(table map[string][]form, names string, f form) {
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		if isName(name) && !inOA[name] {
			panic(name + " is not a command of Arma 2 OA")
		}
		table[name] = append(table[name], f)
	}
}

func nular(names string, f func(*thread) any) {
	define(nulars, names, func(t *thread, _, _ any) (any, bool) { return f(t), true })
}

func unary[R any](names string, f func(*thread, R) any) {
	define(unaries, names, func(t *thread, _, right any) (any, bool) {
		if r, ok := right.(R); ok {
			return f(t, r), true
		}
		return nil, false
	})
}

func binary[L, R any](names string, f func(*thread, L, R) any) {
	define(binaries, names, func(t *thread, left, right any) (any, bool) {
		l, leftOK := left.(L)
		r, rightOK := right.(R)
		if leftOK && rightOK {
			return f(t, l, r), true
		}
		return nil, false
	})
}

type local struct {
	name  string
	value any
}

// A thread is one running script.
type thread struct {
	*Machine
	locals   []local // innermost last; called code sees its callers'
	at       *node
	exiting  bool // exitWith is leaving the innermost block
	switches []*switchState

	// Only a scheduled script has these. Inside isNil, yield is nil too.
	yield  func(struct{}) bool
	resume func() (struct{}, bool)
	stop   func()
	wake   float64
	done   bool
}

func (t *thread) fail(format string, args ...any) any {
	panic(scriptError(fmt.Sprintf("%s:%d: ", t.at.file, t.at.line) + fmt.Sprintf(format, args...)))
}

// as is v as a T, or a script error.
func as[T any](t *thread, v any) T {
	result, ok := v.(T)
	if !ok {
		t.fail("%s: %s where %s is expected", t.at.name, typeName(v), typeName(result))
	}
	return result
}

// items is a's items, which must number from least to most.
func (t *thread) items(a *Array, least, most int) []any {
	if len(a.Items) < least || len(a.Items) > most {
		t.fail("%s: %d elements provided, %d expected", t.at.name, len(a.Items), most)
	}
	return a.Items
}

func (t *thread) findLocal(name string) *local {
	for i := len(t.locals) - 1; i >= 0; i-- {
		if t.locals[i].name == name {
			return &t.locals[i]
		}
	}
	return nil
}

func (t *thread) lookup(name string) any {
	if !strings.HasPrefix(name, "_") {
		return t.globals[name]
	}
	if l := t.findLocal(name); l != nil {
		return l.value
	}
	return nil
}

func (t *thread) assign(name string, v any) {
	if name[0] != '_' {
		t.globals[name] = v
	} else if l := t.findLocal(name); l != nil {
		l.value = v
	} else if strings.HasPrefix(t.at.file, `hcd\`) {
		// The game allows this, but it would overwrite a caller's local of that name.
		t.fail("%s is not private", name)
	} else {
		t.locals = append(t.locals, local{name, v})
	}
}

// run runs a block in a scope of its own, and says whether exitWith left it.
func (t *thread) run(c *code, with ...local) (result any, exited bool) {
	outer, caller := len(t.locals), t.at
	t.locals = append(t.locals, with...)
	for _, statement := range c.statements {
		if result = t.eval(statement); t.exiting {
			break
		}
	}
	exited, t.exiting = t.exiting, false
	t.locals, t.at = t.locals[:outer], caller
	return result, exited
}

func (t *thread) call(c *code, with ...local) any {
	result, _ := t.run(c, with...)
	return result
}

func (t *thread) eval(n *node) any {
	switch n.kind {
	case literal:
		return n.value
	case variable:
		v := t.lookup(n.name)
		switch v.(type) {
		case nil:
			t.at = n
			t.fail("undefined variable %s", n.name)
		case rebound:
			t.at = n
			t.fail("an inner loop has rebound %s", n.name)
		}
		return v
	case arrayLiteral:
		items := make([]any, len(n.operands))
		for i, operand := range n.operands {
			items[i] = t.eval(operand)
		}
		return &Array{items}
	}

	var left, right any
	for _, operand := range n.operands {
		left, right = right, t.eval(operand)
		if t.exiting {
			t.fail("exitWith inside an expression")
		}
	}
	t.at = n
	t.step()
	if n.kind == assignment {
		t.assign(n.name, right)
		return nil
	}
	for _, f := range n.forms {
		if result, ok := f(t, left, right); ok {
			return result
		}
	}
	if len(n.operands) == 1 {
		return t.fail("%s does not take %s", n.name, typeName(right))
	}
	return t.fail("%s does not take %s and %s", n.name, typeName(left), typeName(right))
}

// step counts a command. The scheduler may pause a script before any command.
func (t *thread) step() {
	t.Commands++
	if t.yield == nil {
		return
	}
	if t.allowance <= 0 {
		t.suspend(0)
	}
	t.allowance--
}

func (t *thread) suspend(seconds float64) {
	if t.yield == nil {
		t.fail("%s: suspending is not allowed outside the scheduler", t.at.name)
	}
	t.wake = t.world.Time() + seconds
	if t.done || !t.yield(struct{}{}) {
		panic(terminated{})
	}
}
