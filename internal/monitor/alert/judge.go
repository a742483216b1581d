package alert

import (
	"maps"
	"slices"
	"strings"
	"time"

	"hcd/internal/replica"
	"hcd/registry"
)

const (
	// eventPrefix and an incident's kind make the kind of the event that records its alert.
	eventPrefix = "alert-"
	// rosterOverdue is three missed rosters: the game server may be the one in trouble.
	rosterOverdue = 6 * time.Second
)

// Alert is an incident as it is told.
type Alert struct {
	Incident
	Time  time.Time `json:"time"`
	Match string    `json:"match"`
	// Node is the node that sends it.
	Node     string `json:"node"`
	Live     int    `json:"live"`
	Expected int    `json:"expected"`
}

// Event is the record of an alert. Through it the other nodes, and this one
// after a restart, know what has been told.
func (a Alert) Event() registry.Event {
	return registry.Event{Time: a.Time, Kind: eventPrefix + a.Kind, Match: a.Match, Owner: a.Owner, Name: a.Name, Text: "alert: " + a.Text}
}

// Judge decides which alerts are due. It does no I/O, and is handed the time.
// Every node runs one. It is not safe for concurrent use.
type Judge struct {
	config Config
	// It has heard the events up to heardID, and these that have no id yet.
	heardID     uint64
	uncommitted map[origin]bool
	gone        []registry.Event
	open        map[subject]*episode
	// told holds the alerts that still count against a limit.
	told []Alert
}

// origin tells an event from all others, before and after it is committed.
type origin struct {
	source string
	number uint64
}

// subject is what an incident is about. An HC that stalls, falls silent and goes is one incident.
type subject struct {
	kind, match string
	owner       int
}

func subjectOf(incident Incident, match string) subject {
	if incident.aboutHC() {
		return subject{match: match, owner: incident.Owner}
	}
	return subject{kind: incident.Kind}
}

// episode is one spell of trouble with a subject.
type episode struct {
	since, seen time.Time
	told        bool
}

// NewJudge returns a judge that has heard nothing. The config must be valid.
func NewJudge(config Config) *Judge { return &Judge{config: config, open: map[subject]*episode{}} }

// Hear takes the fleet's whole history, of which the last events may be uncommitted.
// It is cheap when there is nothing new.
func (j *Judge) Hear(now time.Time, history []registry.Event) {
	first := len(history)
	for first > 0 && (history[first-1].ID == 0 || history[first-1].ID > j.heardID) {
		first--
	}
	news, uncommitted := false, map[origin]bool{}
	for _, event := range history[first:] {
		from := origin{event.Source, event.Number}
		if j.heardID = max(j.heardID, event.ID); event.ID == 0 {
			uncommitted[from] = true
		}
		if j.uncommitted[from] {
			continue
		}
		news = true
		if kind, isAlert := strings.CutPrefix(event.Kind, eventPrefix); isAlert {
			alert := Alert{Incident: Incident{Kind: kind, Name: event.Name, Owner: event.Owner}, Match: event.Match, Time: event.Time}
			if alert.Time.After(now) {
				alert.Time = now // another host's clock is ahead
			}
			j.record(now, alert)
		}
	}
	// From the start, since a node that had no quorum learns of old events late.
	if j.uncommitted = uncommitted; news {
		j.gone = stillGone(history)
	}
}

// record notes that an alert has been sent, by whichever node.
func (j *Judge) record(now time.Time, alert Alert) {
	j.told = slices.DeleteFunc(j.told, func(old Alert) bool {
		return now.Sub(old.Time) >= max(time.Hour, j.config.Cooldown)
	})
	// The event of an alert that this node sent comes back to it.
	if !slices.ContainsFunc(j.told, func(old Alert) bool {
		return old.Time.Equal(alert.Time) && old.Kind == alert.Kind && old.Owner == alert.Owner
	}) {
		j.told = append(j.told, alert)
	}
	// An old alert may be about this very incident, which has outlasted a restart
	// of hcd. But quorum is missing at every start, so there it proves nothing.
	if alert.Kind != NoQuorum || now.Sub(alert.Time) < j.config.Cooldown {
		j.episode(now, subjectOf(alert.Incident, alert.Match)).told = true
	}
}

func (j *Judge) episode(now time.Time, about subject) *episode {
	if j.open[about] == nil {
		j.open[about] = &episode{since: now, seen: now}
	}
	return j.open[about]
}

// Review returns the alerts that this node must send now, and counts them as
// sent. Call it several times within the grace. An alert that a limit holds back is
// sent later, if its incident lasts.
func (j *Judge) Review(now time.Time, status replica.Status) (alerts []Alert) {
	overdue := rosterAge(status) >= rosterOverdue
	present := map[subject]bool{}
	for _, incident := range j.Incidents(status) {
		if incident.Kind == NodeDown || incident.Kind == NodeProblem {
			continue
		}
		about := subjectOf(incident, status.Match)
		e := j.episode(now, about)
		present[about], e.seen = true, now
		if j.doubts(incident, status) {
			e.since = now
		}
		if !e.told && Sender(status) == status.Node && now.Sub(e.since) >= j.grace(incident, status) && j.allows(now, incident) {
			alert := Alert{incident, now, status.Match, status.Node, liveHCs(status), j.config.ExpectedHCs}
			j.record(now, alert)
			alerts = append(alerts, alert)
		}
	}
	maps.DeleteFunc(j.open, func(about subject, e *episode) bool {
		if overdue && (about.owner != 0 && about.match == status.Match || about.kind == TooFew) {
			e.seen = now // nothing says that it is over
		}
		return !present[about] && (!e.told || now.Sub(e.seen) >= j.config.Grace)
	})
	return alerts
}

// doubts reports whether an incident may be a side effect of another, and so must wait.
func (j *Judge) doubts(incident Incident, status replica.Status) bool {
	switch incident.Kind {
	case Silent, Stalled, TooFew:
		// While the game server is quiet, its HCs seem to fail too.
		return rosterAge(status) >= rosterOverdue
	case ServerQuiet:
		// A node that is cut off cannot tell. It says that quorum is lost.
		return rosterAge(status) < j.config.QuietAfter || !status.Quorum && !alive(status, status.Writer)
	default:
		return false
	}
}

func (j *Judge) grace(incident Incident, status replica.Status) time.Duration {
	switch {
	case incident.Kind == Gone && status.Writer == status.Node:
		return 0 // it has the game server's word for it
	case incident.Kind == TooFew:
		return j.config.JoinGrace
	default:
		return j.config.Grace
	}
}

// allows goes by an HC's name, since a restart gives it a new owner.
func (j *Judge) allows(now time.Time, incident Incident) bool {
	lastHour := 0
	for _, old := range j.told {
		age := now.Sub(old.Time)
		if age < j.config.Cooldown && old.Name == incident.Name && (old.Kind == incident.Kind || old.aboutHC() && incident.aboutHC()) {
			return false
		}
		if age < time.Hour {
			lastHour++
		}
	}
	return lastHour < j.config.MaxPerHour
}
