package replica

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hcd/cluster"
	"hcd/registry"
)

// machine is the registry as Raft runs it.
type machine struct{ registry.Registry }

// Refound is called when the log begins anew from what a data directory holds. The
// old log is gone for good, so this is the one moment at which caches count as data.
func (m *machine) Refound(checkpointPath string) {
	stored, _ := readFiles(checkpointPath) // what is corrupt cannot be kept
	entry, _ := salvage(m.State(), stored).Encode()
	m.Apply(entry)
}

// salvage returns the entry that adds to a state what only the caches hold, and begins a new generation.
func salvage(state registry.State, stored files) (entry registry.Entry) {
	cached := loadJournal(stored.events)
	if cached.generation == state.Settings.Generation || len(state.Events) == 0 {
		entry.Events = slices.DeleteFunc(cached.committed, func(e registry.Event) bool { return e.ID <= lastID(state.Events) })
	}
	if saved := stored.checkpoint; saved != nil {
		entry.Match = &saved.Match
		if saved.Settings != nil {
			entry.Settings = *saved.Settings
		}
	}
	entry.Generation = max(state.Settings.Generation, entry.Settings.Generation, cached.generation) + 1
	return entry
}

// Recover makes a working fleet of one stopped node, with all that it has stored.
func Recover(dataDir, name string) error { return cluster.Recover(dataDir, name, new(machine)) }

// Backup returns the committed settings and events, as Restore takes them. Without
// a leader, they are the latest that this node knows of.
func (r *Replica) Backup(ctx context.Context) ([]byte, error) {
	if r.node.Status().Quorum {
		_, _ = r.Settings(ctx) // brings the node's own copy up to date
	}
	var entry registry.Entry
	var err error
	r.locked(func(c *core, _ time.Time) {
		entry.Settings = c.tracker.Settings()
		entry.Events = c.journal.all()
		entry.Settings.Restarts = nil // by the time of a restore they are long done
		if !c.settingsKnown {
			err = fmt.Errorf("no backup was made: %s", settingsUnknown)
		}
	})
	if err != nil {
		return nil, err
	}
	var copied machine
	data, _ := entry.Encode()
	copied.Apply(data)
	return copied.Snapshot()
}

// Restore founds a fleet of one node from a backup. It refuses a directory that holds a node's data.
func Restore(dataDir, name string, backup []byte) error {
	var m machine
	if err := m.Restore(backup); err != nil {
		return err
	}
	entry, _ := salvage(m.State(), files{}).Encode()
	m.Apply(entry)
	snapshot, err := m.Snapshot()
	if err != nil {
		return err
	}
	return cluster.FoundFrom(dataDir, name, snapshot)
}
