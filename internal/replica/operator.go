package replica

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

// Status is the match and the fleet as this node sees them.
type Status struct {
	delegation.View
	cluster.Status
	// Settings also covers names that no connected HC bears.
	Settings registry.Settings `json:"settings"`
}

// Status answers from memory.
func (r *Replica) Status() Status {
	status := Status{Status: r.node.Status()}
	r.locked(func(c *core, now time.Time) {
		status.View = c.tracker.View(now)
		status.Settings = c.tracker.Settings()
		status.Problems = append(status.Problems, c.problems()...)
	})
	return status
}

// KnowsSettings reports whether this node can tell which drains and maintenance are in force.
func (r *Replica) KnowsSettings() (known bool) {
	r.locked(func(c *core, _ time.Time) { known = c.settingsKnown })
	return known
}

// Groups lists who owns what.
func (r *Replica) Groups() []delegation.Group {
	var list func() []delegation.Group
	r.locked(func(c *core, now time.Time) { list = c.tracker.GroupsLater(now) })
	return list()
}

// SetRules replaces the times, thresholds and limits of picks on this node. They must be valid.
func (r *Replica) SetRules(rules delegation.Config) {
	r.update(func(c *core, _ time.Time) { c.tracker.SetConfig(rules) })
}

// Refusal is an error for a change that is wrong in itself, so that trying again cannot help.
type Refusal struct{ error }

// Change carries out an operator's write. It returns once Raft has committed it,
// and every node that is up has it in force and on disk, or after maxWait.
// Without force, it does not take the last HC that works.
func (r *Replica) Change(ctx context.Context, change registry.Change, force bool) (registry.Settings, error) {
	if err := change.Validate(); err != nil {
		return registry.Settings{}, Refusal{err}
	}
	change.ID = rand.Text()
	change.Time = r.now()
	if !force {
		r.locked(func(c *core, now time.Time) { change.Keep = c.tracker.Workers(now) })
	}
	settings, err := r.commit(ctx, &change)
	if err == nil {
		nodes := r.node.Status().Nodes
		r.await(ctx, func(c *core) bool {
			nodes = slices.DeleteFunc(nodes, func(node cluster.Member) bool { return r.node.Refusing(node.Name) })
			return c.savedEverywhere(settings, nodes)
		})
	}
	return settings, err
}

// Settings reads the operators' settings through the log, so they are current.
func (r *Replica) Settings(ctx context.Context) (registry.Settings, error) {
	return r.commit(ctx, nil)
}

// commit puts a change or a read through Raft, and returns the settings as they stand after it.
func (r *Replica) commit(ctx context.Context, change *registry.Change) (registry.Settings, error) {
	var p proposal
	r.locked(func(c *core, now time.Time) { p = c.propose(now, registry.Entry{Change: change}, false) })
	result, err := r.apply(ctx, p.entry)
	if err != nil {
		return result.Settings, err
	}
	r.updateNow(func(c *core, now time.Time) { c.takeResult(now, p, result) })
	if result.Refusal != "" {
		return result.Settings, Refusal{errors.New(result.Refusal)}
	}
	return result.Settings, nil
}
