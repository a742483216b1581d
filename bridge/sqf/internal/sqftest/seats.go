package sqftest

import (
	"cmp"
	"strings"
)

// hull is the vehicle that the object is in, or else the object.
func (o *Object) hull() *Object {
	if o.Vehicle.null() {
		return o
	}
	return o.Vehicle
}

// crew holds the dead too, for as long as they are in their seats.
func (w *World) crew(vehicle *Object) (crew []*Object) {
	for _, g := range w.groups {
		for _, unit := range g.Units {
			if unit.Vehicle == vehicle {
				crew = append(crew, unit)
			}
		}
	}
	return crew
}

// seat returns where a vehicle keeps its driver, gunner or commander, or nil for any other role.
func (o *Object) seat(role string) **Object {
	switch role {
	case "driver":
		return &o.Driver
	case "gunner":
		return &o.Gunner
	case "commander":
		return &o.commander
	}
	return nil
}

func (o *Object) getOut() {
	if o.Vehicle == nil {
		return
	}
	for _, role := range seatRoles {
		if seat := o.Vehicle.seat(role); *seat == o {
			*seat = nil
		}
	}
	o.Vehicle = nil
}

var seatRoles = []string{"driver", "gunner", "commander"}

func (t *thread) emptyPositions(vehicle *Object, role string) any {
	if vehicle.null() {
		return float32(0)
	}
	role = strings.ToLower(role)
	free := kindOf(vehicle.Class).seats[role]
	if seat := vehicle.seat(role); seat != nil {
		if (*seat).exists() {
			free = 0
		}
		return float32(free)
	}
	for _, unit := range t.world.crew(vehicle) {
		if unit != vehicle.Driver && unit != vehicle.Gunner && unit != vehicle.commander {
			free--
		}
	}
	return float32(max(0, free))
}

func init() {
	for _, role := range seatRoles {
		// A man on foot is his own driver, gunner and commander.
		property(role, objNull, func(_ *thread, o *Object) any {
			if o.group != nil {
				return o
			}
			return *o.seat(role)
		})
		change("moveIn"+role, func(_ *thread, unit, vehicle *Object) {
			if vehicle.null() {
				return
			}
			if seat := vehicle.seat(role); (*seat).null() || (*seat).Dead {
				unit.getOut()
				unit.Vehicle = vehicle
				*seat = unit
			}
		})
	}
	change("moveInCargo", func(_ *thread, unit, vehicle *Object) {
		unit.getOut()
		unit.Vehicle = vehicle
	})
	// A turret other than the gunner's counts as cargo.
	change("moveInTurret", func(t *thread, unit *Object, a *Array) {
		unit.getOut()
		unit.Vehicle = as[*Object](t, t.items(a, 2, 2)[0])
	})
	property("moveOut", nil, func(_ *thread, unit *Object) any { unit.getOut(); return nil })
	property("vehicle", objNull, func(_ *thread, o *Object) any { return o.hull() })
	property("crew", []any{}, func(t *thread, o *Object) any { return arrayOf(t.world.crew(o)) })
	property("effectiveCommander", objNull, func(_ *thread, o *Object) any { return cmp.Or(o.commander, o.Gunner, o.Driver, o) })
	binary("in", func(_ *thread, unit, vehicle *Object) any { return unit.exists() && unit.hull() == vehicle })
	binary("emptyPositions", (*thread).emptyPositions)
}
