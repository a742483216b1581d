package sqftest

import (
	"cmp"
	"strings"
)

type (
	ifState     bool
	whileState  struct{ condition *code }
	switchState struct {
		value          any
		chosen, orElse *code
		matched        bool
	}
	forState struct {
		name           string
		from, to, step float32
	}
	forParts struct{ start, condition, next *code }
)

// The game ends a loop after this many rounds outside the scheduler.
const loopLimit = 10000

func init() {
	unary("call", func(t *thread, c *code) any { return t.call(c) })
	binary("call", func(t *thread, argument any, c *code) any {
		t.noteCall(argument)
		return t.call(c, this(argument))
	})
	unary("compile", func(t *thread, source string) any { return t.compile(source) })
	unary("private", func(t *thread, name string) any { return t.private(name) })
	unary("private", func(t *thread, names *Array) any {
		for _, name := range names.Items {
			t.private(as[string](t, name))
		}
		return nil
	})
	unary("isNil", func(t *thread, name string) any { return t.lookup(strings.ToLower(name)).value == nil })
	unary("isNil", func(t *thread, c *code) any {
		yield := t.yield
		t.yield = nil
		result := t.call(c)
		t.yield = yield
		return result == nil
	})

	unary("if", func(_ *thread, holds bool) any { return ifState(holds) })
	binary("else", func(_ *thread, yes, no *code) any { return [2]*code{yes, no} })
	binary("then", func(t *thread, holds ifState, c *code) any {
		if !holds {
			return nil
		}
		return t.call(c)
	})
	binary("then", func(t *thread, holds ifState, branches [2]*code) any {
		if holds {
			return t.call(branches[0])
		}
		return t.call(branches[1])
	})
	binary("exitWith", func(t *thread, holds ifState, c *code) any {
		if !holds {
			return nil
		}
		result := t.call(c)
		t.exiting = true
		return result
	})
	binary("&& and", func(_ *thread, a, b bool) any { return a && b })
	binary("|| or", func(_ *thread, a, b bool) any { return a || b })
	binary("&& and", func(t *thread, a bool, b *code) any { return a && t.holds(b) })
	binary("|| or", func(t *thread, a bool, b *code) any { return a || t.holds(b) })

	unary("scopeName", func(t *thread, name string) any {
		t.locals = append(t.locals, local{name: "scope " + name})
		return nil
	})
	unary("breakTo", func(t *thread, name string) any {
		if t.findLocal("scope "+name) == nil {
			t.fail("breakTo: no scope is named %s", name)
		}
		t.breakTo = "scope " + name
		t.exiting = true
		return nil
	})

	defineLoops()
	defineFor()
	defineSwitch()
}

func (t *thread) private(name string) any {
	if !strings.HasPrefix(name, "_") {
		t.fail("private: %q is not a local's name", name)
	}
	name = strings.ToLower(name)
	if !t.declares(name) {
		t.locals = append(t.locals, local{name: name})
	}
	return nil
}

// noteCall tells the world's OnCall of a call that names a global function.
func (t *thread) noteCall(argument any) {
	callee := t.at.operands[1]
	if t.world.OnCall != nil && callee.kind == variable && callee.name[0] != '_' {
		t.world.OnCall(t.Machine, callee.name, argument)
	}
}

// rebind spoils the nearest local of this name, which may be a caller's.
func (t *thread) rebind(name string) {
	if l := t.findLocal(name); l != nil {
		l.rebound = true
	}
}

func defineLoops() {
	binary("forEach", func(t *thread, body *code, a *Array) (result any) {
		exited := false
		for i := 0; i < len(a.Items) && !exited; i++ {
			result, exited = t.run(body, local{name: "_x", value: a.Items[i]}, local{name: "_foreachindex", value: float32(i)})
		}
		t.rebind("_x")
		t.rebind("_foreachindex")
		return result
	})
	binary("count", func(t *thread, test *code, a *Array) any {
		var n float32
		for _, item := range a.Items {
			if t.holds(test, local{name: "_x", value: item}) {
				n++
			}
		}
		t.rebind("_x")
		return n
	})

	unary("while", func(_ *thread, condition *code) any { return whileState{condition} })
	binary("do", func(t *thread, loop whileState, body *code) any {
		for round := 0; t.holds(loop.condition); round++ {
			if round == loopLimit && t.yield == nil {
				t.fail("while: over %d rounds outside the scheduler", loopLimit)
			}
			if result, exited := t.run(body); exited {
				return result
			}
		}
		return nil
	})
}

func defineFor() {
	unary("for", func(_ *thread, name string) any { return forState{name: strings.ToLower(name), step: 1} })
	binary("from", func(_ *thread, loop forState, n float32) any { loop.from = n; return loop })
	binary("to", func(_ *thread, loop forState, n float32) any { loop.to = n; return loop })
	binary("step", func(_ *thread, loop forState, n float32) any { loop.step = n; return loop })
	binary("do", func(t *thread, loop forState, body *code) any {
		for i := loop.from; (loop.to-i)*loop.step >= 0; i += loop.step {
			if result, exited := t.run(body, local{name: loop.name, value: i}); exited {
				return result
			}
		}
		return nil
	})

	unary("for", func(t *thread, a *Array) any {
		parts := t.items(a, 3, 3)
		return forParts{start: as[*code](t, parts[0]), condition: as[*code](t, parts[1]), next: as[*code](t, parts[2])}
	})
	binary("do", func(t *thread, loop forParts, body *code) any {
		outer := len(t.locals)
		defer func() { t.locals = t.locals[:outer] }()
		// The locals of the first part last for the whole loop.
		for _, statement := range loop.start.statements {
			t.eval(statement)
		}
		for ; t.holds(loop.condition); t.call(loop.next) {
			if result, exited := t.run(body); exited {
				return result
			}
		}
		return nil
	})
}

func defineSwitch() {
	current := func(t *thread) *switchState {
		if len(t.switches) == 0 {
			t.fail("%s outside a switch", t.at.name)
		}
		return t.switches[len(t.switches)-1]
	}
	unary("switch", func(_ *thread, v any) any { return &switchState{value: v} })
	unary("case", func(t *thread, v any) any {
		s := current(t)
		s.matched = s.matched || orNull(s.value) == orNull(v)
		return s
	})
	binary(":", func(t *thread, s *switchState, c *code) any {
		if s.matched {
			s.chosen = c
			t.exiting = true
		}
		return nil
	})
	unary("default", func(t *thread, c *code) any { current(t).orElse = c; return nil })
	binary("do", func(t *thread, s *switchState, cases *code) any {
		t.switches = append(t.switches, s)
		t.call(cases)
		t.switches = t.switches[:len(t.switches)-1]
		if c := cmp.Or(s.chosen, s.orElse); c != nil {
			return t.call(c)
		}
		return true
	})
}
