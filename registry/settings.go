package registry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/internal/english"
)

const (
	minWeight, maxWeight = 0.01, 100
	// maxNames bounds the names that carry a drain, and those that carry a weight.
	maxNames = 1024
)

// Settings are the operators' choices. They go by an HC's name, so they outlast
// owners and matches. A value is never changed once it is shared.
type Settings struct {
	// Generation rises whenever the log begins anew or is found rolled back, so
	// that no copy from before can pass for a later one.
	Generation uint64 `json:"generation,omitempty"`
	// Version counts committed changes.
	Version uint64             `json:"version"`
	Observe bool               `json:"observe,omitempty"`
	Drained map[string]bool    `json:"drained,omitempty"`
	Weights map[string]float64 `json:"weights,omitempty"`
	// MaintenanceUntil is when the latest maintenance ends.
	MaintenanceUntil time.Time `json:"maintenance_until,omitzero"`
	// Supervisors names the HCs of each node that has a supervisor, so that one which never comes back is missed.
	Supervisors map[string][]string `json:"supervisors,omitempty"`
	Restarts    []Restart           `json:"restarts,omitempty"`
	// ServerNode is the node whose supervisor looks after the game server.
	ServerNode  string      `json:"server_node,omitempty"`
	ServerOrder ServerOrder `json:"server_order,omitzero"`
}

// After reports whether s is the later of two copies.
func (s Settings) After(other Settings) bool {
	return cmp.Or(cmp.Compare(s.Generation, other.Generation), cmp.Compare(s.Version, other.Version)) > 0
}

// Draining reports whether the HCs of that name must get no new work.
func (s Settings) Draining(name string) bool {
	_, restarting := s.RestartOf(name)
	return restarting || s.Drained[name]
}

// InMaintenance reports whether alerts and restarts are held at that time.
func (s Settings) InMaintenance(now time.Time) bool { return now.Before(s.MaintenanceUntil) }

// Weight returns the weight of the HCs of that name.
func (s Settings) Weight(name string) float64 {
	if weight := s.Weights[name]; weight > 0 {
		return weight
	}
	return 1
}

// Mode returns "on" or "observe".
func (s Settings) Mode() string {
	if s.Observe {
		return "observe"
	}
	return "on"
}

// Action says what a Change does.
type Action string

// The actions of a Change.
const (
	ActionDrain       Action = "drain"
	ActionUndrain     Action = "undrain"
	ActionWeight      Action = "weight"
	ActionMode        Action = "mode"
	ActionMaintenance Action = "maintenance"
	// An operator asks for a restart, and may cancel it. A node records that it has ended.
	ActionRestart          Action = "restart"
	ActionRestartCancelled Action = "restart-cancelled"
	ActionRestartEnded     Action = "restart-ended"
	// These two make a ServerOrder.
	ActionServerRestart          Action = "server-restart"
	ActionServerRestartCancelled Action = "server-restart-cancelled"
	// ActionSupervise records the games of the node in Name. With none, it forgets that node's supervisor.
	ActionSupervise Action = "supervise"
)

var actions = []Action{
	ActionDrain, ActionUndrain, ActionWeight, ActionMode, ActionMaintenance,
	ActionRestart, ActionRestartCancelled, ActionRestartEnded, ActionServerRestart, ActionServerRestartCancelled, ActionSupervise,
}

// Change is an operator's write.
type Change struct {
	// ID is unique, so a write that is sent twice takes effect once.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Action is one of the Action constants.
	Action Action  `json:"action"`
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight,omitempty"`
	Mode   string  `json:"mode,omitempty"`
	// Until is when a maintenance ends. If it is zero, the maintenance ends now.
	Until time.Time `json:"until,omitzero"`
	// Names are the HCs to supervise or to restart, or whose restarts to call off.
	Names []string `json:"names,omitempty"`
	// Server says that the game server is supervised as well.
	Server bool `json:"server,omitempty"`
	// Within and Force become those of a Restart.
	Within time.Duration `json:"within,omitempty"`
	Force  bool          `json:"force,omitempty"`
	// Request is the ID of the restart that has ended, and Failure why it did not work.
	Request string `json:"request,omitempty"`
	Failure string `json:"failure,omitempty"`
	// Keep makes a drain or a restart fail if it would leave all of these names drained.
	// It is checked in the log's order, so two drains at once cannot both slip through.
	Keep []string `json:"keep,omitempty"`
}

// Validate reports what is wrong with the change, whatever the settings are.
func (c Change) Validate() error {
	switch {
	case c.Action == ActionMaintenance || c.Action == ActionRestartCancelled || c.Action == ActionServerRestartCancelled:
	case c.Action == ActionRestart || c.Action == ActionServerRestart:
		return c.validateRestart()
	case c.Action == ActionMode:
		if c.Mode != "on" && c.Mode != "observe" {
			return fmt.Errorf(`the mode is "on" or "observe", not %q`, c.Mode)
		}
	case !slices.Contains(actions, c.Action):
		return fmt.Errorf("the action is one of %q, not %q", actions, c.Action)
	case c.Name == "":
		return errors.New("the HC's name is empty")
	case c.Action == ActionWeight && !(c.Weight >= minWeight && c.Weight <= maxWeight):
		return fmt.Errorf("a weight is from %v to %v, not %v; to send an HC nothing, drain it", minWeight, maxWeight, c.Weight)
	}
	return nil
}

// with returns the settings after a change, and the change in words.
func (s Settings) with(c Change) (Settings, string, error) {
	if err := c.Validate(); err != nil {
		return s, "", err
	}
	var text string
	var err error
	switch c.Action {
	case ActionRestart:
		s, text, err = s.withRestart(c)
	case ActionRestartCancelled:
		s, text, err = s.withRestartCancelled(c)
	case ActionRestartEnded:
		s, text, err = s.withRestartEnded(c)
	case ActionServerRestart, ActionServerRestartCancelled:
		s, text = s.withServerOrder(c)
	case ActionSupervise:
		s, text, err = s.withSupervisor(c)
	case ActionMaintenance:
		s.MaintenanceUntil = c.Until.UTC()
		text = "maintenance ended"
		if c.Until.After(c.Time) {
			text = "maintenance for " + english.Duration(c.Until.Sub(c.Time))
		}
	case ActionMode:
		s.Observe = c.Mode == "observe"
		text = "mode set to " + c.Mode
	case ActionWeight:
		s.Weights = assigned(s.Weights, c.Name, c.Weight, 1)
		text = fmt.Sprintf("%s given weight %v", c.Name, c.Weight)
	case ActionUndrain:
		text = c.Name + " undrained"
		if s.Draining(c.Name) && !s.Drained[c.Name] { // the restart's drain is the only one that can be meant
			s = s.withoutRestarts(c.Time, c.Name)
			text = text + ", which calls off its restart"
		}
		s.Drained = assigned(s.Drained, c.Name, false, false)
	case ActionDrain:
		needed := slices.Contains(c.Keep, c.Name) && !s.Draining(c.Name)
		s.Drained = assigned(s.Drained, c.Name, true, false)
		text = c.Name + " drained"
		if needed && !slices.ContainsFunc(c.Keep, func(name string) bool { return !s.Draining(name) }) {
			return s, "", fmt.Errorf("%s is the last HC that can take work; to drain it anyway, use --force", c.Name)
		}
	}
	if err != nil {
		return s, "", err
	}
	if max(len(s.Drained), len(s.Weights), len(s.Supervisors), len(s.Restarts)) > maxNames {
		return s, "", fmt.Errorf("%d names already have that setting; reset one first", maxNames)
	}
	s.Version++
	return s, text, nil
}

// assigned returns a copy of byName with one value set. The usual value is not stored.
func assigned[V comparable](byName map[string]V, name string, value, usual V) map[string]V {
	next := map[string]V{}
	maps.Copy(next, byName)
	next[name] = value
	if value == usual {
		delete(next, name)
	}
	return next
}
