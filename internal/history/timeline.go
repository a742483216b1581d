package history

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"

	"hcd/internal/health"
	"hcd/registry"
)

// Run is one start of the game server.
type Run struct {
	// Run is what its log says, if anything.
	registry.Run
	// Match is the last that was played in it, if any.
	Match string
	// Over says that it has ended. A log does not say when, nor whether that was planned.
	Over      bool
	Ended     time.Time
	Unplanned bool
	// Text is what the supervisor said of its end.
	Text string
}

// Restart is the end of a supervised process, after which the supervisor starts another.
type Restart struct {
	Time time.Time `json:"time"`
	// Name is that of the HC, or empty for the game server.
	Name    string `json:"name"`
	Planned bool   `json:"planned"`
	Text    string `json:"text"`
	Match   string `json:"match,omitempty"`
}

// timeline puts together the incidents and the runs, whose events may lie in several matches, or in none.
type timeline struct {
	// incidents goes by the second in which each began, so that an end finds its start at once.
	incidents map[int64]*health.Incidents
	// ages has the age of a match at each such second, by its events: the clock may have jumped since the match's start.
	ages     map[moment]int
	runs     []*playedRun
	restarts []Restart
}

type moment struct {
	match string
	unix  int64
}

type playedRun struct {
	Run
	// started is zero if no supervisor saw the start, and lastHeard is the time of the latest event about it.
	started, lastHeard time.Time
	// matches has the event with which each began.
	matches []*Event
}

// timelineEvents lists the kinds of event that a timeline is made from.
var timelineEvents = []registry.EventKind{
	registry.EventIncident, registry.EventIncidentEnded, registry.EventMatch, registry.EventHCEnded,
	registry.EventServerStarted, registry.EventServerEnded, registry.EventScriptErrors,
}

func newTimeline() *timeline {
	return &timeline{incidents: map[int64]*health.Incidents{}, ages: map[moment]int{}, runs: []*playedRun{{}}}
}

func (t *timeline) hear(event *Event) {
	run := t.runs[len(t.runs)-1]
	switch event.Kind {
	case registry.EventIncident, registry.EventIncidentEnded:
		t.hearIncident(event)
	case registry.EventMatch:
		run.setMatches(append(run.matches, event))
	case registry.EventServerStarted:
		t.nextRun(event.Time).started = event.Time
	case registry.EventScriptErrors:
		run.hear(event)
	case registry.EventServerEnded:
		run.hear(event)
		run.Over = true
		run.Ended = event.Time
		run.Unplanned = !event.Planned
		run.Text = event.Text
		t.nextRun(event.Time)
	}
	if event.Kind == registry.EventServerEnded || event.Kind == registry.EventHCEnded {
		t.restarts = append(t.restarts, Restart{Time: event.Time, Name: event.Name, Planned: event.Planned, Text: event.Text, Match: event.Match})
	}
}

// nextRun begins a run, and gives it the matches that began after a time. Their events
// may have come first: a supervisor's wait for its next report, or for an agent that is down.
func (t *timeline) nextRun(from time.Time) *playedRun {
	run := t.runs[len(t.runs)-1]
	next := &playedRun{}
	if first := slices.IndexFunc(run.matches, func(match *Event) bool { return match.Time.After(from) }); first >= 0 {
		next.setMatches(run.matches[first:])
		run.setMatches(run.matches[:first])
	}
	t.runs = append(t.runs, next)
	return next
}

func (r *playedRun) setMatches(matches []*Event) {
	r.matches = matches
	r.Match = ""
	if len(matches) > 0 {
		r.Match = matches[len(matches)-1].Match
	}
}

func (r *playedRun) hear(event *Event) {
	r.lastHeard = event.Time
	if event.Run != nil {
		r.Run.Run = *event.Run
	}
}

func (t *timeline) hearIncident(event *Event) {
	began := moment{match: event.Match, unix: event.Since.Unix()}
	if t.incidents[began.unix] == nil {
		t.incidents[began.unix] = &health.Incidents{}
	}
	t.incidents[began.unix].Hear(event.Event)
	if _, known := t.ages[began]; !known {
		t.ages[began] = event.Age - int(event.Time.Unix()-began.unix)
	}
}

// allIncidents returns them oldest first, without the output of any process: reports are passed around.
func (t *timeline) allIncidents() (all []health.Incident) {
	for _, second := range slices.Sorted(maps.Keys(t.incidents)) {
		for _, incident := range *t.incidents[second] {
			incident.Output = ""
			all = append(all, incident)
		}
	}
	return all
}

// giveIncidents gives each recording the incidents that began in its match, or lasted into it.
func (t *timeline) giveIncidents(recordings []Recording, byID map[string]*Recording) {
	for _, incident := range t.allIncidents() {
		if r := byID[incident.Match]; r != nil {
			r.addIncident(incident, max(0, t.ages[moment{match: r.ID, unix: incident.Since.Unix()}]))
		}
		if incident.Kind.Worst() == health.ServerDown {
			continue // the next match is its end
		}
		next := sort.Search(len(recordings), func(i int) bool { return recordings[i].Started.After(incident.Since) })
		for i := next; i < len(recordings) && (incident.IsOpen() || incident.Until.After(recordings[i].At(clockSlack))); i++ {
			if r := &recordings[i]; r.ID != incident.Match {
				r.addIncident(incident, int(incident.Since.Sub(r.Started).Seconds()))
			}
		}
	}
}

// clockSlack is the seconds by which the times that the judge gives may differ from a match's own.
const clockSlack = 3

// addIncident leaves out one that began when the match was over.
func (r *Recording) addIncident(incident health.Incident, age int) {
	last := r.Seconds
	switch {
	case r.State != Ended:
		last += MinuteStep // a supervisor may see the process live on a little after its last roster
	case incident.Kind.Worst() == health.ServerDown:
		last -= clockSlack // it dates from the end if no match follows
	}
	if age > last {
		return
	}
	placed := Incident{Incident: incident, Age: age}
	if incident.Match == r.ID {
		placed.Twin = r.Identify(incident.Name, incident.Owner).Twin
	}
	if !incident.IsOpen() {
		placed.Seconds = max(1, int(incident.Length().Seconds()))
	}
	r.Incidents = append(r.Incidents, placed)
}

// giveRuns gives each recording the run in which its match was played.
func (t *timeline) giveRuns(byID map[string]*Recording) {
	for _, run := range t.runs {
		for _, match := range run.matches {
			r := byID[match.Match]
			if r == nil || run.lastHeard.IsZero() {
				continue
			}
			// The supervisor found the server running, so the matches before may be of earlier runs.
			if run.started.IsZero() && r.At(r.Seconds+MinuteStep).Before(cmp.Or(run.Started, run.lastHeard)) {
				continue
			}
			if run.File != "" || run.Crash != nil || len(run.ScriptErrors) > 0 {
				r.Run = &run.Run.Run
			}
			r.LastOfRun = run.Over && r.ID == run.Match
			r.PlannedEnd = r.LastOfRun && !run.Unplanned
		}
	}
}

func (t *timeline) within(stretch Stretch) (period Period) {
	period.Incidents = slices.DeleteFunc(t.allIncidents(), func(i health.Incident) bool {
		return !stretch.overlaps(i.Since, cmp.Or(i.Until, time.Unix(lastTime, 0)))
	})
	period.Restarts = slices.DeleteFunc(t.restarts, func(r Restart) bool { return !stretch.Holds(r.Time.Unix()) })
	for _, run := range t.runs {
		if stretch.Holds(run.lastHeard.Unix()) {
			period.Runs = append(period.Runs, run.Run)
		}
	}
	return period
}
