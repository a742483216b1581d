// Package watchcase holds the watchdog's reference cases: scripted worlds, and
// the orders and notices that each must produce.
//
// Orders do not change a world. A unit starts alive, on foot, local, mobile, under MOVE
// and not ready; the player starts alive, leading and on foot.
package watchcase

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

//go:embed testdata/watchdog.jsonl
var file []byte

// Case is one world and what the watchdog must do in it. Times are in seconds.
type Case struct {
	Name string
	// Source is "recorded" for what the scripts of rayswaynl/a2waspwarfare (commit 0139a346, with
	// its 45 s test corrected) did in SQF-VM, and "rule" where hcd goes beyond them.
	Source string
	Until  float64   // the last time at which to call
	Manual []float64 // when the player uses Recover
	Player []Change
	Units  map[string][]Change
	Transcript
}

// Change sets some fields of a unit or the player from time T on.
type Change struct {
	T      float64
	fields json.RawMessage
}

// UnmarshalJSON keeps the fields as text, so that applying them leaves the others alone.
func (c *Change) UnmarshalJSON(data []byte) error {
	var timed struct{ T float64 }
	err := json.Unmarshal(data, &timed)
	*c = Change{T: timed.T, fields: bytes.Clone(data)}
	return err
}

// Player is the player at one moment. Vehicle 0 is on foot.
type Player struct {
	Alive, Leader bool
	Vehicle       int
}

// Unit is a unit at one moment. Vehicle 0 is on foot.
type Unit struct {
	ID                                                        string
	Alive, Human, Driver, Local, VehicleLocal, CanMove, Ready bool
	Vehicle                                                   int
	Command                                                   string
	Pos                                                       [3]float64
	Dest                                                      any // any JSON value: it need not be a position
}

// All returns the reference cases.
func All() []Case {
	cases, err := Parse(file)
	if err != nil {
		panic(err) // the file is part of the program
	}
	return cases
}

// Parse reads cases, one a line.
func Parse(data []byte) ([]Case, error) {
	var cases []Case
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var c Case
		if err := decoder.Decode(&c); err != nil {
			return nil, fmt.Errorf("case %d: %w", len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// At returns the world at a time, with the units sorted by id.
func (c Case) At(time float64) (Player, []Unit) {
	player := Player{Alive: true, Leader: true}
	apply(&player, c.Player, time)
	var units []Unit
	for _, id := range slices.Sorted(maps.Keys(c.Units)) {
		unit := Unit{ID: id, Alive: true, Local: true, VehicleLocal: true, CanMove: true, Command: "MOVE"}
		apply(&unit, c.Units[id], time)
		units = append(units, unit)
	}
	return player, units
}

func apply(target any, changes []Change, time float64) {
	for _, change := range changes {
		if change.T > time {
			continue
		}
		if err := json.Unmarshal(change.fields, target); err != nil {
			panic(fmt.Sprintf("change %s: %v", change.fields, err))
		}
	}
}

// Play acts as the game: it calls watch at time 0, then after each wait that
// watch returns and at each use of Recover.
func (c Case) Play(watch func(time float64, pressed bool) (wait float64)) {
	presses := c.Manual
	for time := 0.0; time <= c.Until; {
		pressed := len(presses) > 0 && presses[0] <= time
		if pressed {
			presses = presses[1:]
		}
		time += watch(time, pressed)
		if len(presses) > 0 {
			time = min(time, presses[0])
		}
	}
}
