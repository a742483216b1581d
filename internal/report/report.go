// Package report explains a match: first what went wrong, in order of harm,
// and then the figures. It does no I/O, and serves the history and logs alike.
//
// It judges nothing: each finding words a record. It says what happened together, and claims no cause.
package report

import (
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/history"
	"hcd/registry"
	"hcd/watchdog/groups"
)

// Reports is what `hcd report --json` prints.
type Reports struct {
	// Only a report from logs has these. Summary is there for several runs, and Notes says what was not read.
	Summary *WeekSummary `json:"summary,omitempty"`
	Notes   []string     `json:"notes,omitempty"`
	Runs    []Run        `json:"runs,omitempty"`
	// Remnants has what files hold before their first run.
	Remnants []Run `json:"remnants,omitempty"`
	// Matches has the oldest first.
	Matches []Report `json:"matches"`
}

// Report is one match explained. What is not known is left out.
type Report struct {
	Heading
	Mission  string    `json:"mission,omitempty"`
	Findings []Finding `json:"findings"`
	// Notes says what the report could not know.
	Notes       []string           `json:"notes,omitempty"`
	Server      *Game              `json:"server,omitempty"`
	HCs         []HCFigures        `json:"hcs"`
	AIPeak      *int               `json:"ai_peak,omitempty"`
	PlayersPeak *int               `json:"players_peak,omitempty"`
	Capacity    []Level            `json:"capacity,omitempty"`
	Work        []delegation.Tally `json:"work,omitempty"`
	Observe     *Verdict           `json:"observe,omitempty"`
	// Checks and Placing are as in the last status of the match.
	Checks  []registry.Check `json:"checks,omitempty"`
	Placing []string         `json:"placing,omitempty"`
	// Run is what the server's log says of the run in which the match was played. A log's report lists its runs apart.
	Run *registry.Run `json:"run,omitempty"`
	// PlannedEnd says that a planned restart of the server followed the match.
	PlannedEnd bool `json:"planned_end,omitempty"`
	// Unwatched is the seconds of the match for which there are no figures.
	Unwatched int `json:"unwatched_seconds,omitempty"`
	// Stuck is left out if no group was found stuck.
	Stuck *groups.Summary `json:"stuck,omitempty"`
	// Moment is the minute that was asked about, if one was.
	Moment *history.Sample `json:"moment,omitempty"`
}

// Heading names a match and says how it went.
type Heading struct {
	ID      string        `json:"id"`
	World   string        `json:"world,omitempty"`
	Started time.Time     `json:"started,omitzero"`
	Minutes *int          `json:"minutes,omitempty"`
	State   history.State `json:"state"`
	Result  string        `json:"result,omitempty"`
}

// match is a recording, cut at the match's end: what games do after it is no trouble.
type match struct {
	history.Recording
	// departures has the event with which each connection went.
	departures map[connection]*history.Event
	// processEnds has, by an HC's name, the events in which a supervisor saw its process end.
	processEnds map[string][]*history.Event
}

type connection struct {
	name  string
	owner int
}

func played(recording history.Recording) *match {
	m := &match{Recording: recording, departures: map[connection]*history.Event{}, processEnds: map[string][]*history.Event{}}
	for i := range m.Events {
		switch event := &m.Events[i]; event.Kind {
		case registry.EventMatchEnded:
			m.Events = m.Events[:i]
			return m
		case registry.EventGone:
			m.departures[connection{name: event.Name, owner: event.Owner}] = event
		case registry.EventHCEnded:
			m.processEnds[event.Name] = append(m.processEnds[event.Name], event)
		}
	}
	return m
}

// New explains a recording.
func New(recording history.Recording) Report {
	m := played(recording)
	r := Report{
		Heading: Heading{ID: m.ID, World: m.World, Started: m.Started, State: m.State, Result: m.Result},
		Mission: m.Mission, Notes: slices.Clone(m.Notes), Work: m.Work, Checks: m.Checks, Placing: m.Placing, PlannedEnd: m.PlannedEnd,
		Server: m.serverFigures(), HCs: m.hcFigures(), Capacity: m.capacity(),
	}
	r.AIPeak, r.PlayersPeak = m.peaks()
	r.Findings = m.findings(r.HCs)
	r.Observe = m.verdict(r.HCs)
	if m.Seconds > 0 || !m.FromLog {
		r.Minutes = new((m.Seconds + 30) / 60)
	}
	if !m.FromLog {
		r.Run = m.Run
		r.Unwatched = m.unwatched()
		if m.Run != nil && m.Run.Crash != nil && !m.LastOfRun {
			r.Notes = append(r.Notes, crashText(*m.Run.Crash)+" That was after a later match of the same run.")
		}
		if len(m.Samples) == 0 {
			r.Notes = append(r.Notes, "This node has no figures for the match: no game reported, the node was not running, or it could not save them.")
		}
	}
	losses := map[history.Identity]int{}
	for _, finding := range r.Findings {
		if finding.Kind == HCLost {
			losses[history.Identity{Name: finding.Name, Twin: finding.Twin}]++
		}
	}
	for i := range r.HCs {
		r.HCs[i].Losses = losses[r.HCs[i].Identity]
	}
	return r
}

// Summary is a match's line in a list.
type Summary struct {
	Heading
	HCs          int  `json:"hc_count"`
	Losses       int  `json:"losses"`
	PlayersPeak  *int `json:"players_peak,omitempty"`
	ServerFPSMin *int `json:"server_fps_min,omitempty"`
	Findings     int  `json:"finding_count"`
}

// Summary returns the report's line in a list.
func (r Report) Summary() Summary {
	s := Summary{Heading: r.Heading, HCs: len(r.HCs), PlayersPeak: r.PlayersPeak, Findings: len(r.Findings)}
	for _, finding := range r.Findings {
		if finding.Kind == HCLost {
			s.Losses++
		}
	}
	if r.Server != nil {
		s.ServerFPSMin = r.Server.FPSMin
	}
	return s
}
