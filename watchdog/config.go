package watchdog

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Config holds every constant of the watchdog. Times are mission time and
// distances are metres. configs/client.yaml says what each one trades.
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
	LeaveAlone                  Commands      `mapstructure:"leave_alone"`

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
	Rewind         time.Duration `mapstructure:"rewind"`
	MaxSessions    int           `mapstructure:"max_sessions"`
	SessionTimeout time.Duration `mapstructure:"session_timeout"` // real time
	MaxUnits       int           `mapstructure:"max_units"`
	History        int           `mapstructure:"history"`

	Groups GroupConfig `mapstructure:"groups"`
}

// GroupConfig is for the groups on HCs and the server, which no player leads.
type GroupConfig struct {
	Recover                bool          `mapstructure:"recover"`
	StuckTime              time.Duration `mapstructure:"stuck_time"`
	StuckRadius            float64       `mapstructure:"stuck_radius"`
	MinDestinationDistance float64       `mapstructure:"min_destination_distance"`
	FreedDistance          float64       `mapstructure:"freed_distance"`
	SpotRadius             float64       `mapstructure:"spot_radius"`
	MaxGroups              int           `mapstructure:"max_groups"`
}

// Commands lists values of the game's currentCommand, with commas between them.
type Commands string

// gameCommands are the values of currentCommand, by the community's reference.
var gameCommands = []string{
	"ACTION", "ASSEMBLE", "ATTACK", "ATTACK AND FIRE", "ATTACKFIRE", "CARRY SOLDIER", "DISASSEMBLE", "DROP BAG", "DROP CARRIED",
	"EXPECT", "FIRE", "FIRE AT POSITION", "FIRST AID", "GET IN", "GET OUT", "HEAL", "HEAL SELF", "HEAL SOLDIER", "HIDE", "JOIN", "MOVE",
	"OPEN BAG", "PATCH SOLDIER", "REARM", "REFUEL", "REPAIR", "SCRIPTED", "STOP", "SUPPORT", "SUPPRESS", "TAKE BAG", "WAIT",
}

// List gives each command once, in capitals.
func (c Commands) List() []string {
	list := []string{}
	for listed := range strings.SplitSeq(strings.ToUpper(string(c)), ",") {
		command := strings.TrimSpace(listed)
		if command != "" && !slices.Contains(list, command) {
			list = append(list, command)
		}
	}
	return list
}

// has compares as the game does, without regard to case.
func (c Commands) has(command string) bool {
	for listed := range strings.SplitSeq(string(c), ",") {
		if command != "" && strings.EqualFold(strings.TrimSpace(listed), command) {
			return true
		}
	}
	return false
}

func (c Commands) validate() error {
	for listed := range strings.SplitSeq(string(c), ",") {
		listed = strings.TrimSpace(listed)
		if listed != "" && !slices.Contains(gameCommands, strings.ToUpper(listed)) {
			return fmt.Errorf("watchdog.leave_alone has %q, which is not one of the game's commands: list some of these, with commas between them: %s",
				listed, strings.Join(gameCommands, ", "))
		}
	}
	return nil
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
		LeaveAlone:                  "STOP",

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

		Rewind:         5 * time.Second,
		MaxSessions:    256,
		SessionTimeout: time.Minute,
		MaxUnits:       512,
		History:        50,

		Groups: GroupConfig{
			StuckTime:              90 * time.Second,
			StuckRadius:            10,
			MinDestinationDistance: 50,
			FreedDistance:          25,
			SpotRadius:             100,
			MaxGroups:              576, // 144 a side
		},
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
		c.LeaveAlone.validate(),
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
		within("session_timeout", c.SessionTimeout, time.Second, day),
		within("max_units", c.MaxUnits, 1, 10000),
		within("history", c.History, 0, 10000),
		within("groups.stuck_time", c.Groups.StuckTime, time.Second, day),
		within("groups.stuck_radius", c.Groups.StuckRadius, near, far),
		within("groups.min_destination_distance", c.Groups.MinDestinationDistance, 0, far),
		within("groups.freed_distance", c.Groups.FreedDistance, max(near, c.Groups.StuckRadius), far),
		within("groups.spot_radius", c.Groups.SpotRadius, 1, far),
		within("groups.max_groups", c.Groups.MaxGroups, 1, 10000),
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
