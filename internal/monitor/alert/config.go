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
	// QuietAfter is how long a running match may go without a roster.
	QuietAfter time.Duration `mapstructure:"quiet_after"`
	// RestartGrace is how long the next match may take to begin after one has ended.
	RestartGrace       time.Duration `mapstructure:"restart_grace"`
	ServerSlowBelowFPS float64       `mapstructure:"server_slow_below_fps"`
	// GroupCapAt is how many groups on one side make an incident.
	GroupCapAt int `mapstructure:"group_cap_at"`

	// Grace is how long an incident must last before its alert, and be over before its all-clear.
	Grace time.Duration `mapstructure:"grace"`
	// JoinGrace is how long HCs may take to load a mission and register.
	JoinGrace time.Duration `mapstructure:"join_grace"`

	// Cooldown is the least time between two alerts about one thing, unless an all-clear came between them.
	Cooldown   time.Duration `mapstructure:"cooldown"`
	MaxPerHour int           `mapstructure:"max_per_hour"`
}

// maxGroups is how many groups the engine allows each side.
const maxGroups = 144

const (
	formatAuto    = "auto"
	formatJSON    = "json"
	formatDiscord = "discord"
)

// DefaultConfig returns the shipped settings, which tell nobody.
func DefaultConfig() Config {
	return Config{
		Format: formatAuto, CommandTimeout: time.Minute,
		QuietAfter: 45 * time.Second, RestartGrace: 15 * time.Minute, ServerSlowBelowFPS: 15, GroupCapAt: 135,
		Grace: 10 * time.Second, JoinGrace: 5 * time.Minute,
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
	check(c.RestartGrace > 0, "restart_grace must be above zero")
	check(c.ServerSlowBelowFPS >= 0, "server_slow_below_fps must be zero or more")
	check(c.GroupCapAt > 0, "group_cap_at must be above zero")
	check(c.Grace > 0, "grace must be above zero")
	check(c.JoinGrace > 0, "join_grace must be above zero")
	check(c.Cooldown > 0, "cooldown must be above zero")
	check(c.MaxPerHour > 0, "max_per_hour must be above zero")
	return errors.Join(faults...)
}
