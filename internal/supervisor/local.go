package supervisor

import (
	"time"

	"hcd/internal/game/steam"
	"hcd/registry"
)

// Process is one process. Systems reuse ids, so it is known by its id and Born together.
type Process struct {
	PID int `json:"pid"`
	// Born is its start time, in the system's own units.
	Born uint64 `json:"born"`
}

// Local is what the host knows of one Target.
type Local struct {
	// Processes are those that match the target, oldest first. Age is that of the first.
	Processes []Process
	Age       time.Duration
	// Scanned says that all of the host's processes were looked at for this step, and not only the known ones.
	Scanned bool
	// Launch is how the latest start has fared, and Hook the latest before_start.
	Launch Launch
	Hook   Launch
	// Windows are the titles of the process's windows, while its start is awaited.
	Windows []string
	// EndError is why the process could not be ended, and TuneError why its cores or priority could not be set.
	EndError  string
	TuneError string

	// The rest is only for the game server.
	AutoInit bool
	// PortBusy says that at the last scan it had no process, and yet something held its port.
	PortBusy bool
	// Answer is nil unless the latest Steam query was answered.
	Answer *steam.Answer
	// Run is what the log says of the latest run, or nil.
	Run *registry.Run
}

// Launch is the fate of a command: a game, a launcher or a hook.
type Launch struct {
	Running bool
	// Exited is set once this supervisor has seen the command end, or fail to run. Error is empty if it ended well.
	Exited bool
	// NeverRan says that it could not be run, and so has started nothing.
	NeverRan bool
	Error    string
	Output   string
}

// Verb is a thing that the host can do to a Target.
type Verb string

// The verbs.
const (
	// Scan asks for another step, after a look at all processes.
	Scan  Verb = "scan"
	Start Verb = "start"
	End   Verb = "end"
	// Tune sets cores and priority.
	Tune        Verb = "tune"
	BeforeStart Verb = "before_start"
	AfterStart  Verb = "after_start"
	// Archive puts the server's log away.
	Archive Verb = "archive"
)

// Action is something for the host to do.
type Action struct {
	Verb    Verb
	Target  Target
	Process Process
}
