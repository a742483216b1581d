// Package replica runs one node's share of the match. Games' calls change the
// tracker in memory and return; loops then tell the other nodes, commit what
// must last, and keep a checkpoint for a restart that finds no quorum.
package replica

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

// tickEvery is how late a state that only time brings about may be announced.
const tickEvery = 250 * time.Millisecond

// gatherFor is how long after a change the loops are woken. A game makes a
// town's calls in one frame, and they must not share the processor with the
// encoding and writing that the first of them brings about.
const gatherFor = 10 * time.Millisecond

// Replica is safe for concurrent use.
type Replica struct {
	node     *cluster.Node
	name     string
	log      *slog.Logger
	now      func() time.Time
	registry registry.Registry

	mu      sync.Mutex
	tracker *delegation.Tracker
	// outbox holds what this node has heard and the others have not.
	outbox message
	// rosters counts those taken. The record goes out after each, and repairs any loss.
	rosters uint64
	journal journal
	// untold holds the latest events about nodes that were left to an elder one to raise.
	untold []registry.Event
	// noticed is the progress that the loops were last woken for.
	noticed progress
	// gathering says that the loops are about to be woken.
	gathering bool
	// saveFault is why the checkpoint could not be written.
	saveFault error

	// saving is held while the checkpoint is written, and saved is what that holds.
	saving sync.Mutex
	saved  savedVersion

	forward, publish, commit, save throttle
	ctx                            context.Context
	stop                           context.CancelFunc
	loops                          sync.WaitGroup
}

// Start opens the node's data and takes it into its fleet. It reads the time of
// the match from now.
func Start(node cluster.Config, rules delegation.Config, now func() time.Time) (*Replica, error) {
	opened, err := cluster.Open(node)
	if err != nil {
		return nil, err
	}
	f := &Replica{
		node: opened, name: node.Name, log: node.Log, now: now, journal: newJournal(),
		tracker: delegation.NewTracker(rules, node.Name, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), now()),
		forward: newThrottle(10*time.Millisecond, 16),
		publish: newThrottle(500*time.Millisecond, 8),
		commit:  newThrottle(500*time.Millisecond, 8),
		save:    newThrottle(time.Second, 8),
	}
	f.ctx, f.stop = context.WithCancel(context.Background())
	f.loadCheckpoint()
	if err := opened.Start(application{f}); err != nil {
		_ = opened.Close()
		return nil, err
	}
	f.catchUp()
	if err := opened.Err(); err != nil {
		_ = opened.Close()
		return nil, err
	}
	f.loops.Go(f.tickLoop)
	f.loops.Go(f.forwardLoop)
	f.loops.Go(f.publishLoop)
	f.loops.Go(f.commitLoop)
	f.loops.Go(f.saveLoop)
	return f, nil
}

// catchUp gives the peers and the log a moment to bring news from while this
// node was down. Without them it goes on from its checkpoint.
func (f *Replica) catchUp() {
	ctx, cancel := context.WithTimeout(f.ctx, time.Second)
	defer cancel()
	select {
	case <-f.node.Introduced():
	case <-f.node.Done():
		return
	case <-ctx.Done():
	}
	if f.node.Alone() {
		_, _ = f.apply(ctx, registry.Entry{})
	}
	f.change(func(time.Time) { f.tracker.Resume() })
}

// Node returns the cluster's node, for its membership calls.
func (f *Replica) Node() *cluster.Node { return f.node }

// Close stores what it can, and stops the node.
func (f *Replica) Close() error {
	f.stop()
	f.loops.Wait()
	f.saved = savedVersion{} // so that the match's clock is stored too
	f.saveCheckpoint()
	return f.node.Close()
}

// change runs a step on the tracker, and has the loops woken if it gave them work.
func (f *Replica) change(step func(now time.Time)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	step(f.now())
	for _, event := range f.tracker.TakeEvents() {
		f.raise(event)
	}
	if !f.gathering && (!f.outbox.empty() || f.progress() != f.noticed) {
		f.gathering = true
		time.AfterFunc(gatherFor, f.wakeLoops)
	}
}

func (f *Replica) wakeLoops() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.gathering = false
	if !f.outbox.empty() {
		f.forward.wake()
	}
	if current := f.progress(); current != f.noticed {
		f.noticed = current
		f.publish.wake()
		f.commit.wake()
		f.save.wake()
	}
}

func (f *Replica) raise(event registry.Event) {
	f.journal.add(event)
	f.log.Info(event.Text, "event", event.Kind)
}

// progress differs whenever there is something new to send or store.
type progress struct {
	savedVersion
	rosters uint64
}

// savedVersion differs whenever there is something new to store.
type savedVersion struct{ revision, settings, events uint64 }

func (f *Replica) progress() progress {
	return progress{savedVersion{f.tracker.Revision(), f.tracker.Settings().Version, f.journal.count}, f.rosters}
}

func (f *Replica) tickLoop() {
	for f.pause(tickEvery) {
		f.change(f.tracker.Advance)
	}
}

// pause waits for d, and reports whether the fleet is still running.
func (f *Replica) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-f.ctx.Done():
		return false
	}
}

// throttle paces a loop: it runs at once after a quiet spell, and no more than
// once a period under a steady stream of changes.
type throttle struct {
	due  chan struct{}
	pace *rate.Limiter
}

func newThrottle(period time.Duration, burst int) throttle {
	return throttle{make(chan struct{}, 1), rate.NewLimiter(rate.Every(period), burst)}
}

func (c throttle) wake() {
	select {
	case c.due <- struct{}{}:
	default:
	}
}

// next waits until the throttle is due, and reports whether ctx is still live.
func (c throttle) next(ctx context.Context) bool {
	if c.pace.Wait(ctx) != nil {
		return false
	}
	select {
	case <-c.due:
		return true
	case <-ctx.Done():
		return false
	}
}
