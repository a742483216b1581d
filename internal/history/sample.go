package history

import (
	"cmp"
	"fmt"
	"slices"

	"hcd/internal/english"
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
	// GroupCap counts the groups of a side that is close to the engine's limit. Only logs and older histories have it.
	GroupCap int `json:"group_cap,omitempty"`
}

// Reading is one game's part of a Sample.
type Reading struct {
	Name string `json:"name"`
	// Twin is as in an Identity.
	Twin  int `json:"twin,omitempty"`
	Units int `json:"units"`
	Load  int `json:"load"`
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

// Identity is one HC of a match, over all its connections.
type Identity struct {
	Name string `json:"name"`
	// Twin is 0 for the first HC of its name, and then 2, 3 and so on.
	Twin int `json:"twin,omitempty"`
}

// Label is the name as a person reads it, such as "HC" or "HC (2)".
func (id Identity) Label() string {
	if id.Twin == 0 {
		return id.Name
	}
	return fmt.Sprintf("%s (%d)", id.Name, id.Twin)
}

// Compare orders HCs by their names.
func (id Identity) Compare(other Identity) int {
	return cmp.Or(english.CompareNames(id.Name, other.Name), id.Twin-other.Twin)
}

// Identity says whose reading it is.
func (r *Reading) Identity() Identity { return Identity{Name: r.Name, Twin: r.Twin} }

func (r *Reading) setMean() {
	if r.count > 0 {
		r.FPSMean = int((r.fpsSum + r.count/2) / r.count)
	}
}

func (r *Reading) merge(other *Reading) {
	r.Units = max(r.Units, other.Units)
	r.Load = max(r.Load, other.Load)
	r.Groups = max(r.Groups, other.Groups)
	r.FPS = min(r.FPS, other.FPS)
	r.Lag = max(r.Lag, other.Lag)
	r.Slow = r.Slow || other.Slow
	r.fpsSum += other.fpsSum
	r.count += other.count
	r.setMean()
}

// merge takes in a later sample. The sample must not share its readings: see clone.
func (s *Sample) merge(other *Sample) {
	s.AI = max(s.AI, other.AI)
	s.GroupCap = max(s.GroupCap, other.GroupCap)
	s.Picks += other.Picks
	if other.Players != nil && (s.Players == nil || *other.Players > *s.Players) {
		s.Players = other.Players
	}
	if s.Server != nil && other.Server != nil {
		s.Server.merge(other.Server)
	} else if other.Server != nil {
		s.Server = new(*other.Server)
	}
	for i := range other.HCs {
		hc := &other.HCs[i]
		if i < len(s.HCs) && s.HCs[i].Identity() == hc.Identity() { // nearly always
			s.HCs[i].merge(hc)
		} else if same := s.HC(hc.Identity()); same != nil {
			same.merge(hc)
		} else {
			s.HCs = append(s.HCs, *hc)
		}
	}
}

func (s *Sample) clone() Sample {
	copied := *s
	copied.HCs = append([]Reading{}, s.HCs...)
	if s.Server != nil {
		copied.Server = new(*s.Server)
	}
	return copied
}

// sameStep reports whether two samples belong in one.
func (s *Sample) sameStep(other *Sample, step int) bool {
	return s.Match == other.Match && s.Time/int64(step) == other.Time/int64(step)
}

// appendSample adds a copy of a sample to those before it, or merges it into the last of them.
func appendSample(samples []Sample, next *Sample, step int) []Sample {
	if last := len(samples) - 1; last >= 0 && samples[last].sameStep(next, step) {
		samples[last].merge(next)
		return samples
	}
	return append(samples, next.clone())
}

// Worst merges samples, of which there must be one or more.
func Worst(samples []Sample) Sample {
	worst := samples[0].clone()
	for i := range samples[1:] {
		worst.merge(&samples[1+i])
	}
	return worst
}

// HC returns an HC's reading, or nil.
func (s *Sample) HC(id Identity) *Reading {
	for i := range s.HCs {
		if s.HCs[i].Identity() == id {
			return &s.HCs[i]
		}
	}
	return nil
}

// Readings returns the server's reading, if there is one, and then the HCs'.
func (s *Sample) Readings() []Reading {
	if s.Server == nil {
		return s.HCs
	}
	return slices.Concat([]Reading{*s.Server}, s.HCs)
}
