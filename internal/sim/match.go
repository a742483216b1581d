// Package sim plays a made-up match against real nodes: a game server and its
// HCs, each with its own connection to a bridge. It serves the demo, the tests
// and the benchmarks.
package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"hcd/internal/game"
)

// frame is the step in which the games' time moves.
const frame = 100 * time.Millisecond

// Config describes a match.
type Config struct {
	Plan Plan
	// Seed decides the match's id, and how its fps wavers.
	Seed uint64
	// Server is the bridge that the game server calls, and HCs the one that each
	// HC beats to. HC i is named Name(i).
	Server string
	HCs    []string
	// World, if set, is named in the rosters.
	World string
	// Lifelike makes a game's fps fall with its AI, and leaves a lost HC's groups to the server, as the engine does.
	Lifelike bool
	// Dial, if set, opens the connections, and the addresses mean what it makes of them.
	Dial func(address string) (net.Conn, error)
	// Patience is how long a game waits for a reply: 10 s unless set.
	Patience time.Duration
	// Advance, if set, is called by Step to move the nodes' injected clock along.
	Advance func(time.Duration)
	// OnPick, if set, sees every pick, one at a time. It may call the Match's
	// methods, but for Step, Run and Close.
	OnPick func(Pick)
}

// Pick is one pick with its outcome.
type Pick struct {
	Order
	Match string
	Sent  time.Time
	Took  time.Duration
	// Reply is the line that came back. It has Owners or a Fallback, or else Err says why not.
	Reply    string
	Owners   []int
	Fallback string
	Err      error
}

// Match is a running match. A call that fails is lost, and the next one dials
// again. Step, Run and Close must not overlap; the rest is safe at any time.
type Match struct {
	config Config
	server server
	hcs    []*hc

	mu      sync.Mutex
	random  *rand.Rand
	matches int
	id      string
	// now counts from the first match's start, and began is when this one did.
	now, began time.Duration
	lastOwner  int
	// orders is what is left of the plan, and extra what Order has added.
	orders, extra Plan
	world         World
	nextBurial    time.Duration
	// fps goes by owner.
	fps map[int]int
	// people is nil unless the rosters count them.
	people *int
	// facts are added to the rosters.
	facts []any
}

// New prepares a match. Nothing is sent before Step or Run.
func New(config Config) *Match {
	m := &Match{config: config, random: rand.New(rand.NewPCG(config.Seed, 1)), lastOwner: game.ServerOwner, fps: map[int]int{}}
	m.server.link = config.link(config.Server)
	for i, address := range config.HCs {
		m.hcs = append(m.hcs, &hc{link: config.link(address), name: Name(i)})
	}
	m.Restart()
	return m
}

// Restart starts the plan again as a new match, with every HC connected afresh.
func (m *Match) Restart() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.matches++
	m.id = fmt.Sprintf("sim-%d-%d", m.config.Seed, m.matches)
	m.began = m.now
	m.orders = m.config.Plan
	m.extra = nil
	m.world = World{}
	for _, h := range m.hcs {
		m.connect(h)
	}
}

// ID returns the id of the running match.
func (m *Match) ID() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.id
}

// Time returns the mission's time.
func (m *Match) Time() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.now - m.began
}

// Order adds a pick to the next frame.
func (m *Match) Order(kind string, groups ...Group) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.extra = append(m.extra, Order{m.now - m.began, kind, groups})
}

// Follow plays a plan from now on, in the place of what is left of the last.
func (m *Match) Follow(plan Plan) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.orders = slices.Clone(plan)
	for i := range m.orders {
		m.orders[i].At += m.now - m.began
	}
}

// Create makes groups on the HCs that a pick of the caller's own has named.
func (m *Match) Create(owners []int, groups ...Group) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.world.Create(Order{At: m.now - m.began, Groups: groups}, owners)
}

// Step plays d of the match as fast as the nodes answer, one call at a time, so
// that every run makes the same calls in the same order.
func (m *Match) Step(d time.Duration) {
	for ; d > 0; d -= frame {
		if m.config.Advance != nil {
			m.config.Advance(frame)
		}
		m.pass(frame)
		m.serverFrame()
		for _, h := range m.hcs {
			m.hcFrame(h)
		}
	}
}

// Run plays in real time until ctx ends. Each game runs by itself, so a node
// that hangs holds up only its own. For a busier match, see Plan.Compressed.
func (m *Match) Run(ctx context.Context) {
	var games sync.WaitGroup
	defer games.Wait()
	loop := func(play func()) {
		games.Go(func() {
			for frames := time.Tick(frame); ctx.Err() == nil; <-frames {
				play()
			}
		})
	}
	last := time.Now()
	loop(func() {
		now := time.Now()
		m.pass(now.Sub(last))
		last = now
	})
	loop(m.serverFrame)
	for _, h := range m.hcs {
		loop(func() { m.hcFrame(h) })
	}
}

func (m *Match) pass(d time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now += d
	// The dead are kept for a while, since a frozen HC's groups do not die.
	if due(&m.nextBurial, m.now, time.Minute) {
		m.world.Bury(m.now - m.began - 5*time.Minute)
	}
}

// Close hangs up every game.
func (m *Match) Close() {
	m.server.link.close()
	for _, h := range m.hcs {
		h.link.close()
	}
}

// due reports whether a chore's time has come, and if so sets its next.
func due(next *time.Duration, now, every time.Duration) bool {
	if now < *next {
		return false
	}
	*next = now.Truncate(every) + every
	return true
}
