package report

import (
	"cmp"
	"slices"
	"time"

	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/registry"
)

// Week sums up a week, or any other time, from its matches and runs. Add them oldest first. It keeps no samples.
type Week struct {
	// From and Until, if set, cut off what lies outside.
	From, Until time.Time

	summary WeekSummary
	// watched is the time for which there are figures, and trouble that with an incident.
	watched, trouble spans
	// undated is the seconds of the matches so far that have no date. They are laid end to end.
	undated int64
}

// WeekSummary is a Week in figures. Each list has the newest first, but for WorstMinutes.
type WeekSummary struct {
	// From and Until are left out if no log has a date.
	From    time.Time `json:"from,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	Matches int       `json:"match_count"`
	// WorkingSeconds had evidence that the server ran, and no incident. TroubleSeconds had an incident. Of the rest nothing is known.
	WorkingSeconds int `json:"working_seconds"`
	TroubleSeconds int `json:"trouble_seconds"`
	// Unsupervised says that nobody watched the server's process and its log, so its crashes, restarts and script errors are not known.
	Unsupervised bool `json:"unsupervised,omitempty"`
	// Crashes are the server's unplanned ends, and Restarts its others.
	Crashes  []ServerEnd `json:"crashes"`
	Restarts []ServerEnd `json:"restarts"`
	// HCLosses counts the HCs that left a match or fell silent, and HCRestarts the ends of HCs that a supervisor saw.
	HCLosses        int              `json:"hc_losses"`
	HCRestarts      int              `json:"hc_restarts"`
	NewScriptErrors []NewScriptError `json:"new_script_errors"`
	// WorstMinutes has those with the server's lowest fps, the worst first, and no two from one hour of a match.
	WorstMinutes []Minute `json:"worst_minutes"`
}

// ServerEnd is the end of one run of the game server.
type ServerEnd struct {
	Time  time.Time       `json:"time,omitzero"`
	Match string          `json:"match,omitempty"`
	Text  string          `json:"text"`
	Crash *registry.Crash `json:"crash,omitempty"`
}

// NewScriptError is one that the run before did not have, with the last match of the first run that had it.
type NewScriptError struct {
	registry.ScriptError
	Match string `json:"match,omitempty"`
}

// Minute is the server's lowest fps in one minute of a match.
type Minute struct {
	Match  string    `json:"match"`
	Minute int       `json:"minute"`
	Time   time.Time `json:"time,omitzero"`
	Clock  string    `json:"clock,omitempty"`
	FPS    int       `json:"fps"`
	AI     int       `json:"ai,omitempty"`
}

// mostListed is how many entries of each list a Page shows.
const mostListed = 5

// AddPeriod adds all that the history has of the time.
func (w *Week) AddPeriod(period history.Period) {
	for _, recording := range period.Matches {
		w.AddMatch(recording)
	}
	for _, run := range period.Runs {
		w.AddRun(run)
	}
	for _, incident := range period.Incidents {
		if harmsPlay(incident.Kind) {
			w.add(&w.trouble, incident.Since.Unix(), cmp.Or(incident.Until, w.Until).Unix())
		}
	}
	for _, sign := range period.SignsOfLife {
		w.add(&w.watched, sign.Unix(), sign.Truncate(time.Minute).Add(time.Minute).Unix())
	}
	for _, restart := range period.Restarts {
		if restart.Name != "" {
			w.summary.HCRestarts++
		}
	}
}

func harmsPlay(kind health.Kind) bool { return kind != health.NodeDown && kind != health.NodeProblem }

func (w *Week) add(to *spans, from, until int64) {
	if !w.From.IsZero() {
		from = max(from, w.From.Unix())
		until = min(until, w.Until.Unix())
	}
	to.add(from, until)
}

func (w *Week) holds(t time.Time) bool {
	return w.From.IsZero() || !t.Before(w.From) && !t.After(w.Until)
}

// AddMatch adds a match, with its incidents.
func (w *Week) AddMatch(recording history.Recording) {
	m := played(recording)
	w.summary.Matches++
	start := m.Started.Unix()
	if m.Started.IsZero() {
		start = w.undated
		w.undated += int64(m.Seconds)
	} else {
		w.summary.From = cmp.Or(w.summary.From, m.Started)
		w.summary.Until = m.At(m.Seconds)
	}
	known := m.evidenceUntil()
	for _, part := range m.watched() {
		w.add(&w.watched, start+part.from, start+min(part.until, int64(known)))
	}
	for _, incident := range m.Incidents {
		if harmsPlay(incident.Kind) {
			w.add(&w.trouble, start+int64(max(0, incident.Age)), start+int64(min(m.until(incident), m.Seconds)))
		}
		if m.isLoss(incident) && w.holds(incident.Since) {
			w.summary.HCLosses++
		}
	}
	w.addWorstMinutes(m)
}

// evidenceUntil returns the age up to which figures with no incident show that everything worked.
func (m *match) evidenceUntil() int {
	if !m.FromLog && len(m.Reporters) == 0 && !slices.ContainsFunc(m.Samples, func(s history.Sample) bool { return len(s.HCs) > 0 }) {
		return 0 // no HC was seen to work
	}
	until := m.Seconds
	for _, trouble := range m.Troubles {
		if FindingKind(trouble.Kind) == HCMissing {
			until = min(until, trouble.Age) // an older release did not record whether the HC came
		}
	}
	return until
}

func (w *Week) addWorstMinutes(m *match) {
	const hour = 3600
	for i := 0; i < len(m.Samples); {
		var worst *history.Sample
		for first := i; i < len(m.Samples) && m.Samples[i].Age/hour == m.Samples[first].Age/hour; i++ {
			sample := &m.Samples[i]
			if sample.Server != nil && !m.isLoading(i) && w.holds(time.Unix(sample.Time, 0)) && (worst == nil || sample.Server.FPS < worst.Server.FPS) {
				worst = sample
			}
		}
		if worst == nil {
			continue
		}
		minute := Minute{Match: m.ID, Minute: worst.Age / 60, Clock: m.clockAt(worst.Age), FPS: worst.Server.FPS, AI: worst.AI}
		if worst.Time > 0 {
			minute.Time = time.Unix(worst.Time, 0)
		}
		// Of two that are as bad, the newer comes first.
		at, _ := slices.BinarySearchFunc(w.summary.WorstMinutes, minute, func(a, b Minute) int { return a.FPS - b.FPS })
		w.summary.WorstMinutes = slices.Insert(w.summary.WorstMinutes, at, minute)
		w.summary.WorstMinutes = w.summary.WorstMinutes[:min(len(w.summary.WorstMinutes), mostListed)]
	}
}

// isLoading reports whether a sample with the server's reading is from the time in which every server is slow.
// In a log that may be the first, however late it comes, unless the reader has judged it.
func (m *match) isLoading(sample int) bool {
	return m.Samples[sample].Age < 60 || m.FromLog && sample == 0 && !m.Samples[0].Server.Slow
}

// AddRun adds a run of the server: how it ended, and its new script errors.
func (w *Week) AddRun(run history.Run) {
	for _, scriptError := range slices.Backward(run.ScriptErrors) { // the summary turns the list around
		if scriptError.New {
			w.summary.NewScriptErrors = append(w.summary.NewScriptErrors, NewScriptError{ScriptError: scriptError, Match: run.Match})
		}
	}
	end := ServerEnd{Time: run.Ended, Match: run.Match, Text: asRecorded(cmp.Or(run.Text, "the server was started again"), "")}
	switch {
	case run.Crash != nil && (run.Unplanned || run.Ended.IsZero()): // a game may well crash as it is ended on purpose
		end.Crash = run.Crash
		end.Text = crashText(*run.Crash)
		w.summary.Crashes = append(w.summary.Crashes, end)
	case run.Unplanned:
		w.summary.Crashes = append(w.summary.Crashes, end)
	case run.Over:
		w.summary.Restarts = append(w.summary.Restarts, end)
	}
}

// Summary returns the figures of all that has been added.
func (w *Week) Summary() WeekSummary {
	s := w.summary
	s.From = cmp.Or(w.From, s.From)
	s.Until = cmp.Or(w.Until, s.Until)
	s.TroubleSeconds = w.trouble.seconds()
	s.WorkingSeconds = slices.Concat(w.watched, w.trouble).seconds() - s.TroubleSeconds
	s.Crashes = newestFirst(s.Crashes)
	s.Restarts = newestFirst(s.Restarts)
	s.NewScriptErrors = newestFirst(firstOfEach(s.NewScriptErrors))
	s.WorstMinutes = append([]Minute{}, s.WorstMinutes...)
	return s
}

// firstOfEach leaves out the errors that went away, and were new again later.
func firstOfEach(errors []NewScriptError) (first []NewScriptError) {
	seen := map[registry.ScriptError]bool{}
	for _, e := range errors {
		key := registry.ScriptError{File: e.File, Line: e.Line, Text: e.Text}
		if !seen[key] {
			seen[key] = true
			first = append(first, e)
		}
	}
	return first
}

func newestFirst[T any](list []T) []T {
	reversed := append([]T{}, list...)
	slices.Reverse(reversed)
	return reversed
}
