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
		name     string
		from, to float32
	}
)

// The game ends a loop after this many rounds outside the scheduler.
const loopLimit = 10000

func init() {
	unary("call", func(t *thread, c *code) any { return t.call(c) })
	binary("call", func(t *thread, this any, c *code) any { return t.call(c, local{"_this", this}) })
	unary("compile", func(_ *thread, source string) any { return parse(source) })
	unary("private", func(t *thread, name string) any { return t.private(name) })
	unary("private", func(t *thread, names *Array) any {
		for _, name := range names.Items {
			t.private(as[string](t, name))
		}
		return nil
	})
	unary("isNil", func(t *thread, name string) any { return t.lookup(strings.ToLower(name)) == nil })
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
	binary("&& and", func(t *thread, a bool, b *code) any { return a && as[bool](t, t.call(b)) })
	binary("|| or", func(t *thread, a bool, b *code) any { return a || as[bool](t, t.call(b)) })

	defineLoops()
	defineSwitch()
}

func (t *thread) private(name string) any {
	if !strings.HasPrefix(name, "_") {
		t.fail("private: %q is not a local's name", name)
	}
	t.locals = append(t.locals, local{name: strings.ToLower(name)})
	return nil
}

// rebound is the value of a local that a loop has used for its own.
type rebound struct{}

// rebind spoils the nearest local of this name, which may be a caller's.
func (t *thread) rebind(name string) {
	if l := t.findLocal(name); l != nil {
		l.value = rebound{}
	}
}

func defineLoops() {
	binary("forEach", func(t *thread, body *code, a *Array) (result any) {
		exited := false
		for i := 0; i < len(a.Items) && !exited; i++ {
			result, exited = t.run(body, local{"_x", a.Items[i]}, local{"_foreachindex", float32(i)})
		}
		t.rebind("_x")
		t.rebind("_foreachindex")
		return result
	})
	binary("count", func(t *thread, test *code, a *Array) any {
		var n float32
		for _, item := range a.Items {
			if as[bool](t, t.call(test, local{"_x", item})) {
				n++
			}
		}
		t.rebind("_x")
		return n
	})

	unary("while", func(_ *thread, condition *code) any { return whileState{condition} })
	binary("do", func(t *thread, loop whileState, body *code) any {
		for round := 0; as[bool](t, t.call(loop.condition)); round++ {
			if round == loopLimit && t.yield == nil {
				t.fail("while: over %d rounds outside the scheduler", loopLimit)
			}
			if result, exited := t.run(body); exited {
				return result
			}
		}
		return nil
	})

	unary("for", func(_ *thread, name string) any { return forState{name: strings.ToLower(name)} })
	binary("from", func(_ *thread, loop forState, n float32) any { loop.from = n; return loop })
	binary("to", func(_ *thread, loop forState, n float32) any { loop.to = n; return loop })
	binary("do", func(t *thread, loop forState, body *code) any {
		for i := loop.from; i <= loop.to; i++ {
			if result, exited := t.run(body, local{loop.name, i}); exited {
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
		s.matched = s.matched || s.value == v
		return s
	})
	binary(":", func(t *thread, s *switchState, c *code) any {
		if s.matched {
			s.chosen, t.exiting = c, true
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
