package health

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/english"
	"hcd/internal/game"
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
		case registry.EventKind(registry.ActionDrain):
			for _, counts := range r.worked {
				delete(counts, event.Name)
			}
		case registry.EventKind(registry.ActionUndrain), registry.EventKind(registry.ActionSupervise), registry.EventKind(registry.ActionMaintenance), registry.EventHCRenewed:
			r.changed = event.Time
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
		// The day itself stays, since after a clock was set back it may be the oldest.
		others := slices.DeleteFunc(slices.Collect(maps.Keys(r.worked)), func(d day) bool { return d == dayOf(t) })
		delete(r.worked, slices.Min(others))
	}
	return counts
}

// names lists each HC that is expected. The game numbers namesakes
// anew at each join, so theirs are the names of the latest day with the most of them.
func (r *regulars) names() []string {
	most := map[string][]string{}
	for _, d := range slices.Sorted(maps.Keys(r.worked)) {
		namesakes := map[string][]string{}
		for name, count := range r.worked[d] {
			base := game.BaseName(name)
			namesakes[base] = append(namesakes[base], slices.Repeat([]string{name}, count)...)
		}
		for base, names := range namesakes {
			if len(names) >= len(most[base]) {
				most[base] = names
			}
		}
	}
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(most))...)))
}

// learn returns an event for each name under which more HCs work now than was known for today. A day
// gets no more HCs than have worked at the same time, so one that keeps changing its name counts once.
func (j *Judge) learn(o Observation) (events []registry.Event) {
	if !o.isCurrent() || o.SecondServer != "" || o.recorder() != o.Node {
		return nil
	}
	today := j.regulars.worked[dayOf(o.Now)]
	working := map[string]int{}
	unknown := 0
	for _, hc := range o.HCs {
		if hc.Reported && !hc.Stale && !hc.Drained && j.outlivedNamesakes(o, hc) {
			working[hc.Name]++
			unknown++
		}
	}
	for _, count := range today {
		unknown -= count
	}
	for _, name := range slices.Sorted(maps.Keys(working)) {
		if more := min(working[name]-today[name], unknown); more > 0 {
			unknown -= more
			count := today[name] + more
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
		return areNamesakes(other.Name, hc.Name) && j.paces.of[other.Owner].first.Sub(j.paces.of[hc.Owner].last) > rounding
	})
}
