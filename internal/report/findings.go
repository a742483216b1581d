package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/registry"
)

// FindingKind is a kind of finding. An incident that has none of its own below keeps its kind.
type FindingKind string

// The kinds of finding.
const (
	ServerCrash  FindingKind = "server-crash"
	NoHC         FindingKind = "no-hc"
	HCLost       FindingKind = "hc-lost"
	HCMissing    FindingKind = "hc-missing"
	ServerSlow   FindingKind = "server-slow"
	Gap          FindingKind = "gap"
	SecondServer FindingKind = "second-server"
	CheckFailed  FindingKind = "check-failed"
	HCStalled    FindingKind = "hc-stalled"
	HCSilent     FindingKind = "hc-silent"
	WorkLost     FindingKind = history.WorkLost
	GroupCap     FindingKind = "group-cap"
	HCSlow       FindingKind = "hc-slow"
	ScriptError  FindingKind = "script-error"
)

// byHarm lists the kinds, the most harmful first. Any other comes after these, and script errors last.
var byHarm = []FindingKind{ServerCrash, NoHC, HCLost, HCMissing, ServerSlow, Gap, SecondServer, CheckFailed, HCStalled, HCSilent, WorkLost, GroupCap, HCSlow}

// Finding is one thing that went wrong.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Minute counts from the match's start to the trouble's. Clock is the time of day, where a log has no date.
	Minute int       `json:"minute"`
	Time   time.Time `json:"time,omitzero"`
	Clock  string    `json:"clock,omitempty"`
	// Name is that of the HC, check, side or node that it is about, if any.
	Name string `json:"name,omitempty"`
	Twin int    `json:"twin,omitempty"`
	Text string `json:"text"`
	// Incident is the kind of the incident that it tells of, and Seconds the length of that, once it has ended.
	Incident health.Kind `json:"incident,omitempty"`
	Seconds  int         `json:"seconds,omitempty"`
	// Carried says that the incident began before the match did.
	Carried bool `json:"carried,omitempty"`

	// size orders findings of one kind: units, or else seconds.
	size int
}

func (f Finding) rank() int {
	if f.Kind == ScriptError {
		return len(byHarm) + 1
	}
	heldNoAI := f.Kind == HCLost && f.size == 0
	if rank := slices.Index(byHarm, f.Kind); rank >= 0 && !heldNoAI {
		return rank
	}
	return len(byHarm)
}

// hasMoment reports whether the finding has a place on a chart.
func (f Finding) hasMoment() bool {
	return f.Kind != ScriptError && !f.Carried && (f.Kind != NoHC || f.Minute > 0)
}

func (m *match) findings(hcs []HCFigures) []Finding {
	findings := make([]Finding, 0, len(m.Incidents))
	var lastLoss *Finding
	for _, incident := range m.Incidents {
		finding := m.word(incident)
		if finding.Kind == ServerSlow && lastLoss != nil && finding.Minute-lastLoss.Minute <= 5 {
			finding.Text += fmt.Sprintf(" %s was lost in minute %d.", label(history.Identity{Name: lastLoss.Name, Twin: lastLoss.Twin}), lastLoss.Minute)
		}
		findings = append(findings, finding)
		if finding.Kind == HCLost && finding.size > 0 {
			lastLoss = &findings[len(findings)-1]
		}
	}
	findings = append(findings, slices.Concat(m.noHC(hcs), m.ignoredWork(), m.lostWork(), m.troubles())...)
	findings = m.withRun(findings)
	for i := range findings {
		if m.Clock != nil && findings[i].Kind != ScriptError {
			findings[i].Clock = m.clockAt(findings[i].Minute * 60)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.rank()-b.rank(), b.size-a.size, a.Minute-b.Minute) })
	return findings
}

// clockAt returns the time of day at an age, for a log that has no date.
func (m *match) clockAt(age int) string {
	if m.Clock == nil {
		return ""
	}
	return time.Time{}.Add(*m.Clock + time.Duration(age)*time.Second).Format("15:04")
}

// noHC tells of a match that is over and had no HC, even if none was expected.
func (m *match) noHC(hcs []HCFigures) []Finding {
	unseen := len(m.Events) == 0 && len(m.Samples) == 0
	told := slices.ContainsFunc(m.Incidents, func(i history.Incident) bool { return i.Kind == health.NoHC })
	if len(hcs) > 0 || m.FromLog || m.State == history.Running || unseen || told {
		return nil
	}
	return []Finding{{Kind: NoHC, Text: "No HC ever joined, so the server carried all the AI."}}
}

func findingAt(kind FindingKind, event *history.Event, text string) Finding {
	return Finding{Kind: kind, Minute: event.Age / 60, Time: event.Time.Truncate(time.Second), Text: text}
}

// ignoredWork tells of the HCs that created some kinds of work, and never another.
func (m *match) ignoredWork() (findings []Finding) {
	told := map[string]bool{}
	for i := range m.Events {
		if event := &m.Events[i]; event.Kind == registry.EventIgnoring && !told[event.Name] {
			told[event.Name] = true
			finding := findingAt(HCStalled, event, sentence(event.Text))
			finding.Name = event.Name
			findings = append(findings, finding)
		}
	}
	return findings
}

func (m *match) lostWork() []Finding {
	var lost, resent int
	for _, kind := range m.Work {
		lost += kind.Lost
		resent += kind.Resent
	}
	first := slices.IndexFunc(m.Events, func(e history.Event) bool {
		return e.Kind == registry.EventLapsed || e.Kind == registry.EventGone && e.Reservations > 0
	})
	if lost == 0 || first < 0 {
		return nil
	}
	return []Finding{findingAt(WorkLost, &m.Events[first], fmt.Sprintf(
		"An HC did not create a group that it was sent. The match lost %s in this way, and sent %d again.", english.Count(lost, "group"), resent))}
}

func (m *match) troubles() (findings []Finding) {
	for _, trouble := range m.Troubles {
		finding := Finding{Kind: FindingKind(trouble.Kind), Minute: trouble.Age / 60, Time: trouble.Time, Name: trouble.Name, Text: sentence(trouble.Text)}
		if finding.Kind == HCMissing && trouble.Name == "" {
			finding.Text = "At this time " + finding.Text
		}
		findings = append(findings, finding)
	}
	return findings
}

// withRun adds the script errors of the match's run, and its crash unless an incident has told of that.
func (m *match) withRun(findings []Finding) []Finding {
	if m.Run == nil {
		return findings
	}
	for _, scriptError := range m.Run.ScriptErrors {
		finding := Finding{Kind: ScriptError, Text: scriptErrorText(scriptError)}
		if scriptError.New {
			finding.size = 1
		}
		findings = append(findings, finding)
	}
	told := slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == ServerCrash })
	if crash := m.crash(); crash != nil && !told {
		finding := Finding{Kind: ServerCrash, Minute: m.Seconds / 60, Text: crashText(*crash)}
		if !m.Started.IsZero() {
			finding.Time = m.At(m.Seconds)
		}
		findings = append(findings, finding)
	}
	return findings
}

// crash returns the one that followed this match, if any. A game may well crash as it is ended on purpose.
func (m *match) crash() *registry.Crash {
	if m.Run == nil || !m.LastOfRun || m.PlannedEnd {
		return nil
	}
	return m.Run.Crash
}
