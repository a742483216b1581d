package sqftest

import (
	"strings"

	"hcd/internal/game"
)

// message is a public variable on its way, or code for remoteExec and its arguments.
type message struct {
	name    string
	value   any
	remote  *code
	from    *Machine
	arrival float64
}

// send delivers a public variable in the next frame. A machine gets no event for its own.
func (t *thread) send(owner int, name string) any {
	name = strings.ToLower(name)
	var delay float64
	var lost bool
	if t.world.OnSend != nil {
		delay, lost = t.world.OnSend(t.Machine, owner, name, Plain(t.globals[name]))
	}
	for _, m := range t.world.machines {
		if m.Owner == owner && m != t.Machine && !lost {
			m.post(message{name: name, value: deepCopy(t.globals[name]), from: t.Machine, arrival: t.world.Time() + delay})
		}
	}
	return nil
}

func (m *Machine) post(v message) {
	inboxLimit.check(len(m.inbox))
	m.inbox = append(m.inbox, v)
}

func (m *Machine) receive() {
	inbox := m.inbox
	m.inbox = nil
	for _, v := range inbox {
		if v.arrival > m.world.Time() {
			m.inbox = append(m.inbox, v)
			continue
		}
		if v.remote != nil {
			m.runNow(func(t *thread) { t.call(v.remote, this(v.value)) })
			continue
		}
		m.globals[v.name] = v.value
		if handler := m.handlers[v.name]; handler != nil {
			m.runNow(func(t *thread) { t.call(handler, this(&Array{[]any{v.name, v.value}})) })
		}
	}
}

func init() {
	unary("publicVariable", func(t *thread, name string) any {
		name = strings.ToLower(name)
		t.world.published[name] = deepCopy(t.globals[name])
		for _, m := range t.world.machines {
			if m != t.Machine {
				t.send(m.Owner, name)
			}
		}
		return nil
	})
	unary("publicVariableServer", func(t *thread, name string) any { return t.send(game.ServerOwner, name) })
	binary("publicVariableClient", func(t *thread, owner float32, name string) any { return t.send(int(owner), name) })
	binary("addPublicVariableEventHandler", func(t *thread, name string, c *code) any {
		t.handlers[strings.ToLower(name)] = c
		return nil
	})
}
