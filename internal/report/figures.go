package report

import (
	"maps"
	"slices"

	"hcd/internal/history"
	"hcd/registry"
)

// Game holds the figures of the server or of one HC.
type Game struct {
	FPSMin    *int     `json:"fps_min,omitempty"`
	FPSMedian *int     `json:"fps_median,omitempty"`
	UnitsPeak *int     `json:"units_peak,omitempty"`
	LagPeak   *float64 `json:"lag_peak,omitempty"`
}

// HCFigures are those of one HC, over all its connections.
type HCFigures struct {
	history.Identity
	Game
	// Losses counts the times that it left, or fell silent for good.
	Losses int `json:"losses"`
}

// Level is the server's usual fps at about one number of AI.
type Level struct {
	AI  int `json:"ai"`
	FPS int `json:"fps"`
}

// game picks one game's reading from a sample, or nil.
type game func(*history.Sample) *history.Reading

func serverOf(sample *history.Sample) *history.Reading { return sample.Server }

func hcOf(hc history.Identity) game {
	return func(sample *history.Sample) *history.Reading { return sample.HC(hc) }
}

func raise[T int | float64](peak **T, value T) {
	if *peak == nil {
		*peak = new(value)
	}
	**peak = max(**peak, value)
}

func median(values []int) int {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// tally gathers the figures of one game.
type tally struct {
	hc    history.Identity
	game  Game
	means []int
}

func (t *tally) add(reading *history.Reading) {
	t.means = append(t.means, reading.FPSMean)
	if t.game.FPSMin == nil || reading.FPS < *t.game.FPSMin {
		t.game.FPSMin = new(reading.FPS)
	}
	raise(&t.game.UnitsPeak, reading.Units)
	// Scripts that do not measure lag send none, which arrives as 0.
	if reading.Lag > 0 {
		raise(&t.game.LagPeak, reading.Lag)
	}
}

func (t *tally) total() Game {
	if len(t.means) > 0 {
		t.game.FPSMedian = new(median(t.means))
	}
	return t.game
}

func figures(samples []history.Sample, of game) Game {
	var t tally
	for i := range samples {
		if reading := of(&samples[i]); reading != nil {
			t.add(reading)
		}
	}
	return t.total()
}

func (m *match) serverFigures() *Game {
	server := figures(m.Samples, serverOf)
	if server.FPSMin == nil {
		return nil
	}
	if m.FromLog {
		server.UnitsPeak = nil // a log counts only the units of all games together
	}
	return &server
}

// hcFigures returns every HC that joined or reported, in the order of their names.
func (m *match) hcFigures() []HCFigures {
	tallies := map[history.Identity]*tally{}
	of := func(hc history.Identity) *tally {
		t := tallies[hc]
		if t == nil {
			t = &tally{hc: hc}
			tallies[hc] = t
		}
		return t
	}
	for _, hc := range m.Reporters {
		of(hc)
	}
	for i := range m.Events {
		if event := &m.Events[i]; event.Kind == registry.EventJoined {
			of(m.Identify(event.Name, event.Owner))
		}
	}
	// An HC mostly keeps its place from one sample to the next, which saves looking it up.
	var byPlace []*tally
	for i := range m.Samples {
		for j := range m.Samples[i].HCs {
			reading := &m.Samples[i].HCs[j]
			if j == len(byPlace) {
				byPlace = append(byPlace, of(reading.Identity()))
			} else if byPlace[j].hc != reading.Identity() {
				byPlace[j] = of(reading.Identity())
			}
			byPlace[j].add(reading)
		}
	}
	hcs := []HCFigures{}
	for _, hc := range slices.SortedFunc(maps.Keys(tallies), history.Identity.Compare) {
		hcs = append(hcs, HCFigures{Identity: hc, Game: tallies[hc].total()})
	}
	return hcs
}

// peaks returns the most AI and the most players, each if it is known.
func (m *match) peaks() (ai, players *int) {
	for i := range m.Samples {
		sample := &m.Samples[i]
		// Many logs have fps, but no count of AI.
		if !m.FromLog || sample.Server != nil && sample.AI > 0 {
			raise(&ai, sample.AI)
		}
		if sample.Players != nil {
			raise(&players, *sample.Players)
		}
	}
	return ai, players
}

// capacity returns the server's median fps for each 50 AI.
func (m *match) capacity() (levels []Level) {
	const width = 50
	ai := map[int][]int{}
	fps := map[int][]int{}
	for i := range m.Samples {
		if sample := &m.Samples[i]; sample.Server != nil {
			level := sample.AI / width
			ai[level] = append(ai[level], sample.AI)
			fps[level] = append(fps[level], sample.Server.FPSMean)
		}
	}
	for level := range ai {
		// A level that the match passed through in under a minute says nothing.
		if usual := median(ai[level]) / 10 * 10; len(ai[level])*m.Step >= 60 && usual > 0 {
			levels = append(levels, Level{AI: usual, FPS: median(fps[level])})
		}
	}
	slices.SortFunc(levels, func(a, b Level) int { return a.AI - b.AI })
	return levels
}

// watched returns the stretches of the match, by its age, for which there are figures.
func (m *match) watched() (watched spans) {
	const late = 10 // seconds by which a report may be late
	longest := m.Step + late
	if m.FromLog {
		longest = m.LongestPause()
	}
	for i := range m.Samples {
		from := m.Samples[i].Age
		until := from + m.Step
		if i+1 < len(m.Samples) && m.Samples[i+1].Age-from <= longest {
			until = m.Samples[i+1].Age
		}
		watched.add(int64(from), int64(min(until, m.Seconds)))
	}
	return watched
}

// unwatched returns the seconds without figures, if they are more than a start of the match or of hcd takes.
func (m *match) unwatched() int {
	if seconds := m.Seconds - m.watched().seconds(); seconds > 30+m.Step {
		return seconds
	}
	return 0
}
