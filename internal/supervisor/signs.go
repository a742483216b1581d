package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/internal/game"
	"hcd/internal/game/steam"
	"hcd/registry"
)

const (
	// idleAfter is how long a server with no mission must have answered its query before its HCs are started.
	idleAfter = 2 * time.Minute
	// errorsEvery is the least time between two events about script errors.
	errorsEvery = time.Minute
)

// signs are what the present run of the server has shown.
type signs struct {
	// Scripted says that it has sent a roster, and has not gone on to a mission that sends none.
	Scripted bool `json:"scripted,omitempty"`
	// Mission is what the query called the last mission that sent rosters.
	Mission     string    `json:"mission,omitempty"`
	FirstAnswer time.Time `json:"first_answer,omitzero"`
	// State is what its latest answer said.
	State steam.State `json:"state,omitempty"`
	// ScriptErrors counts the places with errors that have been passed on.
	ScriptErrors int `json:"script_errors,omitempty"`
}

func (s signs) hasAnswered() bool { return !s.FirstAnswer.IsZero() }
func (s signs) any() bool         { return s.Scripted || s.hasAnswered() }

func (s signs) isBetweenMissions() bool {
	return s.State == steam.NoMission || s.State == steam.Choosing || s.State == steam.Roles
}

func (s *server) awaitsPlayer() bool { return !s.local.AutoInit && s.Signs.isBetweenMissions() }

// timers say for how long something has been so without a break. They add up steps, so that
// neither a clock that is set nor a supervisor that was stopped can make one run out.
type timers struct {
	// away runs while the node does not answer, and heard while it can hear the server, outside maintenance.
	away  time.Duration
	heard time.Duration
	// quiet runs while it is heard and sends no roster, and secondSign while the query agrees that nobody is served.
	quiet      time.Duration
	secondSign time.Duration
	// empty runs while there is evidence that nobody plays.
	empty time.Duration
}

func (m *Machine) count(timer *time.Duration, runs bool) {
	if runs {
		*timer += m.elapsed
	} else {
		*timer = 0
	}
}

func (m *Machine) runTimers(s *server) {
	hears := !m.facts.Away && !m.facts.Deaf && !m.facts.Maintenance
	m.count(&s.timers.away, m.facts.Away)
	m.count(&s.timers.heard, hears)
	m.count(&s.timers.quiet, hears && s.Signs.Scripted)
	m.count(&s.timers.secondSign, hears && s.Signs.Scripted && m.secondSign(s) != "")
	m.count(&s.timers.empty, s.hasProcess() && m.isEmpty(s))
	s.timers.quiet = min(s.timers.quiet, m.facts.RosterAge)
}

func (m *Machine) readSigns(s *server) {
	isOfThisRun := m.facts.Match != "" && m.facts.RosterAge < s.local.Age
	isFresh := isOfThisRun && m.facts.RosterAge < m.config.RosterWithin
	if isFresh || isOfThisRun && s.Signs.Mission == "" {
		s.Signs.Scripted = true
	}
	answer := s.local.Answer
	if answer == nil {
		return
	}
	s.Signs.State = answer.State
	s.Signs.FirstAnswer = cmp.Or(s.Signs.FirstAnswer, m.now)
	switch mission := answer.Mission + "." + answer.Map; {
	case answer.State != steam.Playing:
	case isFresh:
		s.Signs.Mission = mission
	case s.Signs.Mission != "" && s.Signs.Mission != mission:
		s.Signs.Scripted = false
	}
}

// showsNoMission holds while the latest answer was that of a load, a lobby or a debriefing.
func (s signs) showsNoMission() bool { return s.State != steam.Playing && s.State != steam.Unknown }

func (m *Machine) rosterIsCurrent(s *server) bool {
	return s.Signs.Scripted && m.facts.Match != "" && !m.facts.Ended && m.facts.RosterAge < m.config.RosterWithin
}

// missionRuns reports whether there is something for HCs to join. If the last run sent
// rosters, only a roster shows that, until the start is overdue.
func (m *Machine) missionRuns(s *server, overdue bool) bool {
	answer := s.local.Answer
	awaitsRoster := s.WasScripted && !overdue
	switch {
	case s.Signs.Scripted || answer == nil:
		return m.rosterIsCurrent(s)
	case answer.State == steam.Playing:
		return !awaitsRoster
	case m.now.Sub(s.Signs.FirstAnswer) < idleAfter && !overdue:
		return false
	}
	// Without -autoInit it is idle, and its mission begins when the first HC joins.
	return !s.local.AutoInit || answer.State == steam.Unknown && !awaitsRoster
}

// secondSign says what else, beside missing rosters, shows that ending the server hurts nobody.
func (m *Machine) secondSign(s *server) string {
	answer := s.local.Answer
	switch {
	case m.facts.Ended:
		return ""
	case answer != nil && answer.State == steam.Playing && m.peopleIn(answer) == 0:
		return "nobody plays"
	case answer != nil:
		return ""
	case s.Signs.hasAnswered():
		return "its Steam query does not answer"
	case m.facts.RosterAge > 2*s.config.KillAfter: // people may have come since that roster
		return ""
	case m.facts.Players != nil && *m.facts.Players == 0:
		return "nobody was playing"
	}
	return ""
}

// frozenBecause names the two signs of a frozen server, once both have lasted.
func (m *Machine) frozenBecause(s *server) string {
	limit := s.config.KillAfter
	if s.Signs.showsNoMission() {
		limit = max(limit, s.config.StartWithin) // a server that loads a mission may not answer
	}
	if min(s.timers.quiet, s.timers.secondSign) < limit || m.secondSign(s) == "" {
		return ""
	}
	return fmt.Sprintf("it was frozen: it sent no roster for %s, and %s", english.Duration(limit), m.secondSign(s))
}

// concern says why a running server is left as it is, although something is amiss.
func (m *Machine) concern(s *server) string {
	switch {
	case !s.Signs.any():
		return "it sends no roster and answers no Steam query, so only its process is watched"
	case s.timers.quiet < s.config.KillAfter || m.facts.Ended:
		return ""
	case m.secondSign(s) != "":
		return "it sends no roster, and " + m.secondSign(s) + "; it is ended if that lasts"
	}
	return "it sends no roster, but may have people or be loading, so it is not ended; `hcd restart --server --now` ends it"
}

func (m *Machine) lastSignOfLife(s *server) time.Time {
	if s.Signs.Scripted && m.facts.Match != "" && !m.facts.Ended && !s.Signs.isBetweenMissions() {
		return m.now.Add(-m.facts.RosterAge)
	}
	return m.now
}

// peopleIn leaves the HCs out of an answer's players. In doubt it counts too many.
func (m *Machine) peopleIn(answer *steam.Answer) int { return answer.People(m.namesOfHCs(answer)) }

func (m *Machine) namesOfPeople(answer *steam.Answer) []string {
	const mostNames = 128 // which keeps a report small
	names := slices.Clone(answer.Names)
	for _, hc := range m.namesOfHCs(answer) {
		if i := slices.Index(names, hc); i >= 0 {
			names = slices.Delete(names, i, i+1)
		}
	}
	names = names[:min(len(names), mostNames)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%.32s", name)
	}
	return names
}

// namesOfHCs returns the names under which the query may list HCs.
func (m *Machine) namesOfHCs(answer *steam.Answer) []string {
	hcs := m.fleetHCs()
	var names []string
	if m.server.Signs.Scripted {
		names = slices.Clone(m.facts.RosterNames)
	}
	for _, hc := range hcs {
		if !slices.Contains(names, hc.Name) {
			names = append(names, hc.Name)
		}
	}
	// Arma 3 calls its HCs "headlessclient", "headlessclient (2)" and so on, whatever their -name= is.
	unnamed := len(hcs)
	for _, name := range answer.Names {
		if unnamed > 0 && game.BaseName(name) == game.DefaultHCName {
			names = append(names, name)
			unnamed--
		}
	}
	return names
}

// isEmpty needs evidence that nobody plays, and none to the contrary.
func (m *Machine) isEmpty(s *server) bool {
	answer := s.local.Answer
	if m.rosterIsCurrent(s) && m.facts.Players != nil {
		// Only the query sees people in the lobby, and only its list of names tells them from HCs.
		return *m.facts.Players == 0 && (answer == nil || !answer.Listed || m.peopleIn(answer) == 0)
	}
	return answer != nil && m.peopleIn(answer) == 0
}

// tellScriptErrors passes the run on when its log has errors at more places than before.
func (m *Machine) tellScriptErrors(s *server) {
	run := s.local.Run
	if run == nil || len(run.ScriptErrors) <= s.Signs.ScriptErrors || m.now.Sub(s.errorsToldAt) < errorsEvery {
		return
	}
	s.Signs.ScriptErrors = len(run.ScriptErrors)
	s.errorsToldAt = m.now
	text := "has logged script errors at " + english.Count(len(run.ScriptErrors), "place")
	m.raise(&s.instance, registry.Event{Kind: registry.EventScriptErrors, Text: text, Run: run})
}
