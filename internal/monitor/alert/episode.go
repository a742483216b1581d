package alert

import (
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
)

// episode is one spell of an incident.
type episode struct {
	began time.Time
	// firstSign and lastSign are the first and the latest sign, since it began, that it is
	// no mere side effect of other trouble. Both are zero while there has been none.
	firstSign, lastSign time.Time
}

// outlasts counts the grace from the first sign, and wants another in its second half.
func (e episode) outlasts(now time.Time, grace time.Duration) bool {
	return !e.firstSign.IsZero() && now.Sub(e.firstSign) >= grace && e.lastSign.Sub(e.firstSign) >= grace/2
}

// follow returns the episodes of the present incidents.
func (j *Judge) follow(now time.Time, status replica.Status, incidents []Incident) map[subject]episode {
	episodes := map[subject]episode{}
	for _, incident := range incidents {
		about := subjectOf(incident, status.Match)
		e, known := j.episodes[about]
		if !known || j.inDoubt(incident, status) {
			e = episode{began: now}
		}
		if sign := now.Add(-signAge(incident, status)); !sign.Before(e.began) {
			if e.lastSign = sign; e.firstSign.IsZero() {
				e.firstSign = sign
			}
		}
		episodes[about] = e
	}
	return episodes
}

// signAge returns the age of the latest sign that an incident stands by itself. When the
// game server dies or freezes, its HCs seem to fail too, so their trouble needs a roster.
func signAge(incident Incident, status replica.Status) time.Duration {
	age := status.RosterAge
	switch incident.Kind {
	case Stalled, TooFew:
	case NoHC:
		if countIn(status, delegation.StateSuspect)+countIn(status, delegation.StateSilent) == 0 {
			return 0
		}
	case Silent:
		// For an HC that used to beat, another's beat will do as well.
		beat, latest := false, age
		for _, hc := range status.HCs {
			if hc.Node != "" {
				beat, latest = beat || hc.Owner == incident.Owner, min(latest, hc.ReportAge)
			}
		}
		if beat {
			age = latest
		}
	default:
		return 0
	}
	return duration(age)
}

// inDoubt reports whether other trouble explains an incident. It then begins anew at each review.
func (j *Judge) inDoubt(incident Incident, status replica.Status) bool {
	switch incident.Kind {
	case TooFew:
		return status.SecondServer != "" // that server's match has none of the HCs
	case ServerSlow:
		return status.Stale && status.Server.Stale // it has stopped, rather
	case ServerQuiet:
		shownEarly := status.Phase == delegation.PhaseRunning && duration(status.RosterAge) < j.config.QuietAfter
		// A node that is cut off from the server's node cannot tell. It reports the lost quorum instead.
		return shownEarly || !status.Quorum && !isAlive(status, status.Writer)
	default:
		return false
	}
}
