package sim

import (
	"cmp"
	"fmt"
	"time"

	"hcd/internal/game"
	"hcd/internal/protocol/literal"
)

const (
	beatEvery  = time.Second
	relayEvery = 5 * time.Second
	usualFPS   = 46
)

// State is what has become of an HC's process.
type State int

// The states. An HC that has crashed or been dropped comes back by Reconnect.
const (
	Running State = iota
	// Frozen keeps its connection and its groups, and says nothing.
	Frozen
	// Crashed has hung up and lost its groups, and the server's roster still lists it.
	Crashed
	// Dropped has also left the roster.
	Dropped
)

// HCTruth is an HC as the games know it.
type HCTruth struct {
	Name  string
	Owner int
	State State
	Units int
}

type hc struct {
	// link and linkOwner belong to the HC's own frame; the rest is under Match.mu.
	link      link
	linkOwner int

	name                string
	pid                 int
	owner, sequence     int
	state               State
	nextBeat, nextRelay time.Duration
	// reported is the mission's time of its last report.
	reported time.Duration
	// relay waits for the server's next frame.
	relay string
}

// Name returns the name of HC i.
func Name(i int) string { return fmt.Sprint("HC-", i+1) }

// HCs returns every HC, in the order of Config.HCs.
func (m *Match) HCs() (hcs []HCTruth) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, h := range m.hcs {
		hcs = append(hcs, HCTruth{h.name, h.owner, h.state, m.world.Units(h.owner, m.now-m.began)})
	}
	return hcs
}

// Set puts HC i in a state, from its next frame on.
func (m *Match) Set(i int, state State) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hcs[i].state = state
	if state >= Crashed {
		m.lose(m.hcs[i])
	}
}

func (m *Match) lose(h *hc) {
	if m.config.Lifelike {
		m.world.handOver(h.owner, game.ServerOwner, h.reported, m.now-m.began)
	}
	m.world.lose(h.owner)
}

// Server stands for the game server in SetFPS.
const Server = -1

// SetFPS sets what HC i, or the Server, reports until it connects again. 0 is the usual fps.
func (m *Match) SetFPS(i, fps int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	owner := game.ServerOwner
	if i != Server {
		owner = m.hcs[i].owner
	}
	m.fps[owner] = fps
}

// Join adds an HC that beats to a bridge, and returns its index. The roster gives its pid, unless that is 0.
// It must not overlap with Step or Run.
func (m *Match) Join(name string, pid int, bridge string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := &hc{link: m.config.link(bridge), name: name, pid: pid}
	m.connect(h)
	m.hcs = append(m.hcs, h)
	return len(m.hcs) - 1
}

// Reconnect starts HC i afresh, empty and with a new owner.
func (m *Match) Reconnect(i int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.connect(m.hcs[i])
}

func (m *Match) connect(h *hc) {
	m.lose(h)
	m.lastOwner++
	h.owner = m.lastOwner
	h.sequence = 0
	h.state = Running
	h.nextBeat = 0
}

func (m *Match) hcFrame(h *hc) {
	var beat string
	m.mu.Lock()
	if h.state >= Crashed || h.linkOwner != h.owner {
		h.link.close()
		h.linkOwner = h.owner
	}
	if h.state == Running && due(&h.nextBeat, m.now, beatEvery) {
		// As in the scripts, a relay is the same report as a beat, by another route.
		h.sequence++
		h.reported = m.now - m.began
		beat = m.report("beat", h.owner, h.sequence)
		if due(&h.nextRelay, m.now, relayEvery) {
			h.relay = m.report("relay", h.owner, h.sequence)
		}
	}
	m.mu.Unlock()
	if beat != "" {
		_, _ = h.link.call(beat)
	}
}

// report returns a game's report as of now.
func (m *Match) report(call string, owner, sequence int) string {
	groups := []any{}
	for g := range m.world.Existing(owner, m.now-m.began) {
		groups = append(groups, []any{g.ID, g.Size})
	}
	return literal.Array(call, m.id, owner, sequence, cmp.Or(m.fps[owner], m.naturalFPS(owner)), groups)
}

// naturalFPS is that of a game that nothing has slowed down on purpose. The server has the players to serve as well.
func (m *Match) naturalFPS(owner int) int {
	if !m.config.Lifelike {
		return usualFPS
	}
	const unitsPerFrame, playersCost, wavering = 12, 5, 4
	fps := usualFPS - m.world.Units(owner, m.now-m.began)/unitsPerFrame + m.random.IntN(wavering)
	if owner == game.ServerOwner {
		fps -= playersCost
	}
	return max(1, fps)
}
