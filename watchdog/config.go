package watchdog

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Config holds every constant of the watchdog. Times are mission time and
// distances are metres. docs/watchdog.md says what each one trades.
type Config struct {
	// Detection.
	StartDelay                  time.Duration `mapstructure:"start_delay"`
	Tick                        time.Duration `mapstructure:"tick"`
	StuckTime                   time.Duration `mapstructure:"stuck_time"`
	CloseStuckTime              time.Duration `mapstructure:"close_stuck_time"`
	Cooldown                    time.Duration `mapstructure:"cooldown"`
	MinDestinationDistance      float64       `mapstructure:"min_destination_distance"`
	MinCloseDestinationDistance float64       `mapstructure:"min_close_destination_distance"`
	MinMovement                 float64       `mapstructure:"min_movement"`
	DestinationChange           float64       `mapstructure:"destination_change"`

	// The bounds of a valid destination.
	MaxCoordinate float64 `mapstructure:"max_coordinate"`
	MinHeight     float64 `mapstructure:"min_height"`
	MaxHeight     float64 `mapstructure:"max_height"`

	// Recovery.
	ManualCooldown               time.Duration `mapstructure:"manual_cooldown"`
	ManualMinDestinationDistance float64       `mapstructure:"manual_min_destination_distance"`
	RecoveredDistance            float64       `mapstructure:"recovered_distance"`
	Shift                        float64       `mapstructure:"shift"`
	Phase1Reset                  time.Duration `mapstructure:"phase1_reset"`
	Phase1Check                  time.Duration `mapstructure:"phase1_check"`
	Phase2Stop                   time.Duration `mapstructure:"phase2_stop"`
	Phase2Reset                  time.Duration `mapstructure:"phase2_reset"`
	Phase2Check                  time.Duration `mapstructure:"phase2_check"`
	Phase3Follow                 time.Duration `mapstructure:"phase3_follow"`
	Phase3Stop                   time.Duration `mapstructure:"phase3_stop"`
	Phase3Check                  time.Duration `mapstructure:"phase3_check"`

	// Sessions.
	Rewind      time.Duration `mapstructure:"rewind"`
	MaxSessions int           `mapstructure:"max_sessions"`
	MaxUnits    int           `mapstructure:"max_units"`
	History     int           `mapstructure:"history"`
}

// DefaultConfig returns the values that the mission documents.
func DefaultConfig() Config {
	return Config{
		StartDelay:                  20 * time.Second,
		Tick:                        15 * time.Second,
		StuckTime:                   45 * time.Second,
		CloseStuckTime:              75 * time.Second,
		Cooldown:                    120 * time.Second,
		MinDestinationDistance:      50,
		MinCloseDestinationDistance: 50,
		MinMovement:                 5,
		DestinationChange:           25,

		MaxCoordinate: 50000,
		MinHeight:     -100,
		MaxHeight:     10000,

		ManualCooldown:               10 * time.Second,
		ManualMinDestinationDistance: 2,
		RecoveredDistance:            2,
		Shift:                        4,
		Phase1Reset:                  250 * time.Millisecond,
		Phase1Check:                  5 * time.Second,
		Phase2Stop:                   100 * time.Millisecond,
		Phase2Reset:                  150 * time.Millisecond,
		Phase2Check:                  4 * time.Second,
		Phase3Follow:                 5 * time.Second,
		Phase3Stop:                   200 * time.Millisecond,
		Phase3Check:                  5 * time.Second,

		Rewind:      5 * time.Second,
		MaxSessions: 64,
		MaxUnits:    512,
		History:     50,
	}
}

// Validate reports every setting that is out of range, each by its key.
func (c Config) Validate() error {
	const (
		instant = 10 * time.Millisecond // under a frame
		day     = 24 * time.Hour
		near    = 0.1 // what six digits can tell apart, 10 km from the origin
		far     = 1000000

		// After longer pauses the player's scripts give hcd up, and free the unit themselves.
		held      = time.Second
		following = 6 * time.Second
	)
	err := errors.Join(
		within("start_delay", c.StartDelay, 0, day),
		within("tick", c.Tick, 100*time.Millisecond, day),
		within("stuck_time", c.StuckTime, instant, day),
		within("close_stuck_time", c.CloseStuckTime, instant, day),
		within("cooldown", c.Cooldown, 0, day),
		within("min_destination_distance", c.MinDestinationDistance, 0, far),
		within("min_close_destination_distance", c.MinCloseDestinationDistance, 0, far),
		within("min_movement", c.MinMovement, near, far),
		within("destination_change", c.DestinationChange, near, far),
		within("max_coordinate", c.MaxCoordinate, 1, far),
		within("min_height", c.MinHeight, -far, 0),
		within("max_height", c.MaxHeight, 0, far),
		within("manual_cooldown", c.ManualCooldown, 0, day),
		within("manual_min_destination_distance", c.ManualMinDestinationDistance, 0, far),
		within("recovered_distance", c.RecoveredDistance, near, far),
		within("shift", c.Shift, 0, far),
		within("phase1_reset", c.Phase1Reset, instant, held),
		within("phase1_check", c.Phase1Check, instant, time.Minute),
		within("phase2_stop", c.Phase2Stop, instant, held),
		within("phase2_reset", c.Phase2Reset, instant, held),
		within("phase2_check", c.Phase2Check, instant, time.Minute),
		within("phase3_follow", c.Phase3Follow, instant, following),
		within("phase3_stop", c.Phase3Stop, instant, held),
		within("phase3_check", c.Phase3Check, instant, time.Minute),
		within("rewind", c.Rewind, time.Second, day),
		within("max_sessions", c.MaxSessions, 1, 10000),
		within("max_units", c.MaxUnits, 1, 10000),
		within("history", c.History, 0, 10000),
	)
	if err == nil && c.Shift*math.Sqrt2 > c.DestinationChange {
		return fmt.Errorf("watchdog.shift is %v and watchdog.destination_change is %v: a shifted destination would pass for a new order; keep shift under 70%% of destination_change",
			c.Shift, c.DestinationChange)
	}
	return err
}

func within[T int | float64 | time.Duration](key string, value, low, high T) error {
	if value >= low && value <= high { // false for NaN
		return nil
	}
	return fmt.Errorf("watchdog.%s is %v: it must be from %v to %v", key, value, low, high)
}
