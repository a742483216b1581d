package report

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"hcd/internal/english"
	"hcd/internal/health"
	"hcd/internal/history"
)

// word puts an incident in words, with what the figures show of that time. Its subject, start and length are the record's.
func (m *match) word(i history.Incident) Finding {
	f := Finding{
		Kind: FindingKind(i.Kind), Minute: max(0, i.Age) / 60, Time: i.Since, Name: i.Name, Twin: i.Twin,
		Incident: i.Kind, Seconds: i.Seconds, Carried: i.Age < 0, size: m.until(i) - i.Age,
		Text: asRecorded(i.Text, i.Name) + m.ending(i),
	}
	switch i.Kind {
	case health.Gone, health.Silent:
		m.wordLoss(&f, i)
	case health.Stalled:
		f.Kind = HCStalled
		f.Text = fmt.Sprintf("%s reported %s, but did not create the groups that it was sent.", label(i.HC()), m.length(i))
	case health.Missing, health.TooFew:
		f.Kind = HCMissing
	case health.Slow:
		f.Kind = HCSlow
		during := figures(m.samplesOf(i), hcOf(i.HC()))
		f.Text = label(i.HC()) + m.slowness(i, during)
		if during.UnitsPeak != nil && *during.UnitsPeak > 0 {
			f.Text += " It held up to " + english.Count(*during.UnitsPeak, "unit") + "."
		}
	case health.ServerSlow:
		during := figures(m.samplesOf(i), serverOf)
		f.Text = "The server" + m.slowness(i, during) + m.load(i, during)
	case health.ServerQuiet:
		f.Kind = Gap
		f.Text = "The game server was not heard " + m.length(i) + ". It may have hung, or this node was stopped or cut off."
		if i.Seconds == 0 {
			f.Text = "The game server has not been heard since. It may have crashed or hung."
		}
	case health.ServerDown:
		f.Kind = ServerCrash
		if crash := m.crash(); crash != nil {
			f.Text = crashText(*crash) + m.ending(i)
		}
	case health.GroupCap:
		if samples := m.samplesOf(i); len(samples) > 0 && samples[0].GroupCap > 0 {
			most := slices.MaxFunc(samples, func(a, b history.Sample) int { return a.GroupCap - b.GroupCap }).GroupCap
			f.Text = fmt.Sprintf("One side had up to %d groups %s. At its limit the engine makes no more.", most, m.length(i))
		}
	default: // the record's own words do
	}
	return f
}

// asRecorded makes a sentence of a record's text. One that begins with a name keeps its case.
func asRecorded(text, name string) string {
	if text != "" && (name == "" || !strings.HasPrefix(text, name)) {
		first, size := utf8.DecodeRuneInString(text)
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return sentence(text)
}

func label(hc history.Identity) string { return hcName(hc.Label()) }

// until returns the age at which an incident ended, or else the match's.
func (m *match) until(i history.Incident) int {
	if i.Seconds == 0 {
		return max(i.Age, m.Seconds)
	}
	return i.Age + i.Seconds
}

func (m *match) samplesOf(i history.Incident) []history.Sample {
	// A sample has the age of its first part, which may come before the incident.
	return m.During(i.Age-m.Step+1, max(i.Age+1, m.until(i)))
}

// length says how long an incident was. A log shows only that it was there at each of its readings.
func (m *match) length(i history.Incident) string {
	switch lastMinute := (m.until(i) - 1) / 60; {
	case m.FromLog && lastMinute <= i.Age/60:
		return "at one reading"
	case m.FromLog:
		return fmt.Sprint("until minute ", lastMinute)
	case i.Seconds > 0:
		return "for " + duration(i.Seconds)
	case m.State == history.Running:
		return "for " + duration(m.until(i)-i.Age) + " so far"
	default:
		return "until the match was over"
	}
}

// ending returns a sentence on how an incident ended, with a space before it.
func (m *match) ending(i history.Incident) string {
	switch {
	case i.Outcome != "":
		return " " + asRecorded(i.Outcome, i.Name)
	case i.Seconds == 0 && !m.FromLog:
		return " That has not ended."
	default:
		return ""
	}
}

// slowness describes a slow spell, after the game's name.
func (m *match) slowness(i history.Incident, during Game) string {
	text := " was slow " + m.length(i)
	if during.FPSMin != nil {
		text += fmt.Sprintf(", down to %d fps", *during.FPSMin)
	}
	if during.LagPeak != nil && *during.LagPeak >= 2 {
		text += fmt.Sprintf(", with its scripts up to %.0f s late", *during.LagPeak)
	}
	return text + "."
}

// load says how much AI there was while the server was slow.
func (m *match) load(i history.Incident, server Game) string {
	ai := 0
	for _, sample := range m.samplesOf(i) {
		ai = max(ai, sample.AI)
	}
	switch {
	case ai == 0:
		return ""
	case m.FromLog || server.UnitsPeak == nil:
		return fmt.Sprintf(" The match had up to %d AI.", ai)
	default:
		return fmt.Sprintf(" The match had up to %d AI, and the server itself up to %d.", ai, *server.UnitsPeak)
	}
}

// isLoss reports whether an HC left this match, or fell silent for the rest of it.
func (m *match) isLoss(i history.Incident) bool {
	forGood := i.Seconds == 0 || m.State != history.Running && m.until(i) >= m.Seconds
	return i.Age >= 0 && (i.Kind == health.Gone || i.Kind == health.Silent && (forGood || m.departureIn(i) != nil))
}

// departureIn returns the event with which an incident's HC left, or nil. If the HC reconnects at that moment, the incident stays Silent.
func (m *match) departureIn(i history.Incident) *history.Event {
	const rounding = 2 // seconds
	gone := m.departures[connection{name: i.Name, owner: i.Owner}]
	if gone == nil || i.Age < 0 || i.Kind == health.Silent && (gone.Age < i.Age || gone.Age > m.until(i)+rounding) {
		return nil
	}
	return gone
}

// wordLoss tells of an HC that left the game or fell silent.
func (m *match) wordLoss(f *Finding, i history.Incident) {
	name := label(i.HC())
	units, known := m.unitsBefore(i)
	gone := m.departureIn(i)
	f.Kind = HCLost
	switch {
	case gone != nil:
		f.size = gone.Units
		f.Text = name + m.departure(i, gone) + m.exitReason(i, gone) + m.comeback(i)
	case i.Kind == health.Silent && !m.isLoss(i) && !f.Carried:
		f.Kind = HCSilent
		f.Text = name + " was silent for " + duration(i.Seconds) + ", and then reported again."
		if known {
			f.Text += " It held " + english.Count(units, "unit") + "."
		}
	case i.Kind == health.Silent && !known && !slices.Contains(m.Reporters, i.HC()):
		f.Kind = HCSilent
		f.Text = name + " joined, but never reported."
	case f.Carried:
		f.Kind = HCMissing // it was lost in an earlier match
	default:
		f.size = units
		f.Text = name + " stopped reporting"
		if known {
			f.Text += " while it held " + english.Count(units, "unit")
		}
		if drop := m.serverDrop(i.Age); drop != "" {
			f.Text += "; the server's " + drop
		}
		f.Text += "." + m.comeback(i)
	}
}

func (m *match) unitsBefore(i history.Incident) (units int, known bool) {
	samples := m.During(i.Age-5*m.LongestPause(), i.Age+m.Step)
	for at := range slices.Backward(samples) {
		if reading := samples[at].HC(i.HC()); reading != nil {
			return reading.Units, true
		}
	}
	return 0, false
}

// departure says how an HC left, and what became of its units.
func (m *match) departure(i history.Incident, gone *history.Event) string {
	const atOnce = 15 // seconds between an HC's last report and the roster that drops it
	text := " left the game"
	if silent := gone.Age - i.Age; silent > atOnce && gone.Owner != 0 {
		text = " fell silent, and left the game after " + duration(silent)
	}
	switch drop := m.serverDrop(gone.Age); {
	case gone.Units > 0 && drop != "":
		text += "; its " + english.Count(gone.Units, "unit") + " fell to the server, whose " + drop
	case gone.Units > 0:
		text += "; its " + english.Count(gone.Units, "unit") + " fell to the server"
	case drop != "":
		text += "; the server's " + drop
	}
	return text + "."
}

// exitReason quotes the supervisor on the end of the process of an HC that has gone, if it saw that.
func (m *match) exitReason(i history.Incident, gone *history.Event) string {
	const together = 10 // seconds
	ends := m.processEnds[i.Name]
	first := sort.Search(len(ends), func(at int) bool { return ends[at].Age >= i.Age-together })
	if first == len(ends) || ends[first].Age > gone.Age+together {
		return ""
	}
	return " The supervisor says that " + sentence(ends[first].Text)
}

func (m *match) comeback(i history.Incident) string {
	switch {
	case i.Seconds > 0:
		return m.ending(i)
	case i.Name == "" || m.Unnamed:
		return "" // in a log it may have come back under another id
	case m.State == history.Running || m.State == history.Unfinished:
		return " The HC has not come back."
	default:
		return " The HC did not come back."
	}
}

// serverDrop describes a fall of the server's fps, by a quarter or more, that began soon after an age.
func (m *match) serverDrop(age int) string {
	const followed = 3600 // seconds
	before := figures(m.During(age-m.LongestPause()-m.Step, age-m.Step+1), serverOf).FPSMedian
	if before == nil {
		return ""
	}
	var low []int
	var first, last int
	after := m.During(age, age+followed)
	for at := range after {
		sample := &after[at]
		if sample.Age-cmp.Or(last, age) > m.LongestPause() {
			break
		}
		if sample.Server != nil && 4*sample.Server.FPSMean <= 3**before {
			low = append(low, sample.Server.FPSMean)
			first = cmp.Or(first, sample.Age)
			last = sample.Age
		}
	}
	if len(low) == 0 {
		return ""
	}
	text := fmt.Sprintf("fps went from %d to %d", *before, median(low))
	if last+m.Step >= age+followed {
		return text + " for an hour or more"
	}
	return text + " " + m.length(history.Incident{Age: first, Seconds: last + m.Step - first})
}
