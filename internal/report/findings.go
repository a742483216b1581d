package report

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/registry"
)

// The kinds of finding.
const (
	NoHC         = "no-hc"
	HCLost       = "hc-lost"
	HCMissing    = history.HCMissing
	ServerSlow   = "server-slow"
	Gap          = "gap"
	SecondServer = "second-server"
	HCStalled    = "hc-stalled"
	HCSilent     = "hc-silent"
	WorkLost     = history.WorkLost
	GroupCap     = "group-cap"
	HCSlow       = "hc-slow"
)

// byHarm lists the kinds, the most harmful first.
var byHarm = []string{NoHC, HCLost, HCMissing, ServerSlow, Gap, SecondServer, HCStalled, HCSilent, WorkLost, GroupCap, HCSlow}

// Finding is one thing that went wrong.
type Finding struct {
	Kind string `json:"kind"`
	// Minute counts from the match's start to the trouble's.
	Minute int       `json:"minute"`
	Time   time.Time `json:"time,omitzero"`
	// Name is that of the HC, if it is about one.
	Name string `json:"name,omitempty"`
	Text string `json:"text"`

	// size orders findings of one kind: units, or else seconds.
	size int
}

func (f Finding) rank() int {
	if f.Kind == HCLost && f.size == 0 {
		return len(byHarm) // it held no AI
	}
	return slices.Index(byHarm, f.Kind)
}

func findingAt(kind string, event history.Event) Finding {
	return Finding{Kind: kind, Minute: event.Age / 60, Time: event.Time.Truncate(time.Second), Name: event.Name}
}

func findingIn(kind string, sample history.Sample) Finding {
	finding := Finding{Kind: kind, Minute: sample.Age / 60}
	if sample.Time > 0 {
		finding.Time = time.Unix(sample.Time, 0)
	}
	return finding
}

func (m match) findings() []Finding {
	hcs := m.hcTroubles()
	findings := slices.Concat(m.noHC(), hcs, m.slowServer(hcs), m.slowHCs(), m.gaps(),
		m.groupCap(), m.ignoredWork(), m.lostWork(), m.secondServer(), m.noted())
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.rank()-b.rank(), b.size-a.size, inTime(a, b)) })
	return append([]Finding{}, findings...)
}

func inTime(a, b Finding) int { return cmp.Or(a.Minute-b.Minute, cmp.Compare(a.Name, b.Name)) }

func (m match) noHC() []Finding {
	const loading = 3 * 60 // HCs take this long to join
	unseen := !m.FromLog && len(m.Events) == 0 && len(m.Samples) == 0
	over := m.State == history.Ended || m.State == history.Stopped && !m.FromLog
	if len(m.hcNames) > 0 || unseen || !over && m.Seconds < loading {
		return nil
	}
	if m.State == history.Running {
		return []Finding{{Kind: NoHC, Text: "No HC has joined so far, so the server carries all the AI."}}
	}
	return []Finding{{Kind: NoHC, Text: "No HC ever joined, so the server carried all the AI."}}
}

// during returns the samples from one age up to another, which it excludes.
func (m match) during(from, until int) []history.Sample {
	at := func(age int) int {
		return sort.Search(len(m.Samples), func(i int) bool { return m.Samples[i].Age >= age })
	}
	return m.Samples[at(from):max(at(from), at(until))]
}

// spell is a stretch of trouble, from the first sample that has it to the last.
type spell struct {
	samples []history.Sample
	seconds int
}

// spells finds the stretches in which a game is in trouble. A minute without it parts two of them.
func (m match) spells(of game, troubled func(history.Sample) bool) (spells []spell) {
	first, last, over := -1, 0, 0 // over is the age at which the trouble was seen to be over
	end := func() {
		if first >= 0 {
			spells = append(spells, spell{m.Samples[first : last+1], over - m.Samples[first].Age})
		}
		first = -1
	}
	for i, sample := range m.Samples {
		if of(sample) == nil {
			continue
		}
		if first >= 0 && sample.Age-m.Samples[last].Age > m.longestPause() {
			end()
		}
		switch {
		case troubled(sample):
			if first < 0 {
				first = i
			}
			last, over = i, sample.Age+m.Step
		case first >= 0 && sample.Age+m.Step-over >= 60:
			end()
		}
	}
	end()
	return spells
}

// longestPause is the most seconds between two readings of a server that runs.
func (m match) longestPause() int {
	if m.FromLog {
		return 7 * 60 // the mission logs its fps every five minutes, and later under load
	}
	return m.Step + 60
}

// length says how long a spell was. A log shows only that it was there at each of its readings.
func (m match) length(s spell) string {
	first, last := s.samples[0].Age/60, s.samples[len(s.samples)-1].Age/60
	switch {
	case !m.FromLog && s.seconds < 90:
		return "for about " + duration((s.seconds+m.Step/2)/m.Step*m.Step)
	case !m.FromLog:
		return "for " + duration(s.seconds)
	case first == last:
		return "at one reading"
	default:
		return fmt.Sprintf("until minute %d", last)
	}
}

func (m match) slowSpells(of game) []spell {
	spells := m.spells(of, func(sample history.Sample) bool { return of(sample).Slow })
	if m.FromLog {
		return spells
	}
	// A game counts as slow only after a while. The spell began when its figures first were that bad.
	const while = 30
	for i, s := range spells {
		start, bad := s.samples[0].Age, of(s.samples[0])
		for _, sample := range slices.Backward(m.during(start-max(while, m.Step), start)) {
			if r := of(sample); r != nil && (r.FPS > bad.FPS+2 || r.Lag < bad.Lag/2) {
				break
			} else if r != nil {
				spells[i] = spell{m.during(sample.Age, s.samples[len(s.samples)-1].Age+1), s.seconds + start - sample.Age}
			}
		}
	}
	return spells
}

// slowness describes a slow spell, after the game's name.
func (m match) slowness(s spell, of game) string {
	during := figures(s.samples, of)
	text := fmt.Sprintf("was slow %s, down to %d fps", m.length(s), *during.FPSMin)
	if during.LagPeak != nil && *during.LagPeak >= 2 {
		text += fmt.Sprintf(", with its scripts up to %.0f s late", *during.LagPeak)
	}
	return text + "."
}

func (m match) slowServer(hcTroubles []Finding) (findings []Finding) {
	for _, s := range m.slowSpells(serverOf) {
		finding := findingIn(ServerSlow, s.samples[0])
		ai := slices.MaxFunc(s.samples, func(a, b history.Sample) int { return a.AI - b.AI }).AI
		finding.size, finding.Text = s.seconds, fmt.Sprintf("The server %s The match had up to %d AI", m.slowness(s, serverOf), ai)
		if !m.FromLog {
			finding.Text += fmt.Sprintf(", and the server itself up to %d", *figures(s.samples, serverOf).UnitsPeak)
		}
		finding.Text += "."
		for _, loss := range hcTroubles {
			if since := finding.Minute - loss.Minute; loss.Kind == HCLost && loss.size > 0 && since >= 0 && since <= 5 {
				finding.Text += fmt.Sprintf(" %s was lost in minute %d.", hcName(loss.Name), loss.Minute)
			}
		}
		findings = append(findings, finding)
	}
	return findings
}

func (m match) slowHCs() (findings []Finding) {
	var names []string
	for i := range m.Samples {
		for _, hc := range m.Samples[i].HCs {
			if hc.Slow && !slices.Contains(names, hc.Name) {
				names = append(names, hc.Name)
			}
		}
	}
	for _, name := range names {
		of := hcOf(name)
		for _, s := range m.slowSpells(of) {
			finding := findingIn(HCSlow, s.samples[0])
			finding.Name, finding.size = name, s.seconds
			finding.Text = fmt.Sprintf("%s %s It held up to %s.", hcName(name), m.slowness(s, of), english.Count(*figures(s.samples, of).UnitsPeak, "unit"))
			findings = append(findings, finding)
		}
	}
	return findings
}

func (m match) groupCap() (findings []Finding) {
	for _, s := range m.spells(serverOf, func(sample history.Sample) bool { return sample.GroupCap > 0 }) {
		finding := findingIn(GroupCap, s.samples[0])
		finding.size = slices.MaxFunc(s.samples, func(a, b history.Sample) int { return a.GroupCap - b.GroupCap }).GroupCap
		finding.Text = fmt.Sprintf("One side had up to %d of its 144 groups %s. At 144 the engine makes no more.", finding.size, m.length(s))
		findings = append(findings, finding)
	}
	return findings
}

func (m match) gaps() (findings []Finding) {
	const restart = 30 // seconds that hcd may be away without a finding
	for _, pause := range m.Pauses {
		if seconds := pause.Until - pause.From; seconds > restart {
			findings = append(findings, Finding{
				Kind: Gap, Minute: pause.From / 60, Time: pause.Time, size: seconds,
				Text: "The game server was not heard for " + duration(seconds) + ". It may have hung, or this node was stopped or cut off.",
			})
		}
	}
	return findings
}

func (m match) lostWork() []Finding {
	var lost, resent int
	for _, kind := range m.Work {
		lost, resent = lost+kind.Lost, resent+kind.Resent
	}
	first := slices.IndexFunc(m.Events, func(e history.Event) bool {
		return e.Kind == registry.EventLapsed || e.Kind == registry.EventGone && e.Reservations > 0
	})
	if lost == 0 || first < 0 {
		return nil
	}
	finding := findingAt(WorkLost, m.Events[first])
	finding.Name = ""
	finding.Text = fmt.Sprintf("An HC did not create a group that it was sent. The match lost %s in this way, and sent %d again.", english.Count(lost, "group"), resent)
	return []Finding{finding}
}

// noted turns the troubles that the recording has in words into findings.
func (m match) noted() (findings []Finding) {
	for _, trouble := range m.Troubles {
		text := trouble.Text
		if trouble.Kind == HCMissing && trouble.Name == "" {
			text = "At this time " + text
		}
		findings = append(findings, Finding{Kind: trouble.Kind, Minute: trouble.Age / 60, Time: trouble.Time, Name: trouble.Name, Text: text + "."})
	}
	return findings
}

func (m match) secondServer() []Finding {
	first := slices.IndexFunc(m.Events, func(e history.Event) bool { return e.Kind == registry.EventSecondServer })
	if first < 0 {
		return nil
	}
	finding := findingAt(SecondServer, m.Events[first])
	finding.Text = "A second game server called this fleet. Each game server needs a fleet of its own."
	return []Finding{finding}
}
