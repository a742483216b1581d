package sqftest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Object is a unit, a vehicle, or anything else with a place. A nil one is objNull.
type Object struct {
	Name            string
	Owner           int
	Dead, Deleted   bool
	Human           bool
	Immobile, Ready bool
	Vehicle, Driver *Object
	Gunner          *Object
	Command         string
	Class           string
	Behaviour       string
	Position        [3]float64
	Destination     any // Go data; nil if the unit has no plan at all

	variables
	group      *Group
	condition  *code
	actions    map[int]action
	nextAction int
	// deletedFrom is the last frame in which it, or one of its crew, was deleted.
	deletedFrom int
}

// Group is a group of units. A nil one is grpNull.
type Group struct {
	Side   Side
	Units  []*Object
	Leader *Object // the first unit, unless set
	variables
	deleted bool
}

type action struct {
	title, file, condition string
	argument               any
}

type variableKey struct {
	machine *Machine
	name    string
}

// variables holds what each machine has set on an object or a group.
type variables struct{ values map[variableKey]any }

// NewGroup adds an empty group.
func (w *World) NewGroup(side Side) *Group {
	g := &Group{Side: side}
	w.groups = append(w.groups, g)
	return g
}

// DeleteGroup removes a group and its units from the game.
func (w *World) DeleteGroup(g *Group) {
	for len(g.Units) > 0 {
		g.Units[0].Delete()
	}
	g.deleted = true
	w.groups = slices.DeleteFunc(w.groups, func(other *Group) bool { return other == g })
}

// Vehicles returns the vehicles that scripts have created and not deleted.
func (w *World) Vehicles() []*Object {
	return slices.DeleteFunc(slices.Clone(w.vehicles), (*Object).null)
}

// Groups returns a side's groups, oldest first.
func (w *World) Groups(side Side) []*Group {
	return slices.DeleteFunc(slices.Clone(w.groups), func(g *Group) bool { return g.Side != side })
}

// Add moves a unit to the end of the group, and returns it.
func (g *Group) Add(unit *Object) *Object {
	unit.leave()
	unit.group, g.Units = g, append(g.Units, unit)
	return unit
}

// Units returns every living unit.
func (w *World) Units() (units []*Object) {
	for _, g := range w.groups {
		for _, unit := range g.Units {
			if !unit.Dead {
				units = append(units, unit)
			}
		}
	}
	return units
}

// Delete removes the object from the game.
func (o *Object) Delete() {
	o.leave()
	o.Deleted = true
}

func (o *Object) leave() {
	if o.group != nil {
		o.group.Units = slices.DeleteFunc(o.group.Units, func(unit *Object) bool { return unit == o })
		o.group = nil
	}
}

func (o *Object) null() bool { return o == nil || o.Deleted }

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

// property defines a command that reads an object, and its answer for objNull.
func property(name string, ofNull any, read func(*thread, *Object) any) {
	unary(name, func(t *thread, o *Object) any {
		if o.null() {
			return ofNull
		}
		return read(t, o)
	})
}

func init() {
	defineObjects()
	defineGroups()
	defineVariables()
	defineOrders()
}

func defineObjects() {
	var objNull *Object
	nular("objNull", func(*thread) any { return objNull })
	nular("player", func(t *thread) any { return t.Unit })
	nular("allUnits", func(t *thread) any { return arrayOf(t.world.Units()) })
	nular("playableUnits", func(t *thread) any {
		return arrayOf(slices.DeleteFunc(t.world.Units(), func(o *Object) bool { return !o.Human }))
	})
	nular("vehicles", func(t *thread) any { return arrayOf(t.world.Vehicles()) })
	binary("createVehicle", func(t *thread, class string, _ *Array) any {
		vehicle := &Object{Name: class, Class: class, Owner: t.Owner}
		t.world.vehicles = append(t.world.vehicles, vehicle)
		return vehicle
	})
	binary("moveInGunner", func(_ *thread, unit, gun *Object) any {
		if gun.Gunner.null() || gun.Gunner.Dead {
			gun.Gunner, unit.Vehicle = unit, gun
		}
		return nil
	})
	unary("isNull", func(_ *thread, o *Object) any { return o.null() })
	unary("deleteVehicle", func(t *thread, o *Object) any {
		if hull := cmp.Or(o.Vehicle, o); !o.Deleted {
			if hull.deletedFrom == t.world.frame {
				t.fail("deleteVehicle: two of one crew and vehicle in a frame can crash the game")
			}
			hull.deletedFrom = t.world.frame
		}
		o.Delete()
		return nil
	})
	binary("moveInCargo", func(_ *thread, unit, vehicle *Object) any { unit.Vehicle = vehicle; return nil })
	binary("isKindOf", func(_ *thread, class, base string) any { return base == "Man" && strings.HasPrefix(class, "Soldier") })

	property("alive", false, func(_ *thread, o *Object) any { return !o.Dead })
	property("isPlayer", false, func(_ *thread, o *Object) any { return o.Human })
	property("canMove", false, func(_ *thread, o *Object) any { return !o.Immobile })
	property("unitReady", true, func(_ *thread, o *Object) any { return o.Ready })
	property("local", false, func(t *thread, o *Object) any { return o.Owner == t.Owner })
	property("name", "Error: No vehicle", func(_ *thread, o *Object) any { return o.Name })
	property("currentCommand", "", func(_ *thread, o *Object) any { return o.Command })
	property("group", (*Group)(nil), func(_ *thread, o *Object) any { return o.group })
	property("owner", float32(0), func(t *thread, o *Object) any {
		if t.Owner != serverOwner {
			return float32(0)
		}
		return float32(o.Owner)
	})
	property("vehicle", objNull, func(_ *thread, o *Object) any { return cmp.Or(o.Vehicle, o) })
	property("driver", objNull, func(_ *thread, o *Object) any {
		if o.group != nil {
			return o
		}
		return o.Driver
	})
	property("gunner", objNull, func(_ *thread, o *Object) any { return o.Gunner })
	property("crew", &Array{}, func(t *thread, o *Object) any {
		return arrayOf(slices.DeleteFunc(t.world.Units(), func(unit *Object) bool { return unit.Vehicle != o }))
	})
	property("getPosATL", nil, func(_ *thread, o *Object) any {
		return Value([]any{o.Position[0], o.Position[1], o.Position[2]})
	})
	property("expectedDestination", nil, func(_ *thread, o *Object) any {
		if o.Destination == nil {
			return &Array{}
		}
		return Value([]any{o.Destination, "LEADER PLANNED", false})
	})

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

func defineGroups() {
	for name, side := range map[string]Side{"west": "WEST", "east": "EAST", "resistance": "GUER", "civilian": "CIV"} {
		nular(name, func(*thread) any { return side })
	}
	nular("grpNull", func(*thread) any { return (*Group)(nil) })
	nular("allGroups", func(t *thread) any { return arrayOf(t.world.groups) })
	unary("createGroup", func(t *thread, side Side) any { return t.world.NewGroup(side) })
	unary("deleteGroup", func(t *thread, g *Group) any {
		if g != nil && len(g.Units) == 0 {
			t.world.DeleteGroup(g)
		}
		return nil
	})
	unary("isNull", func(_ *thread, g *Group) any { return g == nil || g.deleted })
	unary("side", func(_ *thread, g *Group) any { return cmp.Or(g, &Group{Side: "UNKNOWN"}).Side })
	unary("units", func(_ *thread, g *Group) any { return arrayOf(cmp.Or(g, &Group{}).Units) })
	unary("leader", func(_ *thread, g *Group) any {
		if g == nil || len(g.Units) == 0 {
			return (*Object)(nil)
		}
		return cmp.Or(g.Leader, g.Units[0])
	})
	binary("createUnit", func(t *thread, g *Group, a *Array) any {
		return g.Add(&Object{Name: as[string](t, t.items(a, 5, 5)[0]), Owner: t.Owner})
	})
}

func defineVariables() {
	key := func(t *thread, name any) variableKey {
		return variableKey{t.Machine, strings.ToLower(as[string](t, name))}
	}
	orDefault := func(v, fallback any) any {
		if v == nil {
			return fallback
		}
		return v
	}
	set := func(t *thread, v *variables, a *Array) any {
		k := key(t, t.items(a, 2, 3)[0])
		if v.values == nil {
			v.values = map[variableKey]any{}
		}
		v.values[k] = a.Items[1]
		if len(a.Items) == 3 && as[bool](t, a.Items[2]) {
			for _, k.machine = range t.world.machines {
				v.values[k] = deepCopy(a.Items[1])
			}
		}
		return nil
	}

	nular("missionNamespace", func(*thread) any { return namespace{} })
	binary("getVariable", func(t *thread, _ namespace, name string) any { return t.globals[key(t, name).name] })
	binary("getVariable", func(t *thread, _ namespace, a *Array) any {
		return orDefault(t.globals[key(t, t.items(a, 2, 2)[0]).name], a.Items[1])
	})
	binary("setVariable", func(t *thread, _ namespace, a *Array) any {
		t.globals[key(t, t.items(a, 2, 2)[0]).name] = a.Items[1]
		return nil
	})

	// On a null object even the default is not given. On a group there is no default.
	binary("getVariable", func(t *thread, o *Object, name string) any { return cmp.Or(o, &Object{}).values[key(t, name)] })
	binary("getVariable", func(t *thread, o *Object, a *Array) any {
		if o.null() {
			return nil
		}
		return orDefault(o.values[key(t, t.items(a, 2, 2)[0])], a.Items[1])
	})
	binary("getVariable", func(t *thread, g *Group, name string) any { return cmp.Or(g, &Group{}).values[key(t, name)] })
	binary("setVariable", func(t *thread, o *Object, a *Array) any { return set(t, &cmp.Or(o, &Object{}).variables, a) })
	binary("setVariable", func(t *thread, g *Group, a *Array) any { return set(t, &cmp.Or(g, &Group{}).variables, a) })
}

// Orders change nothing in the world: a test sees them through OnOrder.
func defineOrders() {
	order := func(t *thread, unit *Object, command string, argument any) any {
		t.world.OnOrder(unit, command, Plain(argument))
		return nil
	}
	for _, name := range []string{"enableAI", "disableAI", "setUnitPos"} {
		binary(name, func(t *thread, unit *Object, s string) any { return order(t, unit, name, s) })
	}
	for _, name := range []string{"doWatch", "doFollow"} {
		binary(name, func(t *thread, unit, target *Object) any { return order(t, unit, name, target) })
	}
	unary("doStop", func(t *thread, unit *Object) any { return order(t, unit, "doStop", nil) })
	binary("doMove", func(t *thread, unit *Object, position *Array) any {
		for _, coordinate := range t.items(position, 2, 3) {
			as[float32](t, coordinate)
		}
		return order(t, unit, "doMove", position)
	})
}
