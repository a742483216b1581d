package alert

import (
	"slices"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
	"hcd/registry"
)

// Judge decides which alerts are due. Every node runs one, so that any node can
// take over the sending. It is not safe for concurrent use.
type Judge struct {
	config Config
	rules  delegation.Config

	attendance attendance
	serverSlow slowness
	// episodes holds each present incident.
	episodes map[subject]episode
	// sent holds the fleet's alerts that are owed an all-clear, or still count against a limit.
	sent []*sentAlert
}

// subject is what an incident is about. It gets one alert until its all-clear.
type subject struct {
	kind, name, match string
	owner             int
}

func subjectOf(incident Incident, match string) subject {
	switch {
	case incident.isLoss():
		return subject{kind: Gone, match: match, owner: incident.Owner}
	case incident.Kind == Slow:
		return subject{kind: Slow, match: match, owner: incident.Owner}
	default:
		return subject{kind: incident.Kind, name: incident.Name}
	}
}

// sentAlert is an alert that some node has sent.
type sentAlert struct {
	Alert
	// ended is when its incident was first seen to be over; zero while it lasts.
	ended   time.Time
	cleared bool
}

// owesAllClear is false for an alert of a release that sent none, which recorded no start.
func (s *sentAlert) owesAllClear() bool { return !s.cleared && !s.since.IsZero() }

// NewJudge returns a judge that has heard nothing. The settings must be valid.
func NewJudge(config Config, rules delegation.Config) *Judge {
	return &Judge{config: config, rules: rules}
}

// Hear takes the events that are new to it: at first, the fleet's whole history.
func (j *Judge) Hear(now time.Time, events []registry.Event) {
	j.attendance.hear(events)
	for _, event := range events {
		if kind, isAlert := strings.CutPrefix(event.Kind, eventPrefix); isAlert {
			alert := Alert{
				Incident: Incident{Kind: kind, Name: event.Name, Owner: event.Owner},
				Match:    event.Match, Time: event.Time, Resolves: event.Resolves, since: event.Since,
			}
			if alert.Time.After(now) {
				alert.Time = now // another host's clock is ahead
			}
			j.record(now, alert)
		}
	}
}

// record notes an alert or an all-clear. Either may come twice, and they may come in either order.
func (j *Judge) record(now time.Time, alert Alert) {
	cleared := alert.Kind == Resolved
	if cleared {
		alert.Kind = alert.Resolves
	}
	same := slices.IndexFunc(j.sent, func(old *sentAlert) bool {
		return !alert.since.IsZero() && old.since.Equal(alert.since) && old.Kind == alert.Kind && old.Name == alert.Name && old.Owner == alert.Owner
	})
	if same < 0 {
		j.sent = append(j.sent, &sentAlert{Alert: alert, cleared: cleared})
	} else if cleared {
		j.sent[same].cleared = true
	}
	j.sent = slices.DeleteFunc(j.sent, func(old *sentAlert) bool {
		return !old.owesAllClear() && now.Sub(old.Time) >= max(time.Hour, j.config.Cooldown)
	})
}

// Review returns the alerts and all-clears that this node must send now, and
// counts them as sent. Call it several times within the grace. What maintenance
// or a limit holds back is sent later, if it is still true.
func (j *Judge) Review(now time.Time, status replica.Status) (alerts []Alert) {
	sends := Sender(status) == status.Node && !status.Settings.InMaintenance(now)
	send := func(alert Alert) {
		alert.Time, alert.Match, alert.Node = now, status.Match, status.Node
		alert.Live, alert.Expected = countIn(status, delegation.StateLive), j.config.ExpectedHCs
		j.record(now, alert)
		alerts = append(alerts, alert)
	}
	incidents := j.Incidents(now, status)
	j.episodes = j.follow(now, status, incidents)

	for _, sent := range slices.Clone(j.sent) {
		if allClear, due := j.allClear(now, sent, status, incidents); due && sends {
			send(allClear)
		}
	}
	for _, incident := range incidents {
		about := subjectOf(incident, status.Match)
		e := j.episodes[about]
		if sends && slices.Contains(sentKinds, incident.Kind) && e.outlasts(now, j.grace(incident, status)) &&
			!j.stands(about) && j.withinLimits(now, incident) {
			send(Alert{Incident: incident, since: e.began})
		}
	}
	return alerts
}

// grace returns how long an incident must last before its alert.
func (j *Judge) grace(incident Incident, status replica.Status) time.Duration {
	switch {
	case incident.Kind == Gone && status.Writer == status.Node:
		return 0 // the game server itself said so
	case incident.Kind == TooFew && duration(status.MatchAge) < j.config.JoinGrace:
		return j.config.JoinGrace
	case incident.Kind == TooFew:
		return min(j.config.Grace, j.config.JoinGrace)
	case awaitsLogon(incident, status):
		return j.config.JoinGrace
	default:
		return j.config.Grace
	}
}

// stands reports whether the subject has an alert with no all-clear yet.
func (j *Judge) stands(about subject) bool {
	return slices.ContainsFunc(j.sent, func(old *sentAlert) bool {
		return old.owesAllClear() && subjectOf(old.Incident, old.Match) == about
	})
}

// withinLimits applies the cooldown and the hourly limit. The cooldown goes by
// an HC's name, since a restart gives it a new owner.
func (j *Judge) withinLimits(now time.Time, incident Incident) bool {
	all, strains := 0, 0
	for _, old := range j.sent {
		age := now.Sub(old.Time)
		sameThing := old.Name == incident.Name && (old.Kind == incident.Kind || old.isLoss() && incident.isLoss())
		if sameThing && !old.cleared && age < j.config.Cooldown {
			return false
		}
		if age < time.Hour {
			all++
			if old.isStrain() {
				strains++
			}
		}
	}
	// Strain gets half of the hour's alerts at most, so that it cannot hide a crash.
	return all < j.config.MaxPerHour && (!incident.isStrain() || 2*strains < j.config.MaxPerHour)
}
