package sim

import (
	"fmt"
	"slices"
	"time"

	"hcd/internal/game"
	"hcd/internal/protocol/literal"
)

const (
	rosterEvery = 2 * time.Second
)

// server belongs to the game server's own frame.
type server struct {
	link link
	// roster is the last one that a node took.
	roster                string
	sequence              int
	nextRoster, nextRelay time.Duration
}

func (m *Match) serverFrame() {
	s := &m.server
	m.mu.Lock()
	match := m.id
	roster := m.roster()
	relays := m.dueRelays()
	orders := m.dueOrders()
	rosterDue := due(&s.nextRoster, m.now, rosterEvery)
	m.mu.Unlock()

	if rosterDue || roster != s.roster {
		s.roster = ""
		if _, err := s.link.call(roster); err == nil {
			s.roster = roster
		}
	}
	for _, relay := range relays {
		_, _ = s.link.call(relay)
	}
	for _, order := range orders {
		pick := s.pick(match, order)
		m.create(pick)
		if m.config.OnPick != nil {
			m.config.OnPick(pick)
		}
	}
}

func (m *Match) roster() string {
	var members []any
	facts := slices.Clone(m.facts)
	for _, h := range m.hcs {
		switch {
		case h.state == Dropped:
		case h.pid == 0:
			members = append(members, []any{h.owner, h.name, true})
		default:
			members = append(members, []any{h.owner, h.name, true, "CIV", true, h.pid})
		}
	}
	if m.config.World != "" {
		facts = append(facts, []any{"world", m.config.World})
	}
	if m.people != nil {
		facts = append(facts, []any{"players", *m.people})
	}
	if facts == nil {
		return literal.Array("roster", m.id, members)
	}
	return literal.Array("roster", m.id, members, facts)
}

// SetPeople sets how many people the rosters count.
func (m *Match) SetPeople(people int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.people = &people
}

// SetFacts sets further facts of the rosters, such as ["placing", ["town"]].
func (m *Match) SetFacts(facts ...any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.facts = facts
}

// End tells the node that the match is over. It must not overlap with Step or Run.
func (m *Match) End(result string) error {
	_, err := m.server.link.call(literal.Array("end", m.ID(), result))
	return err
}

func (m *Match) dueRelays() (relays []string) {
	for _, h := range m.hcs {
		if h.state == Running && h.relay != "" {
			relays = append(relays, h.relay)
		}
		h.relay = ""
	}
	if due(&m.server.nextRelay, m.now, relayEvery) {
		m.server.sequence++
		relays = append(relays, m.report("relay", game.ServerOwner, m.server.sequence))
	}
	return relays
}

func (m *Match) dueOrders() (orders Plan) {
	orders = m.extra
	m.extra = nil
	for len(m.orders) > 0 && m.orders[0].At <= m.now-m.began {
		orders = append(orders, m.orders[0])
		m.orders = m.orders[1:]
	}
	return orders
}

func (s *server) pick(match string, order Order) Pick {
	request := literal.Array("pick", match, order.Kind, "sim", order.Sizes())
	pick := Pick{Order: order, Match: match, Sent: time.Now()}
	pick.Reply, pick.Err = s.link.call(request)
	pick.Took = time.Since(pick.Sent)
	if pick.Err != nil {
		return pick
	}
	if reply, _ := literal.Parse(pick.Reply); len(reply) >= 2 && reply[0] != "error" {
		pick.Fallback, _ = reply[1].(string)
		owners, _ := reply[1].([]any)
		for _, value := range owners {
			owner, _ := value.(float64)
			pick.Owners = append(pick.Owners, int(owner))
		}
	}
	if pick.Fallback == "" && len(pick.Owners) != len(order.Groups) {
		pick.Owners = nil
		pick.Err = fmt.Errorf("%s got %s", request, pick.Reply)
	}
	return pick
}

// create makes a pick's groups: on the server if it named no HC.
func (m *Match) create(pick Pick) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if pick.Match != m.id {
		return
	}
	owners := pick.Owners
	if owners == nil {
		owners = slices.Repeat([]int{game.ServerOwner}, len(pick.Groups))
	}
	m.world.Create(pick.Order, owners)
}
