package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

// Run is one start of a game server, as its log tells of it. What is not known is left out.
type Run struct {
	registry.Run
	// Minutes runs to its last line.
	Minutes *int `json:"minutes,omitempty"`
	// FPS is the server's, also between matches.
	FPS *FPSRange `json:"fps,omitempty"`
	// Matches has the ids of those that were played in it.
	Matches []string `json:"matches,omitempty"`
	// Notes says what was not counted.
	Notes []string `json:"notes,omitempty"`
	// Remnant says that this is only what a file has before its first start, as when its beginning was cut off.
	Remnant bool `json:"-"`
}

// FPSRange sums up readings of fps. MinAt is the time of day of the first that was lowest.
type FPSRange struct {
	Min      int    `json:"min"`
	MinAt    string `json:"min_at,omitempty"`
	Max      int    `json:"max"`
	Readings int    `json:"readings"`
}

// Page puts the run in words, under a number and with its times in a zone. It shows every new script error.
func (r Run) Page(number int, zone *time.Location) Page {
	page := Page{Title: fmt.Sprintf("Run %d, in %s", number, r.File), About: r.about(zone)}
	if r.Remnant {
		page.Title = "Before the first run in " + r.File
	}
	if r.Crash != nil {
		page.Findings = append(page.Findings, Line{Text: crashText(*r.Crash)})
	}
	for i, e := range r.ScriptErrors {
		if i >= mostFindings && !e.New {
			page.Outcome = fmt.Sprintf("And %s, less often. `hcd report --json` lists them.", english.Count(len(r.ScriptErrors)-i, "more script error"))
			break
		}
		page.Findings = append(page.Findings, Line{Text: scriptErrorText(e)})
	}
	if len(page.Findings) == 0 {
		page.Outcome = "The log has no crash and no script error."
	}
	if len(r.Notes) > 0 {
		page.Sections = []Section{{Title: "Notes", Lines: r.Notes}}
	}
	return page
}

func (r Run) about(zone *time.Location) string {
	var sentences []string
	say := func(format string, values ...any) { sentences = append(sentences, fmt.Sprintf(format, values...)) }
	if !r.Started.IsZero() {
		say("It began on %s.", r.Started.In(zone).Format("2006-01-02 at 15:04"))
	}
	if r.Minutes != nil && *r.Minutes == 0 {
		say("Its log covers under a minute.")
	} else if r.Minutes != nil {
		say("Its log covers %s.", english.Count(*r.Minutes, "minute"))
	}
	if r.Version != "" {
		say("The game's version was %s.", r.Version)
	}
	switch fps := r.FPS; {
	case fps == nil:
		say("It has no line of the server's fps that hcd knows.")
	case fps.Min == fps.Max:
		say("The server ran at %d fps.", fps.Min)
	case fps.MinAt == "":
		say("The server ran at %d to %d fps.", fps.Min, fps.Max)
	default:
		say("The server ran at %d to %d fps, and was slowest at %s.", fps.Min, fps.Max, fps.MinAt)
	}
	if count := len(r.Matches); count == 1 {
		say("It had match %s.", r.Matches[0])
	} else if count > 1 {
		say("It had the matches %s to %s.", r.Matches[0], r.Matches[count-1])
	}
	return strings.Join(sentences, " ")
}

// BesideRun returns the report with one finding in the place of its script errors, which the page of its run lists.
func (r Report) BesideRun() Report {
	others := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Kind == ScriptError })
	if count := len(r.Findings) - len(others); count > 0 {
		text := fmt.Sprintf("It had %s. See the list of its run, above.", english.Count(count, "script error"))
		r.Findings = append(others, Finding{Kind: ScriptError, Text: text})
	}
	return r
}

// exceptions names the usual codes of a crash on Windows.
var exceptions = map[string]string{
	"C0000005": "an access violation",
	"C000001D": "an illegal instruction",
	"C0000017": "out of memory",
	"C0000094": "a division by zero",
	"C00000FD": "a stack overflow",
	"C0000374": "a damaged heap",
}

// crashText tells of a crash in one sentence.
func crashText(crash registry.Crash) string {
	text := "The server crashed"
	if crash.Module != "" {
		text += " in " + crash.Module
	}
	text += " with the code " + crash.Code
	if meaning, known := exceptions[crash.Code]; known {
		text += " (" + meaning + ")"
	}
	if crash.Address != "" {
		text += ", at " + crash.Address
	}
	return text + "."
}

// scriptErrorText tells of a script error in one sentence.
func scriptErrorText(e registry.ScriptError) string {
	kind := "Script error"
	if e.New {
		kind = "New script error"
	}
	times := "once"
	if e.Count != 1 {
		times = english.Count(e.Count, "time")
	}
	return fmt.Sprintf("%s in %s, %s: %s.", kind, place(e), times, cmp.Or(strings.TrimSuffix(e.Text, "."), "the log does not say which"))
}

// place says where an error is. The engine names no file for code that was compiled from text.
func place(e registry.ScriptError) string {
	if e.File == "" {
		return "code with no file name"
	}
	return fmt.Sprintf("%s, line %d", e.File, e.Line)
}
