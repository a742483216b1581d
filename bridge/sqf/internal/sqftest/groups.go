package sqftest

import (
	"cmp"
	"slices"
)

const (
	logic       Side = "LOGIC"
	unknownSide Side = "UNKNOWN"
)

// Group is a group of units. A nil one is grpNull.
type Group struct {
	Side   Side
	Units  []*Object
	Leader *Object // the first unit, unless set

	variables
	creator *Machine // nil unless a script created it
	number  int
	route   route
	deleted bool
}

var grpNull *Group

// NewGroup adds an empty group.
func (w *World) NewGroup(side Side) *Group {
	g := &Group{Side: side, number: w.nextNumber()}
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

// Groups returns a side's groups, oldest first.
func (w *World) Groups(side Side) []*Group {
	return filter(w.groups, func(g *Group) bool { return g.Side == side })
}

// Add moves a unit to the end of the group, and returns it.
func (g *Group) Add(unit *Object) *Object {
	unit.leave()
	unit.group = g
	g.Units = append(g.Units, unit)
	return unit
}

func (o *Object) leave() {
	if o.group != nil {
		o.group.Units = slices.DeleteFunc(o.group.Units, func(unit *Object) bool { return unit == o })
		if o.group.Leader == o {
			o.group.Leader = nil
		}
		o.group = nil
	}
}

func (g *Group) null() bool { return g == nil || g.deleted }

func (g *Group) leader() *Object {
	if g == nil || len(g.Units) == 0 {
		return objNull
	}
	return cmp.Or(g.Leader, g.Units[0])
}

func (g *Group) units() *Array {
	if g == nil {
		return &Array{}
	}
	return arrayOf(g.Units)
}

// side is that of a living unit's group, or of a vehicle's crew. The dead and the empty are civilian.
func (w *World) side(o *Object) Side {
	if o.group == nil {
		o = append(w.crew(o), o)[0]
	}
	if o.group == nil || o.Dead {
		return "CIV"
	}
	return o.group.Side
}

// createUnit takes [class, position, markers, radius, special].
func (t *thread) createUnit(g *Group, a *Array) any {
	class := as[string](t, t.items(a, 5, 5)[0])
	if g.null() {
		return objNull
	}
	unit := g.Add(t.newObject(class, a.Items[1]))
	t.noteCreation(unit)
	return unit
}

// deleteGroup is said to work only where the group is local, and a real mission's sweeps rely on that.
// hcd must not, so for its scripts and the stand-in's it works anywhere.
func (t *thread) deleteGroup(g *Group) any {
	if g == nil || len(g.Units) > 0 {
		return nil
	}
	remote := g.creator != t.Machine && slices.Contains(t.world.machines, g.creator)
	if !remote || !t.tolerates(t.at.place) {
		t.world.DeleteGroup(g)
	}
	return nil
}

// join moves units to a group. AI goes to the machine of its new leader.
func (t *thread) join(units *Array, g *Group) any {
	for _, item := range units.Items {
		unit := as[*Object](t, item)
		if unit.null() || unit.group == nil {
			continue
		}
		if g.null() {
			g = t.world.NewGroup(unit.group.Side)
		}
		g.Add(unit)
		if !unit.Human {
			unit.Owner = g.leader().Owner
		}
	}
	return nil
}

func init() {
	for name, side := range map[string]Side{
		"west": "WEST", "east": "EAST", "resistance": "GUER", "civilian": "CIV",
		"sideLogic": logic, "sideUnknown": unknownSide, "sideEnemy": "ENEMY",
	} {
		nular(name, func(*thread) any { return side })
	}
	nular("grpNull", func(*thread) any { return grpNull })
	nular("allGroups", func(t *thread) any { return arrayOf(t.world.groups) })
	unary("createGroup", func(t *thread, side Side) any {
		if len(t.world.Groups(side)) >= t.world.Game.groupLimit {
			return grpNull
		}
		g := t.world.NewGroup(side)
		g.creator = t.Machine
		return g
	})
	unary("deleteGroup", (*thread).deleteGroup)
	binary("createUnit", (*thread).createUnit)
	binary("join joinSilent", (*thread).join)
	binary("selectLeader", func(_ *thread, g *Group, unit *Object) any {
		if unit.exists() && unit.group == g {
			g.Leader = unit
		}
		return nil
	})
	unary("isNull", func(_ *thread, g *Group) any { return g.null() })
	unary("units", func(_ *thread, g *Group) any { return g.units() })
	unary("leader", func(_ *thread, g *Group) any { return g.leader() })
	unary("side", func(_ *thread, g *Group) any {
		if g == nil {
			return unknownSide
		}
		return g.Side
	})
	property("group", grpNull, func(_ *thread, o *Object) any { return o.group })
	property("units", []any{}, func(_ *thread, o *Object) any { return o.group.units() })
	property("leader", objNull, func(_ *thread, o *Object) any { return o.group.leader() })
	property("side", unknownSide, func(t *thread, o *Object) any { return t.world.side(o) })
	binary("countSide", func(t *thread, side Side, a *Array) any {
		return float32(len(filter(a.Items, func(item any) bool {
			o := as[*Object](t, item)
			return o.exists() && t.world.side(o) == side
		})))
	})
}
