package watchcase

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
)

const (
	timeTolerance  = 0.06  // seconds
	placeTolerance = 0.051 // metres: the game prints six digits
	shiftTolerance = 4.0   // metres, in x and in y
)

// Transcript is what a watchdog did, or must do.
type Transcript struct {
	Orders  map[string][]Event // by unit id, in order
	Notices []Event            // in any order
}

// Event is an order with its argument, or a notice with its value.
type Event struct {
	Time    float64
	Name    string
	Value   any  // as JSON decodes: a string, a float64 or a []any
	Shifted bool // Value is a position before its random shift
}

// UnmarshalJSON reads [time, name, value], with "shifted" after it or not.
func (e *Event) UnmarshalJSON(data []byte) error {
	var mark string
	err := json.Unmarshal(data, &[]any{&e.Time, &e.Name, &e.Value, &mark})
	e.Shifted = mark == "shifted"
	return err
}

// Order records a command given to a unit.
func (t *Transcript) Order(time float64, id, command string, argument any) {
	if t.Orders == nil {
		t.Orders = map[string][]Event{}
	}
	t.Orders[id] = append(t.Orders[id], Event{Time: time, Name: command, Value: argument})
}

// Notice records a notice.
func (t *Transcript) Notice(time float64, name string, value any) {
	t.Notices = append(t.Notices, Event{Time: time, Name: name, Value: value})
}

// CheckOrders says how got's orders differ from the case's. Each may come up to late seconds after its time.
func (c Case) CheckOrders(got Transcript, late float64) error {
	var faults []error
	everyone := map[string][]Event{}
	maps.Copy(everyone, c.Orders)
	maps.Copy(everyone, got.Orders)
	for _, id := range slices.Sorted(maps.Keys(everyone)) {
		want := c.Orders[id]
		got := got.Orders[id]
		same := 0
		for same < min(len(want), len(got)) && want[same].matches(got[same], late) {
			same++
		}
		if same < max(len(want), len(got)) {
			faults = append(faults, fmt.Errorf("unit %s, from order %d: got %v, want %v", id, same, got[same:], want[same:]))
		}
	}
	return errors.Join(faults...)
}

// Check says how got differs from the case.
func (c Case) Check(got Transcript) error {
	return errors.Join(c.CheckOrders(got, 0), c.CheckNotices(got))
}

// CheckNotices says how got's notices differ from the case's. The cases do not list "failed" notices.
func (c Case) CheckNotices(got Transcript) error {
	var faults []error
	extra := slices.DeleteFunc(slices.Clone(got.Notices), func(e Event) bool { return e.Name == "failed" })
	for _, want := range c.Notices {
		if i := slices.IndexFunc(extra, func(e Event) bool { return want.matches(e, 0) }); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
		} else {
			faults = append(faults, fmt.Errorf("missing notice %v", want))
		}
	}
	if len(extra) > 0 {
		faults = append(faults, fmt.Errorf("unwanted notices %v", extra))
	}
	return errors.Join(faults...)
}

func (e Event) matches(got Event, late float64) bool {
	if e.Name != got.Name || got.Time < e.Time-timeTolerance || got.Time > e.Time+late+timeTolerance {
		return false
	}
	if e.Name != "doMove" {
		return reflect.DeepEqual(e.Value, got.Value)
	}
	want, _ := e.Value.([]any)
	place, _ := got.Value.([]any)
	if len(want) != 3 || len(place) != 3 {
		return false
	}
	for axis := range 3 {
		tolerance := placeTolerance
		if e.Shifted && axis < 2 {
			tolerance += shiftTolerance
		}
		a, _ := want[axis].(float64)
		b, ok := place[axis].(float64)
		if !ok || math.Abs(a-b) > tolerance {
			return false
		}
	}
	return true
}
