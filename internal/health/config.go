package health

import (
	"errors"
	"net/url"
	"slices"
	"time"

	"hcd/internal/game"
)

// Config says what counts as an incident, and who is told.
type Config struct {
	// Webhook is a secret: whoever has the URL can post to the channel.
	Webhook string `mapstructure:"webhook" secret:"true"`
	Format  Format `mapstructure:"format"`
	// Command is a program and its arguments.
	Command        []string      `mapstructure:"command"`
	CommandTimeout time.Duration `mapstructure:"command_timeout"`
	// HeartbeatURL is called every minute, so that an outside monitor notices a dead host. It is a secret too.
	HeartbeatURL string `mapstructure:"heartbeat_url" secret:"true"`

	// ExpectedHCs, if set, takes the place of the HCs that hcd has learned to expect.
	ExpectedHCs int `mapstructure:"expected_hcs"`
	// QuietAfter is how long a running match may go without a roster.
	QuietAfter time.Duration `mapstructure:"quiet_after"`
	// RestartGrace is how long the next match may take to begin after one has ended.
	RestartGrace       time.Duration `mapstructure:"restart_grace"`
	ServerSlowBelowFPS float64       `mapstructure:"server_slow_below_fps"`
	// GroupCapAt is how many groups on one side make an incident. 0 goes by the game's limit.
	GroupCapAt int `mapstructure:"group_cap_at"`

	// Grace is how long an incident must last before it is recorded, and be over before it ends.
	Grace time.Duration `mapstructure:"grace"`
	// JoinGrace is how long HCs may take to load a mission and register.
	JoinGrace time.Duration `mapstructure:"join_grace"`

	// MaxPerHour is how many alerts one subject gets in an hour. The last says that the
	// trouble keeps returning, and its all-clear waits until that has stayed away for Cooldown.
	MaxPerHour int           `mapstructure:"max_per_hour"`
	Cooldown   time.Duration `mapstructure:"cooldown"`
}

// Format is the shape in which the webhook gets an alert.
type Format string

// The formats.
const (
	// FormatAuto goes by the webhook's host.
	FormatAuto    Format = "auto"
	FormatJSON    Format = "json"
	FormatDiscord Format = "discord"
)

// DefaultConfig returns the shipped settings, which tell nobody.
func DefaultConfig() Config {
	return Config{
		Format: FormatAuto, CommandTimeout: time.Minute,
		QuietAfter: 45 * time.Second, RestartGrace: 15 * time.Minute, ServerSlowBelowFPS: 15,
		Grace: 10 * time.Second, JoinGrace: 5 * time.Minute,
		MaxPerHour: 4, Cooldown: 30 * time.Minute,
	}
}

// GroupCapIn returns how many groups on one side make an incident in a game.
func (c Config) GroupCapIn(g game.Game) int {
	if c.GroupCapAt > 0 {
		return c.GroupCapAt
	}
	return g.GroupLimit() - g.GroupLimit()/16
}

// Sends reports whether there is anyone to tell.
func (c Config) Sends() bool { return c.Webhook != "" || len(c.Command) > 0 }

// Validate names each setting that is wrong. It never quotes a URL.
func (c Config) Validate() error {
	var faults []error
	check := func(ok bool, fault string) {
		if !ok {
			faults = append(faults, errors.New("alerts."+fault))
		}
	}
	check(c.Webhook == "" || isWebAddress(c.Webhook), "webhook must be a URL that starts with https:// or http://")
	check(c.HeartbeatURL == "" || isWebAddress(c.HeartbeatURL), "heartbeat_url must be a URL that starts with https:// or http://")
	check(slices.Contains([]Format{FormatAuto, FormatJSON, FormatDiscord}, c.Format), "format must be auto, json or discord")
	check(len(c.Command) == 0 || c.Command[0] != "", "command must start with a program")
	check(c.CommandTimeout > 0, "command_timeout must be above zero")
	check(c.ExpectedHCs >= 0, "expected_hcs must be zero or more")
	check(c.QuietAfter > 0, "quiet_after must be above zero")
	check(c.RestartGrace > 0, "restart_grace must be above zero")
	check(c.ServerSlowBelowFPS >= 0, "server_slow_below_fps must be zero or more")
	check(c.GroupCapAt >= 0, "group_cap_at must be zero or more")
	check(c.Grace > 0, "grace must be above zero")
	check(c.JoinGrace > 0, "join_grace must be above zero")
	check(c.Cooldown > 0, "cooldown must be above zero")
	check(c.MaxPerHour > 0, "max_per_hour must be above zero")
	return errors.Join(faults...)
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}
