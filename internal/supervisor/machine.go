// Package supervisor decides when to start and when to end the game server and its HCs.
// It does no I/O and is handed the time; package host carries its decisions out.
//
// The server's policy is in server.go, with sequence.go for the steps of a restart, signs.go for
// its signs of life and plan.go for planned restarts. An HC's is in hc.go and present.go.
package supervisor

import (
	"cmp"
	"slices"
	"time"

	"hcd/registry"
)

// longestStep is the most that one step counts for, so that a host which was asleep finds nothing overdue.
const longestStep = 10 * time.Second

// Memory is what a Machine needs to go on after a restart. Store it before carrying out a step's actions.
type Memory struct {
	// LastStart is that of an HC.
	LastStart time.Time          `json:"last_start,omitzero"`
	HCs       map[string]*Record `json:"hcs"`
	Server    *ServerRecord      `json:"server,omitempty"`
	// MaintenanceUntil is obeyed while the node does not answer.
	MaintenanceUntil time.Time `json:"maintenance_until,omitzero"`
}

// Machine looks after one host's games. It is not safe for concurrent use.
type Machine struct {
	// DryRun makes it say what it would do, and return no action but Scan.
	DryRun bool

	config Config
	memory Memory
	// server is nil unless it is supervised on this host.
	server *server
	hcs    []*hc

	// clock is the time that counts against HCs. See advance.
	clock      time.Duration
	lastRoster time.Time

	// These belong to the step in hand.
	now     time.Time
	elapsed time.Duration
	facts   Facts
	actions []Action
	events  []registry.Event
}

// New returns a machine that goes on from memory, which may be empty. The config must be valid.
func New(config Config, memory Memory, now time.Time) *Machine {
	m := &Machine{config: config, now: now}
	m.memory = Memory{LastStart: earlier(memory.LastStart, now), MaintenanceUntil: memory.MaintenanceUntil, HCs: map[string]*Record{}}
	for _, target := range config.Targets() {
		if target.IsServer() {
			m.memory.Server = cmp.Or(memory.Server, new(ServerRecord))
			m.server = newServer(config, target, m.memory.Server, now)
			continue
		}
		record := cmp.Or(memory.HCs[target.Name], new(Record))
		m.memory.HCs[target.Name] = record
		m.hcs = append(m.hcs, newHC(config, target, record, now))
	}
	return m
}

// Memory returns what to store. It is good until the next step.
func (m *Machine) Memory() Memory { return m.memory }

// Step takes what the node knows, and what the host knows of each target by its name. It returns
// what to do and what has happened. Call it about once a second.
func (m *Machine) Step(now time.Time, facts Facts, local map[string]Local) ([]Action, []registry.Event) {
	m.elapsed = min(max(0, now.Sub(m.now)), longestStep)
	m.now = now
	m.actions = nil
	m.events = nil
	m.takeFacts(facts)
	if m.server != nil {
		m.server.local = local[ServerName]
		m.server.toldRound = m.server.Round
		m.reviewServer(m.server)
		m.facts.Server = m.serverStatus()
	}
	m.followServer()
	m.advance()

	var wanted []*hc
	for _, h := range m.hcs {
		h.local = local[h.Name]
		if m.reviewHC(h) {
			wanted = append(wanted, h)
		}
	}
	// Longest wait first, so that an HC which keeps crashing cannot take every turn.
	slices.SortStableFunc(wanted, func(a, b *hc) int { return a.StartedAt.Compare(b.StartedAt) })
	for _, h := range wanted {
		m.startHC(h)
	}
	return m.actions, m.events
}

func (m *Machine) takeFacts(facts Facts) {
	m.facts = facts
	if facts.Away {
		m.facts.Maintenance = m.now.Before(m.memory.MaintenanceUntil)
	} else {
		m.memory.MaintenanceUntil = facts.MaintenanceUntil
	}
}

// followServer lets a supervised server, on whichever host, say when HCs may be started and ended.
func (m *Machine) followServer() {
	switch server := m.facts.Server; {
	case server == nil || m.facts.Away || m.facts.Maintenance:
	case !server.Ready:
		m.facts.Hold = "the game server is not ready for HCs"
	case server.sendsNoRosters():
		m.facts.Hold = ""
	}
}

// Hold says why the latest step could start no HC and judge none, or "".
func (m *Machine) Hold() string { return m.facts.Hold }

func (m *Machine) held() bool { return m.facts.Hold != "" }

// unscripted reports whether HCs can be judged only by their processes.
func (m *Machine) unscripted() bool {
	return m.facts.Blind || m.facts.Server.sendsNoRosters()
}

// advance runs the clock from one roster to the next, so that only time in which
// the server is known to have worked counts against an HC. One gap counts for no more
// than half of KillAfter, so one late roster never ends an HC.
func (m *Machine) advance() {
	if m.held() {
		m.lastRoster = time.Time{}
		return
	}
	if m.unscripted() {
		m.clock += m.elapsed
		return
	}
	roster := m.now.Add(-m.facts.RosterAge)
	if gap := roster.Sub(m.lastRoster); gap > 0 {
		if gap < m.config.RosterWithin {
			m.clock += min(gap, m.config.KillAfter/2)
		}
		m.lastRoster = roster
	}
}

// mark returns the present on the clock, which lags by the age of the last roster.
func (m *Machine) mark() time.Duration {
	if m.held() || m.unscripted() {
		return m.clock
	}
	return m.clock + m.facts.RosterAge
}

// raise takes an event whose text goes on from the game's name.
func (m *Machine) raise(g *instance, event registry.Event) {
	event.Time = m.now
	event.Match = m.facts.Match
	event.Name = g.Name
	event.Text = g.String() + " " + event.Text
	m.events = append(m.events, event)
}

// Report returns the state after the latest step.
func (m *Machine) Report() Report {
	report := Report{Server: m.serverStatus(), RosterWithin: m.config.RosterWithin, DryRun: m.DryRun}
	for _, h := range m.hcs {
		report.HCs = append(report.HCs, m.hcStatus(h))
		if h.Restart.Done && h.Restart.ID == h.health.Restart.ID {
			report.Outcomes = append(report.Outcomes, Outcome{Request: h.Restart.ID, Name: h.Name, Failure: h.Restart.Failure})
		}
	}
	return report
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
