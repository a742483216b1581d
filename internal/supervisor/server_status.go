package supervisor

import (
	"slices"
	"time"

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
	// NextRestart is the latest time at which the next planned restart begins, or nil.
	NextRestart *time.Time `json:"next_restart"`
	// RestartDue says that this restart only waits for a good moment, and can be called off.
	RestartDue bool `json:"restart_due,omitempty"`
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
	// Unscripted says that this run of the server has sent no roster, so its HCs cannot report.
	Unscripted bool `json:"unscripted,omitempty"`
	// Stale is set while its supervisor does not report.
	Stale bool `json:"stale,omitempty"`
}

// Up reports whether there is fresh evidence that the server runs a mission.
func (s *ServerStatus) Up() bool {
	return s != nil && !s.Stale && s.PID != 0 && s.Outage == nil && s.Query != nil && s.Query.Playing
}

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
	// People does not count HCs.
	People int `json:"people"`
}
