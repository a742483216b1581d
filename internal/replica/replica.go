// Package replica keeps one node's copy of the match, the settings and the events
// in step with the other nodes'. The core decides and does no I/O. Replica is the
// thin shell around it: one lock, and one loop that sends, commits and saves.
//
// docs/architecture.md says who may change each datum.
package replica

import (
	"context"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

const (
	// gatherFor is how long after a game's call the loop is woken. A game makes a
	// town's calls in one frame, and they must not share the processor with the
	// encoding and writing that the first of them brings about.
	gatherFor = 10 * time.Millisecond
	// maxWait is how long a start, a stop or an operator's write waits for another node or the disk.
	maxWait = time.Second
)

// Replica is safe for concurrent use.
type Replica struct {
	node    *cluster.Node
	log     *slog.Logger
	now     func() time.Time
	machine machine

	mu    sync.Mutex
	core  *core
	picks map[string]*PickCount
	// gathering says that the loop is about to be woken.
	gathering bool
	// stepped is closed, and replaced, each time the loop has begun the core's work.
	stepped chan struct{}

	wake    chan struct{}
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start opens the node's data and takes it into its fleet. It reads the time of
// the match from now.
func Start(config cluster.Config, rules delegation.Config, now func() time.Time) (*Replica, error) {
	node, err := cluster.Open(config)
	if err != nil {
		return nil, err
	}
	stored, err := readFiles(node.CheckpointPath())
	if err != nil {
		config.Log.Warn("a cache is damaged; going by the rest, and by the log", "error", err)
	}
	r := &Replica{
		node: node, log: config.Log, now: now, wake: make(chan struct{}, 1), stepped: make(chan struct{}),
		core:  newCore(config.Name, rules, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), now(), stored),
		picks: newPickCounts(rules),
	}
	r.ctx, r.stop = context.WithCancel(context.Background())
	err = node.Start(application{&r.machine, r})
	if err == nil {
		// Give the peers a moment to bring news from while this node was down.
		select {
		case <-node.Introduced():
		case <-node.Done():
		case <-time.After(maxWait):
		}
		err = node.Err()
	}
	if err != nil {
		_ = node.Close()
		return nil, err
	}
	r.tick()
	r.running.Go(r.loop)
	if node.Alone() {
		r.await(r.ctx, func(c *core) bool { return c.readsDone > 0 })
	}
	return r, nil
}

// Node returns the cluster's node, for its membership calls.
func (r *Replica) Node() *cluster.Node { return r.node }

// Close commits and saves what it can in a moment, and stops the node.
func (r *Replica) Close() error {
	if r.node.Err() == nil {
		r.updateNow(func(c *core, now time.Time) { c.stop(now) })
		r.await(r.ctx, func(c *core) bool { return c.idle })
	}
	r.stop()
	r.running.Wait()
	return r.node.Close()
}

// locked runs a step on the core. Work that it gives the loop waits for the next tick.
func (r *Replica) locked(step func(c *core, now time.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	step(r.core, r.now())
}

// update runs a step, and has the loop woken soon.
func (r *Replica) update(step func(c *core, now time.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	step(r.core, r.now())
	if !r.gathering {
		r.gathering = true
		time.AfterFunc(gatherFor, r.wakeLoop)
	}
}

// updateNow runs a step, and wakes the loop.
func (r *Replica) updateNow(step func(c *core, now time.Time)) {
	r.locked(step)
	r.wakeLoop()
}

func (r *Replica) wakeLoop() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// await waits until the core is in some state, for maxWait at most.
func (r *Replica) await(ctx context.Context, reached func(*core) bool) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	for done := false; !done && ctx.Err() == nil; {
		var stepped chan struct{}
		r.locked(func(c *core, _ time.Time) {
			done = reached(c)
			stepped = r.stepped
		})
		if !done {
			select {
			case <-stepped:
			case <-ctx.Done():
			}
		}
	}
}

func (r *Replica) tick() {
	fleet := r.node.Status()
	eldest := r.node.Eldest()
	r.locked(func(c *core, now time.Time) { c.tick(now, fleet, eldest) })
}

func (r *Replica) loop() {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for {
		r.step()
		select {
		case <-ticker.C:
			r.tick()
		case <-r.wake:
		case <-r.ctx.Done():
			return
		}
	}
}

// step begins the work that is due. It waits for neither a leader nor the disk.
func (r *Replica) step() {
	var due work
	r.locked(func(c *core, now time.Time) {
		due = c.ready(now)
		r.gathering = false
		close(r.stepped)
		r.stepped = make(chan struct{})
	})
	for _, event := range due.log {
		r.log.Info(event.Text, "event", event.Kind)
	}
	if due.send != nil && !r.node.Alone() {
		r.node.Broadcast(due.send.encode())
	}
	if due.commit != nil {
		r.running.Go(func() {
			result, err := r.apply(r.ctx, due.commit.entry)
			r.updateNow(func(c *core, now time.Time) { c.committed(now, *due.commit, result, err) })
		})
	}
	if due.save != nil {
		// Close does not wait for this, since a disk can hang.
		go func() {
			err := due.save.write(r.node.CheckpointPath())
			r.updateNow(func(c *core, _ time.Time) { c.saved(err) })
		}()
	}
}

// apply puts an entry through Raft.
func (r *Replica) apply(ctx context.Context, entry registry.Entry) (result registry.Result, err error) {
	data, err := entry.Encode()
	if err == nil {
		data, err = r.node.Apply(ctx, data)
	}
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	return result, err
}

// application is the replica as the cluster calls it.
type application struct {
	*machine
	replica *Replica
}

func (a application) Apply(entry []byte) []byte {
	defer a.tellCore()
	return a.machine.Apply(entry)
}

func (a application) Restore(snapshot []byte) error {
	defer a.tellCore()
	return a.machine.Restore(snapshot)
}

func (a application) tellCore() {
	state := a.State()
	a.replica.updateNow(func(c *core, now time.Time) { c.applied(now, state) })
}

func (a application) Greeting() []byte {
	var m *message
	a.replica.locked(func(c *core, now time.Time) { m = c.greeting(now) })
	return m.encode()
}

func (a application) Hear(data []byte) {
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		a.replica.log.Debug("cannot read another node's message", "error", err)
		return
	}
	a.replica.locked(func(c *core, now time.Time) { c.hear(now, m) })
	// An operator waits for these. The rest can wait for the next tick.
	if m.Settings != nil || m.Saved != nil {
		a.replica.wakeLoop()
	}
}

func (a application) NodeChanged(name string, alive bool) {
	if !alive {
		a.replica.update(func(c *core, now time.Time) { c.nodeLost(now, name) })
	}
}
