package sqftest

import (
	"cmp"
	"fmt"
	"slices"

	"hcd/internal/game"
)

// Object is a unit, a vehicle, or anything else with a place. A nil one is objNull.
type Object struct {
	Name            string
	UID             string
	Owner           int
	Dead, Deleted   bool
	Human           bool
	Immobile, Ready bool
	Dormant         bool // its simulation is off
	Vehicle, Driver *Object
	Gunner          *Object
	Command         string
	Class           string
	Behaviour       string
	Position        [3]float64
	Speed           float64 // in km/h; nothing moves by itself
	Destination     any     // Go data; nil if the unit has no plan at all
	Planning        string  // how the destination was planned, if not by the leader

	variables
	number       int
	group        *Group
	commander    *Object
	synchronized []*Object
	condition    *code
	interval     int // the frames between tests of a trigger's condition, if not as usual
	actions      map[int]action
	nextAction   int
	// deletedFrom is the last frame in which it, or one of its crew, was deleted.
	deletedFrom int
}

var objNull *Object

// Vehicles returns the vehicles that scripts have created and not deleted.
func (w *World) Vehicles() []*Object { return filter(w.vehicles, (*Object).exists) }

// Units returns every living unit.
func (w *World) Units() []*Object {
	return filter(w.members(), func(unit *Object) bool { return !unit.Dead && unit.group.Side != logic })
}

// members returns everything that is in a group, with the dead and the logics.
func (w *World) members() (members []*Object) {
	for _, g := range w.groups {
		members = append(members, g.Units...)
	}
	return members
}

func (w *World) objects() []*Object { return slices.Concat(w.members(), w.Vehicles()) }

// Group returns the unit's group, or nil.
func (o *Object) Group() *Group { return o.group }

// Delete removes the object from the game.
func (o *Object) Delete() {
	o.leave()
	o.Deleted = true
}

func (o *Object) null() bool   { return o == nil || o.Deleted }
func (o *Object) exists() bool { return !o.null() }

// property defines a command that reads an object, and its answer for objNull.
func property(names string, ofNull any, read func(*thread, *Object) any) {
	unary(names, func(t *thread, o *Object) any {
		if o.null() {
			return Value(ofNull)
		}
		return read(t, o)
	})
}

// change defines a command that changes an object, and does nothing to objNull.
func change[R any](names string, apply func(*thread, *Object, R)) {
	binary(names, func(t *thread, o *Object, argument R) any {
		if o.exists() {
			apply(t, o, argument)
		}
		return nil
	})
}

func (t *thread) newObject(class string, position any) *Object {
	t.world.created++
	objectLimit.check(t.world.created)
	return &Object{Name: class, Class: class, Owner: t.Owner, Position: t.point(position)}
}

func (t *thread) createVehicle(class string, position any) *Object {
	vehicle := t.newObject(class, position)
	t.world.vehicles = append(t.world.vehicles, vehicle)
	t.noteCreation(vehicle)
	return vehicle
}

func (t *thread) noteCreation(o *Object) {
	if t.world.OnCreate != nil {
		t.world.OnCreate(o, t.trail())
	}
}

func (t *thread) deleteVehicle(o *Object) any {
	if o.null() {
		return nil
	}
	hull := cmp.Or(o.Vehicle, o)
	if hull.deletedFrom == t.world.frame && t.world.frame > 0 {
		t.object("deleteVehicle: two of one crew and vehicle in a frame can crash the game")
	}
	hull.deletedFrom = t.world.frame
	o.Delete()
	return nil
}

func init() {
	nular("objNull", func(*thread) any { return objNull })
	nular("player", func(t *thread) any { return t.Unit })
	nular("allUnits", func(t *thread) any { return arrayOf(t.world.Units()) })
	nular("playableUnits", func(t *thread) any {
		return arrayOf(filter(t.world.Units(), func(o *Object) bool { return o.Human }))
	})
	nular("allDead", func(t *thread) any {
		return arrayOf(filter(t.world.objects(), func(o *Object) bool { return o.Dead }))
	})
	nular("vehicles", func(t *thread) any {
		return arrayOf(filter(t.world.Vehicles(), func(o *Object) bool { return !o.isKindOf("Building") }))
	})
	binary("createVehicle", func(t *thread, class string, position *Array) any { return t.createVehicle(class, position) })
	binary("createVehicleLocal", func(t *thread, class string, position *Array) any { return t.newObject(class, position) })
	unary("createVehicle", func(t *thread, a *Array) any {
		return t.createVehicle(as[string](t, t.items(a, 5, 5)[0]), a.Items[1])
	})
	unary("deleteVehicle", (*thread).deleteVehicle)
	unary("isNull", func(_ *thread, o *Object) any { return o.null() })
	change("setDamage setDammage", func(_ *thread, o *Object, damage float32) { o.Dead = o.Dead || damage >= 1 })

	property("alive", false, func(_ *thread, o *Object) any { return !o.Dead })
	property("isPlayer", false, func(_ *thread, o *Object) any { return o.Human })
	property("getPlayerUID", "", func(_ *thread, o *Object) any { return o.UID })
	property("canMove", false, func(_ *thread, o *Object) any { return !o.Immobile })
	property("simulationEnabled", false, func(_ *thread, o *Object) any { return !o.Dormant })
	property("speed", 0, func(_ *thread, o *Object) any { return float32(o.Speed) })
	property("unitReady", true, func(_ *thread, o *Object) any { return o.Ready })
	property("local", false, func(t *thread, o *Object) any { return o.Owner == t.Owner })
	property("name", "Error: No vehicle", func(_ *thread, o *Object) any { return o.Name })
	property("typeOf", "", func(_ *thread, o *Object) any { return o.Class })
	property("behaviour", "ERROR", func(_ *thread, o *Object) any { return cmp.Or(o.Behaviour, "AWARE") })
	property("currentCommand", "", func(_ *thread, o *Object) any { return o.Command })
	property("owner", 0, func(t *thread, o *Object) any {
		if t.Owner != game.ServerOwner {
			return float32(0)
		}
		return float32(o.Owner)
	})
	property("netId", "", func(t *thread, o *Object) any {
		if o.number == 0 {
			o.number = t.world.nextNumber()
		}
		return fmt.Sprint("2:", o.number)
	})
	property("expectedDestination", nil, func(_ *thread, o *Object) any {
		if o.Destination == nil {
			return &Array{}
		}
		return Value([]any{o.Destination, cmp.Or(o.Planning, "LEADER PLANNED"), false})
	})
}
