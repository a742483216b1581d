package health

import (
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// Observation is all that a node sees at one moment.
type Observation struct {
	Now time.Time `json:"-"`
	delegation.View
	cluster.Status
	// Settings also covers names that no connected HC bears.
	Settings registry.Settings `json:"settings"`
	supervisor.Overview
}

// ago returns the time of something whose age is given in seconds.
func (o Observation) ago(seconds float64) time.Time { return o.Now.Add(-duration(seconds)) }

// isCurrent reports whether a match runs, and its roster is fresh.
func (o Observation) isCurrent() bool { return o.Phase == delegation.PhaseRunning && !o.Stale }

// LiveHCs counts the HCs that are live.
func (o Observation) LiveHCs() int { return o.countIn(registry.StateLive) }

func (o Observation) countIn(state registry.HCState) (count int) {
	for _, hc := range o.HCs {
		if hc.State == state {
			count++
		}
	}
	return count
}

// process returns what a supervisor says of the HC with that name, if any does.
func (o Observation) process(name string) supervisor.Supervised {
	process, _ := find(o.Supervised, func(s supervisor.Supervised) bool { return s.Name == name })
	return process
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// Snapshot is an observation, and what the judge makes of it. All its readers share it, so none may change it.
type Snapshot struct {
	Observation
	// Incidents lists what needs a person now, the gravest first. One is shown at
	// once, and is recorded when it has lasted for the grace.
	Incidents Incidents `json:"incidents"`
	// Recorded lists the fleet's incidents that are open, or ended in the last two days.
	Recorded Incidents `json:"-"`
	// Expected lists the HCs that should be in the match, whether or not they are.
	Expected []ExpectedHC `json:"expected_hcs"`
	// ExpectedCount is alerts.expected_hcs if that is set, and else the length of Expected.
	ExpectedCount int `json:"expected"`
	AIOnHCs       Sum `json:"ai_on_hcs"`
	// People is how many are playing. It is nil without evidence.
	People  *int    `json:"people"`
	Summary Summary `json:"summary"`
	// Maintenance is the seconds of it that are left.
	Maintenance float64 `json:"maintenance"`
}

// Sum adds up current reports.
type Sum struct {
	Units  int `json:"units"`
	Groups int `json:"groups"`
	// Partial says that it leaves out an HC that held AI when it last reported, which is long ago.
	Partial bool `json:"partial"`
}

func (o Observation) aiOnHCs() (sum Sum) {
	for _, hc := range o.HCs {
		if hc.Stale {
			sum.Partial = sum.Partial || hc.Units > 0
			continue
		}
		sum.Units += hc.Units
		sum.Groups += hc.Groups
	}
	return sum
}

// Subscriber gets each snapshot of a node in turn, at least one a second, with the events
// that are new since the last. The first comes with every event that the node has.
// An event of the node's own comes once, before it is committed, and so with the id 0.
// A subscriber must not wait for a disk or the network.
type Subscriber func(snapshot Snapshot, news []registry.Event)

// ExpectedHC is an HC that is supervised, or has worked in the last seven days of play.
type ExpectedHC struct {
	Name       string `json:"name"`
	Supervised bool   `json:"supervised"`
	// Present says that it is in the roster, under Owner. In a mission without hcd's scripts it says that its process runs.
	Present bool `json:"present"`
	Owner   int  `json:"owner"`
}

// Level says how things stand.
type Level string

// The levels of a Summary.
const (
	// Well needs evidence, such as a current roster and a live HC that reports.
	Well Level = "well"
	// Unknown means that there is no incident, and no such evidence either.
	Unknown Level = "unknown"
	Trouble Level = "trouble"
)

// Summary is the headline of the page and of `hcd status`.
type Summary struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
}
