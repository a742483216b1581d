package supervisor

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"hcd/internal/game"
)

// MaxHCs is how many HCs one supervisor looks after.
const MaxHCs = 32

// Config says which games to keep running, and how patient to be with them.
type Config struct {
	// Server is nil unless the game server runs on this host, and is to be supervised.
	Server *Server `mapstructure:"server"`
	HCs    []HC    `mapstructure:"hcs"`
	// JoinWithin is the time from a start, or a new match, to an HC's first report.
	JoinWithin time.Duration `mapstructure:"join_within"`
	// KillAfter is how long an HC may be silent, stalled or out of the roster.
	KillAfter time.Duration `mapstructure:"kill_after"`
	// RosterWithin is how old the last roster may be. Past that, the server may be the one in trouble.
	RosterWithin time.Duration `mapstructure:"roster_within"`
	// Stagger is the least time between two starts of HCs.
	Stagger time.Duration `mapstructure:"stagger"`
	// A game that ends sooner than StableAfter after its start has failed to start.
	StableAfter time.Duration `mapstructure:"stable_after"`
	// Backoff is the wait after one failed start. It doubles with each further one.
	Backoff time.Duration `mapstructure:"backoff"`
	// After GiveUpAfter failed starts in a row, there is one try every RetryEvery.
	GiveUpAfter    int           `mapstructure:"give_up_after"`
	RetryEvery     time.Duration `mapstructure:"retry_every"`
	FreshEachMatch bool          `mapstructure:"fresh_each_match"`
	// StateDir is empty for the user's usual place.
	StateDir string `mapstructure:"state_dir" path:"true"`
}

// DefaultConfig returns the shipped settings, which list no game.
func DefaultConfig() Config {
	return Config{
		JoinWithin:   5 * time.Minute,
		KillAfter:    90 * time.Second,
		RosterWithin: 6 * time.Second,
		Stagger:      20 * time.Second,
		StableAfter:  10 * time.Minute,
		Backoff:      15 * time.Second,
		GiveUpAfter:  3,
		RetryEvery:   15 * time.Minute,
	}
}

// Validate names each setting that is wrong, apart from the server's and the HCs' entries.
func (c Config) Validate() error {
	var faults []error
	check := func(ok bool, fault string) {
		if !ok {
			faults = append(faults, errors.New("supervisor."+fault))
		}
	}
	check(c.JoinWithin > 0, "join_within must be above zero")
	check(c.KillAfter > 0, "kill_after must be above zero")
	check(c.RosterWithin > 0, "roster_within must be above zero")
	check(c.Stagger >= 0, "stagger must be zero or more")
	check(c.StableAfter >= 0, "stable_after must be zero or more")
	check(c.Backoff > 0, "backoff must be above zero")
	check(c.GiveUpAfter > 0, "give_up_after must be above zero")
	check(c.RetryEvery > 0, "retry_every must be above zero")
	return errors.Join(faults...)
}

// ServerName is the Name of the Target that is the game server. No HC can have it.
const ServerName = ""

// Target is one game to look after: the server, or an HC. Its Port is always set.
type Target struct {
	Name string
	Entry
}

// IsServer reports whether the target is the game server.
func (t Target) IsServer() bool { return t.Name == ServerName }

// String names the target in a sentence, and keeps passwords out of whatever prints it.
func (t Target) String() string { return cmp.Or(t.Name, "the game server") }

// Targets returns the server, if there is one, and then the HCs.
func (c Config) Targets() (targets []Target) {
	serverPort := game.DefaultPort
	if c.Server != nil {
		serverPort = c.Server.portOr(game.DefaultPort)
		targets = append(targets, Target{Name: ServerName, Entry: c.Server.Entry})
	}
	for _, hc := range c.HCs {
		targets = append(targets, Target(hc))
	}
	for i := range targets {
		targets[i].Port = targets[i].portOr(serverPort)
	}
	return targets
}

// LacksPort reports whether only its launcher knows which port an HC connects to. Its target's Port is then a guess.
func (c Config) LacksPort(name string) bool {
	return c.Server == nil && slices.ContainsFunc(c.HCs, func(hc HC) bool {
		return hc.Name == name && hc.HasLauncher() && hc.portOr(0) == 0
	})
}

// HasSecrets reports whether a command or a variable of any game holds a password.
func (c Config) HasSecrets() bool {
	return slices.ContainsFunc(c.Targets(), func(t Target) bool { return len(t.Secrets()) > 0 })
}

// StartLimit returns how long a target's start may take, and so may its before_start.
func (c Config) StartLimit(target Target) time.Duration {
	if target.IsServer() {
		return c.Server.StartWithin
	}
	return c.JoinWithin
}
