package replica

import (
	"bytes"
	"encoding/json"
	"slices"

	"hcd/cluster"
	"hcd/registry"
)

// settingsID names one state of the settings.
type settingsID struct {
	Generation uint64 `json:"generation"`
	Version    uint64 `json:"version"`
}

func idOf(s registry.Settings) settingsID { return settingsID{s.Generation, s.Version} }

// covers reports whether the settings with this id are s, or later ones.
func (id settingsID) covers(s registry.Settings) bool {
	return !s.After(registry.Settings{Generation: id.Generation, Version: id.Version})
}

// sameSettings compares the stored forms, in which an empty map and none are alike.
func sameSettings(a, b registry.Settings) bool {
	if idOf(a) != idOf(b) {
		return false
	}
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

func (c *core) knownSettings() *registry.Settings {
	if !c.settingsKnown {
		return nil
	}
	return new(c.tracker.Settings())
}

func (c *core) adoptSettings(settings registry.Settings) {
	c.tracker.AdoptSettings(settings)
	c.settingsKnown = true
}

// hearSettings takes a peer's copy. That may come from a stale file, so a node
// that can ask Raft does that instead, unless the copy is fresh from Raft.
func (c *core) hearSettings(theirs registry.Settings, fresh bool) {
	if fresh || !c.settingsKnown || !c.fleet.Quorum {
		c.adoptSettings(theirs)
	}
	if !sameSettings(theirs, c.tracker.Settings()) {
		c.readsWanted++
	}
}

// savedEverywhere reports whether every node that is up has these settings, or
// later ones, in force and on its disk.
func (c *core) savedEverywhere(settings registry.Settings, nodes []cluster.Member) bool {
	// If the change showed the log to be rolled back, it is in force only with the next generation.
	if current := c.tracker.Settings(); current.Generation > settings.Generation {
		settings = current
	}
	return c.nextGeneration == 0 && c.onDisk.covers(settings) && !slices.ContainsFunc(nodes, func(node cluster.Member) bool {
		return node.State == cluster.StateAlive && node.Name != c.name && !c.peersSaved[node.Name].covers(settings)
	})
}
