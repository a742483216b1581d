package delegation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Config holds the times, thresholds and limits of HC states and picks.
type Config struct {
	SuspectAfter time.Duration `mapstructure:"suspect_after"`
	SilentAfter  time.Duration `mapstructure:"silent_after"`

	SlowBelowFPS float64       `mapstructure:"slow_below_fps"`
	SlowUntilFPS float64       `mapstructure:"slow_until_fps"`
	SlowAboveLag time.Duration `mapstructure:"slow_above_lag"`
	SlowAfter    time.Duration `mapstructure:"slow_after"`

	LapseAfter time.Duration `mapstructure:"lapse_after"`
	StallPicks int           `mapstructure:"stall_picks"`
	StallGap   time.Duration `mapstructure:"stall_gap"`
	TrialEvery time.Duration `mapstructure:"trial_every"`

	// MatchGuard is how long after a roster those of replaced matches are refused.
	MatchGuard time.Duration `mapstructure:"match_guard"`

	MaxHCs          int `mapstructure:"max_hcs"`
	MaxGroups       int `mapstructure:"max_groups"`
	MaxReservations int `mapstructure:"max_reservations"`

	// Kinds goes by lower-case name. "other" fills in whatever is not set.
	Kinds map[string]Kind `mapstructure:"kinds"`
}

// Kind says how one kind of work is placed.
type Kind struct {
	Size     int    `mapstructure:"size"`
	Spread   string `mapstructure:"spread"`
	Fallback string `mapstructure:"fallback"`
}

const (
	kindStatic = "static"
	kindOther  = "other"

	spreadBalanced   = "balanced"
	spreadRoundRobin = "round-robin"

	fallbackLocal = "local"
)

// FallbackMission leaves a pick to the mission's own code.
const FallbackMission = "mission"

var (
	spreads   = []string{spreadBalanced, spreadRoundRobin}
	fallbacks = []string{fallbackLocal, "first-live", "drop", "skip", FallbackMission}
)

// DefaultConfig returns the shipped settings, under which no work is lost.
func DefaultConfig() Config {
	return Config{
		SuspectAfter:    3 * time.Second,
		SilentAfter:     15 * time.Second,
		SlowBelowFPS:    12,
		SlowUntilFPS:    15,
		SlowAboveLag:    10 * time.Second,
		SlowAfter:       10 * time.Second,
		LapseAfter:      45 * time.Second,
		StallPicks:      3,
		StallGap:        10 * time.Second,
		TrialEvery:      time.Minute,
		MatchGuard:      10 * time.Second,
		MaxHCs:          64,
		MaxGroups:       1024,
		MaxReservations: 10_000,
		Kinds: map[string]Kind{
			"town":     {8, spreadBalanced, fallbackLocal},
			kindStatic: {1, spreadBalanced, fallbackLocal},
			"team":     {10, spreadBalanced, fallbackLocal},
			"patrol":   {6, spreadBalanced, fallbackLocal},
			"wildcard": {6, spreadBalanced, fallbackLocal},
			kindOther:  {6, spreadBalanced, fallbackLocal},
		},
	}
}

// Validate names each setting that is out of range.
func (c Config) Validate() error {
	var faults []string
	check := func(ok bool, format string, values ...any) {
		if !ok {
			faults = append(faults, "delegation."+fmt.Sprintf(format, values...))
		}
	}
	for key, positive := range map[string]bool{
		"suspect_after": c.SuspectAfter > 0, "silent_after": c.SilentAfter > 0, "slow_after": c.SlowAfter > 0,
		"lapse_after": c.LapseAfter > 0, "stall_picks": c.StallPicks > 0, "stall_gap": c.StallGap > 0,
		"trial_every": c.TrialEvery > 0, "match_guard": c.MatchGuard > 0,
		"max_hcs": c.MaxHCs > 0, "max_groups": c.MaxGroups > 0, "max_reservations": c.MaxReservations > 0,
	} {
		check(positive, "%s must be above zero", key)
	}
	check(c.SlowAboveLag >= 0, "slow_above_lag must be zero or more")
	check(c.SlowBelowFPS >= 0, "slow_below_fps must be zero or more")
	check(c.SlowUntilFPS >= c.SlowBelowFPS, "slow_until_fps must be at least slow_below_fps (%v)", c.SlowBelowFPS)
	_, hasOther := c.Kinds[kindOther]
	check(hasOther, "kinds.other must be set")
	for name := range c.Kinds {
		kind := c.kind(name)
		check(kind.Size > 0, "kinds.%s.size must be above zero", name)
		check(slices.Contains(spreads, kind.Spread),
			"kinds.%s.spread is %q, not one of %s", name, kind.Spread, strings.Join(spreads, ", "))
		check(slices.Contains(fallbacks, kind.Fallback),
			"kinds.%s.fallback is %q, not one of %s", name, kind.Fallback, strings.Join(fallbacks, ", "))
	}
	if len(faults) == 0 {
		return nil
	}
	slices.Sort(faults)
	return errors.New(strings.Join(faults, "\n"))
}

// knownKind returns the name under which a kind is counted.
func (c Config) knownKind(name string) string {
	if _, known := c.Kinds[name]; known {
		return name
	}
	return kindOther
}

// Lagging reports whether a game's lag, in seconds, is over the limit. A limit of zero is none.
func (c Config) Lagging(lag float64) bool {
	return c.SlowAboveLag > 0 && lag > c.SlowAboveLag.Seconds()
}

func (c Config) kind(name string) Kind {
	kind := c.Kinds[name]
	other := c.Kinds[kindOther]
	return Kind{cmp.Or(kind.Size, other.Size), cmp.Or(kind.Spread, other.Spread), cmp.Or(kind.Fallback, other.Fallback)}
}
