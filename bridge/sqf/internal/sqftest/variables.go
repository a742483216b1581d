package sqftest

import "strings"

type variableKey struct {
	machine *Machine // nil for what was made public, which a machine that joins later also gets
	name    string
}

// variables holds what each machine has set on an object or a group.
type variables struct{ values map[variableKey]any }

func (v *variables) get(t *thread, name any) any {
	key := variableKey{t.Machine, t.variableName(name)}
	if value, set := v.values[key]; set {
		return value
	}
	public := deepCopy(v.values[variableKey{name: key.name}])
	if public != nil {
		v.values[key] = public
	}
	return public
}

// set takes [name, value] or [name, value, public].
func (v *variables) set(t *thread, a *Array) {
	name := t.variableName(t.items(a, 2, 3)[0])
	if v.values == nil {
		v.values = map[variableKey]any{}
	}
	if len(a.Items) == 3 && as[bool](t, a.Items[2]) {
		v.values[variableKey{name: name}] = deepCopy(a.Items[1])
		for _, m := range t.world.machines {
			delete(v.values, variableKey{m, name})
		}
	}
	v.values[variableKey{t.Machine, name}] = a.Items[1]
}

func (t *thread) variableName(name any) string { return strings.ToLower(as[string](t, name)) }

func (t *thread) variablesOf(space namespace) map[string]any {
	if space == "profilenamespace" {
		return t.profile
	}
	return t.globals
}

func orDefault(v, fallback any) any {
	if v == nil {
		return fallback
	}
	return v
}

// withState is a with that awaits its do.
type withState struct{}

func init() {
	unary("with", func(t *thread, space namespace) any {
		if space != "missionnamespace" {
			t.fail("with %s is not modelled", space)
		}
		return withState{}
	})
	binary("do", func(t *thread, _ withState, c *code) any { return t.call(c) })

	nular("missionNamespace profileNamespace", func(t *thread) any { return namespace(t.at.name) })
	binary("getVariable", func(t *thread, space namespace, name string) any { return t.variablesOf(space)[t.variableName(name)] })
	binary("getVariable", func(t *thread, space namespace, a *Array) any {
		return orDefault(t.variablesOf(space)[t.variableName(t.items(a, 2, 2)[0])], a.Items[1])
	})
	binary("setVariable", func(t *thread, space namespace, a *Array) any {
		t.variablesOf(space)[t.variableName(t.items(a, 2, 2)[0])] = a.Items[1]
		return nil
	})

	// On a null object even the default is not given. On a group there is no default.
	binary("getVariable", func(t *thread, o *Object, name string) any {
		if o.null() {
			return nil
		}
		return o.get(t, name)
	})
	binary("getVariable", func(t *thread, o *Object, a *Array) any {
		if o.null() {
			return nil
		}
		return orDefault(o.get(t, t.items(a, 2, 2)[0]), a.Items[1])
	})
	binary("getVariable", func(t *thread, g *Group, name string) any {
		if g.null() {
			return nil
		}
		return g.get(t, name)
	})
	binary("getVariable", func(t *thread, g *Group, a *Array) any {
		t.object("getVariable does not take GROUP and ARRAY")
		if g.null() {
			return nil
		}
		return g.get(t, t.items(a, 2, 2)[0])
	})
	change("setVariable", func(t *thread, o *Object, a *Array) { o.set(t, a) })
	binary("setVariable", func(t *thread, g *Group, a *Array) any {
		if !g.null() {
			g.set(t, a)
		}
		return nil
	})
}
