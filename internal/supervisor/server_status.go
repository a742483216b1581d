package supervisor

import (
	"cmp"
	"slices"
	"time"

	"hcd/internal/game/steam"
	"hcd/registry"
)

// ServerState is where a supervised game server stands: running, or at one step of a restart.
type ServerState string

// The steps of a restart, in their order.
const (
	ServerEndingHCs   ServerState = "ending-hcs"
	ServerEnding      ServerState = "ending"
	ServerPreparing   ServerState = "preparing"
	ServerStarting    ServerState = "starting"
	ServerStartingHCs ServerState = "starting-hcs"
)

// The states outside a restart.
const (
	ServerRunning    ServerState = "running"
	ServerBackingOff ServerState = "backing-off"
	ServerGivenUp    ServerState = "given-up"
	ServerHeld       ServerState = "held"
)

var serverSteps = []ServerState{ServerEndingHCs, ServerEnding, ServerPreparing, ServerStarting, ServerStartingHCs}

// ServerStates lists them all.
var ServerStates = slices.Concat(serverSteps, []ServerState{ServerRunning, ServerBackingOff, ServerGivenUp, ServerHeld})

// IsStep reports whether the state is a step of a restart.
func (s ServerState) IsStep() bool { return slices.Contains(serverSteps, s) }

// ServerStatus is the supervised game server in a node's status. It holds facts; package health judges them.
type ServerStatus struct {
	Node     string      `json:"node"`
	PID      int         `json:"pid"`
	State    ServerState `json:"state"`
	Reason   string      `json:"reason"`
	Restarts int         `json:"restarts"`
	// NextRestart is the next time of restart_at, or nil. While RestartDue, it is when the wait ends.
	NextRestart *time.Time `json:"next_restart"`
	// RestartDue says that this restart only waits for a good moment, and can be called off.
	RestartDue bool `json:"restart_due,omitempty"`
	// RestartBy is when that restart would cut a match short, so the players are warned by it. It is zero if maintenance holds it.
	RestartBy time.Time `json:"restart_by,omitzero"`
	// RestartWithin is that setting, in seconds.
	RestartWithin float64 `json:"restart_within"`
	// Round rises with each restart, and Ready says that HCs may be started. The supervisors of other hosts go by both.
	Round int  `json:"round"`
	Ready bool `json:"ready"`
	// Deadline is when the present step of a restart is given up, or a back-off ends.
	Deadline time.Time `json:"deadline,omitzero"`
	// Outage is nil while the server and its HCs are up. LastOutage is the latest one that is over.
	Outage     *Outage `json:"outage,omitempty"`
	LastOutage *Outage `json:"last_outage,omitempty"`
	// Output is the end of what the last failed start printed.
	Output string `json:"output,omitempty"`
	// Duplicates lists the processes that all look like this server, if there are several.
	Duplicates []int `json:"duplicates,omitempty"`
	// Query is nil unless the server has just answered its Steam query.
	Query *ServerQuery `json:"query,omitempty"`
	// Unscripted says that the server's mission has sent no roster, so its HCs cannot report.
	Unscripted bool `json:"unscripted,omitempty"`
	// RostersStopped says that they cannot report either, because the mission's rosters have stayed away for kill_after.
	RostersStopped bool `json:"rosters_stopped,omitempty"`
	// Stale is set while its supervisor does not report.
	Stale bool `json:"stale,omitempty"`
}

func (s *ServerStatus) sendsNoRosters() bool { return s != nil && (s.Unscripted || s.RostersStopped) }

// Outage lasts from the server's end until its HCs are back, however many starts that takes.
type Outage struct {
	// Since is the last sign of life. Until is zero while the outage lasts.
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
	// Planned is true for a planned restart, a first start and an end in maintenance, until a step fails.
	Planned bool   `json:"planned,omitempty"`
	Cause   string `json:"cause"`
	// Crash is what the server's log says of its end, if it says anything.
	Crash *registry.Crash `json:"crash,omitempty"`
}

// ServerQuery is what the server's Steam query says.
type ServerQuery struct {
	Map     string `json:"map"`
	Mission string `json:"mission"`
	// Playing is false while the server loads, or is between missions.
	Playing bool `json:"playing"`
	// Idle says that it has no -autoInit and no mission, and waits for a first player.
	Idle bool `json:"idle,omitempty"`
	// People does not count HCs.
	People int `json:"people"`
	// Names are theirs, as far as the server lists them. They belong in no event and no log.
	Names []string `json:"names,omitempty"`
}

func (m *Machine) serverStatus() *ServerStatus {
	s := m.server
	if s == nil {
		return nil
	}
	status := &ServerStatus{
		PID: s.Process.PID, State: cmp.Or(s.shown, s.Step, ServerHeld), Reason: s.reason, Restarts: s.Restarts,
		RestartWithin: s.config.RestartWithin.Seconds(), Round: s.Round, Ready: m.isReady(s),
		Outage: s.Outage.orNil(), LastOutage: s.LastOutage.orNil(), Output: s.Output, Duplicates: s.duplicates(),
	}
	status.Unscripted = s.hasProcess() && !s.Signs.Scripted && (status.Ready || s.Step == ServerStartingHCs)
	status.RostersStopped = status.Ready && s.timers.quiet >= s.config.KillAfter && !s.Signs.showsNoMission()
	if status.State.IsStep() || s.Step == ServerBackingOff {
		status.Deadline = s.Deadline
	}
	if answer := s.local.Answer; answer != nil {
		status.Query = &ServerQuery{
			Map: answer.Map, Mission: answer.Mission, Playing: answer.State == steam.Playing,
			Idle: s.awaitsPlayer() && m.peopleIn(answer) == 0, People: m.peopleIn(answer), Names: m.namesOfPeople(answer),
		}
	}
	if slot := m.nextSlot(s); !slot.IsZero() {
		status.NextRestart = &slot
		status.RestartBy = slot.Add(s.config.RestartWithin)
	}
	if s.Plan.exists() && !s.Step.IsStep() {
		status.RestartDue = true
		status.RestartBy = earlier(s.Plan.Deadline, cmp.Or(status.RestartBy, s.Plan.Deadline))
		status.NextRestart = new(status.RestartBy)
	}
	if status.RestartBy.Before(m.memory.MaintenanceUntil) {
		status.RestartBy = time.Time{}
	}
	return status
}

// isReady also holds for a server that is left to the operator, since its HCs may be all that it lacks.
func (m *Machine) isReady(s *server) bool {
	switch s.Step {
	case ServerRunning, ServerStartingHCs:
		return !m.now.Before(s.ReadyAt)
	case ServerGivenUp:
		return true
	case ServerEnding:
		return s.shown == ServerGivenUp // what holds its port may be a server that is not recognised
	case "":
		return s.local.PortBusy || s.duplicates() != nil
	}
	return false
}

func (o Outage) orNil() *Outage {
	if o.Since.IsZero() {
		return nil
	}
	return &o
}
