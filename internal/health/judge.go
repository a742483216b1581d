package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

const (
	// remembered is how long an incident stays in Snapshot.Recorded after its end.
	remembered = 48 * time.Hour
	// clockSkew is how far ahead another host's clock may be. A later time is from before a clock was set back.
	clockSkew = time.Minute
)

// Judge decides when an incident begins and ends. Every node runs one, and one
// of them records the fleet's incidents. All that must outlast a restart or a
// change of that node is in the events. It is not safe for concurrent use.
type Judge struct {
	Config Config
	Rules  delegation.Config

	// These come from the events.
	recorded   Incidents
	attendance attendance
	regulars   regulars
	// earlierArrivals are those in which an HC joined, or turned live, before the node started.
	earlierArrivals []registry.Event
	// eventsAfter counts, for each open incident, the events since its latest record.
	eventsAfter map[ID]int

	// These come from the observations since the node started.
	started  time.Time
	paces    paces
	query    queryLog
	episodes map[subject]episode
	// endings holds the open incidents that look over, while they wait for the grace.
	endings map[ID]ending
}

// symptom is trouble that an observation shows.
type symptom struct {
	// Incident has no Match, and no Since if the trouble can only be dated by when it was first seen.
	Incident
	// grace is how long it must last to be recorded.
	grace time.Duration
	// evidenceAge is the age of the latest evidence that it is no side effect of other trouble.
	evidenceAge time.Duration
	// doubtful says that other trouble may explain it. It is shown, but its grace does not run.
	doubtful bool
}

func (j *Judge) symptom(incident Incident) symptom {
	return symptom{Incident: incident, grace: j.Config.Grace}
}

// episode is an unbroken spell of one symptom.
type episode struct {
	since time.Time
	seen  time.Time
	// These are zero until there is evidence that is newer than seen.
	firstEvidence time.Time
	lastEvidence  time.Time
}

// outlasts counts the grace from the first evidence, and wants more in its second half.
func (e episode) outlasts(now time.Time, grace time.Duration) bool {
	return !e.firstEvidence.IsZero() && now.Sub(e.firstEvidence) >= grace && e.lastEvidence.Sub(e.firstEvidence) >= grace/2
}

// Review judges an observation. news are the events since the last review: at first, all that
// the node has. It returns the events that this node must raise. Call it every second.
func (j *Judge) Review(o Observation, news []registry.Event) (Snapshot, []registry.Event) {
	if j.started.IsZero() {
		j.started = o.Now
		j.earlierArrivals = arrivalsIn(news, o.Match)
	}
	j.hear(news)
	j.forget(o.Now)
	j.watchPaces(o)
	j.query.watch(o)

	expected := j.expected(o)
	symptoms := j.symptoms(o, expected)
	raised := slices.Concat(j.learn(o), j.renewRecords(o, news), j.closeIncidents(o, expected, symptoms))
	j.hear(raised)
	shown, opened := j.openIncidents(o, symptoms)
	j.hear(opened)

	snapshot := Snapshot{
		Observation: o, Incidents: shown, Recorded: j.recorded, People: j.people(o),
		Expected: expected, ExpectedCount: cmp.Or(j.Config.ExpectedHCs, len(expected)), AIOnHCs: o.aiOnHCs(),
		Maintenance: max(0, o.Settings.MaintenanceUntil.Sub(o.Now)).Round(time.Millisecond).Seconds(),
	}
	snapshot.Summary = j.summarize(snapshot)
	return snapshot, append(raised, opened...)
}

func arrivalsIn(events []registry.Event, match string) (arrivals []registry.Event) {
	for _, event := range events {
		if event.Match == match && (event.Kind == registry.EventJoined || event.Kind == registry.EventLive) {
			arrivals = append(arrivals, event)
		}
	}
	return arrivals
}

func (j *Judge) hear(events []registry.Event) {
	j.recorded.Hear(fromOlderAlerts(events)...)
	j.recorded.Hear(events...)
	j.attendance.hear(events)
	j.regulars.hear(events)
}

// fromOlderAlerts makes incidents of the alerts that older releases stored, so that none is
// told twice and each gets its all-clear. The first release sent no all-clears, and stored no start.
func fromOlderAlerts(events []registry.Event) (records []registry.Event) {
	for _, event := range events {
		kind, isAlert := strings.CutPrefix(string(event.Kind), registry.EventAlertPrefix)
		if !isAlert || event.Alert != nil || event.Since.IsZero() {
			continue
		}
		incident := Incident{Kind: Kind(kind), Name: event.Name, Owner: event.Owner, Text: event.Text, Match: event.Match, Since: event.Since}
		if event.Resolves != "" {
			incident.Kind = Kind(event.Resolves)
			incident.Until = event.Time
		}
		records = append(records, incident.Event(event.Time))
	}
	return records
}

func (j *Judge) forget(now time.Time) {
	old := func(i Incident) bool { return !i.IsOpen() && now.Sub(i.Until) > remembered }
	if slices.ContainsFunc(j.recorded, old) {
		j.recorded = slices.DeleteFunc(slices.Clone(j.recorded), old)
	}
}

// renewRecords records an open incident again before its event is dropped from those that
// the fleet keeps. Otherwise a restart would forget it, and the history would never get its end.
func (j *Judge) renewRecords(o Observation, news []registry.Event) (events []registry.Event) {
	eventsAfter := map[ID]int{}
	for _, record := range j.recorded {
		if !record.IsOpen() {
			continue
		}
		count := j.eventsAfter[record.ID()]
		for _, event := range news {
			count++
			if event.Kind == registry.EventIncident && incidentIn(event).ID() == record.ID() {
				count = 0
			}
		}
		if count >= registry.MaxEvents/2 && o.records(record) {
			events = append(events, record.Event(o.Now))
		}
		eventsAfter[record.ID()] = count
	}
	j.eventsAfter = eventsAfter
	return events
}

// symptoms lists the trouble that shows now, the gravest first.
func (j *Judge) symptoms(o Observation, expected []ExpectedHC) []symptom {
	symptoms := slices.Concat(j.fleetSymptoms(o), j.gameSymptoms(o, expected), j.supervisorSymptoms(o), j.nodeSymptoms(o))
	for i := range symptoms {
		symptoms[i].Match = o.Match
	}
	// An HC that leaves again before it has worked was never back, so its loss goes on.
	for i, s := range symptoms {
		if s.Kind != Gone || j.isOpen(s.Incident) {
			continue
		}
		earlier, found := find(j.recorded, func(r Incident) bool {
			_, looksOver := j.endings[r.ID()]
			return r.IsOpen() && r.Kind.Worst() == Gone && areNamesakes(r.Name, s.Name) && r.Match == s.Match && !looksOver && !shows(symptoms, r)
		})
		if found {
			symptoms[i].Owner = earlier.Owner
		}
	}
	return symptoms
}

func shows(symptoms []symptom, incident Incident) bool {
	return slices.ContainsFunc(symptoms, func(s symptom) bool { return s.subject() == incident.subject() })
}

// openRecord returns the open incident about the same subject.
func (j *Judge) openRecord(about Incident) (Incident, bool) {
	return find(j.recorded, func(r Incident) bool { return r.IsOpen() && r.subject() == about.subject() })
}

func (j *Judge) isOpen(about Incident) bool {
	_, open := j.openRecord(about)
	return open
}

// covers reports whether an incident about the same subject is open, or ended after this trouble began.
func (j *Judge) covers(trouble Incident) bool {
	return slices.ContainsFunc(j.recorded, func(r Incident) bool {
		return r.subject() == trouble.subject() && (r.IsOpen() || r.Until.After(trouble.Since))
	})
}

// openIncidents returns an incident for each symptom, and the events of those that begin or turn graver now.
func (j *Judge) openIncidents(o Observation, symptoms []symptom) (shown Incidents, events []registry.Event) {
	shown = Incidents{}
	episodes := map[subject]episode{}
	for _, s := range symptoms {
		_, repeated := episodes[s.subject()]
		e := j.follow(o.Now, s)
		episodes[s.subject()] = e

		incident := s.Incident
		incident.Since = e.since
		due := e.outlasts(o.Now, s.grace)
		if record, open := j.openRecord(incident); open {
			incident.Name = record.Name
			incident.Match = record.Match
			incident.Since = record.Since
			due = s.Kind != record.Kind && s.Kind == s.Kind.Worst()
		}
		shown = append(shown, incident)
		if due && !repeated && o.records(incident) {
			events = append(events, forTheRecord(incident).Event(o.Now))
		}
	}
	j.episodes = episodes
	return shown, events
}

// follow returns a symptom's episode, brought up to now.
func (j *Judge) follow(now time.Time, s symptom) episode {
	e, known := j.episodes[s.subject()]
	if !known || s.doubtful {
		e = episode{seen: now, since: s.Since.Round(time.Second)}
		if s.Since.IsZero() || s.Since.After(now) {
			e.since = now.Round(time.Second)
		}
	}
	// Two incidents about one subject never overlap.
	for _, record := range j.recorded {
		if record.Until.After(e.since) && record.Until.Sub(now) < clockSkew && record.subject() == s.subject() {
			e.since = record.Until
		}
	}
	if evidence := now.Add(-s.evidenceAge); !evidence.Before(e.seen) {
		e.lastEvidence = evidence
		if e.firstEvidence.IsZero() {
			e.firstEvidence = evidence
		}
	}
	return e
}

// closeIncidents returns the events of the incidents that have been over for the grace.
func (j *Judge) closeIncidents(o Observation, expected []ExpectedHC, symptoms []symptom) (events []registry.Event) {
	endings := map[ID]ending{}
	for _, record := range j.recorded {
		if !record.IsOpen() || shows(symptoms, record) {
			continue
		}
		end, known := j.endings[record.ID()]
		if !known {
			end = j.ending(o, expected, record)
			end.seen = o.Now
		}
		if end.outcome == "" {
			continue
		}
		endings[record.ID()] = end
		// A second crash is an incident of its own, so the first must end before it.
		again := slices.ContainsFunc(symptoms, func(s symptom) bool {
			return s.Kind == Gone && areNamesakes(s.Name, record.Name) && !j.isOpen(s.Incident)
		})
		final := record.Kind == ServerDown || record.Kind == Gone && again
		if (final || o.Now.Sub(end.seen) >= j.Config.Grace) && o.records(record) {
			events = append(events, record.Ended(end.at, end.outcome).Event(o.Now))
		}
	}
	j.endings = endings
	return events
}
