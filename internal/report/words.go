package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/registry"
)

// Page is a report in words, which the terminal and the HTML both show.
type Page struct {
	Title, About string
	// Findings has the worst of them. Outcome stands in for none, or counts the rest.
	Findings []Line
	Outcome  string
	Sections []Section
}

// Line is something that happened. When and Match are empty if they are not known.
type Line struct{ When, Text, Match string }

// Section is a part of a Page. The first row of its table holds the headings.
type Section struct {
	Title string
	Table [][]string
	Lines []string
	Items []Line
}

func (s Section) isEmpty() bool { return len(s.Table)+len(s.Lines)+len(s.Items) == 0 }

// mostFindings is how many a Page shows. The JSON has them all.
const mostFindings = 20

// Page puts the report in words, with its times in a zone.
func (r Report) Page(zone *time.Location) Page {
	page := Page{Title: "Match " + r.ID, About: r.about(zone), Outcome: r.outcome()}
	if r.World != "" {
		page.Title += " on " + r.World
	}
	for _, finding := range r.Findings[:min(len(r.Findings), mostFindings)] {
		page.Findings = append(page.Findings, Line{When: finding.when(zone), Text: finding.Text})
	}
	page.Sections = slices.DeleteFunc([]Section{
		r.momentSection(zone), r.verdictSection(), r.checkSection(), r.figureSection(), r.workSection(), r.stuckSection(), {Title: "Notes", Lines: r.Notes},
	}, Section.isEmpty)
	return page
}

func (f Finding) when(zone *time.Location) string {
	minute := fmt.Sprint("minute ", f.Minute)
	switch {
	case f.Kind == ScriptError:
		return ""
	case f.Carried:
		return "since " + f.Time.In(zone).Format(dayAndMinute)
	case !f.Time.IsZero():
		return f.Time.In(zone).Format("15:04") + ", " + minute
	case f.Clock != "":
		return f.Clock + ", " + minute
	default:
		return minute
	}
}

const dayAndMinute = "2006-01-02 15:04"

// outcome counts the findings that are not shown or, if there are none, says how far that can be trusted.
func (r Report) outcome() string {
	const well = "No trouble was found"
	switch {
	case len(r.Findings) > mostFindings:
		return fmt.Sprintf("And %d more, of less harm. `hcd report --json` lists them.", len(r.Findings)-mostFindings)
	case len(r.Findings) > 0 || slices.ContainsFunc(r.Checks, hasFailed):
		return ""
	case r.State == history.Running && len(r.HCs) == 0:
		return "No HC has joined so far, so the server carries all the AI."
	case r.State == history.Starting || r.State == history.Restarted || r.Server == nil && !slices.ContainsFunc(r.HCs, HCFigures.hasFigures):
		return "There is too little of it to judge."
	case r.Unwatched > 0:
		return well + " while hcd watched, but it has no figures for " + duration(r.Unwatched) + " of the match."
	case slices.ContainsFunc(r.HCs, func(hc HCFigures) bool { return !hc.hasFigures() }):
		return well + ", but an HC without figures cannot be judged."
	case r.State == history.Stopped && !r.PlannedEnd:
		return well + " before it stopped. A crash of the server and a restart look the same."
	default:
		return well + "."
	}
}

func (hc HCFigures) hasFigures() bool { return hc.FPSMin != nil }

func hasFailed(check registry.Check) bool { return check.State == registry.CheckFailed }

func (r Report) about(zone *time.Location) string {
	var text string
	if !r.Started.IsZero() {
		text = "It began on " + r.Started.In(zone).Format("2006-01-02 at 15:04") + ". "
	}
	length := "under a minute"
	if r.Minutes != nil && *r.Minutes > 0 {
		length = english.Count(*r.Minutes, "minute")
	}
	switch {
	case r.State == history.Starting:
		return text + "The log ends while the match is still starting."
	case r.State == history.Restarted:
		return text + "The mission was started again before a minute had passed."
	case r.Minutes == nil && r.State != history.Ended:
		return text + "The log does not say how long it ran."
	case r.State == history.Running:
		return text + "It has been running for " + length + "."
	case r.State == history.Unfinished:
		return text + "The log ends after " + length + " of it, with no result."
	case r.State == history.Ended:
		return text + "It ended after " + length + ", with the result " + cmp.Or(r.Result, "unknown") + "."
	case r.PlannedEnd:
		return text + "A planned restart of the server ended it after " + length + "."
	default:
		return text + "It stopped after " + length + ", with no result."
	}
}

// Cell writes a figure, or nothing if it is not known.
func Cell[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

func (r Report) momentSection(zone *time.Location) Section {
	m := r.Moment
	if m == nil {
		return Section{}
	}
	s := Section{
		Title: fmt.Sprintf("At %s, minute %d", time.Unix(m.Time, 0).In(zone).Format("15:04"), m.Age/60),
		Table: [][]string{{"Game", "Lowest fps", "Mean fps", "Units", "Worst lag"}},
		Lines: []string{fmt.Sprintf("The match had %d AI, and %s went to HCs.", m.AI, english.Count(m.Picks, "new group"))},
	}
	for _, g := range m.Readings() {
		s.Table = append(s.Table, []string{g.Identity().Label(), fmt.Sprint(g.FPS), fmt.Sprint(g.FPSMean), fmt.Sprint(g.Units), fmt.Sprint(g.Lag)})
	}
	return s
}

func (r Report) figureSection() Section {
	s := Section{Title: "Figures"}
	row := func(name string, g Game, losses string) {
		if len(s.Table) == 0 {
			s.Table = [][]string{{"Game", "Lowest fps", "Median fps", "Most units", "Worst lag", "Losses"}}
		}
		s.Table = append(s.Table, []string{name, Cell(g.FPSMin), Cell(g.FPSMedian), Cell(g.UnitsPeak), Cell(g.LagPeak), losses})
	}
	if r.Server != nil {
		row("server", *r.Server, "")
	}
	for _, hc := range r.HCs {
		row(hc.Label(), hc.Game, fmt.Sprint(hc.Losses))
	}
	if r.AIPeak != nil && r.PlayersPeak != nil {
		s.Lines = append(s.Lines, fmt.Sprintf("The match had up to %d AI and %s.", *r.AIPeak, english.Count(*r.PlayersPeak, "player")))
	} else if r.AIPeak != nil {
		s.Lines = append(s.Lines, fmt.Sprintf("The match had up to %d AI.", *r.AIPeak))
	} else if r.PlayersPeak != nil {
		s.Lines = append(s.Lines, fmt.Sprintf("The match had up to %s.", english.Count(*r.PlayersPeak, "player")))
	}
	if len(r.Capacity) > 0 {
		s.Lines = append(s.Lines, capacityLine(r.Capacity))
	}
	return s
}

// playableFPS is about where AI begins to react late.
const playableFPS = 20

func capacityLine(levels []Level) string {
	top := levels[len(levels)-1]
	// The count from which the fps stayed low. A bad spell at a lower count is not a matter of capacity.
	limit := len(levels)
	for limit > 0 && levels[limit-1].FPS < playableFPS {
		limit--
	}
	switch limit {
	case len(levels):
		return fmt.Sprintf("With about %d AI the server usually ran at %d fps, so this match did not show its limit.", top.AI, top.FPS)
	case 0:
		return fmt.Sprintf("The server usually ran under %d fps, even with only about %d AI.", playableFPS, levels[0].AI)
	default:
		return fmt.Sprintf("The server kept %d fps or more up to about %d AI. With about %d it usually ran at %d fps.",
			playableFPS, levels[limit-1].AI, top.AI, top.FPS)
	}
}

func (r Report) workSection() Section {
	s := Section{Title: "Groups that hcd placed"}
	for i, kind := range r.Work {
		if i == 0 {
			s.Table = [][]string{{"Kind", "Sent", "Confirmed", "Lost", "Sent again"}}
		}
		s.Table = append(s.Table, []string{kind.Kind, fmt.Sprint(kind.Sent), fmt.Sprint(kind.Confirmed), fmt.Sprint(kind.Lost), fmt.Sprint(kind.Resent)})
	}
	return s
}

// checkSection names the self-checks that did not pass. Each one's detail says what stayed off.
func (r Report) checkSection() Section {
	s := Section{Title: "Self-checks"}
	passed := 0
	for _, check := range r.Checks {
		detail := cmp.Or(check.Detail, "the scripts did not say why")
		switch check.State {
		case registry.CheckPassed:
			passed++
		case registry.CheckFailed:
			s.Lines = append(s.Lines, sentence("The check "+check.Name+" failed: "+detail))
		case registry.CheckWaiting:
			s.Lines = append(s.Lines, sentence("The check "+check.Name+" was still waiting: "+detail))
		}
	}
	if len(r.Checks) > 0 {
		s.Lines = append(s.Lines, fmt.Sprintf("%d of %s passed. Kinds of work that hcd placed: %s.",
			passed, english.Count(len(r.Checks), "check"), cmp.Or(strings.Join(r.Placing, ", "), "none")))
	}
	return s
}

func (r Report) stuckSection() Section {
	if r.Stuck == nil {
		return Section{}
	}
	return Section{Title: "Stuck groups", Lines: r.Stuck.Lines()}
}

func (r Report) verdictSection() Section {
	s := Section{Title: "Observe mode"}
	v := r.Observe
	if v == nil {
		return s
	}
	say := func(format string, values ...any) { s.Lines = append(s.Lines, fmt.Sprintf(format, values...)) }
	if v.Groups > 0 {
		say("The mission placed %s. hcd would have chosen the same for %d (%d%%).", english.Count(v.Groups, "group"), v.Agreed, 100*v.Agreed/v.Groups)
		say("The mission sent %s, with %s, to an HC that was not live.", english.Count(v.ToUnhealthy, "group"), english.Count(v.UnitsToUnhealthy, "unit"))
	}
	var late, attached []string
	for _, call := range slices.Sorted(maps.Keys(v.Timeouts)) {
		if v.Timeouts[call] > 0 {
			late = append(late, fmt.Sprintf("%s (%d)", call, v.Timeouts[call]))
		}
	}
	for _, hook := range slices.Sorted(maps.Keys(v.Hooks)) {
		if v.Hooks[hook] {
			attached = append(attached, hook)
		}
	}
	if v.Hooks == nil && v.Timeouts == nil {
		say("The scripts did not say which calls timed out, or which hooks were attached.")
	} else {
		say("Calls that timed out: %s.", cmp.Or(strings.Join(late, ", "), "none"))
		say("Hooks that were attached: %s.", cmp.Or(strings.Join(attached, ", "), "none"))
	}
	if v.Ready {
		say("Every self-check passed. hcd placed no work in this mode, so its placing is not shown here. Switch on with `hcd mode on`.")
	}
	for _, reason := range v.Reasons {
		say("Not ready, because %s.", reason)
	}
	return s
}

func hcName(name string) string { return cmp.Or(name, "An HC") }

func duration(seconds int) string { return english.Duration(time.Duration(seconds) * time.Second) }

// sentence ends a text with one full stop.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }
