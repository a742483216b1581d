package sqftest

import (
	"maps"
	"slices"
	"strings"
)

type action struct {
	title, file, condition string
	argument               any
}

// Actions returns the titles of the object's actions, oldest first.
func (o *Object) Actions() (titles []string) {
	for _, id := range slices.Sorted(maps.Keys(o.actions)) {
		titles = append(titles, o.actions[id].title)
	}
	return titles
}

// Choose chooses the player's action whose title has these words, and says whether its condition let it show.
func (m *Machine) Choose(words string) (shown bool) {
	for id, a := range m.Unit.actions {
		if strings.Contains(a.title, words) {
			shown = m.Call(`_target = _this select 0; call compile (_this select 1)`, m.Unit, a.condition) == true
			m.Call(`(_this select 0) execVM (_this select 1)`, []any{m.Unit, m.Unit, id, a.argument}, a.file)
		}
	}
	return shown
}

func init() {
	binary("addAction", func(t *thread, o *Object, a *Array) any {
		v := t.items(a, 8, 8)
		if o.actions == nil {
			o.actions = map[int]action{}
		}
		o.actions[o.nextAction] = action{as[string](t, v[0]), as[string](t, v[1]), as[string](t, v[7]), v[2]}
		o.nextAction++
		return float32(o.nextAction - 1)
	})
	binary("removeAction", func(_ *thread, o *Object, id float32) any { delete(o.actions, int(id)); return nil })
}
