package hindsight

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/registry"
)

const (
	// together is the seconds within which two things count as happening at once.
	together = 10
	// rejoining is the seconds that an HC has to come back, when it was ended for a new match.
	rejoining = 5 * 60
)

// connection is one stay of an HC in the match.
type connection struct {
	name  string
	owner int
}

// stay is what the events so far say of a connection.
type stay struct {
	// unheard is the event at which its reports stopped, and open its incident.
	unheard *history.Event
	open    *loss
	drained bool
	// replaced says that its HC has connected again.
	replaced bool
}

type loss struct {
	history.Incident
	of *stay
	// renewed says that a supervisor had ended the HC on purpose. excused says that this is no incident after all.
	renewed, excused bool
}

// attendance follows the HCs through a match's events.
type attendance struct {
	*history.Recording
	losses []*loss
	stays  map[connection]*stay
	// By name: the losses that a new connection would end, and the latest join and renewal.
	absent          map[string][]*loss
	joined, renewal map[string]*history.Event
}

// losses returns the times in which an HC was stalled, silent or gone.
func losses(r *history.Recording) (incidents []history.Incident) {
	a := attendance{
		Recording: r, stays: map[connection]*stay{}, absent: map[string][]*loss{},
		joined: map[string]*history.Event{}, renewal: map[string]*history.Event{},
	}
	for i := range r.Events {
		a.hear(&r.Events[i])
	}
	for _, l := range a.losses {
		if !a.isExcused(l) {
			l.Twin = r.Identify(l.Name, l.Owner).Twin
			incidents = append(incidents, l.Incident)
		}
	}
	return incidents
}

func (a *attendance) hear(event *history.Event) {
	key := connection{name: event.Name, owner: event.Owner}
	s := cmp.Or(a.stays[key], &stay{})
	a.stays[key] = s
	switch event.Kind {
	case registry.EventJoined:
		a.joined[event.Name] = event
		a.comeBack(event)
	case registry.EventHCRenewed:
		a.renewal[event.Name] = event
	case registry.EventHCBack:
		delete(a.renewal, event.Name)
		if waiting := a.absent[event.Name]; len(waiting) > 0 && waiting[len(waiting)-1].renewed {
			waiting[len(waiting)-1].excused = true
		}
	case registry.EventSuspect:
		s.unheard = cmp.Or(s.unheard, event)
	case registry.EventSilent:
		a.lose(s, health.Silent, event)
	case registry.EventGone:
		delete(a.stays, key)
		a.leave(s, event)
	case registry.EventLive, registry.EventSlow, registry.EventDraining, registry.EventStalled:
		a.resume(s, event)
	}
}

// lose opens a connection's loss, or makes it graver.
func (a *attendance) lose(s *stay, kind health.Kind, event *history.Event) {
	if s.open != nil && s.open.Kind == health.Stalled {
		s.open.Incident = ended(s.open.Incident, event.Age)
		s.open = nil
	}
	if s.open == nil {
		s.open = &loss{Incident: beginning(kind, *cmp.Or(s.unheard, event)), of: s}
		a.losses = append(a.losses, s.open)
		a.absent[event.Name] = append(a.absent[event.Name], s.open)
	}
	s.open.Kind = kind
	if renewal := a.renewal[event.Name]; renewal != nil && event.Age-renewal.Age < rejoining {
		s.open.renewed = true
	}
}

func (a *attendance) leave(s *stay, gone *history.Event) {
	if s.replaced {
		return
	}
	a.lose(s, health.Gone, gone)
	// One that is empty, and drained or renewed, is being restarted on purpose.
	s.open.excused = s.drained && gone.Units == 0
	s.open.renewed = s.open.renewed && gone.Units == 0
	if joined := a.joined[gone.Name]; joined != nil && joined.Age == gone.Age && joined.Owner > gone.Owner {
		a.comeBack(joined)
	}
}

// comeBack ends the longest absence of an HC that has connected again.
func (a *attendance) comeBack(joined *history.Event) {
	waiting := a.absent[joined.Name]
	for len(waiting) > 0 && waiting[0].Seconds > 0 {
		waiting = waiting[1:]
	}
	a.absent[joined.Name] = waiting
	if len(waiting) == 0 {
		return
	}
	l := waiting[0]
	l.of.replaced = true
	l.of.open = nil
	l.Kind = health.Gone
	l.Incident = ended(l.Incident, joined.Age)
	l.Outcome = "the HC was back after " + english.Duration(time.Duration(l.Seconds)*time.Second)
	if a.FromLog {
		l.Outcome = fmt.Sprint("the HC was back in minute ", joined.Age/60)
	}
}

// resume takes a state that shows that the HC reports.
func (a *attendance) resume(s *stay, event *history.Event) {
	if s.open != nil {
		s.open.excused = s.open.Kind == health.Silent && a.inPause(s.open.Age, event.Age)
		s.open.Incident = ended(s.open.Incident, event.Age)
	}
	*s = stay{drained: event.Kind == registry.EventDraining}
	if event.Kind == registry.EventStalled {
		s.open = &loss{Incident: beginning(health.Stalled, *event), of: s}
		a.losses = append(a.losses, s.open)
	}
}

// inPause reports whether the game server was not heard either. HCs may report through it, so that silence need not be theirs.
func (a *attendance) inPause(from, until int) bool {
	return slices.ContainsFunc(a.Pauses, func(p history.Pause) bool { return p.From-together <= from && until <= p.Until+together })
}

func (a *attendance) isExcused(l *loss) bool {
	if l.excused || l.renewed && (l.Seconds > 0 || a.Seconds < l.Age+rejoining) {
		return true
	}
	if l.Kind != health.Silent || l.Seconds > 0 {
		return false
	}
	// An HC that falls silent for good is lost only if the game server is still heard after that.
	if a.State == history.Stopped && !a.FromLog {
		return l.of.drained || l.Age+together > a.Seconds
	}
	return l.of.drained || l.Age > a.Seconds+together
}
