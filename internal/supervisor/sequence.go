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
	case !s.Trying && (s.Signs.any() || !s.HadQuery):
		m.admitHCs(s)
	case s.Signs.any():
		m.giveUp(s, "it runs, but no mission began within "+within+s.windows())
	case s.Trying && s.HadQuery: // missing rosters alone may only mean an idle server, or another mission
		s.HadQuery = s.WasScripted // if the query is the only witness, it may be what is broken, so this is done once
		m.restartServer(s, Outage{Since: m.now, Cause: "it gave no sign of life within " + within + s.windows()})
	default:
		m.giveUp(s, "it runs, but gave no sign of life within "+within+". It may work all the same, so hcd does not end it: look at it, and check `query`"+s.windows())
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
	// An incident rounds each end, and both must give the same length.
	text := "is back after " + english.Duration(m.now.Round(time.Second).Sub(s.LastOutage.Since.Round(time.Second)))
	m.raise(&s.instance, registry.Event{Kind: registry.EventServerBack, Text: text, Planned: s.LastOutage.Planned})
}
