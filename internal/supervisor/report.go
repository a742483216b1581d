package supervisor

import (
	"time"

	"hcd/registry"
)

// HCState is where a supervised HC stands.
type HCState string

// The states of a supervised HC.
const (
	Waiting    HCState = "waiting"
	Starting   HCState = "starting"
	Running    HCState = "running"
	BackingOff HCState = "backing-off"
	GivenUp    HCState = "given-up"
	Held       HCState = "held"
)

// States lists them all.
var States = []HCState{Waiting, Starting, Running, BackingOff, GivenUp, Held}

// RestartStep is where an `hcd restart` of an HC stands.
type RestartStep string

// The steps, in their order.
const (
	RestartQueued   RestartStep = "queued"
	RestartDraining RestartStep = "draining"
	RestartEnding   RestartStep = "ending"
	RestartStarting RestartStep = "starting"
)

// IsCancellable reports whether the HC has not been ended yet.
func (s RestartStep) IsCancellable() bool { return s == RestartQueued || s == RestartDraining }

// Supervised is one HC in a node's status.
type Supervised struct {
	Name     string  `json:"name"`
	Node     string  `json:"node"`
	PID      int     `json:"pid"`
	Restarts int     `json:"restarts"`
	State    HCState `json:"state"`
	Reason   string  `json:"reason"`
	// Owner is its id in the roster, which may show another name for it, or 0.
	Owner int `json:"owner,omitempty"`
	// Output is the end of what the last failed start printed.
	Output string `json:"output,omitempty"`
	// Restarting is set while an `hcd restart` of it is queued or under way.
	Restarting bool `json:"restarting,omitempty"`
	// RestartStep is where that restart stands, and RestartDeadline when the step ends at the latest, if that is known.
	RestartStep     RestartStep `json:"restart_step,omitempty"`
	RestartDeadline time.Time   `json:"restart_deadline,omitzero"`
	// Duplicates lists the processes that all look like this HC, if there are several.
	Duplicates []int `json:"duplicates,omitempty"`
	// Stale is set while its supervisor does not report.
	Stale bool `json:"stale,omitempty"`
}

// Supervisor is one node's supervisor in a status.
type Supervisor struct {
	Node    string `json:"node"`
	Running bool   `json:"running"`
	// Age is the seconds since its last report, if one has come since this node started.
	Age *float64 `json:"age"`
}

// Overview is the supervisors' part of a node's status.
type Overview struct {
	Supervised  []Supervised `json:"supervised"`
	Supervisors []Supervisor `json:"supervisors"`
	// SupervisedServer is nil unless a supervisor looks after the game server.
	SupervisedServer *ServerStatus `json:"supervised_server"`
}

// Report is what a supervisor tells its node, every second or two.
type Report struct {
	// ID tells two supervisors apart, and stays the same when one restarts.
	ID  string       `json:"id"`
	HCs []Supervised `json:"hcs"`
	// Server is nil unless it looks after the game server.
	Server *ServerStatus `json:"server,omitempty"`
	// Age is how long it has been running, and RosterWithin that setting of its own.
	Age          time.Duration `json:"age,omitempty"`
	RosterWithin time.Duration `json:"roster_within,omitempty"`
	// Outcomes are those of the restarts that the node still asks for.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Events are sent until the node has answered. Their numbers rise.
	Events []registry.Event `json:"events,omitempty"`
	// DryRun asks for the facts, and tells nothing.
	DryRun bool `json:"dry_run,omitempty"`
}

// Outcome is how an `hcd restart` of one HC ended.
type Outcome struct {
	Request string `json:"request"`
	Name    string `json:"name"`
	Failure string `json:"failure,omitempty"`
}

// Facts are the node's answer to a Report. They name no program.
type Facts struct {
	// Rival is the ID of another supervisor that the node already has.
	Rival string `json:"rival,omitempty"`
	// Away says that the node does not answer, or cannot tell which settings are in force.
	Away bool `json:"away,omitempty"`
	// Hold says why no HC may be started or ended, if that is so.
	Hold             string    `json:"hold,omitempty"`
	Maintenance      bool      `json:"maintenance,omitempty"`
	MaintenanceUntil time.Time `json:"maintenance_until,omitzero"`

	Match     string        `json:"match"`
	MatchAge  time.Duration `json:"match_age"`
	RosterAge time.Duration `json:"roster_age"`
	Ended     bool          `json:"ended,omitempty"`
	EndedAge  time.Duration `json:"ended_age,omitempty"`
	// Deaf says that the node which the game server calls is down, so rosters may go unheard.
	Deaf bool `json:"deaf,omitempty"`
	// Blind says that the scripts cannot see any HC, by their own check.
	Blind bool `json:"blind,omitempty"`
	// Players counts the people of the last roster, if that said so, and RosterNames lists its HCs.
	Players     *int     `json:"players,omitempty"`
	RosterNames []string `json:"roster_names,omitempty"`

	// Server is the supervised game server, and Others are the HCs of other hosts, as far as their supervisors report.
	Server *ServerStatus `json:"server,omitempty"`
	Others []Supervised  `json:"others,omitempty"`
	Order  Order         `json:"order,omitzero"`
	// HCs holds what is known of each name in the report.
	HCs map[string]Health `json:"hcs"`
}

// Health is how an HC is doing, as seen from inside the mission.
type Health struct {
	// Owner is 0 while it is out of the roster.
	Owner     int              `json:"owner,omitempty"`
	State     registry.HCState `json:"state,omitempty"`
	Reported  bool             `json:"reported,omitempty"`
	ReportAge time.Duration    `json:"report_age,omitempty"`
	HoldsAI   bool             `json:"holds_ai,omitempty"`
	// HasReported says that an HC of this name has, at some time.
	HasReported bool `json:"has_reported,omitempty"`
	// Drained is the operator's own drain, not that of a restart.
	Drained bool    `json:"drained,omitempty"`
	Restart Request `json:"restart,omitzero"`
}

// Request is an `hcd restart` whose turn has come.
type Request struct {
	ID string `json:"id"`
	// Due is set once the HC's AI is not waited for any longer.
	Due bool `json:"due,omitempty"`
	// Needed is set if no other HC can take work, and the restart was not forced.
	Needed bool `json:"needed,omitempty"`
}

// Order is an `hcd restart --server` that was given Age ago.
type Order struct {
	ID     string        `json:"id"`
	Age    time.Duration `json:"age"`
	Within time.Duration `json:"within"`
	Cancel bool          `json:"cancel,omitempty"`
}
