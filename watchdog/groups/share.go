package groups

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// Each node authors three notes. The number in a topic is the version of its format.
const (
	topicMachines = "stuck-machines-1"
	topicEpisodes = "stuck-episodes-1"
	topicWorld    = "stuck-world-1"
)

const (
	// renewEvery lets the others tell a node with no news from one that is down.
	renewEvery = 10 * time.Second
	// episodesShared is how many of its episodes a node offers to one that was down. A burst is shared whole.
	episodesShared = 100
	// mostShared bounds a note, in episodes or in stuck groups.
	mostShared = 1000
)

type machinesNote struct {
	Match    string    `json:"match"`
	Machines []Machine `json:"machines"`
}

// sharing is what this node has told the others, and has yet to.
type sharing struct {
	due      news
	episodes []Episode
	machines machinesNote
	renewed  time.Time
}

func (s *sharing) add(own news) {
	s.due.episodes = latest(append(s.due.episodes, own.episodes...), mostShared)
	s.due.worlds = latest(append(s.due.worlds, own.worlds...), 1)
}

func (m *Monitor) share() {
	s := &m.sharing
	now := m.now()
	if len(s.due.episodes) > 0 {
		s.episodes = latest(slices.Concat(s.episodes, s.due.episodes), mostShared)
		for len(s.episodes) > episodesShared && now.Sub(s.episodes[0].Found) > time.Minute {
			s.episodes = s.episodes[1:]
		}
		m.fleet.SetNote(topicEpisodes, s.episodes)
	}
	for _, w := range s.due.worlds {
		m.fleet.SetNote(topicWorld, w)
	}
	s.due = news{}

	match := m.fleet.Outline()
	note := machinesNote{Match: match.Match, Machines: m.ownMachines(match)}
	room := mostShared
	fit := func(groups []Current) []Current {
		groups = groups[:min(len(groups), room)]
		room -= len(groups)
		return groups
	}
	for i := range note.Machines {
		note.Machines[i].Stuck = fit(note.Machines[i].Stuck)
	}
	for i := range note.Machines {
		note.Machines[i].Apart = fit(note.Machines[i].Apart)
	}
	if !reflect.DeepEqual(note, s.machines) || len(note.Machines) > 0 && now.Sub(s.renewed) >= renewEvery {
		s.machines = note
		s.renewed = now
		m.fleet.SetNote(topicMachines, note)
	}
}

func (m *Monitor) ownMachines(match delegation.Outline) []Machine {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.machines.current(match, m.now())
}

// fleetMachines has each owner once, though an HC may have moved from one node to another.
func (m *Monitor) fleetMachines(match delegation.Outline) []Machine {
	all := m.ownMachines(match)
	for _, note := range m.fleet.Notes(topicMachines) {
		var theirs machinesNote
		if note.Node != match.Node && note.Age < 3*renewEvery && json.Unmarshal(note.Value, &theirs) == nil && theirs.Match == match.Match {
			all = append(all, theirs.Machines...)
		}
	}
	slices.SortStableFunc(all, func(a, b Machine) int { return cmp.Or(a.Owner-b.Owner, cmp.Compare(b.Time, a.Time)) })
	return slices.CompactFunc(all, func(a, b Machine) bool { return a.Owner == b.Owner })
}

func (m *Monitor) othersNews() (n news) {
	self := m.fleet.Outline().Node
	for _, note := range m.fleet.Notes(topicEpisodes) {
		var episodes []Episode
		if note.Node != self && json.Unmarshal(note.Value, &episodes) == nil {
			n.episodes = append(n.episodes, episodes...)
		}
	}
	// Only the latest account counts, or two that differ would replace each other for ever.
	if notes := m.fleet.Notes(topicWorld); len(notes) > 0 {
		note := slices.MinFunc(notes, func(a, b registry.Note) int { return cmp.Compare(a.Age, b.Age) })
		var w World
		if note.Node != self && json.Unmarshal(note.Value, &w) == nil {
			n.worlds = []World{w}
		}
	}
	return n
}
