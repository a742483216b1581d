package sqftest

import (
	"cmp"
	"math"
	"slices"
)

// The distance to objNull.
const farAway = float32(1e10)

// point reads a position, or takes an object's. The ground is flat, and at the level of the sea.
func (t *thread) point(v any) (p [3]float64) {
	if o, ok := v.(*Object); ok {
		if o.null() {
			return p
		}
		return o.Position
	}
	for axis, coordinate := range t.items(as[*Array](t, v), 2, 3) {
		p[axis] = float64(as[float32](t, coordinate))
	}
	return p
}

func positionOf(p [3]float64) any { return Value([]any{p[0], p[1], p[2]}) }

func distance(p, q [3]float64) float32 {
	x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]
	return float32(math.Sqrt(x*x + y*y + z*z))
}

// near returns the objects within a radius. The classes are one, or an array in which none means all.
func (t *thread) near(centre, classes, radius any) []*Object {
	p := t.point(centre)
	within := as[float32](t, radius)
	bases := []any{classes}
	if list, ok := classes.(*Array); ok {
		bases = list.Items
	}
	var found []*Object
	search := func(objects []*Object) {
		for _, o := range objects {
			if o.null() || distance(p, o.Position) > within {
				continue
			}
			if len(bases) == 0 || slices.ContainsFunc(bases, func(base any) bool { return o.isKindOf(as[string](t, base)) }) {
				found = append(found, o)
			}
		}
	}
	for _, g := range t.world.groups {
		search(g.Units)
	}
	search(t.world.vehicles)
	return found
}

// nearEntities leaves out the dead, those who are in a vehicle, and buildings.
func (t *thread) nearEntities(centre, classes, radius any) any {
	return arrayOf(filter(t.near(centre, classes, radius), func(o *Object) bool {
		return !o.Dead && o.hull() == o && (o.isKindOf("AllVehicles") || o.isKindOf("Logic"))
	}))
}

func (t *thread) nearest(centre, classes, radius any) []*Object {
	p := t.point(centre)
	found := t.near(centre, classes, radius)
	slices.SortStableFunc(found, func(a, b *Object) int { return cmp.Compare(distance(p, a.Position), distance(p, b.Position)) })
	return found
}

func init() {
	property("getPos getPosATL getPosASL position", []any{0, 0, 0}, func(_ *thread, o *Object) any { return positionOf(o.Position) })
	change("setPos setPosATL setPosASL", func(t *thread, o *Object, position *Array) {
		o.Position = t.point(position)
		t.world.OnOrder(o, "setPos", Plain(position))
	})
	binary("distance", func(t *thread, a, b any) any {
		if orNull(a) == any(objNull) || orNull(b) == any(objNull) {
			return farAway
		}
		return distance(t.point(a), t.point(b))
	})
	// Everything faces north.
	binary("modelToWorld", func(t *thread, o *Object, offset *Array) any {
		p := t.point(o)
		for axis, length := range t.point(offset) {
			p[axis] += length
		}
		return positionOf(p)
	})
	binary("worldToModel", func(t *thread, o *Object, position *Array) any {
		p := t.point(position)
		for axis, length := range t.point(o) {
			p[axis] -= length
		}
		return positionOf(p)
	})

	binary("nearEntities", func(t *thread, centre any, radius float32) any { return t.nearEntities(centre, &Array{}, radius) })
	binary("nearEntities", func(t *thread, centre any, a *Array) any {
		return t.nearEntities(centre, t.items(a, 2, 2)[0], a.Items[1])
	})
	binary("nearObjects", func(t *thread, centre any, a *Array) any {
		return arrayOf(t.near(centre, t.items(a, 2, 2)[0], a.Items[1]))
	})
	unary("nearestObjects", func(t *thread, a *Array) any {
		return arrayOf(t.nearest(t.items(a, 3, 3)[0], a.Items[1], a.Items[2]))
	})
	unary("nearestObject", func(t *thread, a *Array) any {
		return append(t.nearest(t.items(a, 2, 2)[0], a.Items[1], float32(50)), objNull)[0]
	})
	unary("allMissionObjects", func(t *thread, class string) any {
		return arrayOf(filter(t.world.objects(), func(o *Object) bool { return class == "" || o.isKindOf(class) }))
	})
	binary("unitsBelowHeight", func(t *thread, units *Array, height float32) any {
		return arrayOf(filter(units.Items, func(unit any) bool { return t.point(unit)[2] < float64(height) }))
	})
}
