package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/registry"
)

// connection is one stay of an HC in the match.
type connection struct {
	name  string
	owner int
}

// condition is what the events so far say of a connection.
type condition struct {
	// unheard is the event at which its reports stopped, and silent says that they stayed away.
	unheard, stalled *history.Event
	silent, drained  bool
}

// hcTroubles follows each HC through the events, and finds its losses, silences and stalls.
func (m match) hcTroubles() (findings []Finding) {
	conditions := map[connection]*condition{}
	for i, event := range m.Events {
		if !slices.Contains(hcEvents, event.Kind) {
			continue
		}
		key := connection{event.Name, event.Owner}
		if conditions[key] == nil {
			conditions[key] = &condition{}
		}
		c := conditions[key]
		if c.stalled != nil && event.Kind != registry.StateStalled {
			findings, c.stalled = append(findings, stall(*c.stalled, event.Age)), nil
		}
		switch event.Kind {
		case registry.StateSuspect, registry.StateSilent:
			if c.silent = c.silent || event.Kind == registry.StateSilent; c.unheard == nil {
				c.unheard = &m.Events[i]
			}
		case registry.EventGone:
			// One that is empty, and drained or renewed, is being restarted on purpose.
			if !c.drained && !m.renewed(event) || event.Units > 0 {
				findings = append(findings, m.departure(c, event))
			}
			delete(conditions, key)
		default:
			if c.silent && !m.inPause(c.unheard.Age, event.Age) {
				findings = append(findings, m.silence(*c.unheard, event.Age))
			}
			if *c = (condition{drained: event.Kind == registry.StateDraining}); event.Kind == registry.StateStalled {
				c.stalled = &m.Events[i]
			}
		}
	}
	for _, c := range conditions {
		if c.stalled != nil {
			findings = append(findings, stall(*c.stalled, m.Seconds))
		}
		if c.silent && !c.drained && !m.renewed(*c.unheard) && m.serverOutlived(*c.unheard) {
			findings = append(findings, m.lastingSilence(*c.unheard))
		}
	}
	slices.SortStableFunc(findings, inTime)
	return findings
}

// renewed reports whether an event is of a connection that the supervisor ended for the new match,
// and whose HC then came back or still had time to.
func (m match) renewed(of history.Event) bool {
	const joining = 5 * 60
	for i, renewal := range m.Events {
		if since := of.Age - renewal.Age; renewal.Kind != registry.EventHCRenewed || renewal.Name != of.Name || since < -together || since >= joining {
			continue
		}
		for _, event := range m.Events[i:] {
			if event.Kind == registry.EventHCBack && event.Name == of.Name {
				return of.Owner == renewal.Owner || of.Age <= event.Age
			}
		}
		return m.Seconds < renewal.Age+joining
	}
	return false
}

var hcEvents = []string{
	registry.EventGone, registry.StateLive, registry.StateSlow, registry.StateSuspect,
	registry.StateStalled, registry.StateDraining, registry.StateSilent,
}

// together is the seconds within which an HC and the server count as falling silent at once.
const together = 10

// inPause reports whether the game server was not heard either while an HC was
// silent. HCs may report through the server, so that silence need not be theirs.
func (m match) inPause(from, until int) bool {
	return slices.ContainsFunc(m.Pauses, func(p history.Pause) bool { return p.From-together <= from && until <= p.Until+together })
}

// serverOutlived reports whether the game server was still heard after an event.
func (m match) serverOutlived(event history.Event) bool {
	if m.State == history.Stopped && !m.FromLog {
		return event.Age+together <= m.Seconds
	}
	return event.Age <= m.Seconds+together
}

func stall(start history.Event, until int) Finding {
	finding := findingAt(HCStalled, start)
	finding.size = max(0, until-start.Age)
	finding.Text = fmt.Sprintf("%s reported for %s, but did not create the groups that it was sent.", hcName(start.Name), duration(finding.size))
	return finding
}

// ignoredWork finds the HCs that created some kinds of work, and never another.
func (m match) ignoredWork() (findings []Finding) {
	for _, event := range m.Events {
		if event.Kind == registry.EventIgnoring && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Name == event.Name }) {
			finding := findingAt(HCStalled, event)
			finding.Text = event.Text + "."
			findings = append(findings, finding)
		}
	}
	return findings
}

func (m match) silence(start history.Event, until int) Finding {
	finding := findingAt(HCSilent, start)
	finding.size = until - start.Age
	finding.Text = fmt.Sprintf("%s was silent for %s, and then reported again.", hcName(start.Name), duration(finding.size))
	if units, known := m.unitsBefore(start); known {
		finding.Text += " It held " + english.Count(units, "unit") + "."
	}
	return finding
}

func (m match) unitsBefore(event history.Event) (units int, known bool) {
	for _, sample := range slices.Backward(m.during(event.Age-5*m.longestPause(), event.Age+1)) {
		if reading := sample.HC(event.Name); reading != nil {
			return reading.Units, true
		}
	}
	return 0, false
}

func (m match) lastingSilence(start history.Event) Finding {
	finding := findingAt(HCLost, start)
	units, known := m.unitsBefore(start)
	if !known && figures(m.Samples, hcOf(start.Name)).FPSMin == nil {
		finding.Kind, finding.Text = HCSilent, hcName(start.Name)+" joined, but never reported."
		return finding
	}
	finding.size, finding.Text = units, hcName(start.Name)+" stopped reporting"
	if known {
		finding.Text += " while it held " + english.Count(units, "unit")
	}
	if drop := m.serverDrop(start.Age); drop != "" {
		finding.Text += "; the server's " + drop
	}
	finding.Text += "." + m.comeback(start, start.Age)
	return finding
}

func (m match) departure(c *condition, gone history.Event) Finding {
	finding := findingAt(HCLost, *cmp.Or(c.unheard, &gone))
	finding.size, finding.Text = gone.Units, hcName(gone.Name)+" left the game"
	if c.silent {
		finding.Text = fmt.Sprintf("%s fell silent, and left the game after %s", hcName(gone.Name), duration(gone.Age-c.unheard.Age))
	}
	switch drop := m.serverDrop(gone.Age); {
	case gone.Units > 0 && drop != "":
		finding.Text += "; its " + english.Count(gone.Units, "unit") + " fell to the server, whose " + drop
	case gone.Units > 0:
		finding.Text += "; its " + english.Count(gone.Units, "unit") + " fell to the server"
	case drop != "":
		finding.Text += "; the server's " + drop
	}
	finding.Text += "." + m.supervisorsWord(gone) + m.comeback(gone, cmp.Or(c.unheard, &gone).Age)
	return finding
}

// supervisorsWord quotes the supervisor on the end of the process of an HC that has gone, if it saw that.
func (m match) supervisorsWord(gone history.Event) string {
	joined := false
	for _, event := range m.Events {
		joined = joined || event.Kind == registry.EventJoined && event.Name == gone.Name && event.Owner == gone.Owner
		if joined && event.Kind == registry.EventHCEnded && event.Name == gone.Name && event.Age <= gone.Age+together {
			return " The supervisor says that " + event.Text + "."
		}
	}
	return ""
}

// comeback says whether a lost HC joined again. since is the age from which it was of no use.
func (m match) comeback(loss history.Event, since int) string {
	for _, event := range m.Events {
		later := event.Age > loss.Age || event.Age == loss.Age && event.Owner != loss.Owner
		if event.Kind == registry.EventJoined && event.Name == loss.Name && later {
			if m.FromLog {
				return fmt.Sprintf(" The HC was back in minute %d.", event.Age/60)
			}
			return " The HC was back after " + duration(event.Age-since) + "."
		}
	}
	// In a log it may have come back under another id.
	joinedSince := func(e history.Event) bool { return e.Kind == registry.EventJoined && e.Age >= loss.Age }
	if loss.Name == "" || m.Unnamed && slices.ContainsFunc(m.Events, joinedSince) {
		return ""
	}
	if m.State == history.Running || m.State == history.Unfinished {
		return " The HC has not come back."
	}
	return " The HC did not come back."
}

// serverDrop describes a fall of the server's fps, by a quarter or more, that began soon after an age.
func (m match) serverDrop(age int) string {
	before := figures(m.during(age-m.longestPause()-m.Step, age-m.Step+1), serverOf).FPSMedian
	if before == nil {
		return ""
	}
	after := m
	after.Samples = m.during(age, math.MaxInt)
	spells := after.spells(serverOf, func(sample history.Sample) bool { return 4*sample.Server.FPSMean <= 3**before })
	if len(spells) == 0 || spells[0].samples[0].Age > age+m.longestPause() {
		return ""
	}
	var low []int
	for _, sample := range spells[0].samples {
		if sample.Server != nil {
			low = append(low, sample.Server.FPSMean)
		}
	}
	return fmt.Sprintf("fps went from %d to %d %s", *before, median(low), m.length(spells[0]))
}
