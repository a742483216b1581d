package health

import (
	"cmp"
	"fmt"
	"slices"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// unsupervised returns the learned names that no supervised HC plays under.
func (j *Judge) unsupervised(o Observation) []string {
	names := j.regulars.names()
	itself := func(name string) string { return name }
	for _, process := range o.Supervised {
		listed, isListed := find(o.HCs, func(hc delegation.HC) bool { return hc.Owner == process.Owner })
		_, found := takeNamesake(&names, cmp.Or(listed.Name, process.Name), itself)
		if !found && !isListed && o.Game == game.Arma3 {
			takeNamesake(&names, game.DefaultHCName, itself)
		}
	}
	return names
}

// expected lists the HCs that should be in the match, by name. A drain retires an HC.
func (j *Judge) expected(o Observation) []ExpectedHC {
	expected := []ExpectedHC{}
	for _, hc := range o.Supervised {
		expected = append(expected, ExpectedHC{Name: hc.Name, Supervised: true, Owner: hc.Owner, Present: o.Unscripted() && hc.State == supervisor.Running})
	}
	if !o.Unscripted() {
		for _, name := range j.unsupervised(o) {
			expected = append(expected, ExpectedHC{Name: name})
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

// seat finds each expected HC in the roster: by the owner that its supervisor gives, by its name, or else under another number.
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
	for i, hc := range expected {
		if hc.Present || hc.Supervised {
			continue
		}
		if listed, found := take(&unseated, func(listed delegation.HC) bool { return !listed.Drained && areNamesakes(listed.Name, hc.Name) }); found {
			expected[i] = ExpectedHC{Name: listed.Name, Present: true, Owner: listed.Owner}
		}
	}
}

// tooFew lists the expected HCs that have had their time to join, and whose absence no other incident explains.
func (j *Judge) tooFew(o Observation, expected []ExpectedHC) (symptoms []symptom) {
	if o.CannotSeeHCs() {
		return nil
	}
	began := o.ago(o.MatchAge)
	if j.regulars.changed.Sub(o.Now) < clockSkew {
		began = latest(began, j.regulars.changed)
	}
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
		_, found := takeNamesake(&absent, left.Name, func(hc ExpectedHC) string { return hc.Name })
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
