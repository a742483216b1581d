package health

import (
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// Step is how far the restart of an HC has come.
type Step string

// The steps, in their order. Calling a restart off changes nothing once it is at StepStarting.
const (
	StepQueued   Step = "queued"
	StepDraining Step = "draining"
	StepEnding   Step = "ending"
	StepStarting Step = "starting"
)

// Restart is an HC's part in an `hcd restart`.
type Restart struct {
	Name string `json:"name"`
	Step Step   `json:"step"`
	// Deadline is when a draining HC is ended with its AI. At a later step, it is when the restart is given up.
	Deadline time.Time `json:"deadline,omitzero"`
}

func (o Observation) restarts() []Restart {
	restarts := []Restart{}
	for _, request := range o.Settings.Restarts {
		restarts = append(restarts, o.restartInHand(request))
		for _, name := range request.Names[1:] {
			restarts = append(restarts, Restart{Name: name, Step: StepQueued})
		}
	}
	return restarts
}

func (o Observation) restartInHand(request registry.Restart) Restart {
	name := request.Names[0]
	process := o.process(name)
	holdsAI := slices.ContainsFunc(o.HCs, func(hc delegation.HC) bool { return hc.Name == name && hc.Units+hc.Pending > 0 })
	givenUpAt := latest(request.Due, o.Settings.MaintenanceUntil).Add(registry.OverdueLimit)
	switch {
	case process.PID == 0 || process.State == supervisor.Starting:
		return Restart{Name: name, Step: StepStarting, Deadline: givenUpAt}
	case holdsAI && o.Now.Before(request.Due):
		return Restart{Name: name, Step: StepDraining, Deadline: request.Due}
	default:
		return Restart{Name: name, Step: StepEnding, Deadline: givenUpAt}
	}
}

// process returns what a supervisor says of the HC with that name, if any does.
func (o Observation) process(name string) supervisor.Supervised {
	process, _ := find(o.Supervised, func(s supervisor.Supervised) bool { return s.Name == name })
	return process
}
