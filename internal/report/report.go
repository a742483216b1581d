// Package report explains a match: first what went wrong, in order of harm,
// and then the figures. It does no I/O, and serves the history and logs alike.
//
// A report says what happened together. It claims no cause.
package report

import (
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/history"
	"hcd/registry"
	"hcd/watchdog/groups"
)

// Reports is what `hcd report --json` prints.
type Reports struct {
	// Matches has the oldest first.
	Matches []Report `json:"matches"`
}

// Report is one match explained. What is not known is left out.
type Report struct {
	Heading
	Mission  string    `json:"mission,omitempty"`
	Findings []Finding `json:"findings"`
	// Notes says what the report could not know.
	Notes       []string           `json:"notes,omitempty"`
	Server      *Game              `json:"server,omitempty"`
	HCs         []HC               `json:"hcs"`
	AIPeak      *int               `json:"ai_peak,omitempty"`
	PlayersPeak *int               `json:"players_peak,omitempty"`
	Capacity    []Level            `json:"capacity,omitempty"`
	Work        []delegation.Tally `json:"work,omitempty"`
	Observe     *Verdict           `json:"observe,omitempty"`
	// Stuck is left out if no group was found stuck.
	Stuck *groups.Summary `json:"stuck,omitempty"`
	// Moment is the minute that was asked about, if one was.
	Moment *history.Sample `json:"moment,omitempty"`
}

// Heading names a match and says how it went.
type Heading struct {
	ID      string    `json:"id"`
	World   string    `json:"world,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Minutes *int      `json:"minutes,omitempty"`
	// State is one of the history's states of a match.
	State  string `json:"state"`
	Result string `json:"result,omitempty"`
}

// Game holds the figures of the server or of one HC.
type Game struct {
	FPSMin    *int     `json:"fps_min,omitempty"`
	FPSMedian *int     `json:"fps_median,omitempty"`
	UnitsPeak *int     `json:"units_peak,omitempty"`
	LagPeak   *float64 `json:"lag_peak,omitempty"`
}

// HC holds one HC's figures, over all its connections.
type HC struct {
	Name string `json:"name"`
	Game
	// Losses counts the times that it left, or fell silent for good.
	Losses int `json:"losses"`
}

// Level is the server's usual fps at about one number of AI.
type Level struct {
	AI  int `json:"ai"`
	FPS int `json:"fps"`
}

// match is a recording, cut at the match's end: what games do after it is no trouble.
type match struct {
	history.Recording
	hcNames []string
}

func played(recording history.Recording) match {
	m := match{Recording: recording}
	if i := slices.IndexFunc(m.Events, func(e history.Event) bool { return e.Kind == registry.EventMatchEnded }); i >= 0 {
		m.Events = m.Events[:i]
	}
	m.hcNames = hcNames(m.Recording)
	return m
}

// New explains a recording.
func New(recording history.Recording) Report {
	m := played(recording)
	r := Report{
		Heading: Heading{ID: m.ID, World: m.World, Started: m.Started, State: m.State, Result: m.Result},
		Mission: m.Mission, Notes: m.Notes, Work: m.Work, HCs: []HC{}, Findings: m.findings(), Capacity: m.capacity(),
	}
	if m.Seconds > 0 || !m.FromLog {
		r.Minutes = new((m.Seconds + 30) / 60)
	}
	if len(m.Samples) == 0 && !m.FromLog {
		r.Notes = append(r.Notes, "This node has no figures for the match: no game reported, the node was not running, or it could not save them.")
	}
	if server := m.figures(serverOf, history.ServerKey); server.FPSMin != nil {
		if r.Server = &server; m.FromLog {
			server.UnitsPeak = nil // a log counts only the units of all games together
		}
	}
	for _, name := range m.hcNames {
		hc := HC{Name: name, Game: m.figures(hcOf(name), history.HCKey(name))}
		for _, finding := range r.Findings {
			if finding.Kind == HCLost && finding.Name == name {
				hc.Losses++
			}
		}
		r.HCs = append(r.HCs, hc)
	}
	for _, sample := range m.Samples {
		if sample.Server != nil || !m.FromLog {
			raise(&r.AIPeak, sample.AI)
		}
		if sample.Players != nil {
			raise(&r.PlayersPeak, *sample.Players)
		}
	}
	r.Observe = m.verdict(r.HCs)
	return r
}

func raise[T int | float64](peak **T, value T) {
	if *peak == nil {
		*peak = new(value)
	}
	**peak = max(**peak, value)
}

// game picks one game's reading from a sample, or nil.
type game func(history.Sample) *history.Reading

func serverOf(sample history.Sample) *history.Reading { return sample.Server }

func hcOf(name string) game {
	return func(sample history.Sample) *history.Reading { return sample.HC(name) }
}

func hcNames(m history.Recording) (names []string) {
	note := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, event := range m.Events {
		if event.Kind == registry.EventJoined {
			note(event.Name)
		}
	}
	for _, sample := range m.Samples {
		for _, hc := range sample.HCs {
			note(hc.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (m match) figures(of game, key string) Game {
	g := figures(m.Samples, of)
	if exact, known := m.MedianFPS[key]; known && g.FPSMin != nil {
		g.FPSMedian = &exact
	}
	return g
}

func figures(samples []history.Sample, of game) (g Game) {
	means := make([]int, 0, len(samples))
	for _, sample := range samples {
		reading := of(sample)
		if reading == nil {
			continue
		}
		if means = append(means, reading.FPSMean); g.FPSMin == nil || reading.FPS < *g.FPSMin {
			g.FPSMin = new(reading.FPS)
		}
		// Scripts that do not measure lag send none, which arrives as 0.
		if raise(&g.UnitsPeak, reading.Units); reading.Lag > 0 {
			raise(&g.LagPeak, reading.Lag)
		}
	}
	if len(means) > 0 {
		g.FPSMedian = new(median(means))
	}
	return g
}

func median(values []int) int {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// capacity returns the server's median fps for each 50 AI.
func (m match) capacity() (levels []Level) {
	const width = 50
	ai, fps := map[int][]int{}, map[int][]int{}
	for _, sample := range m.Samples {
		if sample.Server != nil {
			level := sample.AI / width
			ai[level], fps[level] = append(ai[level], sample.AI), append(fps[level], sample.Server.FPSMean)
		}
	}
	for level := range ai {
		// A level that the match passed through in under a minute says nothing.
		if usual := median(ai[level]) / 10 * 10; len(ai[level])*m.Step >= 60 && usual > 0 {
			levels = append(levels, Level{usual, median(fps[level])})
		}
	}
	slices.SortFunc(levels, func(a, b Level) int { return a.AI - b.AI })
	return levels
}

// Summary is a match's line in a list.
type Summary struct {
	Heading
	HCs          int  `json:"hc_count"`
	Losses       int  `json:"losses"`
	PlayersPeak  *int `json:"players_peak,omitempty"`
	ServerFPSMin *int `json:"server_fps_min,omitempty"`
	Findings     int  `json:"finding_count"`
}

// Summary returns the report's line in a list.
func (r Report) Summary() Summary {
	s := Summary{Heading: r.Heading, HCs: len(r.HCs), PlayersPeak: r.PlayersPeak, Findings: len(r.Findings)}
	for _, finding := range r.Findings {
		if finding.Kind == HCLost {
			s.Losses++
		}
	}
	if r.Server != nil {
		s.ServerFPSMin = r.Server.FPSMin
	}
	return s
}
