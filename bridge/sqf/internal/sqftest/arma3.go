package sqftest

import (
	"slices"

	"hcd/internal/game"
)

// Arma3 has Arma 2 OA's commands, and those of its own that hcd's addon uses.
var Arma3 = &Game{
	commands:   setOf(arma2Commands + " addMissionEventHandler allPlayers apply param parseSimpleArray pushBack remoteExec setTriggerInterval systemChat worldSize"),
	groupLimit: game.Arma3.GroupLimit(),
	version:    []any{"Arma 3", "Arma3", 218, 152405},
}

// NewHeadlessUnit adds the unit of an HC in Arma 3, which is a logic and no soldier.
func (w *World) NewHeadlessUnit(name, uid string, owner int) *Object {
	return w.NewGroup(logic).Add(&Object{Name: name, Class: "HeadlessClient_F", UID: uid, Owner: owner, Human: true})
}

// events holds a machine's handlers of Arma 3's events.
type events struct {
	mission    map[string][]*code
	localities []*locality
	lastGroup  int // the number of the newest group that the machine has heard of
}

// locality is a group's handler of the event Local.
type locality struct {
	group    *Group
	handler  *code
	wasLocal bool
}

// Raise runs the machine's handlers of a mission event. The reference does not promise a list around a lone argument, so there is none.
func (m *Machine) Raise(event string, argument any) {
	for _, handler := range m.events.mission[event] {
		m.runNow(func(t *thread) { t.call(handler, this(argument)) })
	}
}

func (m *Machine) holdsGroup(g *Group) bool {
	return g.leader().exists() && g.leader().Owner == m.Owner
}

// raiseGroupEvents tells the machine of the groups that were created or changed hands since its last frame.
func (m *Machine) raiseGroupEvents() {
	if len(m.events.mission) == 0 {
		return
	}
	for _, g := range m.world.groups {
		if g.number > m.events.lastGroup {
			m.Raise("GroupCreated", g)
		}
	}
	m.events.lastGroup = m.world.numbered
	for _, l := range m.events.localities {
		if isLocal := m.holdsGroup(l.group); isLocal != l.wasLocal {
			l.wasLocal = isLocal
			m.runNow(func(t *thread) { t.call(l.handler, this(Value([]any{l.group, isLocal}))) })
		}
	}
}

// remoteExec takes [command, owner or 0 for all]. The command runs in the target's next frame.
func (t *thread) remoteExec(arguments, order *Array) any {
	command := as[string](t, t.items(order, 2, 2)[0])
	owner := int(as[float32](t, order.Items[1]))
	source := command + " (_this select 0)"
	if len(arguments.Items) == 2 {
		source = "(_this select 0) " + command + " (_this select 1)"
	}
	for _, m := range t.world.machines {
		if owner == 0 || m.Owner == owner {
			m.post(message{value: deepCopy(arguments), remote: t.compile(source), from: t.Machine})
		}
	}
	return nil
}

// inArma3 defines a form that Arma 2 OA's command of that name lacks.
func inArma3[L, R any](commands table, name string, f func(*thread, L, R) (any, bool)) {
	only := func(t *thread, left, right any) (any, bool) {
		l, leftOK := left.(L)
		r, rightOK := right.(R)
		if t.world.Game != Arma3 || !rightOK || !leftOK && left != nil {
			return nil, false
		}
		return f(t, l, r)
	}
	commands[name] = slices.Insert(commands[name], 0, only)
}

func init() {
	nular("worldSize", func(*thread) any { return float32(30720) })
	nular("allPlayers", func(t *thread) any {
		return arrayOf(filter(t.world.members(), func(o *Object) bool { return o.Human }))
	})
	unary("entities", func(t *thread, class string) any {
		return arrayOf(filter(t.world.objects(), func(o *Object) bool { return o.isKindOf(class) }))
	})
	unary("param", func(t *thread, a *Array) any {
		arguments, isList := t.lookup("_this").value.(*Array)
		if !isList {
			arguments = &Array{[]any{t.lookup("_this").value}}
		}
		return arguments.Items[int(as[float32](t, t.items(a, 1, 1)[0]))]
	})
	unary("parseSimpleArray", func(t *thread, text string) any { return t.call(t.compile(text)) })
	unary("addMissionEventHandler", func(t *thread, a *Array) any {
		if t.events.mission == nil {
			t.events = events{mission: map[string][]*code{}, localities: t.events.localities, lastGroup: t.world.numbered}
		}
		event := as[string](t, t.items(a, 2, 2)[0])
		t.events.mission[event] = append(t.events.mission[event], as[*code](t, a.Items[1]))
		return nil
	})
	change("setTriggerInterval", func(_ *thread, trigger *Object, seconds float32) { trigger.interval = frames(float64(seconds)) })
	binary("remoteExec", (*thread).remoteExec)
	binary("pushBack", func(_ *thread, a *Array, item any) any {
		itemLimit.check(len(a.Items))
		a.Items = append(a.Items, item)
		return nil
	})
	binary("apply", func(t *thread, a *Array, change *code) any {
		changed := &Array{}
		for _, item := range a.Items {
			changed.Items = append(changed.Items, t.call(change, local{name: "_x", value: item}))
		}
		return changed
	})

	inArma3(binaries, "select", func(t *thread, a *Array, test *code) (any, bool) {
		return &Array{filter(a.Items, func(item any) bool { return t.holds(test, local{name: "_x", value: item}) })}, true
	})
	inArma3(binaries, "select", func(t *thread, text string, span *Array) (any, bool) {
		text = text[min(len(text), int(as[float32](t, t.items(span, 1, 2)[0]))):]
		if len(span.Items) == 2 {
			text = text[:min(len(text), int(as[float32](t, span.Items[1])))]
		}
		return text, true
	})
	inArma3(binaries, "addeventhandler", func(t *thread, g *Group, a *Array) (any, bool) {
		t.events.localities = append(t.events.localities, &locality{g, as[*code](t, t.items(a, 2, 2)[1]), t.holdsGroup(g)})
		return nil, a.Items[0] == "Local"
	})
	inArma3(unaries, "systemchat", func(t *thread, _ any, text string) (any, bool) {
		t.Chat = append(t.Chat, text)
		return nil, true
	})
	inArma3(unaries, "local", func(t *thread, _ any, g *Group) (any, bool) { return t.holdsGroup(g), true })
	inArma3(unaries, "netid", func(_ *thread, _ any, g *Group) (any, bool) { return "2:" + str(float32(g.number)), true })
	inArma3(unaries, "createtrigger", func(t *thread, _ any, a *Array) (any, bool) {
		return &Object{Name: as[string](t, t.items(a, 3, 3)[0]), Owner: t.Owner}, a.Items[2] == false
	})
}
