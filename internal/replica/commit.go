package replica

import (
	"fmt"
	"time"

	"hcd/registry"
)

// stuckAfter is how long commits or saves may fail or hang before that is a problem.
const stuckAfter = 5 * ticksPerSecond

// proposal is an entry for Raft, with what the node had cached when it was made.
// Raft's result cannot be older than that cache unless the log was rolled back.
type proposal struct {
	entry     registry.Entry
	settings  registry.Settings
	lastEvent eventID
	doubts    int
}

// committer is the core's state for committing.
type committer struct {
	committing bool
	// committedMatch is the last record of this node's that Raft has taken.
	committedMatch recordID
	// commitFault is why the last commit failed. Commits have been failing since
	// failingSince, although there was a leader, and the next is due at retryAt.
	commitFault           error
	failingSince, retryAt int

	eventCommits, matchCommits throttle
}

// recordID differs between two records if they differ in a way that must last.
type recordID struct {
	epoch    int64
	revision uint64
}

func idOfRecord(record registry.Match) recordID { return recordID{record.Stamp.Epoch, record.Revision} }

// Each commit costs every node several pages of disk. So a match that only changes
// its numbers is committed seldom, and the checkpoints cover the time between.
func newCommitter() committer {
	return committer{
		eventCommits: throttle{period: 2 * ticksPerSecond, burst: 32},
		matchCommits: throttle{period: 15 * ticksPerSecond, burst: 4},
	}
}

// nextCommit returns the entry that is due, or nil.
func (c *core) nextCommit(now time.Time) *proposal {
	if c.committing || c.ticks < c.retryAt || c.stopping && !c.fleet.Quorum {
		return nil
	}
	record := c.tracker.LastRecord(now)
	due := c.doubts > c.checked || c.nextGeneration > 0 ||
		len(c.journal.toCommit()) > 0 && c.allow(&c.eventCommits, sizeOf(record)) ||
		c.matchUncommitted(record) && c.allow(&c.matchCommits, sizeOf(record))
	if !due {
		return nil
	}
	c.committing = true
	p := c.propose(now, nil)
	if record = c.tracker.LastRecord(now); c.matchUncommitted(record) {
		p.entry.Match = &record
	}
	return &p
}

func (c *core) matchUncommitted(record registry.Match) bool {
	return c.tracker.Writing() && record.Stamp.Writer == c.name && idOfRecord(record) != c.committedMatch
}

// propose makes the entry for an operator's change or, with nil, for a read. What
// happened before goes into it too, and so stands before the change among the events.
func (c *core) propose(now time.Time, change *registry.Change) proposal {
	// Events go with the record that shows them, so that the log never has one without the other.
	if c.takeEvents(); c.recordDue && c.tracker.Writing() {
		c.makeRecord(now)
	}
	p := proposal{
		entry:    registry.Entry{Generation: c.nextGeneration, Events: c.journal.toCommit(), Change: change},
		settings: c.tracker.Settings(), lastEvent: c.journal.last(), doubts: c.doubts,
	}
	if record := c.tracker.LastRecord(now); len(p.entry.Events) > 0 && c.matchUncommitted(record) {
		p.entry.Match = &record
	}
	return p
}

// committed answers the commit that ready asked for.
func (c *core) committed(now time.Time, p proposal, result registry.Result, err error) {
	c.committing = false
	if c.commitFault == nil || !c.fleet.Quorum {
		c.failingSince = c.ticks
	}
	if c.commitFault = err; err != nil {
		c.doubts, c.retryAt = c.doubts+1, c.ticks+1 // try until Raft answers
		return
	}
	c.takeResult(now, p, result)
}

// takeResult takes Raft's answer to a proposal.
func (c *core) takeResult(now time.Time, p proposal, result registry.Result) {
	c.journal.acknowledge(p.entry.Events)
	if p.entry.Match != nil {
		c.committedMatch = idOfRecord(*p.entry.Match)
	}
	c.checked, c.inLog = max(c.checked, p.doubts), result.Stamp
	if result.Settings.Generation >= c.nextGeneration {
		c.nextGeneration = 0
	}
	if rolledBack(p, result) && c.nextGeneration == 0 && !c.tracker.Settings().After(laterOf(p.settings, result.Settings)) {
		// A new generation makes every node drop its cache for what the log holds.
		c.nextGeneration = max(p.settings.Generation, p.lastEvent.generation, result.Settings.Generation) + 1
		c.committedMatch = recordID{}
		c.journal.raise(registry.Event{Time: now, Kind: registry.EventRolledBack, Name: c.name, Text: "node " + c.name +
			" knew of changes that the fleet's log lacks, as when an old data folder is put back; they are undone, so check the drains, weights and mode"})
	}
	c.adoptSettings(result.Settings)
	if p.entry.Change != nil || p.entry.Generation > 0 {
		c.next.Settings, c.next.Fresh = &result.Settings, true
	}
}

func laterOf(a, b registry.Settings) registry.Settings {
	if b.After(a) {
		return b
	}
	return a
}

// rolledBack reports whether the log lacks something that the node knew to be committed.
func rolledBack(p proposal, result registry.Result) bool {
	if result.LastEvent == nil {
		return false // a leader of the first version knows no generations
	}
	lostSettings := !result.Settings.After(p.settings) && !sameSettings(result.Settings, p.settings)
	return lostSettings || p.lastEvent.after(eventID{result.Settings.Generation, *result.LastEvent})
}

// applied takes the registry's state after Raft has changed it on this node.
func (c *core) applied(now time.Time, state registry.State) {
	// The log may be replaying old entries, so this alone does not make the settings known.
	c.tracker.AdoptSettings(state.Settings)
	c.tracker.Restore(now, state.Match)
	c.journal.follow(state)
}

func (c *core) commitProblems() []string {
	if c.commitFault == nil || !c.fleet.Quorum || c.ticks-c.failingSince < ticksPerSecond {
		return nil
	}
	return []string{fmt.Sprint("this node cannot commit, although the fleet has a leader: ", c.commitFault)}
}
