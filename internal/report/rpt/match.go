package rpt

import (
	"fmt"
	"time"

	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/internal/history/hindsight"
)

// These bound the memory that one match can take. What is past them is skipped.
const (
	mostMinutes  = 30 * 24 * 60
	mostReadings = 100_000
)

// usualMinutes is the room that a match's lists begin with.
const usualMinutes = 128

// loadingMinutes is how long after its first line a mission may announce its start.
const loadingMinutes = 10

// match gathers one match. It has a sample for each minute that has figures.
type match struct {
	history.Recording
	limits Limits
	signs  startSign

	clock *clock
	// begun is the clock's reading at the match's start.
	begun int
	// ownClock says that the mission's lines name their minute, and untimed that neither they nor stamps do.
	ownClock, untimed bool
	// minute is that of the latest figures, or the latest that a line has named.
	minute int
	// loadedBy is the last minute in which a low fps is no trouble: every game is slow while it loads the mission.
	loadedBy int

	serverMean mean
	hcs        hcs
	// readings counts those of HCs, and unread those that there was no room for.
	readings, unread int
	wasp             waspFacts
}

// mean is that of a game's fps in the present minute.
type mean struct{ sum, count int }

// moment is a place in a match. time is zero in a log without stamps.
type moment struct {
	minute int
	time   time.Time
}

func (m *match) now() moment { return moment{minute: m.minute, time: m.clock.now()} }

// followClock makes the match last until a reading of the log's clock, unless it keeps its own time.
func (m *match) followClock(elapsed int) {
	if !m.ownClock && m.clock.stamped {
		m.Seconds = max(0, elapsed-m.begun)
	}
}

// sample returns that of the present minute.
func (m *match) sample() *history.Sample {
	if last := len(m.Samples) - 1; last < 0 || m.Samples[last].Age != m.minute*60 {
		return m.newSample()
	}
	return &m.Samples[len(m.Samples)-1]
}

func (m *match) newSample() *history.Sample {
	sample := history.Sample{Age: m.minute * 60}
	if now := m.clock.now(); !now.IsZero() {
		sample.Time = now.Unix()
	}
	if m.Samples == nil {
		m.Samples = make([]history.Sample, 0, usualMinutes)
	}
	m.Samples = append(m.Samples, sample)
	return &m.Samples[len(m.Samples)-1]
}

// put adds a reading to a game's minute.
func (m *match) put(into *history.Reading, minute *mean, r reading, slowBelow float64) {
	if minute.count == 0 || r.fps < into.FPS {
		into.FPS = r.fps
	}
	minute.sum += r.fps
	minute.count++
	into.FPSMean = (minute.sum + minute.count/2) / minute.count
	into.Slow = float64(into.FPSMean) < slowBelow && m.minute > m.loadedBy
	into.Units = max(into.Units, r.units)
}

func (m *match) serverReading(r reading) {
	sample := m.sample()
	if m.untimed && sample.Server != nil {
		sample = m.newSample()
	}
	if sample.Server == nil {
		sample.Server = &history.Reading{Name: "server"}
		m.serverMean = mean{}
	}
	m.put(sample.Server, &m.serverMean, r, m.limits.ServerFPS)
	sample.AI = max(sample.AI, r.ai)
	if r.players != unknown && (sample.Players == nil || r.players > *sample.Players) {
		sample.Players = new(r.players)
	}
}

func (m *match) hcReading(stay *stay, r reading) {
	if stay == nil || m.readings >= mostReadings {
		m.unread++
		return
	}
	sample := m.sample()
	// Until the match is read, a reading has its stay's place for a Twin: the name may come later.
	i := stay.reading
	if i >= len(sample.HCs) || sample.HCs[i].Twin != stay.place {
		if sample.HCs == nil {
			sample.HCs = make([]history.Reading, 0, m.hcsPerSample())
		}
		i = len(sample.HCs)
		stay.reading = i
		sample.HCs = append(sample.HCs, history.Reading{Twin: stay.place})
		stay.mean = mean{}
		m.hcs.heard(stay, hcReport{minute: m.minute, unix: sample.Time})
		m.readings++
	}
	m.put(&sample.HCs[i], &stay.mean, r, m.limits.HCFPS)
	stay.reports[len(stay.reports)-1].units = r.units
}

// hcsPerSample guesses how many HCs the latest sample will have.
func (m *match) hcsPerSample() int {
	if len(m.Samples) < 2 {
		return 1
	}
	return len(m.Samples[len(m.Samples)-2].HCs)
}

// longestInterval returns the minutes that an HC which has reported only once may take to do so again.
func (m *match) longestInterval() int {
	if m.ownClock {
		return 1
	}
	return 5
}

// recording finishes the match. state is what became of it, unless it has ended.
func (m *match) recording(state history.State) history.Recording {
	// The mission rounds its minutes, so the last may lie after the end.
	m.Seconds = max(m.Seconds, m.minute*60)
	hasLength := m.clock.stamped || m.ownClock || m.signs >= waspStart
	switch {
	case m.State == history.Ended:
	case m.Seconds >= 60 || !hasLength:
		m.State = state
	case state == history.Unfinished:
		m.State = history.Starting
	default:
		m.State = history.Restarted
	}
	m.FromLog = true
	m.Step = history.MinuteStep
	m.Unnamed = m.hcs.nameStays()
	m.Events = m.hcs.events(m.minute, m.longestInterval())
	for _, sample := range m.Samples {
		for i := range sample.HCs {
			reading := &sample.HCs[i]
			reading.Name = m.hcs.stays[reading.Twin].label()
			reading.Twin = 0
		}
	}
	m.wasp.finish(m)
	if m.untimed {
		m.note("Its figures have no times, so slow spells cannot be found. Add `timeStampFormat = \"short\";` to server.cfg.")
	}
	if m.unread > 0 {
		m.note("Not counted, since the match is too long: %s of fps.", english.Count(m.unread, "reading"))
	}
	m.Incidents = hindsight.Incidents(m.Recording)
	return m.Recording
}

func (m *match) note(format string, values ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf(format, values...))
}
