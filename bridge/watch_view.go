package bridge

import (
	"fmt"
	"math"
	"time"

	"hcd/watchdog"
)

// maxMissionTime, in seconds, is over thirty years.
const maxMissionTime = 1e9

var (
	playerFields = []string{"alive", "leader", "vehicle"}
	unitFields   = []string{
		"id", "alive", "human", "vehicle", "driver", "local", "vehicleLocal",
		"canMove", "command", "position", "destination", "ready",
	}
)

// view reads the session and time, which come first, and the player at index
// player with the units after it.
func (a *arguments) view(player int, from watchdog.Caller) watchdog.View {
	view := watchdog.View{Session: a.text(0), Time: a.seconds(1)}
	if from.Owner != 0 {
		view.Session = fmt.Sprint(from.Owner, "/", view.Session) // so that no player can name another's session
	}

	e := newEntry(a.list(player), playerFields)
	view.Player = watchdog.Player{Alive: e.flag(0), Leader: e.flag(1), Vehicle: e.text(2)}
	if e.fault != "" && a.err == nil {
		a.err = failf(codeArguments, "%s: the player's %s", a.call, e.fault)
	}

	entries := a.list(player + 1)
	view.Units = make([]watchdog.Unit, len(entries))
	for i, value := range entries {
		view.Units[i] = readUnit(value)
	}
	return view
}

func (a *arguments) seconds(i int) time.Duration {
	a.number(i)
	d, ok := duration(a.values[i])
	a.need(i, ok, "a time in seconds, from 0 to 1e9")
	return d
}

func duration(value any) (time.Duration, bool) {
	seconds, ok := finite(value)
	if !ok || seconds < 0 || seconds > maxMissionTime {
		return 0, false
	}
	return time.Duration(math.Round(seconds*1000)) * time.Millisecond, true
}

// readUnit never fails: a bad entry costs only its own unit.
func readUnit(value any) watchdog.Unit {
	e := newEntry(value, unitFields)
	unit := watchdog.Unit{
		ID: e.text(0), Alive: e.flag(1), Human: e.flag(2), Vehicle: e.text(3), Driver: e.flag(4),
		Local: e.flag(5), VehicleLocal: e.flag(6), CanMove: e.flag(7), Command: e.text(8),
		Position: field(e, 9, "a position", position), Ready: e.flag(11),
	}
	unit.Fault = e.fault
	unit.Destination, _ = position(e.optional(10))
	return unit
}

// position reads [x, y] or [x, y, z]. For anything else it returns the origin,
// which is not a valid destination.
func position(value any) (watchdog.Position, bool) {
	var p watchdog.Position
	list, _ := value.([]any)
	if len(list) < 2 {
		return p, false
	}
	for axis := range min(len(list), len(p)) {
		number, ok := finite(list[axis])
		if !ok || math.Abs(number) > 1e12 { // beyond this a distance could overflow
			return watchdog.Position{}, false
		}
		p[axis] = number
	}
	return p, true
}
