package config

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
)

// What it takes for a changed setting to come into force.
const (
	NeedsReload            = "reload"
	NeedsRestart           = "restart"
	NeedsSupervisorRestart = "supervisor-restart"
)

// Change is a setting whose value in the file is not the one in force. Secrets are hidden.
type Change struct {
	Key     string `json:"key"`
	Running string `json:"running"`
	File    string `json:"file"`
	Needs   string `json:"needs"`
}

// Reloaded returns c with those settings of next that a running agent can take.
func (c Config) Reloaded(next Config) Config {
	c.Token = next.Token
	c.Log.Level = next.Log.Level
	c.Alerts = next.Alerts
	c.Delegation = next.Delegation
	c.Watchdog = next.Watchdog
	return c
}

// Changes lists the settings in which next differs from c.
func (c Config) Changes(next Config) []Change {
	running := newSchema(c)
	reloaded := newSchema(c.Reloaded(next))
	wanted := newSchema(next)
	changes := []Change{}
	// Either side may have a kind of work that the other lacks.
	for _, leaf := range slices.Concat(c.settings(), next.settings()) {
		key := leaf.key
		if running[key].equals(wanted[key]) || slices.ContainsFunc(changes, func(c Change) bool { return c.Key == key }) {
			continue
		}
		change := Change{key, running[key].shown(), wanted[key].shown(), NeedsRestart}
		if strings.HasPrefix(key, "supervisor.") {
			change.Needs = NeedsSupervisorRestart
		} else if reloaded[key].equals(wanted[key]) {
			change.Needs = NeedsReload
		}
		changes = append(changes, change)
	}
	if c.KeyFile == next.KeyFile && !bytes.Equal(c.Key, next.Key) {
		changes = append(changes, Change{"key_file", "(hidden)", "(another key)", NeedsRestart})
	}
	return changes
}

// equals takes a list that is not set for an empty one.
func (s setting) equals(other setting) bool {
	return reflect.DeepEqual(s.value, other.value) || s.text() == "[]" && other.text() == "[]"
}
