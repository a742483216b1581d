package replica

import (
	"errors"
	"fmt"
	"time"

	"hcd/registry"
)

// proposal is an entry for Raft, with what the node had cached when it was made.
// Raft's result cannot be older than that cache unless the log was rolled back.
type proposal struct {
	entry       registry.Entry
	settings    registry.Settings
	lastEvent   eventID
	readsWanted int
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
	due := c.readsWanted > c.readsDone || c.nextGeneration > 0 ||
		len(c.journal.toCommit()) > 0 && c.allow(&c.eventCommits, sizeOf(record)) ||
		c.matchUncommitted(record) && c.allow(&c.matchCommits, sizeOf(record))
	if !due {
		return nil
	}
	c.committing = true
	p := c.propose(now, registry.Entry{Generation: c.nextGeneration}, true)
	return &p
}

func (c *core) matchUncommitted(record registry.Match) bool {
	return c.tracker.Writing() && record.Stamp.Writer == c.name && idOfRecord(record) != c.committedMatch
}

// propose adds to an entry the events that Raft lacks, which so stand before an
// operator's change. It adds the record too, if there are events or withMatch is set.
func (c *core) propose(now time.Time, entry registry.Entry, withMatch bool) proposal {
	// Events go with the record that shows them, so that the log never has one without the other.
	c.takeEvents()
	if c.recordDue && c.tracker.Writing() {
		c.makeRecord(now)
	}
	entry.Events = c.journal.toCommit()
	if record := c.tracker.LastRecord(now); (withMatch || len(entry.Events) > 0) && c.matchUncommitted(record) {
		entry.Match = &record
	}
	return proposal{entry, c.tracker.Settings(), c.journal.last(), c.readsWanted}
}

// committed answers the commit that ready asked for.
func (c *core) committed(now time.Time, p proposal, result registry.Result, err error) {
	c.committing = false
	if c.commitFault == nil || !c.fleet.Quorum {
		c.failingSince = c.ticks
	}
	if err == nil && result.Refusal != "" {
		err = errors.New(result.Refusal)
	}
	c.commitFault = err
	if err != nil {
		c.readsWanted++
		c.retryAt = c.ticks + 1 // try until Raft answers
		return
	}
	c.takeResult(now, p, result)
}

// takeResult takes Raft's answer to a proposal.
func (c *core) takeResult(now time.Time, p proposal, result registry.Result) {
	c.commitFault = nil
	c.journal.acknowledged.add(p.entry.Events)
	if p.entry.Match != nil {
		c.committedMatch = idOfRecord(*p.entry.Match)
	}
	c.readsDone = max(c.readsDone, p.readsWanted)
	c.inLog = result.Stamp
	if result.Settings.Generation >= c.nextGeneration {
		c.nextGeneration = 0
	}
	highest := max(p.settings.Generation, p.lastEvent.generation, result.Settings.Generation)
	if rolledBack(p, result) && c.nextGeneration == 0 && c.tracker.Settings().Generation <= highest {
		// A new generation makes every node drop its cache for what the log holds.
		c.nextGeneration = highest + 1
		c.committedMatch = recordID{}
		c.journal.raise(registry.Event{Time: now, Kind: registry.EventRolledBack, Name: c.name, Text: "node " + c.name +
			" knew of changes that the fleet's log lacks, as when an old data folder is put back; they are undone, so check the drains, weights and mode"})
	}
	c.adoptSettings(result.Settings)
	if p.entry.Change != nil || p.entry.Generation > 0 {
		c.next.Settings = &result.Settings
		c.next.Fresh = true
	}
}

// rolledBack reports whether the log lacks something that the node knew to be committed.
func rolledBack(p proposal, result registry.Result) bool {
	lostSettings := !result.Settings.After(p.settings) && !sameSettings(result.Settings, p.settings)
	return lostSettings || p.lastEvent.after(eventID{result.Settings.Generation, result.LastEvent})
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
