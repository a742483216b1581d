package alert

import (
	"errors"
	"net/url"
	"slices"
	"time"
)

// Config says what counts as an incident, and who is told.
type Config struct {
	// Webhook is a secret: whoever has the URL can post to the channel.
	Webhook string `mapstructure:"webhook" secret:"true"`
	// Format is "json", "discord", or "auto" to go by the webhook's host.
	Format string `mapstructure:"format"`
	// Command is a program and its arguments.
	Command        []string      `mapstructure:"command"`
	CommandTimeout time.Duration `mapstructure:"command_timeout"`

	ExpectedHCs int `mapstructure:"expected_hcs"`
	// QuietAfter is how long without a roster makes the game server quiet.
	QuietAfter time.Duration `mapstructure:"quiet_after"`
	// Grace is how long an incident must last to be told, and stay away to be over.
	Grace time.Duration `mapstructure:"grace"`
	// JoinGrace stands in for Grace while HCs are too few: they take a while to load a mission.
	JoinGrace time.Duration `mapstructure:"join_grace"`

	// Cooldown is the least time between two alerts about the same thing.
	Cooldown   time.Duration `mapstructure:"cooldown"`
	MaxPerHour int           `mapstructure:"max_per_hour"`
}

const (
	formatAuto    = "auto"
	formatJSON    = "json"
	formatDiscord = "discord"
)

// DefaultConfig returns the shipped settings, which tell nobody.
func DefaultConfig() Config {
	return Config{
		Format: formatAuto, CommandTimeout: time.Minute,
		QuietAfter: 45 * time.Second, Grace: 10 * time.Second, JoinGrace: 2 * time.Minute,
		Cooldown: 10 * time.Minute, MaxPerHour: 20,
	}
}

// Sends reports whether there is anyone to tell.
func (c Config) Sends() bool { return c.Webhook != "" || len(c.Command) > 0 }

// Validate names each setting that is wrong. It never quotes the webhook.
func (c Config) Validate() error {
	var faults []error
	check := func(ok bool, fault string) {
		if !ok {
			faults = append(faults, errors.New("alerts."+fault))
		}
	}
	if c.Webhook != "" {
		target, err := url.Parse(c.Webhook)
		check(err == nil && (target.Scheme == "http" || target.Scheme == "https") && target.Hostname() != "",
			"webhook must be a URL that starts with https:// or http://")
	}
	check(slices.Contains([]string{formatAuto, formatJSON, formatDiscord}, c.Format), "format must be auto, json or discord")
	check(len(c.Command) == 0 || c.Command[0] != "", "command must start with a program")
	check(c.CommandTimeout > 0, "command_timeout must be above zero")
	check(c.ExpectedHCs >= 0, "expected_hcs must be zero or more")
	check(c.QuietAfter > 0, "quiet_after must be above zero")
	check(c.Grace > 0, "grace must be above zero")
	check(c.JoinGrace > 0, "join_grace must be above zero")
	check(c.Cooldown > 0, "cooldown must be above zero")
	check(c.MaxPerHour > 0, "max_per_hour must be above zero")
	return errors.Join(faults...)
}
