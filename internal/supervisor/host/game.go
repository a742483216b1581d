package host

import (
	"slices"
	"strings"
	"time"

	"hcd/internal/supervisor"
)

// Game is a process that has a -name= argument.
type Game struct {
	supervisor.Process
	Started time.Time
	Name    string

	// arguments start with the program.
	arguments []string
	// programs are what it may go by, the most telling first: a link, a script or Wine each add one.
	programs []string
}

// Is reports whether the process is that HC's.
func (g Game) Is(hc supervisor.HC) bool {
	return g.Name == hc.Name && slices.ContainsFunc(g.programs, hc.IsGame)
}

// Find returns the processes of these HCs.
func Find(hcs []supervisor.HC) ([]Game, error) {
	games, err := list(func(program string) bool {
		return slices.ContainsFunc(hcs, func(hc supervisor.HC) bool { return hc.IsGame(program) })
	})
	return slices.DeleteFunc(games, func(game Game) bool { return !slices.ContainsFunc(hcs, game.Is) }), err
}

// neededVariables are those of a running HC that a start would miss.
var neededVariables = []string{"STEAMAPPID", "STEAMGAMEID", "WINEPREFIX", "DISPLAY", "LD_LIBRARY_PATH", "HCD_BRIDGE", "HCD_EXTENSION_TIMEOUT_MS"}

// Discover describes the HCs that run on this host: those with the argument -client, or one of the names.
func Discover(names []string) (hcs []supervisor.HC, err error) {
	games, err := list(func(string) bool { return true })
	games = slices.DeleteFunc(games, func(game Game) bool {
		return !slices.Contains(names, game.Name) && !slices.ContainsFunc(game.arguments, func(argument string) bool { return strings.EqualFold(argument, "-client") })
	})
	slices.SortStableFunc(games, func(a, b Game) int { return a.Started.Compare(b.Started) })
	for _, game := range games {
		hc := describe(game)
		hc.Env = slices.DeleteFunc(hc.Env, func(entry string) bool {
			name, value, _ := strings.Cut(entry, "=")
			return value == "" || !slices.Contains(neededVariables, strings.ToUpper(name))
		})
		if i := slices.IndexFunc(hcs, func(older supervisor.HC) bool { return older.Name == hc.Name }); i < 0 {
			hcs = append(hcs, hc)
		} else if !hcs[i].IsGame(hc.Game()) { // the older one is its launcher
			hcs[i].Program, hcs[i].CPUs, hcs[i].Priority = hc.Game(), hc.CPUs, hc.Priority
		}
	}
	slices.SortFunc(hcs, func(a, b supervisor.HC) int { return strings.Compare(a.Name, b.Name) })
	return hcs, err
}
