package rpt

import (
	"fmt"
	"slices"
	"time"

	"hcd/internal/history"
	"hcd/internal/history/hindsight"
)

// These bound the memory that one match can take. What is past them is skipped.
const (
	mostMinutes  = 30 * 24 * 60
	mostReadings = 100_000
)

const (
	// loadingMinutes is how long after its first line a mission may announce its start.
	loadingMinutes = 10
	longestLeap    = 6 * 60
)

// match gathers one match. It has a sample for each minute that has figures.
type match struct {
	history.Recording
	limits Limits
	clock  *clock
	// minute is the latest that a line has named.
	minute, readings int
	// leap is a much later minute that only one line has named.
	leap      int
	announced bool
	hcs       hcs
	// These count lines of the mission's own about trouble.
	stuck                int
	dropped, unconfirmed tally
}

// tally counts the lines of one kind, and notes when the first came.
type tally struct {
	lines int
	first history.Trouble
}

func (m *match) count(t *tally) {
	if t.lines++; t.lines == 1 {
		t.first = history.Trouble{Kind: history.WorkLost, Time: m.clock.now(), Age: m.minute * 60}
	}
}

// moment is a place in a match. time is zero in a log without stamps.
type moment struct {
	minute int
	time   time.Time
}

func (m *match) now() moment { return moment{m.minute, m.clock.now()} }

// sample returns that of the present minute.
func (m *match) sample() *history.Sample {
	if last := len(m.Samples) - 1; last < 0 || m.Samples[last].Age != m.minute*60 {
		sample := history.Sample{Age: m.minute * 60}
		if now := m.clock.now(); !now.IsZero() {
			sample.Time = now.Unix()
		}
		if last >= 0 {
			sample.HCs = make([]history.Reading, 0, len(m.Samples[last].HCs))
		}
		m.Samples = append(m.Samples, sample)
	}
	return &m.Samples[len(m.Samples)-1]
}

// put sets a reading of a minute. Of two, it keeps the worst.
func (m *match) put(r *history.Reading, fresh bool, fps, units int, slowBelow float64) {
	if fresh || fps < r.FPS {
		// Every game is slow while it loads the mission.
		r.FPS, r.FPSMean, r.Slow = fps, fps, float64(fps) < slowBelow && m.minute > 0
	}
	r.Units = max(r.Units, units)
}

func (m *match) serverReading(f fields, unitsKey string) {
	fps, known := f.number("|fps=")
	ai, counted := f.number(unitsKey)
	if !known || !counted {
		return
	}
	sample := m.sample()
	fresh := sample.Server == nil
	if fresh {
		sample.Server = &history.Reading{Name: "server"}
	}
	m.put(sample.Server, fresh, fps, 0, m.limits.ServerFPS)
	sample.AI = max(sample.AI, ai)
}

// hcReading reads "|ID|fps=43|units=118|groups=21|who=NAME|t=37". Older missions leave out the name.
func (m *match) hcReading(f fields) {
	fps, known := f.number("|fps=")
	units, counted := f.number("|units=")
	if !known || !counted || m.readings >= mostReadings {
		return
	}
	sample := m.sample()
	stay := m.hcs.stay(f)
	if stay == nil {
		return
	}
	// Until the match is read, a reading goes by its stay's key: the name may come later.
	i := slices.IndexFunc(sample.HCs, func(r history.Reading) bool { return r.Name == stay.key })
	fresh := i < 0
	if fresh {
		i, sample.HCs = len(sample.HCs), append(sample.HCs, history.Reading{Name: stay.key})
		m.hcs.heard(stay, report{m.minute, units, sample.Time})
		m.readings++
	}
	m.put(&sample.HCs[i], fresh, fps, units, m.limits.HCFPS)
	stay.reports[len(stay.reports)-1].units = units
}

func (m *match) sideGroups(f fields) {
	for _, side := range []string{"|west=", "|east=", "|guer="} {
		if groups, known := f.number(side); known && groups >= m.limits.SideGroups {
			m.sample().GroupCap = max(m.sample().GroupCap, groups)
		}
	}
}

func (m *match) end(winner, seconds []byte) {
	m.State, m.Result = history.Ended, name(winner)
	if length, _, known := leadingNumber(seconds); known && length <= mostMinutes*60 {
		m.Seconds = length
	}
}

func (m *match) recording(state history.State) history.Recording {
	switch {
	case m.State == history.Ended:
	case m.minute > 0:
		m.State = state
	case state == history.Unfinished:
		m.State = history.Starting
	default:
		m.State = history.Restarted
	}
	// The mission rounds its minutes, so the last may lie after the end.
	m.FromLog, m.Step, m.Seconds = true, history.MinuteStep, max(m.Seconds, m.minute*60)
	m.Unnamed = m.hcs.nameStays()
	m.Events = m.hcs.events(m.minute)
	for _, sample := range m.Samples {
		for i, reading := range sample.HCs {
			sample.HCs[i].Name = m.hcs.byKey[reading.Name].label()
		}
	}
	lost := func(t tally, format string) {
		if t.first.Text = fmt.Sprintf(format, t.lines); t.lines > 0 {
			m.Troubles = append(m.Troubles, t.first)
		}
	}
	lost(m.dropped, "The mission could not send a group, because its HC had gone. Such groups in the match: %d")
	lost(m.unconfirmed, "The mission sent a team to an HC, and it was never confirmed. Such teams in the match: %d")
	if m.stuck > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("Times that the mission found a commander's team stuck: %d.", m.stuck))
	}
	if m.readings >= mostReadings {
		m.Notes = append(m.Notes, fmt.Sprintf("Only the first %d of the HCs' reports were read.", mostReadings))
	}
	m.Incidents = hindsight.Incidents(m.Recording)
	return m.Recording
}
