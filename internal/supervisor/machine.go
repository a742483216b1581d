// Package supervisor decides when to start an HC and when to end one. It does no
// I/O and is handed the time; package host carries its decisions out.
package supervisor

import (
	"fmt"
	"slices"
	"time"

	"hcd/registry"
)

// Process is one process. Systems reuse ids, so it is known by its id and Born together.
type Process struct {
	PID int `json:"pid"`
	// Born is its start time, in the system's own units.
	Born uint64 `json:"born"`
}

// Local is what the host knows of an HC.
type Local struct {
	// Processes have the HC's program and name. Age is that of the first.
	Processes []Process
	Age       time.Duration
	// Scanned says that all of the host's processes were looked at for this step, and not only the known ones.
	Scanned bool
	// Launch is how this supervisor's latest start of the HC has fared.
	Launch Launch
	// EndError is why the process could not be ended, and TuneError why its cores or priority could not be set.
	EndError, TuneError string
}

// Launch is the fate of a start's command, which may be the game or a launcher.
type Launch struct {
	// Exited is set once the command has ended, or could not be run. Error is empty if it ended well.
	Running, Exited bool
	// NeverRan says that it could not be run, and so has started nothing.
	NeverRan      bool
	Error, Output string
}

// Verb is a thing that the host can do to an HC.
type Verb string

// Tune sets cores and priority. Scan asks for another step, after a look at all processes.
const (
	Scan  Verb = "scan"
	Start Verb = "start"
	End   Verb = "end"
	Tune  Verb = "tune"
)

// Action is something for the host to do.
type Action struct {
	Verb    Verb
	HC      HC
	Process Process
}

// Memory is what a Machine needs to go on after a restart. Store it before carrying out a step's actions.
type Memory struct {
	LastStart time.Time          `json:"last_start,omitzero"`
	HCs       map[string]*Record `json:"hcs"`
}

// Machine looks after one host's HCs. It is not safe for concurrent use.
type Machine struct {
	// DryRun makes it say what it would do, and return no actions.
	DryRun bool

	config Config
	memory Memory
	hcs    []*hc

	// clock is the time that counts against HCs. See advance.
	clock      time.Duration
	lastRoster time.Time

	// These belong to the step in hand.
	now     time.Time
	facts   Facts
	actions []Action
	events  []registry.Event
}

// New returns a machine that goes on from memory, which may be empty. The config must be valid.
func New(config Config, memory Memory, now time.Time) *Machine {
	// The host's clock may have been set back since.
	m := &Machine{config: config, memory: Memory{LastStart: earlier(memory.LastStart, now), HCs: map[string]*Record{}}}
	for _, entry := range config.HCs {
		h := &hc{HC: entry, state: Waiting}
		if record := memory.HCs[entry.Name]; record != nil {
			h.Record = *record
			h.NotBefore = earlier(h.NotBefore, now.Add(config.wait(h.Failures)))
			h.StartedAt, h.GoneAt = earlier(h.StartedAt, now), earlier(h.GoneAt, now)
		}
		m.hcs, m.memory.HCs[entry.Name] = append(m.hcs, h), &h.Record
	}
	return m
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// Memory returns what to store. It is good until the next step.
func (m *Machine) Memory() Memory { return m.memory }

// Step takes what the node and the host know, and returns what to do and what has happened.
// Call it about once a second.
func (m *Machine) Step(now time.Time, facts Facts, local map[string]Local) ([]Action, []registry.Event) {
	m.now, m.facts, m.actions, m.events = now, facts, nil, nil
	m.advance()
	var wanted []*hc
	for _, h := range m.hcs {
		h.health, h.local = facts.HCs[h.Name], local[h.Name]
		if m.review(h) {
			wanted = append(wanted, h)
		}
	}
	// Longest wait first, so that an HC which keeps crashing cannot take every turn.
	slices.SortStableFunc(wanted, func(a, b *hc) int { return a.StartedAt.Compare(b.StartedAt) })
	for _, h := range wanted {
		m.start(h)
	}
	return m.actions, m.events
}

// advance runs the clock from one roster to the next, so that only time in which
// the server is known to have worked counts against an HC. One gap counts for no more
// than half of KillAfter: one late roster cannot condemn an HC.
func (m *Machine) advance() {
	if m.held() {
		m.lastRoster = time.Time{}
		return
	}
	roster := m.now.Add(-m.facts.RosterAge)
	if gap := roster.Sub(m.lastRoster); gap > 0 {
		if gap < m.config.RosterWithin {
			m.clock += min(gap, m.config.KillAfter/2)
		}
		m.lastRoster = roster
	}
}

func (m *Machine) held() bool { return m.facts.Hold != "" }

// mark returns the present on the clock, which lags by the age of the last roster.
func (m *Machine) mark() time.Duration {
	if m.held() {
		return m.clock
	}
	return m.clock + m.facts.RosterAge
}

func (m *Machine) start(h *hc) {
	switch {
	case m.DryRun:
		h.show(Waiting, "would start it: "+h.Command())
		return
	case m.now.Sub(m.memory.LastStart) < m.config.Stagger:
		h.showTrouble(Waiting, fmt.Sprintf("starts are %s apart", span(m.config.Stagger)))
		return
	case !m.scanned(h):
		return
	}
	text := "is started"
	if h.Known {
		h.Restarts++
		text += " again"
	}
	if h.Failures > 0 {
		text += fmt.Sprintf(" (try %d)", h.Failures+1)
	} else if h.Cause != "" {
		text += ": " + h.Cause
	}
	m.memory.LastStart, h.StartedAt, h.since = m.now, m.now, m.mark()
	h.Known, h.Trying, h.Match = true, true, m.facts.Match
	m.actions = append(m.actions, Action{Verb: Start, HC: h.HC})
	m.raise(h, registry.EventHCStarted, text)
	h.showTrouble(Starting, "waiting for its process")
}

// scanned reports whether it is certain which processes the HC has, and asks for a scan if not.
func (m *Machine) scanned(h *hc) bool {
	if !h.local.Scanned {
		m.actions = append(m.actions, Action{Verb: Scan, HC: h.HC})
	}
	return h.local.Scanned
}

func (m *Machine) raise(h *hc, kind, text string) {
	m.events = append(m.events, registry.Event{Time: m.now, Kind: kind, Match: m.facts.Match, Name: h.Name, Text: h.Name + " " + text})
}

// Report returns the state after the latest step.
func (m *Machine) Report() (report Report) {
	for _, h := range m.hcs {
		report.HCs = append(report.HCs, Supervised{Name: h.Name, PID: h.Process.PID, Restarts: h.Restarts, State: h.state, Reason: h.reason, Output: h.Output})
		if h.Restart.Done && h.Restart.ID == h.health.Restart.ID {
			report.Outcomes = append(report.Outcomes, Outcome{Request: h.Restart.ID, Name: h.Name, Failure: h.Restart.Failure})
		}
	}
	return report
}

// span words a time as an operator would.
func span(d time.Duration) string {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

const maxBackoff = 5 * time.Minute

func (c Config) wait(failures int) time.Duration {
	if failures >= c.GiveUpAfter {
		return c.RetryEvery
	}
	wait := c.Backoff
	for ; failures > 1 && wait < maxBackoff; failures-- {
		wait = min(2*wait, maxBackoff)
	}
	return wait
}
