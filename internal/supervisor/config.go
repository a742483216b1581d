package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/protocol/literal"
)

const (
	// MaxHCs is how many HCs one supervisor looks after.
	MaxHCs = 32
	// MaxCPU is the last core of an affinity mask on Windows.
	MaxCPU = 63
	// maxBackoff is where the doubling of Config.Backoff stops.
	maxBackoff = 5 * time.Minute
)

// Priorities lists the values of HC.Priority, lowest first.
var Priorities = []string{"idle", "below-normal", "normal", "above-normal", "high"}

// Config says which HCs to keep running, and how patient to be with them.
type Config struct {
	HCs []HC `mapstructure:"hcs"`
	// JoinWithin is the time from a start, or a new match, to an HC's first report.
	JoinWithin time.Duration `mapstructure:"join_within"`
	// KillAfter is how long an HC may be silent, stalled or out of the roster.
	KillAfter time.Duration `mapstructure:"kill_after"`
	// RosterWithin is how old the last roster may be. Past that, the server may be the one in trouble.
	RosterWithin time.Duration `mapstructure:"roster_within"`
	// Stagger is the least time between two starts.
	Stagger time.Duration `mapstructure:"stagger"`
	// Backoff is the wait after one failed start. It doubles with each further one.
	Backoff time.Duration `mapstructure:"backoff"`
	// After GiveUpAfter failed starts in a row, there is one try every RetryEvery.
	GiveUpAfter    int           `mapstructure:"give_up_after"`
	RetryEvery     time.Duration `mapstructure:"retry_every"`
	FreshEachMatch bool          `mapstructure:"fresh_each_match"`
	// StateDir is empty for the user's usual place.
	StateDir string `mapstructure:"state_dir" path:"true"`
}

// HC says how to start one HC, and how to know its process.
type HC struct {
	Name  string
	Start []string
	Dir   string
	Env   []string
	// Program is the game, if Start is a launcher.
	Program  string
	CPUs     []int
	Priority string
}

// DefaultConfig returns the shipped settings, which list no HC.
func DefaultConfig() Config {
	return Config{
		JoinWithin: 5 * time.Minute, KillAfter: 90 * time.Second, RosterWithin: 6 * time.Second, Stagger: 20 * time.Second,
		Backoff: 15 * time.Second, GiveUpAfter: 3, RetryEvery: 15 * time.Minute,
	}
}

// Validate names each setting that is wrong, apart from the HCs.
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
	check(c.Backoff > 0, "backoff must be above zero")
	check(c.GiveUpAfter > 0, "give_up_after must be above zero")
	check(c.RetryEvery > 0, "retry_every must be above zero")
	return errors.Join(faults...)
}

// wait returns the pause after so many failed starts in a row.
func (c Config) wait(failures int) time.Duration {
	if failures >= c.GiveUpAfter {
		return c.RetryEvery
	}
	wait := c.Backoff
	for ; failures > 1 && wait < maxBackoff; failures-- {
		wait = min(2*wait, maxBackoff)
	}
	return wait
}

// Faults says what is wrong with an HC's entry, by key. It quotes nothing that may hold a password.
func (h HC) Faults() map[string]string {
	faults := map[string]string{}
	if h.Name == "" {
		faults["name"] = "name is missing: give the HC's name in the game, such as HC-1"
	} else if h.Name != literal.Name(h.Name) {
		faults["name"] = fmt.Sprintf("name must be up to %d bytes of plain text, with no quotes around it", literal.MaxText)
	}
	switch named := NameIn(h.Start); {
	case len(h.Start) == 0 || h.Start[0] == "":
		faults["start"] = "start is missing: give the program and its arguments, such as [ArmA2OA.exe, -client, -name=HC-1]"
	case strings.Contains(strings.ToLower(h.Start[0]), " -name="):
		faults["start"] = "start is a list: put it in square brackets, with a comma after the program and after each argument"
	case h.Name == "" || h.HasLauncher():
	case slices.ContainsFunc([]string{".cmd", ".bat"}, func(end string) bool { return strings.HasSuffix(fileName(h.Start[0]), end) }):
		faults["start"] = "start is a batch file, so name the game that it starts: add `program: ArmA2OA.exe`"
	case named == "":
		faults["start"] = fmt.Sprintf("start lacks the argument -name=%s, by which the process is found; if it is a launcher, name the game in `program`", h.Name)
	case named != h.Name:
		faults["start"] = fmt.Sprintf("start has -name=%s, but this entry is for %s", named, h.Name)
	}
	if slices.ContainsFunc(h.Env, func(entry string) bool { return strings.Index(entry, "=") < 1 }) {
		faults["env"] = "env takes NAME=value items, such as [SteamAppId=33930]"
	}
	if slices.ContainsFunc(h.CPUs, func(cpu int) bool { return cpu < 0 || cpu > MaxCPU }) {
		faults["cpus"] = fmt.Sprintf("cpus takes numbers from 0 to %d", MaxCPU)
	}
	if h.Priority != "" && !slices.Contains(Priorities, h.Priority) {
		faults["priority"] = fmt.Sprintf("priority is %q, not one of %s", h.Priority, strings.Join(Priorities, ", "))
	}
	return faults
}

// HasLauncher reports whether Start runs another program than the game.
func (h HC) HasLauncher() bool { return h.Program != "" && !h.IsGame(h.Start[0]) }

// Game returns the program whose process is the HC.
func (h HC) Game() string { return cmp.Or(h.Program, h.Start[0]) }

// IsGame reports whether a program has the file name of the HC's game.
func (h HC) IsGame(program string) bool { return fileName(program) == fileName(h.Game()) }

// fileName reads a path as Windows would on any system, since a game under Wine has such a path.
func fileName(path string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Trim(path[strings.LastIndexAny(path, `/\`)+1:], `"`)), ".exe")
}

// NameIn returns the name that a command line gives with -name=, or "".
func NameIn(arguments []string) string {
	for _, argument := range arguments {
		if key, name, _ := strings.Cut(strings.Trim(argument, `"'`), "="); strings.EqualFold(key, "-name") {
			return literal.Name(name)
		}
	}
	return ""
}
