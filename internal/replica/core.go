package replica

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

// tickEvery is how often the core is told that time has passed. The core paces its
// work by counting ticks, so that it does not depend on the match's clock.
const (
	tickEvery      = 250 * time.Millisecond
	ticksPerSecond = int(time.Second / tickEvery)
)

// core decides what one node sends, commits and saves. It has no clock, disk or
// network: it is told what happened, and ready returns the work to do.
type core struct {
	name    string
	tracker *delegation.Tracker
	journal journal
	notes   notes
	nodes   nodeWatch
	// fleet is the cluster as of the last tick.
	fleet cluster.Status
	ticks int
	// idle says that the node is stopping, and has done all that it can.
	stopping, idle bool

	// settingsKnown says that the settings in force come from Raft, a peer or the checkpoint.
	settingsKnown bool
	// A read through Raft checks the cached settings. readsWanted counts the reasons for
	// one, and readsDone is how many of them a result has answered.
	readsWanted, readsDone int
	// inLog is the stamp of the match that Raft held at that result.
	inLog registry.Stamp
	// nextGeneration is set when the log is found rolled back, until it has been raised.
	nextGeneration uint64
	// peersSaved holds the latest settings that each peer has on its disk.
	peersSaved map[string]settingsID

	outbox
	committer
	saver
}

// work is what the core wants done. No part need wait for another, and each may be nil.
type work struct {
	// send goes to every other node. It may be lost, and needs no answer.
	send *message
	// commit goes through Raft. Pass the outcome to committed: until then, no other is asked for.
	commit *proposal
	// save goes to the disk. Pass the outcome to saved: until then, no other is asked for.
	save *files
	// log holds the events to write to the node's log. Each comes once.
	log []registry.Event
}

// newCore returns the core of a node that starts from what it had stored.
func newCore(name string, rules delegation.Config, random *rand.Rand, now time.Time, stored files) *core {
	c := &core{
		name: name, tracker: delegation.NewTracker(rules, name, random, now), journal: loadJournal(stored.events),
		notes: notes{}, nodes: nodeWatch{}, readsWanted: 1, peersSaved: map[string]settingsID{},
		outbox: newOutbox(), committer: newCommitter(), saver: newSaver(),
	}
	c.journal.source = strconv.FormatUint(random.Uint64(), 36)
	if saved := stored.checkpoint; saved != nil {
		if saved.Settings != nil {
			c.adoptSettings(*saved.Settings)
		}
		c.tracker.Restore(now, saved.Match)
		c.tracker.Take(now, saved.agedInputs(now))
		for _, event := range saved.Unsent {
			c.journal.keep(event)
		}
		c.journal.raise(registry.Event{Time: now, Kind: registry.EventNodeUp, Name: name, Text: "node " + name + " started"})
	}
	return c
}

// tick lets time pass. eldest says that this node has run the longest of the live ones.
func (c *core) tick(now time.Time, fleet cluster.Status, eldest bool) {
	if fleet.Quorum && !c.fleet.Quorum {
		c.readsWanted++ // the log may have been replaced meanwhile
	}
	c.fleet = fleet
	c.tracker.Advance(now)
	c.ticks++
	if c.ticks%ticksPerSecond != 0 {
		return
	}
	c.tracker.PruneInputs()
	// Send again what no record covers yet, in case it was lost.
	if !c.tracker.Writing() && c.allow(&c.resends, c.tracker.Uncovered()) {
		c.sentInput = 0
	}
	c.takeEvents()
	for _, event := range c.nodes.review(fleet, eldest, c.journal.lastNodeEvent) {
		event.Time = now
		c.journal.raise(event)
	}
}

// stop makes ready return all that is left to do, without pacing.
func (c *core) stop(now time.Time) {
	c.stopping = true
	c.takeEvents()
	c.journal.raise(registry.Event{Time: now, Kind: registry.EventNodeStopped, Name: c.name, Text: "node " + c.name + " was stopped"})
}

// ready returns the work that is due, and counts it as begun.
func (c *core) ready(now time.Time) work {
	// A restarted writer stamps nothing until it has a roster, or all that Raft has.
	if c.readsDone > 0 && !c.inLog.After(c.tracker.LastRecord(now).Stamp) {
		c.tracker.Resume()
	}
	c.tracker.Advance(now)
	c.takeEvents()
	if last := c.tracker.LastRecord(now); c.recordWanted(last) && c.allow(&c.records, sizeOf(last)) {
		c.makeRecord(now)
	}
	due := work{commit: c.nextCommit(now), save: c.nextSave(now), send: c.nextMessage(now), log: c.journal.unlogged}
	c.journal.unlogged = nil
	c.idle = c.stopping && !c.saving && (!c.committing || !c.fleet.Quorum)
	return due
}

// takeEvents moves the tracker's events to the journal. What they tell of must be in the next record.
func (c *core) takeEvents() {
	for _, event := range c.tracker.TakeEvents() {
		c.journal.raise(event)
		c.recordDue = true
	}
}

// decide answers a pick, or with reserve false a peek.
func (c *core) decide(now time.Time, request delegation.Request, reserve bool) (decision delegation.Decision, err error) {
	switch {
	case !c.settingsKnown:
		return delegation.Decision{Owners: []int{}, Sizes: request.Sizes, Fallback: delegation.FallbackMission, Reason: settingsUnknown}, nil
	case reserve:
		decision, _, err = c.tracker.Pick(now, request)
		return decision, err
	default:
		return c.tracker.Peek(now, request)
	}
}

func (c *core) roster(now time.Time, match string, members []delegation.Member) error {
	err := c.tracker.Roster(now, match, members)
	c.recordDue = c.recordDue || err == nil
	return err
}

const settingsUnknown = "this node cannot tell which drains, weights and mode are in force, so it leaves picks to the mission until it hears from its fleet"

// problems lists what is wrong with the replication on this node.
func (c *core) problems() (problems []string) {
	if !c.settingsKnown {
		problems = append(problems, settingsUnknown)
	}
	return slices.Concat(problems, c.commitProblems(), c.saveProblems())
}

// throttle is a token bucket that fills by ticks. It lets a burst through at once,
// and after that one job each period.
type throttle struct {
	period, burst int
	// busyUntil is the tick at which the bucket is full again.
	busyUntil int
}

// allow reports whether a paced job may run now. A match that is far beyond the
// usual size counts as several jobs, so that it cannot take a whole core.
func (c *core) allow(t *throttle, size int) bool {
	const usualSize = 4000
	if t.busyUntil-c.ticks > (t.burst-1)*t.period && !c.stopping {
		return false
	}
	t.busyUntil = max(t.busyUntil, c.ticks) + t.period
	if size > usualSize {
		t.busyUntil = c.ticks + (t.burst+size/usualSize)*t.period
	}
	return true
}

// sizeOf counts what can make a record large.
func sizeOf(record registry.Match) int {
	size := len(record.Work)
	for _, h := range record.HCs {
		size += len(h.Reservations) + len(h.Report.Groups)/4
	}
	return size
}
