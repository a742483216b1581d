package history

import (
	"errors"
	"time"
)

// Config says how much history is kept. Its times count only while games
// report, so no jump of the clock can make anything expire.
type Config struct {
	// Detail is how much is kept with a sample every 5 seconds.
	Detail time.Duration `mapstructure:"detail"`
	// Keep is how much is kept with a sample every minute.
	Keep time.Duration `mapstructure:"keep"`
	// MaxSizeMB overrules both: the oldest data goes first.
	MaxSizeMB int `mapstructure:"max_size_mb"`
	// ReadyAfterGroups is how many groups must be observed before a report says "ready".
	ReadyAfterGroups int `mapstructure:"ready_after_groups"`
}

// DefaultConfig returns the shipped settings.
func DefaultConfig() Config {
	return Config{Detail: 48 * time.Hour, Keep: 90 * 24 * time.Hour, MaxSizeMB: 128, ReadyAfterGroups: 10}
}

// Validate names each setting that is out of range.
func (c Config) Validate() error {
	var faults []error
	if c.Detail < time.Hour {
		faults = append(faults, errors.New("history.detail must be 1h or more"))
	}
	if c.Keep < c.Detail {
		faults = append(faults, errors.New("history.keep must be at least history.detail"))
	}
	if c.MaxSizeMB < 8 || c.MaxSizeMB > 1024 {
		faults = append(faults, errors.New("history.max_size_mb must be from 8 to 1024"))
	}
	if c.ReadyAfterGroups < 1 {
		faults = append(faults, errors.New("history.ready_after_groups must be above zero"))
	}
	return errors.Join(faults...)
}
