package config

import (
	"fmt"
	"testing"
	"time"

	"hcd/delegation"
)

func TestChangesSayWhatEachNeeds(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"[]":                                          func(c *Config) { c.Join = []string{} },
		"[{alerts.grace 10s 1m reload}]":              func(c *Config) { c.Alerts.Grace = time.Minute },
		"[{token (hidden) (hidden) reload}]":          func(c *Config) { c.Token = "another" },
		"[{log.level info warn reload}]":              func(c *Config) { c.Log.Level = "warn" },
		"[{log.keep 5 6 restart}]":                    func(c *Config) { c.Log.Keep++ },
		"[{join [] [10.0.0.1:7462] restart}]":         func(c *Config) { c.Join = []string{"10.0.0.1:7462"} },
		"[{key_file (hidden) (another key) restart}]": func(c *Config) { c.Key = []byte("another") },
		"[{delegation.kinds.boat.size  3 reload} {delegation.kinds.boat.spread  x reload} {delegation.kinds.boat.fallback  y reload}]": func(c *Config) {
			c.Delegation.Kinds["boat"] = delegation.Kind{Size: 3, Spread: "x", Fallback: "y"}
		},
	} {
		running, file := Default(), Default()
		running.Token, file.Token = "secret", "secret"
		change(&file)
		if got := fmt.Sprint(running.Changes(file)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		for _, left := range running.Reloaded(file).Changes(file) {
			if left.Needs == NeedsReload {
				t.Errorf("a reload leaves %v", left)
			}
		}
	}
}
