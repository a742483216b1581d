package registry

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	minWeight, maxWeight = 0.01, 100
	// maxNames bounds the names that carry a drain, and those that carry a weight.
	maxNames = 1024
)

// Settings are the operators' choices. They go by an HC's name, so they outlast
// owners and matches. A value is never changed once it is shared.
type Settings struct {
	// Version counts committed changes, so of two copies the higher is the later.
	Version uint64             `json:"version"`
	Observe bool               `json:"observe,omitempty"`
	Drained map[string]bool    `json:"drained,omitempty"`
	Weights map[string]float64 `json:"weights,omitempty"`
}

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

// Change is an operator's write.
type Change struct {
	// ID is unique, so a write that is sent twice takes effect once.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Action is "drain", "undrain", "weight" or "mode".
	Action string  `json:"action"`
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight,omitempty"`
	Mode   string  `json:"mode,omitempty"`
	// Keep makes a drain fail if it would leave all of these names drained.
	// It is checked in the log's order, so two drains at once cannot both slip through.
	Keep []string `json:"keep,omitempty"`
}

// Validate reports what is wrong with the change, whatever the settings are.
func (c Change) Validate() error {
	switch {
	case c.Action == "mode":
		if c.Mode != "on" && c.Mode != "observe" {
			return fmt.Errorf(`the mode is "on" or "observe", not %q`, c.Mode)
		}
	case c.Action != "drain" && c.Action != "undrain" && c.Action != "weight":
		return fmt.Errorf("the action is drain, undrain, weight or mode, not %q", c.Action)
	case c.Name == "":
		return errors.New("the HC's name is empty")
	case c.Action == "weight" && !(c.Weight >= minWeight && c.Weight <= maxWeight):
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
	switch c.Action {
	case "mode":
		s.Observe, text = c.Mode == "observe", "mode set to "+c.Mode
	case "weight":
		s.Weights, text = assigned(s.Weights, c.Name, c.Weight, 1), fmt.Sprintf("%s given weight %v", c.Name, c.Weight)
	case "undrain":
		s.Drained, text = assigned(s.Drained, c.Name, false, false), c.Name+" undrained"
	case "drain":
		needed := slices.Contains(c.Keep, c.Name) && !s.Drained[c.Name]
		s.Drained, text = assigned(s.Drained, c.Name, true, false), c.Name+" drained"
		if needed && !slices.ContainsFunc(c.Keep, func(name string) bool { return !s.Drained[name] }) {
			return s, "", fmt.Errorf("%s is the last HC that can take work; to drain it anyway, use --force", c.Name)
		}
	}
	if len(s.Drained) > maxNames || len(s.Weights) > maxNames {
		return s, "", fmt.Errorf("%d names already have that setting; reset one first", maxNames)
	}
	s.Version++
	return s, text, nil
}

// assigned returns a copy of byName with one value set. The usual value is not stored.
func assigned[V comparable](byName map[string]V, name string, value, usual V) map[string]V {
	next := map[string]V{}
	maps.Copy(next, byName)
	if next[name] = value; value == usual {
		delete(next, name)
	}
	return next
}
