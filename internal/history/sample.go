package history

import (
	"cmp"
	"math"
	"slices"
)

// The seconds that a sample covers: at full detail, and once it is older.
const (
	Step       = 5
	MinuteStep = 60
)

// Sample is a match during one step of time. It holds the worst of each
// figure in that step. A game that was not reporting is left out.
type Sample struct {
	// Time is when the step's first figures were taken, in Unix seconds. It is 0 if a log does not say.
	Time  int64  `json:"time"`
	Match string `json:"match,omitempty"`
	// Age is the seconds since the match began. Unlike Time, it never jumps.
	Age    int       `json:"match_age"`
	Server *Reading  `json:"server"`
	HCs    []Reading `json:"hcs"`
	// AI counts the units of all games.
	AI      int  `json:"ai"`
	Players *int `json:"players,omitempty"`
	// Picks counts the groups that were sent during the step.
	Picks int `json:"picks"`
	// GroupCap counts the groups of a side that is close to the engine's limit, if one is.
	GroupCap int `json:"group_cap,omitempty"`
}

// Reading is one game's part of a Sample.
type Reading struct {
	Name  string `json:"name"`
	Units int    `json:"units"`
	Load  int    `json:"load"`
	// FPS is the lowest of the step.
	FPS     int     `json:"fps"`
	FPSMean int     `json:"fps_mean"`
	Groups  int     `json:"groups"`
	Lag     float64 `json:"lag"`
	// Slow says that the game counted as slow, by the settings of that time.
	Slow bool `json:"slow,omitempty"`

	// The mean is made from these, so that it stays exact however often samples are merged.
	fpsSum, count int64
}

func (r *Reading) setMean() {
	if r.count > 0 {
		r.FPSMean = int((r.fpsSum + r.count/2) / r.count)
	}
}

func (r *Reading) merge(other Reading) {
	r.Units, r.Load, r.Groups = max(r.Units, other.Units), max(r.Load, other.Load), max(r.Groups, other.Groups)
	r.FPS, r.Lag, r.Slow = min(r.FPS, other.FPS), max(r.Lag, other.Lag), r.Slow || other.Slow
	r.fpsSum, r.count = r.fpsSum+other.fpsSum, r.count+other.count
	r.setMean()
}

// merge takes in a later sample. The sample must not share its readings: see clone.
func (s *Sample) merge(other Sample) {
	s.AI, s.GroupCap, s.Picks = max(s.AI, other.AI), max(s.GroupCap, other.GroupCap), s.Picks+other.Picks
	if s.Players == nil || other.Players != nil && *other.Players > *s.Players {
		s.Players = other.Players
	}
	if s.Server != nil && other.Server != nil {
		s.Server.merge(*other.Server)
	} else if other.Server != nil {
		s.Server = new(*other.Server)
	}
	// Each reading is paired once, which keeps apart two HCs of one name.
	paired := make([]bool, len(s.HCs))
	for _, hc := range other.HCs {
		i := 0
		for i < len(paired) && (paired[i] || s.HCs[i].Name != hc.Name) {
			i++
		}
		if i == len(paired) {
			s.HCs = append(s.HCs, hc)
		} else {
			paired[i] = true
			s.HCs[i].merge(hc)
		}
	}
}

func (s Sample) clone() Sample {
	if s.HCs = append([]Reading{}, s.HCs...); s.Server != nil {
		s.Server = new(*s.Server)
	}
	return s
}

// Worst merges samples, of which there must be one or more.
func Worst(samples []Sample) Sample {
	worst := samples[0].clone()
	for _, sample := range samples[1:] {
		worst.merge(sample)
	}
	return worst
}

// HC returns the reading of the HC with that name, or nil.
func (s Sample) HC(name string) *Reading {
	if i := slices.IndexFunc(s.HCs, func(r Reading) bool { return r.Name == name }); i >= 0 {
		return &s.HCs[i]
	}
	return nil
}

// sortByTime matters only where the clock was set back.
func sortByTime(samples []Sample) {
	slices.SortStableFunc(samples, func(a, b Sample) int { return cmp.Compare(a.Time, b.Time) })
}

// whole rounds a figure from a game, which may be of any size.
func whole(value float64) int { return int(math.Round(max(0, min(value, math.MaxInt32)))) }
