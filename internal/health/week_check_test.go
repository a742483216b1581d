package health_test

import (
	"slices"
	"time"

	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/history"
	"hcd/internal/report"
)

const (
	// noticeWithin is how long trouble may last in plain sight before its alert is owed. An all-clear has as long.
	noticeWithin = time.Minute
	// signsApart is the most time between two signs of life. An incident's start and end are true to within that.
	signsApart = 10 * time.Second
)

// trouble names what is really wrong, in the words of the alert that it should bring.
type trouble struct {
	kind health.Kind
	name string
}

func (t trouble) topic() trouble { return trouble{t.kind.Worst(), t.name} }

// spell is the week's own record of one trouble. The judge never sees it.
type spell struct {
	trouble
	// It is wrong from since, may be told from from, and is over at to.
	since, from, to time.Time
	// inSight is how long it has lasted, or been over, with nothing to keep hcd from saying so.
	inSight time.Duration
	// owesAlert and owesAllClear are set once that has been for noticeWithin.
	owesAlert, owesAllClear bool
	// blurred says that something kept hcd from seeing when it began or ended.
	blurred bool

	alert, allClear *notify.Alert
	// status is the incident as the status showed it.
	status health.Incident
}

func (s *spell) isOver() bool { return !s.to.IsZero() }

// begins records a trouble that is worth an alert from now on, and has lasted for a while already.
func (w *week) begins(t trouble, lasted time.Duration) {
	if w.open[t] == nil {
		w.open[t] = &spell{trouble: t, since: w.now.Add(-lasted), from: w.now}
		w.spells = append(w.spells, w.open[t])
		w.watched = append(w.watched, w.open[t])
	}
}

func (w *week) close(t trouble) {
	if s := w.open[t]; s != nil {
		s.to = w.now
		s.inSight = 0
		delete(w.open, t)
	}
}

// blur marks the spells that hcd cannot see begin or end just now.
func (w *week) blur(hides func(*spell) bool) {
	for _, s := range w.watched {
		nearAnEnd := w.now.Sub(s.from) < noticeWithin || s.isOver() && w.now.Sub(s.to) < noticeWithin
		s.blurred = s.blurred || nearAnEnd && hides(s)
	}
}

func (w *week) hides(s *spell) bool {
	restarts := w.overview.SupervisedServer != nil && w.overview.SupervisedServer.Outage != nil
	return (w.quiet || restarts) && (s.kind.Worst() != health.ServerDown || s.isOver()) || w.rival != "" && s.kind != health.SecondServer
}

// check finds the spell that an alert is about. The alert may have waited for the webhook since its Time.
func (w *week) check(alert notify.Alert) {
	if w.settings.InMaintenance(w.now) {
		w.t.Errorf("sent in maintenance: %+v", alert)
	}
	if w.now.Sub(alert.Time) > noticeWithin {
		w.counts["messages that had to wait"]++
	}
	for _, s := range slices.Backward(w.watched) {
		switch {
		case alert.Kind == notify.Resolved:
			if s.alert != nil && s.allClear == nil && s.alert.Since.Equal(alert.Since) && s.trouble == (trouble{alert.Resolves, alert.Name}) && s.isOver() && !s.to.After(alert.Time) {
				s.allClear = &alert
				w.counts["all-clears"]++
				return
			}
		case s.trouble == trouble{alert.Kind, alert.Name} && s.alert == nil && w.mayBeTold(s, alert.Time):
			s.alert = &alert
			w.counts["alerts"]++
			w.counts["alerts of the kind "+string(alert.Kind)]++
			if alert.Repeats > 0 {
				w.counts["alerts that trouble keeps returning"]++
			}
			return
		}
	}
	w.t.Errorf("false: %+v", alert)
}

func (w *week) mayBeTold(s *spell, at time.Time) bool {
	const lingers = 15 * time.Second // reports are 5 s apart, and a state takes 10 s to turn back
	grace := w.config.Grace
	if s.kind == health.Gone || s.kind == health.ServerDown {
		grace = time.Second
	}
	return at.Sub(s.from) >= grace && (!s.isOver() || at.Sub(s.to) <= lingers)
}

// watch follows what each spell is owed, a second at a time.
func (w *week) watch() {
	w.blur(func(s *spell) bool { return w.hides(s) || w.now.Sub(w.restartedAt) <= time.Second })
	for _, s := range w.watched {
		s.inSight += time.Second
		if w.hides(s) || w.settings.InMaintenance(w.now) {
			s.inSight = 0
		}
		s.owesAlert = s.owesAlert || !s.isOver() && s.inSight > noticeWithin
		s.owesAllClear = s.isOver() && s.inSight > noticeWithin
	}
	for _, shown := range w.status.Incidents {
		if s := w.open[trouble{shown.Kind, shown.Name}]; s != nil {
			s.status = shown
		}
	}
	if w.webhookDown || w.settings.InMaintenance(w.now) {
		w.blockedAt = w.now
	}
	if w.now.Sub(w.blockedAt) > 2*noticeWithin {
		w.watched = slices.DeleteFunc(w.watched, w.isSettled)
	}
}

// isSettled reports whether a spell has had all that it is owed, or has missed it.
func (w *week) isSettled(s *spell) bool {
	switch {
	case s.alert == nil && s.owesAlert && !w.isSummedUp(s):
		w.t.Errorf("at %v, the alert is missed: %+v", w.now, *s)
		return true
	case s.alert != nil && s.allClear == nil && s.alert.Repeats > 0:
		return false // its all-clear waits for the cooldown
	case s.alert != nil && s.allClear == nil && s.owesAllClear:
		w.t.Errorf("at %v, the all-clear is missed: %+v", w.now, *s)
		return true
	default:
		return s.owesAllClear
	}
}

// isSummedUp reports whether an alert that says that the trouble keeps returning stood for a spell.
func (w *week) isSummedUp(s *spell) bool {
	return slices.ContainsFunc(w.spells, func(first *spell) bool {
		return first.topic() == s.topic() && first.alert != nil && first.alert.Repeats > 0 && (first.allClear == nil || first.allClear.Time.After(s.from))
	})
}

// checkAgreement holds the all-clear, the events, the status and the report against each alert, and all against what was planted.
func (w *week) checkAgreement() {
	recorded := health.InEvents(w.events)
	reports := map[string][]report.Finding{}
	period, err := w.history.Period(history.Stretch{Before: w.now.Unix()})
	if err != nil {
		w.t.Fatal(err)
	}
	for _, match := range period.Matches {
		reports[match.ID] = report.New(match).Findings
	}
	for _, s := range w.spells {
		if s.alert == nil {
			continue
		}
		id := health.Incident{Kind: s.kind, Name: s.name, Owner: s.alert.Owner, Since: s.alert.Since}.ID()
		incident, found := recorded.Find(id)
		seconds := int(incident.Length().Seconds())
		reported := slices.ContainsFunc(reports[incident.Match], func(f report.Finding) bool {
			return f.Incident == incident.Kind && f.Name == s.name && f.Time.Equal(s.alert.Since) && f.Seconds == seconds
		})
		if s.kind == health.ServerQuiet && s.from.Sub(s.since) == w.config.RestartGrace {
			between, _ := health.Incidents(period.Incidents).Find(id) // it is no match's
			reported = between.Length() == incident.Length()
		}
		switch {
		case s.allClear == nil:
			w.t.Errorf("no all-clear for %+v", s.alert)
		case !found || s.alert.Repeats == 0 && s.allClear.Seconds != seconds:
			w.t.Errorf("the events have %+v for %+v", incident, s.allClear)
		case s.status.ID() != id:
			w.t.Errorf("the status had %+v for %+v", s.status, s.alert)
		case !reported:
			w.t.Errorf("the report lacks %+v", incident)
		case s.blurred:
		case incident.Since.Sub(s.since).Abs() > signsApart || incident.Until.Sub(s.to).Abs() > signsApart:
			w.t.Errorf("%+v really lasted from %v to %v", incident, s.since, s.to)
		default:
			w.counts["incidents whose start and end were held against the planted ones"]++
		}
	}
}
