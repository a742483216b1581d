package sqftest

import (
	"errors"
	"slices"
	"strings"
)

// scriptError is what the game would report, or what these tests refuse to let pass.
type scriptError string

func (e scriptError) Error() string { return string(e) }

// terminated unwinds a script that was ended while it was suspended.
type terminated struct{}

func try(run func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil, terminated:
		case scriptError:
			err = cause
		case limit:
			err = cause
		default:
			panic(cause)
		}
	}()
	run()
	return nil
}

type local struct {
	name    string
	value   any
	rebound bool // an inner loop has used the name for its own
}

// A thread is one running script.
type thread struct {
	*Machine
	locals   []local // innermost last; called code sees its callers'
	scope    int     // where the innermost block's locals begin
	at       *node
	callers  []*node // what started each block that is open
	exiting  bool    // exitWith or breakTo is leaving the innermost block
	breakTo  string  // the local that marks the block at which leaving stops, or empty
	switches []*switchState
	blocks   int // run since the last pause
	// valueless says that the latest expression ended in an assignment, which gives not even nil.
	valueless bool

	// Only a scheduled script has these. Inside isNil, yield is nil too.
	yield     func(struct{}) bool
	resume    func() (struct{}, bool)
	stop      func()
	startedBy []string // the trail of the script that spawned it
	wake      float64
	done      bool
}

// report runs the script's code, and tells the world of the error that ends it.
func (t *thread) report(run func()) {
	err := try(run)
	if errors.As(err, new(limit)) {
		err = t.at.errorf("%v", err)
	}
	if err != nil {
		t.world.OnError(err)
	}
}

func (t *thread) fail(format string, args ...any) any { return t.at.fail(format, args...) }

// tolerates says whether code at this place may do whatever the game lets pass.
func (t *thread) tolerates(at place) bool { return t.world.Tolerate && !at.isHcds() }

// object refuses something that the game lets pass, unless the running code is tolerated.
func (t *thread) object(format string, args ...any) {
	if !t.tolerates(t.at.place) {
		t.fail(format, args...)
	}
}

// compile names plain text after the file that compiles it, so that it is as strict as that file.
func (t *thread) compile(source string) *code {
	p := t.world.Game.parse(t.at.file, source)
	if p.objection != "" && !t.tolerates(place{file: p.file}) {
		panic(p.objection)
	}
	return p.code
}

// as is v as a T, or a script error.
func as[T any](t *thread, v any) T {
	result, ok := v.(T)
	if !ok {
		t.fail("%s: %s where %s is expected", t.at.name, typeName(v), typeName(result))
	}
	return result
}

// holds runs a condition.
func (t *thread) holds(condition *code, with ...local) bool {
	result := t.call(condition, with...)
	if result == nil && t.tolerates(t.at.place) {
		return false
	}
	return as[bool](t, result)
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

// declares says whether the innermost block has a local of this name.
func (t *thread) declares(name string) bool {
	return slices.ContainsFunc(t.locals[t.scope:], func(l local) bool { return l.name == name })
}

func (t *thread) lookup(name string) local {
	if !strings.HasPrefix(name, "_") {
		return local{value: t.globals[name]}
	}
	if l := t.findLocal(name); l != nil {
		return *l
	}
	return local{}
}

func (t *thread) assign(name string, v any) {
	if name[0] != '_' {
		t.globals[name] = v
		return
	}
	if l := t.findLocal(name); l != nil {
		*l = local{name: name, value: v}
		return
	}
	if t.at.isHcds() {
		// The game allows this, but it would overwrite a caller's local of that name.
		t.fail("%s is not private", name)
	}
	t.locals = append(t.locals, local{name: name, value: v})
}

// run runs a block in a scope of its own, and says whether it was left early.
func (t *thread) run(c *code, with ...local) (result any, exited bool) {
	outer := t.scope
	t.scope = len(t.locals)
	t.locals = append(t.locals, with...)
	t.callers = append(t.callers, t.at)
	depthLimit.check(len(t.callers))
	t.blocks++
	blockLimit.check(t.blocks)
	for _, statement := range c.statements {
		result = t.eval(statement)
		if t.breakTo != "" && t.declares(t.breakTo) {
			t.breakTo = ""
			t.exiting = false
		}
		if t.exiting {
			break
		}
	}
	exited = t.exiting
	t.exiting = t.breakTo != ""
	t.at = t.callers[len(t.callers)-1]
	t.callers = t.callers[:len(t.callers)-1]
	t.locals = t.locals[:t.scope]
	t.scope = outer
	return result, exited
}

func (t *thread) call(c *code, with ...local) any {
	result, _ := t.run(c, with...)
	return result
}

func this(v any) local { return local{name: "_this", value: v} }

// passesValueOn holds the commands whose value is that of their block's last statement.
var passesValueOn = setOf("call then exitWith forEach")

// operand evaluates something whose value n needs.
func (t *thread) operand(n, operand *node) any {
	v := t.eval(operand)
	if t.valueless && !t.tolerates(n.place) {
		n.fail("code that ends in an assignment has no value to take")
	}
	t.valueless = false
	return v
}

func (t *thread) eval(n *node) any {
	t.valueless = false
	switch n.kind {
	case literal:
		return n.value
	case variable:
		return t.read(n)
	case arrayLiteral:
		items := make([]any, len(n.operands))
		for i, operand := range n.operands {
			items[i] = t.operand(n, operand)
		}
		return &Array{items}
	}

	var left, right any
	for _, operand := range n.operands {
		left = right
		right = t.operand(n, operand)
		if t.exiting {
			t.object("exitWith inside an expression")
			return right
		}
	}
	t.at = n
	t.step()
	if n.kind == assignment {
		t.assign(n.name, right)
		t.valueless = true
		return nil
	}
	if t.Quirk != nil {
		if result, ok := t.Quirk(t, n.name, left, right); ok {
			t.valueless = false
			return result
		}
	}
	for _, f := range n.forms {
		if result, ok := f(t, left, right); ok {
			checkLength(result)
			t.valueless = t.valueless && passesValueOn[n.name]
			return result
		}
	}
	return t.refuse(left, right)
}

func (t *thread) read(n *node) any {
	v := t.lookup(n.name)
	switch {
	case v.value != nil && !v.rebound, t.tolerates(n.place):
		return v.value
	case v.rebound:
		return n.fail("an inner loop has rebound %s", n.name)
	}
	return n.fail("undefined variable %s", n.name)
}

// refuse answers for a command that has no form for its operands. Given nil, the game skips the command.
func (t *thread) refuse(left, right any) any {
	n := t.at
	isUnary := len(n.operands) == 1
	switch {
	case t.tolerates(n.place) && scenery[n.name] != nil:
		result, _ := scenery[n.name][0](t, left, right)
		return result
	case n.forms == nil:
		return t.fail("%s is not modelled in this position", n.name)
	case t.tolerates(n.place) && (right == nil || left == nil && !isUnary):
		return nil
	case isUnary:
		return t.fail("%s does not take %s", n.name, typeName(right))
	}
	return t.fail("%s does not take %s and %s", n.name, typeName(left), typeName(right))
}
