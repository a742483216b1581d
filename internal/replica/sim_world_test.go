//go:build !race

package replica

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

const (
	simStep     = 50 * time.Millisecond
	maxLatency  = 400 * time.Millisecond
	simSuspect  = 2 * time.Second
	simSilent   = 4 * time.Second
	simLapse    = 7 * time.Second
	callTimeout = time.Second
)

// world is a fleet in one process, with no real clock, disk or network. Raft is one
// log, which takes an entry from a node that reaches a majority, and which each node
// applies at its own pace. All chance comes from the seed.
type world struct {
	random  *rand.Rand
	elapsed time.Duration
	pending []timer
	nodes   []*simNode
	// calm stops the faults and the game's changes. With lossy, messages are still lost, and picks are made.
	calm, lossy bool

	// encodes puts messages and files through JSON, which takes most of the time.
	encodes bool

	// log holds the state after each entry, and head has the last.
	log  []registry.State
	head *machine

	game
	oracle
	trace hash.Hash64
}

type timer struct {
	at  time.Duration
	run func()
}

type simNode struct {
	name string
	// core is nil while the node is down.
	core    *core
	started time.Duration
	// skew is how far its time of day is off, and side its side of a partition.
	skew time.Duration
	side int

	// applied counts the states of the log that it has been told.
	applied int

	disk     files
	oldDisks []files
	// diskStuckUntil delays its saves.
	diskStuckUntil time.Duration
}

// recoded returns a value as another node, or a later run, reads it.
func recoded[T any](w *world, value *T) *T {
	if !w.encodes {
		return value
	}
	data, read := seal(value), new(T)
	if w.trace.Write(data); !unseal(data, read) {
		w.fail("cannot read %s", data)
	}
	return read
}

func newWorld(seed uint64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), head: new(machine), log: []registry.State{{}}, encodes: seed%16 == 0, trace: fnv.New64a(), oracle: newOracle()}
	skewed := w.chance(50)
	for i := range 3 + w.random.IntN(3) {
		if w.nodes = append(w.nodes, &simNode{name: fmt.Sprint("n", i)}); skewed {
			w.nodes[i].skew = w.upTo(2*time.Hour) - time.Hour
		}
	}
	for _, n := range w.nodes {
		w.start(n)
	}
	w.newMatch()
	return w
}

func (w *world) chance(percent int) bool            { return w.random.IntN(100) < percent }
func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.random.Int64N(int64(d))) }
func (w *world) anyNode() *simNode                  { return w.nodes[w.random.IntN(len(w.nodes))] }
func (w *world) now(n *simNode) time.Time           { return epoch.Add(w.elapsed + n.skew) }

func (w *world) after(d time.Duration, run func()) {
	w.pending = append(w.pending, timer{w.elapsed + d, run})
}

// later runs a step on a node, unless it has been down meanwhile.
func (w *world) later(d time.Duration, n *simNode, step func()) {
	run := n.core
	w.after(d, func() {
		if run != nil && n.core == run {
			step()
		}
	})
}

func (w *world) reaches(a, b *simNode) bool {
	return a.core != nil && b.core != nil && a.side == b.side
}

func (w *world) hasQuorum(n *simNode) bool {
	reached := 0
	for _, other := range w.nodes {
		if w.reaches(n, other) {
			reached++
		}
	}
	return 2*reached > len(w.nodes)
}

func (w *world) status(n *simNode) (status cluster.Status, eldest bool) {
	status, eldest = cluster.Status{Node: n.name, Quorum: w.hasQuorum(n)}, true
	for _, other := range w.nodes {
		member := cluster.Member{Name: other.name, State: cluster.StateFailed}
		if w.reaches(n, other) {
			member.State = cluster.StateAlive
			eldest = eldest && (other.started > n.started || other.started == n.started && other.name >= n.name)
		}
		status.Nodes = append(status.Nodes, member)
	}
	return status, eldest
}

func (w *world) start(n *simNode) {
	rules := delegation.DefaultConfig()
	rules.SuspectAfter, rules.SilentAfter, rules.LapseAfter, rules.MatchGuard = simSuspect, simSilent, simLapse, time.Second
	n.core = newCore(n.name, rules, rand.New(rand.NewPCG(w.random.Uint64(), 0)), w.now(n), n.disk)
	n.started, n.applied = w.elapsed, 0
	for _, other := range w.nodes {
		if other != n {
			w.greet(n, other)
		}
	}
}

func (w *world) greet(a, b *simNode) {
	if w.reaches(a, b) {
		w.send(a, a.core.greeting(w.now(a)), b)
		w.send(b, b.core.greeting(w.now(b)), a)
	}
}

// send drops, doubles and reorders.
func (w *world) send(from *simNode, m *message, to ...*simNode) {
	received := recoded(w, m)
	w.checkRecord(received.Match)
	for _, n := range to {
		copies, latency := 1, simStep
		if !w.calm || w.lossy {
			copies, latency = []int{0, 1, 1, 1, 1, 2}[w.random.IntN(6)], maxLatency
		}
		for ; copies > 0 && n != from && w.reaches(from, n); copies-- {
			w.later(w.upTo(latency), n, func() { n.core.hear(w.now(n), *received) })
		}
	}
}

// apply is Raft. A call that fails may have taken effect all the same.
func (w *world) apply(n *simNode, entry registry.Entry, done func(registry.Result, error)) {
	w.checkRecord(entry.Match)
	if entry.Settings.After(registry.Settings{}) {
		w.fail("%s sends its cached settings to the log", n.name)
	}
	w.later(w.upTo(maxLatency/2), n, func() {
		var result registry.Result
		err := errors.New("no quorum")
		if w.hasQuorum(n) {
			data, _ := entry.Encode()
			err = json.Unmarshal(w.head.Apply(data), &result)
			if w.log = append(w.log, w.head.State()); !w.calm && w.chance(10) {
				err = errors.New("the leader did not answer")
			}
		}
		delay := w.upTo(maxLatency / 2)
		if err != nil {
			delay = callTimeout
		}
		w.later(delay, n, func() { done(result, err) })
	})
}

// follow lets a node apply some of the log.
func (w *world) follow(n *simNode) {
	for ; n.applied < len(w.log) && w.hasQuorum(n) && (w.calm || w.chance(90)); n.applied++ {
		n.core.applied(w.now(n), w.log[n.applied])
	}
}

func (w *world) save(n *simNode, job *files) {
	next := n.disk
	if job.replaceEvents {
		next.events = nil
	}
	if next.events = append(slices.Clip(next.events), job.events...); job.checkpoint != nil {
		w.checkRecord(&job.checkpoint.Match)
		next.checkpoint = recoded(w, job.checkpoint)
	}
	w.later(max(n.diskStuckUntil-w.elapsed, w.upTo(2*simStep)), n, func() {
		if !w.calm && w.chance(3) {
			n.core.saved(errEventsFile)
			return
		}
		n.oldDisks, n.disk = append(n.oldDisks, n.disk), next
		n.core.saved(nil)
	})
}

// run lets time pass.
func (w *world) run(d time.Duration) {
	for end := w.elapsed + d; w.elapsed < end && w.failure == ""; w.elapsed += simStep {
		due := w.pending
		w.pending = nil
		for _, timer := range due {
			if timer.at <= w.elapsed {
				timer.run()
			} else {
				w.pending = append(w.pending, timer)
			}
		}
		w.play()
		if !w.calm && w.chance(4) {
			w.breakSomething()
		}
		if w.chance(2) {
			w.greet(w.anyNode(), w.anyNode())
		}
		for _, n := range w.nodes {
			if n.core != nil {
				w.step(n)
			}
		}
	}
}

func (w *world) step(n *simNode) {
	if w.elapsed%tickEvery == 0 {
		status, eldest := w.status(n)
		for _, was := range n.core.fleet.Nodes {
			if was.State == cluster.StateAlive && !slices.Contains(status.Nodes, was) {
				n.core.nodeLost(w.now(n), was.Name)
			}
		}
		n.core.tick(w.now(n), status, eldest)
		w.follow(n)
		w.checkView(n)
	}
	due := n.core.ready(w.now(n))
	if due.send != nil {
		w.send(n, due.send, w.nodes...)
	}
	if due.commit != nil {
		w.apply(n, due.commit.entry, func(result registry.Result, err error) { n.core.committed(w.now(n), *due.commit, result, err) })
	}
	if due.save != nil {
		w.save(n, due.save)
	}
	w.checkPromises(n)
}

func (w *world) breakSomething() {
	switch n, luck := w.anyNode(), w.random.IntN(100); {
	case luck < 8 && n.core != nil:
		n.core.stop(w.now(n))
		w.later(w.upTo(maxWait), n, func() { w.crash(n, 2) })
	case luck < 45:
		w.crash(n, w.random.IntN(4))
	case luck < 52:
		for _, n := range w.nodes {
			w.crash(n, w.random.IntN(8))
		}
	case luck < 70:
		for _, n := range w.nodes {
			n.side = w.random.IntN(2)
		}
	case luck < 88:
		w.heal()
	case luck < 96:
		n.diskStuckUntil = w.elapsed + w.upTo(4*time.Second)
	case luck < 98:
		w.replaceLog(w.log[:1+w.random.IntN(len(w.log))])
	default:
		w.recoverFrom(n)
	}
}

// crash kills a node. It starts again from old files (0), from none (1), or else from its own.
func (w *world) crash(n *simNode, from int) {
	if n.core == nil {
		return
	}
	n.core = nil
	if from <= 1 {
		w.forgetNode(n)
		if n.disk = (files{}); from == 0 && len(n.oldDisks) > 0 {
			n.disk = n.oldDisks[w.random.IntN(len(n.oldDisks))]
		}
	} else {
		w.expectEventsOn(n.disk)
	}
	w.after(w.upTo(3*time.Second), func() { w.start(n) })
}

func (w *world) heal() {
	for _, n := range w.nodes {
		n.side = 0
	}
}

// recoverFrom is `hcd recover`: the log begins anew from what one node holds.
func (w *world) recoverFrom(n *simNode) {
	m := machineWith(w.log[max(0, n.applied-1)])
	entry, _ := salvage(m.State(), n.disk).Encode()
	m.Apply(entry)
	w.replaceLog([]registry.State{m.State()})
}

func machineWith(state registry.State) *machine {
	snapshot, _ := json.Marshal(map[string]any{"format": 2, "data": state})
	m := new(machine)
	_ = m.Restore(snapshot)
	return m
}

// replaceLog stops every node, and gives the fleet another log, as a repair by hand does.
func (w *world) replaceLog(log []registry.State) {
	for _, n := range w.nodes {
		w.crash(n, 2)
		n.applied = 0
	}
	w.highestGeneration = max(w.highestGeneration, w.head.State().Settings.Generation)
	w.log, w.head = slices.Clone(log), machineWith(log[len(log)-1])
	w.forgetLog()
}
