package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

const (
	// endHCsWithin is how long a restart waits for the HCs of all hosts to end.
	endHCsWithin = 30 * time.Second
	// endWithin is how long the server's process may take to go, and then its port.
	endWithin = 2 * time.Minute
	// nodeWithin is how long a restart waits for a node that does not answer. A server
	// that is down is then started without it.
	nodeWithin = 30 * time.Second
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
	// WasScripted says that the last run with a sign of life sent rosters, and WasAlive that there was such a run.
	WasScripted bool `json:"was_scripted,omitempty"`
	WasAlive    bool `json:"was_alive,omitempty"`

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

// takeStep carries out the steps that end or start something, which maintenance holds.
func (m *Machine) takeStep(s *server) {
	switch {
	case m.DryRun:
		s.show(ServerHeld, "would start it: "+s.Command())
	case s.hasProcess() && m.isOvertaken(s):
		s.Ending = ""
		m.enter(s, ServerStarting, s.config.StartWithin) // which brings its HCs back
	case m.facts.Maintenance:
		s.show(ServerHeld, "maintenance is on")
	case m.facts.Away && s.timers.away < nodeWithin:
		s.show(ServerHeld, m.facts.Hold)
	case s.Step == ServerEndingHCs:
		m.endHCs(s)
	case s.Step == ServerEnding:
		m.endServer(s)
	case s.Step == ServerBackingOff:
		m.backOff(s)
	case s.Step == ServerPreparing:
		m.startServer(s)
	default:
		m.firstStart(s)
	}
}

// isOvertaken reports whether the reason to end a running server may be gone: a frozen one has
// woken up, or the restart was held up for so long that people may have come.
func (m *Machine) isOvertaken(s *server) bool {
	return m.facts.Maintenance || !s.Planned && m.rosterIsCurrent(s) || m.now.Sub(s.Deadline) > endHCsWithin
}

// firstStart ends no HC while a server runs whose process is not recognised.
func (m *Machine) firstStart(s *server) {
	switch {
	case s.local.PortBusy:
		s.show(ServerHeld, s.portFault())
		if m.facts.Hold != "" && s.local.Answer == nil && s.timers.heard >= nodeWithin {
			s.shown = ServerGivenUp
		}
	case m.scanned(&s.instance):
		m.noteOutage(s, Outage{Since: m.now, Planned: true, Cause: "it was not running"})
		m.beginRestart(s)
	}
}

func (s *server) portFault() string {
	return fmt.Sprintf("its port is in use, but no process here is %s: end what holds the port, or check `program` and that it runs as this user", s.description())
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
	cause := cmp.Or(s.Ending, s.exitReason(fmt.Sprintf("its process %d has ended", s.Process.PID)))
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
		s.WasAlive = true
		s.WasScripted = s.Signs.Scripted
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

func (m *Machine) endHCs(s *server) {
	s.reason = s.Outage.Cause
	remains := func(hc Supervised) bool { return hc.PID != 0 && hc.State != Held }
	if !slices.ContainsFunc(m.fleetHCs(), remains) || !m.now.Before(s.Deadline) {
		m.enter(s, ServerEnding, endWithin)
	}
}

func (m *Machine) endServer(s *server) {
	s.reason = s.Outage.Cause
	overdue := !m.now.Before(s.Deadline)
	switch {
	case s.hasProcess() && overdue:
		s.Plan = plan{}
		m.giveUp(s, fmt.Sprintf("%s, but process %d cannot be ended: %s", s.Ending, s.Process.PID, cmp.Or(s.local.EndError, "it does not go")))
	case s.local.PortBusy && overdue:
		m.noteFault(s, s.portFault())
		s.show(ServerGivenUp, s.portFault())
	case s.local.PortBusy:
		s.reason = fmt.Sprintf("waiting for port %d to be free", s.Port)
		m.scanned(&s.instance)
	case !m.scanned(&s.instance):
	case s.hasProcess():
		m.act(End, &s.instance)
	default:
		m.act(Archive, &s.instance)
		m.backOff(s)
	}
}

func (m *Machine) backOff(s *server) {
	if !m.now.Before(s.NotBefore) {
		m.enter(s, ServerPreparing, s.config.StartWithin)
		return
	}
	s.Step = ServerBackingOff
	s.Deadline = s.NotBefore
	s.reason = s.Failure
	if s.GaveUp != "" {
		s.show(ServerGivenUp, s.GaveUp)
	}
}

func (m *Machine) startServer(s *server) {
	switch {
	case s.pendingCommand() != "":
		s.show(ServerGivenUp, s.pendingCommand())
	case s.isStillEnding():
		s.reason = "its last process is still ending"
	case !m.prepare(&s.instance):
		if s.Prepared {
			s.reason = "before_start runs"
		}
	case s.local.PortBusy:
		m.enter(s, ServerEnding, endWithin)
	default:
		if fault := s.hookFault(); fault != "" {
			m.noteFault(s, fault)
		}
		m.raise(&s.instance, registry.Event{Kind: registry.EventServerStarted, Text: m.start(&s.instance)})
		m.enter(s, ServerStarting, s.config.StartWithin)
	}
}

func (m *Machine) awaitMission(s *server) {
	if !s.hasProcess() {
		m.awaitServerProcess(s)
		return
	}
	s.reason = "waiting for its mission"
	// Whatever is concluded from silence needs a node that has been listening.
	overdue := !m.now.Before(s.Deadline) && s.timers.heard >= min(nodeWithin, s.config.StartWithin/2)
	within := english.Duration(s.config.StartWithin)
	switch {
	case m.missionRuns(s, overdue):
		m.admitHCs(s)
	case m.frozenBecause(s) != "":
		m.endFrozen(s)
	case !overdue:
	case !s.Trying:
		m.admitHCs(s)
	case s.Signs.any():
		m.giveUp(s, "it runs, but no mission began within "+within+s.windows())
	case s.WasAlive:
		m.restartServer(s, Outage{Since: m.now, Cause: "it gave no sign of life within " + within + s.windows()})
	default:
		m.giveUp(s, "it runs, but gave no sign of life within "+within+". No earlier run did, so hcd does not end it: check `query`"+s.windows())
	}
}

func (m *Machine) awaitServerProcess(s *server) {
	s.reason = "waiting for its process"
	if fault := m.awaitProcess(&s.instance, !m.now.Before(s.Deadline)); fault != "" {
		s.Trying = false
		s.recordFailure(m.config, m.now, fault, s.local.Launch.Output)
		m.noteFault(s, fault)
		s.noteCrash()
	}
	if !s.Trying {
		m.enter(s, ServerEnding, endWithin)
	}
}

// giveUp leaves a server that has a process to the operator, until its mission runs.
func (m *Machine) giveUp(s *server, reason string) {
	m.noteFault(s, reason)
	s.Step = ServerGivenUp
	s.GaveUp = reason
	s.Output = s.local.Launch.Output
	s.Ending = ""
	s.Planned = false
	s.Trying = false
	s.timers = timers{}
	s.reason = reason
}

func (m *Machine) admitHCs(s *server) {
	began := m.now
	if m.rosterIsCurrent(s) {
		began = m.now.Add(-m.facts.MatchAge)
	}
	s.ReadyAt = began.Add(s.config.HCsAfter)
	s.Trying = false
	s.tuned = false // the game may have chosen its own cores while it loaded
	s.recordWorking(m.config, m.now)
	s.reason = ""
	if s.Outage.Since.IsZero() {
		s.Step = ServerRunning
		return
	}
	m.enter(s, ServerStartingHCs, s.config.HCsAfter+m.config.JoinWithin+time.Duration(len(m.fleetHCs()))*m.config.Stagger)
}

// awaitHCs ends the outage. An HC that is still missing then is an incident of its own.
func (m *Machine) awaitHCs(s *server) {
	if m.frozenBecause(s) != "" {
		m.endFrozen(s)
		return
	}
	isComing := func(hc Supervised) bool { return hc.State != Running && hc.State != GivenUp && hc.State != Held }
	hcs := m.fleetHCs()
	waits := len(hcs) > 0 && !m.now.After(s.ReadyAt) || m.facts.Away || slices.ContainsFunc(hcs, isComing)
	if waits && m.now.Before(s.Deadline) {
		return
	}
	s.Step = ServerRunning
	s.LastOutage = s.Outage
	s.LastOutage.Until = m.now
	s.Outage = Outage{}
	text := "is back after " + english.Duration(m.now.Sub(s.LastOutage.Since))
	m.raise(&s.instance, registry.Event{Kind: registry.EventServerBack, Text: text, Planned: s.LastOutage.Planned})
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
