package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Page puts the summary in words, with its times in a zone.
func (s WeekSummary) Page(zone *time.Location) Page {
	page := Page{Title: "Summary", About: s.about(zone), Outcome: s.outcome()}
	end := func(e ServerEnd) Line { return Line{When: dated(e.Time, zone), Text: e.Text, Match: e.Match} }
	page.Sections = slices.DeleteFunc([]Section{
		listed("Crashes", s.Crashes, end),
		listed("New script errors", s.NewScriptErrors, func(e NewScriptError) Line { return Line{Text: scriptErrorText(e.ScriptError), Match: e.Match} }),
		listed("The worst minutes", s.WorstMinutes, func(m Minute) Line {
			text := fmt.Sprintf("The server ran at %d fps in minute %d", m.FPS, m.Minute)
			if m.AI > 0 {
				text += fmt.Sprintf(", with %d AI", m.AI)
			}
			return Line{When: cmp.Or(dated(m.Time, zone), m.Clock), Text: text + ".", Match: m.Match}
		}),
		listed("Restarts", s.Restarts, end),
	}, Section.isEmpty)
	return page
}

func (s WeekSummary) about(zone *time.Location) (text string) {
	if !s.From.IsZero() {
		text = "From " + dated(s.From, zone) + " to " + dated(s.Until, zone) + ". "
	}
	text += fmt.Sprintf("Matches: %d.", s.Matches)
	if !s.Unsupervised {
		text += fmt.Sprintf(" Crashes of the server: %d. Restarts: %d.", len(s.Crashes), len(s.Restarts))
	}
	text += fmt.Sprintf(" HCs lost: %d.", s.HCLosses)
	if s.HCRestarts > 0 {
		text += fmt.Sprintf(" Restarts of HCs: %d.", s.HCRestarts)
	}
	if s.Unsupervised {
		return text + " No supervisor looks after the game server, so its crashes and script errors are only in its logs: `hcd report FOLDER` reads those."
	}
	return text + fmt.Sprintf(" New script errors: %d.", len(s.NewScriptErrors))
}

func (s WeekSummary) outcome() string {
	known := s.WorkingSeconds + s.TroubleSeconds
	switch {
	case known == 0:
		return "There are no figures, so it is not known for how long everything worked."
	case s.TroubleSeconds == 0 && len(s.Crashes) > 0:
		return "Between the crashes, no trouble was found in the " + duration(known) + " that there is evidence for."
	case s.TroubleSeconds == 0:
		return "Everything worked for all of the " + duration(known) + " that there is evidence for."
	default:
		share := float64(1000*s.WorkingSeconds/known) / 10 // rounded down, so that trouble never reads as 100%
		return fmt.Sprintf("Everything worked for %v%% of the %s that there is evidence for. There was trouble for %s.", share, duration(known), duration(s.TroubleSeconds))
	}
}

func listed[T any](title string, list []T, line func(T) Line) Section {
	s := Section{Title: title}
	for _, entry := range list[:min(len(list), mostListed)] {
		s.Items = append(s.Items, line(entry))
	}
	if len(list) > mostListed {
		s.Lines = []string{fmt.Sprintf("And %d before that.", len(list)-mostListed)}
	}
	return s
}

// dated writes a time, or nothing if it is not known.
func dated(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(zone).Format(dayAndMinute)
}
