// Package hindsight makes the incidents of a match that no judge watched: one in a
// server's log, or one that an older release recorded. It goes by what those hold,
// which is the HCs' changes of state and a mark on each reading that was slow.
package hindsight

import (
	"slices"
	"time"

	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/registry"
)

// texts has what follows the HC's name, if there is one, in the text of each kind.
var texts = map[health.Kind]string{
	health.Gone: " is gone", health.Silent: " is silent", health.Stalled: " is stalled", health.Slow: " is slow",
	health.ServerQuiet: "the game server is not heard", health.ServerSlow: "the game server is slow",
	health.SecondServer: "a second game server calls this fleet", health.GroupCap: "a side is close to its limit of groups",
}

// Incidents returns those that a recording's events and samples show, oldest first.
func Incidents(r history.Recording) []history.Incident {
	if end := slices.IndexFunc(r.Events, isKind(registry.EventMatchEnded)); end >= 0 {
		r.Events = r.Events[:end]
	}
	incidents := slices.Concat(losses(&r), strains(&r), pauses(&r))
	if first := slices.IndexFunc(r.Events, isKind(registry.EventSecondServer)); first >= 0 {
		incidents = append(incidents, ended(beginning(health.SecondServer, r.Events[first]), r.Events[first].Age))
	}
	for i := range incidents {
		incidents[i].Match = r.ID
		incidents[i].Text = incidents[i].HC().Label() + texts[incidents[i].Kind]
	}
	slices.SortStableFunc(incidents, func(a, b history.Incident) int { return a.Age - b.Age })
	return incidents
}

// Complete adds to a stored match the incidents from before any were recorded, and returns those.
func Complete(r *history.Recording) (added []history.Incident) {
	if r.Unjudged() == 0 {
		return nil
	}
	type subject struct {
		kind health.Kind
		name string
	}
	firstRecorded := map[subject]int{}
	for _, incident := range slices.Backward(r.Incidents) {
		firstRecorded[subject{kind: incident.Kind.Worst(), name: incident.Name}] = incident.Age
	}
	early := *r
	early.Samples = r.During(0, r.Unjudged())
	numberTwins(early.Samples)
	for _, incident := range Incidents(early) {
		// The judge dates an incident from the last good sign, which is a little earlier.
		age, recorded := firstRecorded[subject{kind: incident.Kind.Worst(), name: incident.Name}]
		if incident.Age < r.Unjudged() && (!recorded || incident.Age < age-together) {
			added = append(added, incident)
		}
	}
	r.Incidents = slices.Concat(added, r.Incidents)
	return added
}

// CompletePeriod completes each match of a period. An incident that is added ends with its match at the latest.
func CompletePeriod(period *history.Period) {
	for i := range period.Matches {
		match := &period.Matches[i]
		for _, incident := range Complete(match) {
			if incident.Seconds == 0 {
				incident = ended(incident, match.Seconds)
			}
			period.Incidents = append(period.Incidents, incident.Incident)
		}
	}
	slices.SortStableFunc(period.Incidents, func(a, b health.Incident) int { return a.Since.Compare(b.Since) })
}

// numberTwins tells apart the HCs of one name by their order, which is all that an older release kept.
func numberTwins(samples []history.Sample) {
	for i := range samples {
		hcs := samples[i].HCs
		for later := range hcs {
			for earlier := range later {
				if hcs[earlier].Name == hcs[later].Name && hcs[earlier].Twin == hcs[later].Twin {
					hcs[later].Twin = max(2, hcs[later].Twin+1)
				}
			}
		}
	}
}

func isKind(kind registry.EventKind) func(history.Event) bool {
	return func(event history.Event) bool { return event.Kind == kind }
}

func beginning(kind health.Kind, event history.Event) history.Incident {
	return history.Incident{
		Incident: health.Incident{Kind: kind, Name: event.Name, Owner: event.Owner, Since: event.Time.Truncate(time.Second)},
		Age:      event.Age,
	}
}

func ended(incident history.Incident, age int) history.Incident {
	incident.Seconds = max(1, age-incident.Age)
	if !incident.Since.IsZero() {
		incident.Until = incident.Since.Add(time.Duration(incident.Seconds) * time.Second)
	}
	return incident
}

func pauses(r *history.Recording) (incidents []history.Incident) {
	const restart = 30 // seconds that hcd may be away
	for _, pause := range r.Pauses {
		if pause.Until-pause.From > restart {
			quiet := history.Incident{Incident: health.Incident{Kind: health.ServerQuiet, Since: pause.Time}, Age: pause.From}
			incidents = append(incidents, ended(quiet, pause.Until))
		}
	}
	return incidents
}
