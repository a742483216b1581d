package alert

import (
	"fmt"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
)

// allClear follows a sent alert, and returns its all-clear once its incident has been over for the grace.
func (j *Judge) allClear(now time.Time, sent *sentAlert, status replica.Status, incidents []Incident) (allClear Alert, due bool) {
	if !sent.owesAllClear() {
		return Alert{}, false
	}
	_, lasts := j.episodes[subjectOf(sent.Incident, sent.Match)]
	outcome := j.outcome(sent.Alert, status, incidents)
	if lasts || outcome == "" {
		if lasts || !status.Stale { // a late roster does not start the grace again
			sent.ended = time.Time{}
		}
		return Alert{}, false
	}
	if sent.ended.IsZero() {
		sent.ended = now
	}
	lasted := max(time.Second, sent.ended.Sub(sent.since).Round(time.Second))
	return Alert{
		Incident: Incident{Resolved, sent.Name, sent.Owner, outcome + " after " + roughly(lasted)},
		Resolves: sent.Kind, Seconds: int(lasted.Seconds()), since: sent.since,
	}, now.Sub(sent.ended) >= j.config.Grace
}

// outcome says how an alert's incident ended. It returns "" while there is no
// evidence: an incident also leaves the list when a graver one hides it.
func (j *Judge) outcome(alert Alert, status replica.Status, incidents []Incident) string {
	running := status.Phase == delegation.PhaseRunning
	current := running && !status.Stale
	anyGone := slices.ContainsFunc(incidents, func(i Incident) bool { return i.Kind == Gone })
	switch alert.Kind {
	case NoQuorum:
		return "quorum is back"
	case SecondServer:
		return "the second game server has stopped calling"
	case SupervisorStopped:
		return supervisorOutcome(alert.Name, status)
	case Missing:
		if outcome := j.hcOutcome(alert, status, incidents); outcome != "" {
			return outcome
		}
		// The supervisor takes it off its list when it is back, or no longer wanted.
		return when(current && !slices.ContainsFunc(incidents, func(i Incident) bool { return i.Kind == SupervisorStopped || i.Name == alert.Name }),
			alert.Name+" is no longer given up")
	case ServerQuiet:
		return when(current || status.Phase == delegation.PhaseEnded, "the game server is back; the incident ended")
	case TooFew:
		enough := j.accountedFor(status) >= j.config.ExpectedHCs && !anyGone
		return when(current && enough && status.SecondServer == "", "every expected HC is connected or drained")
	}
	// A match that a second server has pushed aside is not over.
	if status.Phase == delegation.PhaseEnded || running && status.Match != alert.Match && status.SecondServer == "" {
		return "the " + alert.Kind + " incident" + when(alert.Name != "", " of "+alert.Name) + " ended with its match"
	}
	if status.Match != alert.Match {
		return ""
	}
	switch server := status.Server; alert.Kind {
	case ServerSlow:
		return when(server.Reported && !server.Stale && j.whyServerIsSlow(server) == "", "the game server is up to speed again")
	case GroupCap:
		return when(current && len(status.Groups) > 0, "side "+alert.Name+" has room for groups again")
	case NoHC:
		if current && len(status.HCs) == 0 {
			return when(!anyGone, "every HC that was not live has left")
		}
		return when(slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool {
			return j.isWell(hc) || current && hc.State == delegation.StateLive && !hc.Reported && !j.isLoading(hc)
		}), "an HC is live again")
	default:
		return j.hcOutcome(alert, status, incidents)
	}
}

// hcOutcome goes by name, since an HC comes back under a new owner.
func (j *Judge) hcOutcome(alert Alert, status replica.Status, incidents []Incident) string {
	if status.Settings.Drained[alert.Name] { // not the drain of a restart, which should bring it back
		return alert.Name + " was drained"
	}
	if slices.ContainsFunc(incidents, func(i Incident) bool { return i.isLoss() && i.Name == alert.Name }) {
		return ""
	}
	for _, hc := range status.HCs {
		// An HC that comes back slow is back, and gets an alert for being slow.
		works := hc.State == delegation.StateLive || hc.State == delegation.StateSlow
		switch {
		case hc.Name != alert.Name && (hc.Owner != alert.Owner || status.Match != alert.Match):
		case alert.Kind == Slow && j.isWell(hc):
			return alert.Name + " is up to speed again"
		case alert.Kind != Slow && works && hc.Reported && !hc.Stale,
			alert.Kind == Gone && works && !j.isLoading(hc) && !status.Stale:
			return alert.Name + " is back"
		}
	}
	return ""
}

// isWell reports whether an HC's own current report bears out that it is live.
func (j *Judge) isWell(hc delegation.HC) bool {
	return hc.State == delegation.StateLive && hc.Reported && !hc.Stale && hc.FPS >= j.rules.SlowBelowFPS && !j.rules.Lagging(hc.Lag)
}

// roughly writes a duration for a person.
func roughly(d time.Duration) string {
	switch {
	case d < 3*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 3*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	default:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
