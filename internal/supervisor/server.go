package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hcd/registry"
)

// ServerRecord is what is remembered of the game server.
type ServerRecord struct {
	Life
	serverMemory
}

type serverMemory struct {
	// Step is never ServerHeld. It is empty until the server has been found or started.
	Step     ServerState `json:"step,omitempty"`
	Deadline time.Time   `json:"deadline,omitzero"`
	Round    int         `json:"round"`
	// ReadyAt is when HCs may be started.
	ReadyAt    time.Time `json:"ready_at,omitzero"`
	Outage     Outage    `json:"outage,omitzero"`
	LastOutage Outage    `json:"last_outage,omitzero"`

	Signs signs `json:"signs,omitzero"`
	// WasScripted says that the last run with a sign of life sent rosters, and HadQuery that it answered its query.
	WasScripted bool `json:"was_scripted,omitempty"`
	HadQuery    bool `json:"had_query,omitempty"`

	Plan plan `json:"plan,omitzero"`
	// Served is the last time of restart_at that was dealt with, and Order the last of an operator's.
	Served time.Time `json:"served,omitzero"`
	Order  string    `json:"order,omitempty"`
}

type server struct {
	instance
	*serverMemory
	config *Server
	timers timers
	// toldRound is the Round of the last report.
	toldRound int
	// errorsToldAt is when script errors were last passed on.
	errorsToldAt time.Time

	// These belong to the step in hand. shown replaces Step in the status, if it is set.
	shown  ServerState
	reason string
}

func newServer(config Config, target Target, record *ServerRecord, now time.Time) *server {
	record.clamp(config, now)
	record.Round = max(record.Round, 1)
	record.Served = cmp.Or(record.Served, now)
	record.Outage.Since = earlier(record.Outage.Since, now)
	record.Signs.FirstAnswer = earlier(record.Signs.FirstAnswer, now)
	record.ReadyAt = earlier(record.ReadyAt, now.Add(config.Server.HCsAfter))
	record.Deadline = earlier(record.Deadline, now.Add(max(endWithin, config.Server.StartWithin, config.JoinWithin)))
	return &server{instance: instance{Target: target, Life: &record.Life}, serverMemory: &record.serverMemory, config: config.Server}
}

func (s *server) show(state ServerState, reason string) {
	s.shown = state
	s.reason = reason
}

func (m *Machine) enter(s *server, step ServerState, within time.Duration) {
	s.Step = step
	s.Deadline = m.now.Add(within)
}

func (m *Machine) reviewServer(s *server) {
	s.show("", "")
	if s.hasLostProcess() {
		m.loseServer(s)
	}
	if pids := s.duplicates(); pids != nil {
		s.timers = timers{}
		s.show(ServerHeld, fmt.Sprintf("processes %d and %d both look like it, so neither is touched: end one", pids[0], pids[1]))
		return
	}
	if !s.hasProcess() && len(s.local.Processes) == 1 {
		m.adoptServer(s)
	}
	m.runTimers(s)
	if s.hasProcess() {
		m.tune(&s.instance)
		m.readSigns(s)
		m.tellScriptErrors(s)
	}
	m.updatePlan(s)

	switch s.Step {
	case ServerStarting:
		m.awaitMission(s)
	case ServerStartingHCs:
		m.awaitHCs(s)
	case ServerRunning, ServerGivenUp:
		m.watchServer(s)
	default:
		m.takeStep(s)
	}
}

// restartServer begins the sequence for a server that has a process.
func (m *Machine) restartServer(s *server, outage Outage) {
	if m.DryRun {
		s.reason = fmt.Sprintf("would end process %d: %s", s.Process.PID, outage.Cause)
		return
	}
	s.Ending = outage.Cause
	s.Planned = outage.Planned
	m.noteOutage(s, outage)
	m.beginRestart(s)
}

func (m *Machine) beginRestart(s *server) {
	s.Round++
	s.reason = s.Outage.Cause
	m.enter(s, ServerEndingHCs, endHCsWithin)
}

// noteOutage begins an outage. One that is under way goes on, and is no longer planned after a fault.
func (m *Machine) noteOutage(s *server, outage Outage) {
	switch {
	case s.Outage.Since.IsZero():
		s.Outage = outage
	case s.Outage.Planned && !outage.Planned:
		s.Outage.Planned = false
		s.Outage.Cause = outage.Cause
	}
}

func (m *Machine) noteFault(s *server, cause string) {
	m.noteOutage(s, Outage{Since: m.now, Cause: cause})
}

// loseServer notes that the server's process has gone.
func (m *Machine) loseServer(s *server) {
	cause := cmp.Or(s.Ending, s.exitReason(fmt.Sprintf("its process %d is gone", s.Process.PID)))
	ended := registry.Event{Kind: registry.EventServerEnded, Text: "was ended: " + cause, Planned: s.Planned, Run: s.local.Run}
	if s.Ending == "" {
		ended.Text = "has ended: " + cause
		ended.Planned = m.facts.Maintenance
		m.noteOutage(s, Outage{Since: m.lastSignOfLife(s), Planned: ended.Planned, Cause: cause})
		m.beginRestart(s)
	}
	m.raise(&s.instance, ended)
	s.noteCrash()
	if !ended.Planned && (s.Trying || !s.hasLasted(m.config, m.now)) {
		s.recordFailure(m.config, m.now, cause, s.local.Launch.Output)
	}
	if s.Signs.any() {
		s.HadQuery = s.Signs.hasAnswered()
		s.WasScripted = s.Signs.Scripted || s.Signs.Mission != ""
	}
	s.Signs = signs{}
	s.Plan = plan{}
	s.Deadline = m.now.Add(endWithin)
	if s.Step == ServerEndingHCs {
		s.Deadline = m.now.Add(endHCsWithin)
	}
	s.forgetProcess()
}

func (s *server) noteCrash() {
	if run := s.local.Run; run != nil && s.Outage.Crash == nil {
		s.Outage.Crash = run.Crash
	}
}

// adoptServer also takes a server that something else has started in the middle of a restart.
func (m *Machine) adoptServer(s *server) {
	s.Trying = s.Awaited && (s.Trying || s.local.Launch.Running)
	m.adopt(&s.instance)
	m.enter(s, ServerStarting, s.config.StartWithin-s.local.Age)
}

// fleetHCs returns the supervised HCs of all hosts whose supervisors report.
func (m *Machine) fleetHCs() []Supervised {
	hcs := slices.Clone(m.facts.Others)
	for _, h := range m.hcs {
		hcs = append(hcs, m.hcStatus(h))
	}
	return hcs
}

// watchServer looks after a server outside a restart.
func (m *Machine) watchServer(s *server) {
	if s.Step == ServerGivenUp {
		s.reason = s.GaveUp
	} else {
		s.recordWorking(m.config, m.now)
		s.reason = cmp.Or(m.concern(s), s.local.TuneError)
	}
	switch {
	case s.Step == ServerGivenUp && m.missionRuns(s, true):
		m.admitHCs(s)
	case m.frozenBecause(s) != "":
		m.endFrozen(s)
	case m.restartCause(s) != "":
		m.restartServer(s, Outage{Since: m.now, Planned: true, Cause: m.restartCause(s)})
	}
}

func (m *Machine) endFrozen(s *server) {
	m.restartServer(s, Outage{Since: m.lastSignOfLife(s), Cause: m.frozenBecause(s)})
}
