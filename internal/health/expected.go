package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/english"
	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// daysOfPlay is for how many days with a match an HC stays expected after it last worked.
const daysOfPlay = 7

// day counts from 1970, in UTC.
type day int64

func dayOf(t time.Time) day { return day(t.Unix() / (24 * 60 * 60)) }

// regulars learns from the events which HCs to expect.
type regulars struct {
	// worked holds, for each of the latest days of play, how many HCs of each name worked at the same time.
	worked map[day]map[string]int
	// changed is when an operator or a supervisor last changed what should run. HCs need time after that.
	changed time.Time
}

func (r *regulars) hear(events []registry.Event) {
	for _, event := range events {
		switch event.Kind {
		case registry.EventMatch:
			r.on(event.Time)
		case registry.EventHCExpected:
			counts := r.on(event.Time)
			counts[event.Name] = max(counts[event.Name], event.Count)
		case registry.ActionDrain:
			for _, counts := range r.worked {
				delete(counts, event.Name)
			}
		case registry.ActionUndrain, registry.ActionSupervise, registry.ActionMaintenance, registry.EventHCRenewed:
			r.changed = latest(r.changed, event.Time)
		}
	}
}

// on returns the counts of a day, and makes that a day of play.
func (r *regulars) on(t time.Time) map[string]int {
	if r.worked == nil {
		r.worked = map[day]map[string]int{}
	}
	counts := r.worked[dayOf(t)]
	if counts == nil {
		counts = map[string]int{}
		r.worked[dayOf(t)] = counts
	}
	if len(r.worked) > daysOfPlay {
		delete(r.worked, slices.Min(slices.Collect(maps.Keys(r.worked))))
	}
	return counts
}

// counts returns how many HCs of each name are expected.
func (r *regulars) counts() map[string]int {
	most := map[string]int{}
	for _, counts := range r.worked {
		for name, count := range counts {
			most[name] = max(most[name], count)
		}
	}
	return most
}

// learn returns an event for each name under which more HCs work now than was known for today.
func (j *Judge) learn(o Observation) (events []registry.Event) {
	if !o.isCurrent() || o.SecondServer != "" || o.recorder() != o.Node {
		return nil
	}
	today := j.regulars.worked[dayOf(o.Now)]
	working := map[string]int{}
	for _, hc := range o.HCs {
		if hc.Reported && !hc.Stale && !hc.Drained && !o.isAlias(hc.Name) && j.outlivedNamesakes(o, hc) {
			working[hc.Name]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(working)) {
		if count := working[name]; count > today[name] && len(today) < maxNames {
			text := fmt.Sprintf("hcd expects %s named %s in each match", english.Count(count, "HC"), name)
			events = append(events, registry.Event{Time: o.Now, Kind: registry.EventHCExpected, Text: text, Match: o.Match, Name: name, Count: count})
		}
	}
	return events
}

// outlivedNamesakes reports whether an HC has reported since each other of its name
// first did. If not, the game may only be listing a dead HC beside its successor.
func (j *Judge) outlivedNamesakes(o Observation, hc delegation.HC) bool {
	const rounding = 10 * time.Millisecond
	return !slices.ContainsFunc(o.HCs, func(other delegation.HC) bool {
		return other.Name == hc.Name && j.paces.of[other.Owner].first.Sub(j.paces.of[hc.Owner].last) > rounding
	})
}

// isAlias reports whether the game gives that name to an HC that is supervised under another, as Arma 3 may.
func (o Observation) isAlias(name string) bool {
	return slices.ContainsFunc(o.Supervised, func(s supervisor.Supervised) bool {
		return s.Name != name && slices.ContainsFunc(o.HCs, func(hc delegation.HC) bool { return hc.Owner == s.Owner && hc.Name == name })
	})
}

// expected lists the HCs that should be in the match, by name. A drain retires an HC.
func (j *Judge) expected(o Observation) []ExpectedHC {
	expected := []ExpectedHC{}
	learned := j.regulars.counts()
	for _, hc := range o.Supervised {
		expected = append(expected, ExpectedHC{Name: hc.Name, Supervised: true, Owner: hc.Owner, Present: o.Unscripted() && hc.State == supervisor.Running})
		learned[hc.Name]--
	}
	for name, count := range learned {
		if count > 0 && !o.Unscripted() && !o.isAlias(name) {
			expected = append(expected, slices.Repeat([]ExpectedHC{{Name: name}}, count)...)
		}
	}
	expected = slices.DeleteFunc(expected, func(hc ExpectedHC) bool { return o.Settings.Drained[hc.Name] })
	slices.SortStableFunc(expected, func(a, b ExpectedHC) int { return cmp.Compare(a.Name, b.Name) })
	if !o.Unscripted() {
		seat(expected, o.HCs)
	}
	if j.Config.ExpectedHCs > 0 {
		// One that this match has lost stays listed, so that an operator can retire it.
		return slices.DeleteFunc(expected, func(hc ExpectedHC) bool {
			return !hc.Present && !hc.Supervised && !slices.ContainsFunc(j.losses(o), func(left registry.Event) bool { return left.Name == hc.Name })
		})
	}
	return expected
}

// seat finds each expected HC in the roster: by the owner that its supervisor gives, or else by its name.
func seat(expected []ExpectedHC, roster []delegation.HC) {
	unseated := slices.Clone(roster)
	for i, hc := range expected {
		_, expected[i].Present = take(&unseated, func(listed delegation.HC) bool { return listed.Owner == hc.Owner })
	}
	for i, hc := range expected {
		if !hc.Present {
			listed, found := take(&unseated, func(listed delegation.HC) bool { return listed.Name == hc.Name })
			expected[i].Present = found
			expected[i].Owner = listed.Owner
		}
	}
}

// tooFew lists the expected HCs that have had their time to join, and whose absence no other incident explains.
func (j *Judge) tooFew(o Observation, expected []ExpectedHC) (symptoms []symptom) {
	if o.CannotSeeHCs() {
		return nil
	}
	began := latest(o.ago(o.MatchAge), j.regulars.changed)
	if !o.Settings.InMaintenance(o.Now) {
		began = latest(began, o.Settings.MaintenanceUntil)
	}
	for _, absence := range j.absences(o, expected) {
		absence.Since = began
		if o.Now.Sub(began) >= j.Config.JoinGrace || j.isOpen(absence) {
			s := j.symptom(absence)
			s.evidenceAge = duration(o.RosterAge)
			s.doubtful = o.SecondServer != "" // that server's match has none of the HCs
			symptoms = append(symptoms, s)
		}
	}
	return symptoms
}

// absences returns a TooFew incident for each name of which an HC is absent with no reason.
func (j *Judge) absences(o Observation, expected []ExpectedHC) (absences []Incident) {
	if wanted := j.Config.ExpectedHCs; wanted > 0 {
		if j.accountedFor(o) >= wanted {
			return nil
		}
		return []Incident{{Kind: TooFew, Text: fmt.Sprintf("too few HCs are live: %d of %d", o.LiveHCs(), wanted)}}
	}
	absent := slices.DeleteFunc(slices.Clone(expected), func(hc ExpectedHC) bool { return hc.Present })
	for _, left := range j.departures(o) {
		_, found := take(&absent, func(hc ExpectedHC) bool { return hc.Name == left.Name })
		if !found && o.Game == game.Arma3 { // there a supervised HC may play under another name
			take(&absent, func(hc ExpectedHC) bool { return hc.Supervised })
		}
	}
	for _, hc := range slices.CompactFunc(absent, func(a, b ExpectedHC) bool { return a.Name == b.Name }) {
		process := o.process(hc.Name)
		if o.Settings.Draining(hc.Name) || process.State == supervisor.GivenUp {
			continue
		}
		text := hc.Name + " has not joined the match"
		if slices.ContainsFunc(o.HCs, func(listed delegation.HC) bool { return listed.Name == hc.Name }) {
			text = "not every HC named " + hc.Name + " has joined the match"
		}
		absences = append(absences, Incident{Kind: TooFew, Name: hc.Name, Text: text + when(process.Reason != "", ": "+process.Reason)})
	}
	return absences
}

// accountedFor counts the HCs that are connected, and those whose absence a drain or a Gone incident explains.
func (j *Judge) accountedFor(o Observation) int {
	var names []string
	for _, hc := range o.HCs {
		names = append(names, hc.Name)
	}
	for _, left := range j.departures(o) {
		names = append(names, left.Name)
	}
	for _, name := range o.Reporters { // a drain on a misspelt name explains nothing
		if o.Settings.Draining(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return len(names)
}
