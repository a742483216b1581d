package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/install/box"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

// discover finds the games that run here, but for those which another instance looks after.
func discover(settings config.Config, status api.Status) ([]host.Group, error) {
	var names []string
	for _, hc := range status.HCs {
		names = append(names, hc.Name)
	}
	groups, err := host.Discover(names)
	if err != nil {
		return nil, err
	}
	return unclaimed(groups, settings.Source.Instance, config.Instances())
}

func unclaimed(groups []host.Group, instance string, instances []config.Config) ([]host.Group, error) {
	var owners []string
	for _, other := range instances {
		if other.Source.Instance == instance {
			continue
		}
		before := len(groups)
		groups = slices.DeleteFunc(groups, func(g host.Group) bool { return isListed(g, other.Supervisor) })
		if len(groups) < before {
			owners = append(owners, other.Source.File)
		}
	}
	if len(groups) == 0 && len(owners) > 0 {
		return nil, fmt.Errorf("%w; those that run now belong to another instance, by %s", host.ErrNoGames, strings.Join(owners, " and "))
	}
	return groups, nil
}

func isListed(g host.Group, listed supervisor.Config) bool {
	_, err := host.Choose([]host.Group{g}, 0, listed, "")
	return len(listed.Targets()) > 0 && err == nil
}

// unlisted returns the entries that the settings lack. The games of a further instance are told its bridge,
// since they would otherwise call the first one's.
func unlisted(running host.Group, settings config.Config) supervisor.Config {
	running = running.Unlisted(settings.Supervisor)
	games := supervisor.Config{HCs: running.HCs}
	for i := range games.HCs {
		games.HCs[i].Env = withBridge(games.HCs[i].Env, settings)
	}
	if running.Server != nil {
		server := *running.Server
		server.Env = withBridge(server.Env, settings)
		games.Server = &server
	}
	return games
}

func withBridge(variables []string, settings config.Config) []string {
	const prefix = "HCD_BRIDGE="
	if settings.Bridge == config.Default().Bridge {
		return variables
	}
	isBridge := func(variable string) bool { return strings.HasPrefix(strings.ToUpper(variable), prefix) }
	return append(slices.DeleteFunc(slices.Clone(variables), isBridge), prefix+settings.Bridge)
}

// takeOutSandboxed removes the HCs that run in a Sandboxie box, and returns them. Their own command
// would start them outside it, with another HC's Steam.
func takeOutSandboxed(games *supervisor.Config, running host.Group) (sandboxed []supervisor.HC) {
	var others []supervisor.HC
	for _, hc := range games.HCs {
		if box.Describe(running.Processes[hc.Name].PID).Sandboxed && !hc.HasLauncher() {
			sandboxed = append(sandboxed, hc)
		} else {
			others = append(others, hc)
		}
	}
	games.HCs = others
	return sandboxed
}

func sandboxAdvice(hc supervisor.HC) string {
	return hc.Name + " runs in a Sandboxie box, so it is left out. Run `hcd setup` without --yes, and give it the script that starts " + hc.Name + "."
}

// launchedBy returns an HC's entry with a script in place of its own command.
func launchedBy(script string, hc supervisor.HC, port int) supervisor.HC {
	hc.Program = hc.Game()
	hc.Start = []string{script}
	hc.Port = port
	return hc
}

// ListGames adds the games that are running to the supervisor's settings, and does no other step of a set-up.
// port chooses among several servers, unless it is 0.
func ListGames(ctx context.Context, w io.Writer, settings config.Config, port int) (added bool, err error) {
	status, _ := api.ClientOf(settings).Status(ctx)
	groups, err := discover(settings, status)
	if err != nil {
		return false, err
	}
	running, err := host.Choose(groups, port, settings.Supervisor, settings.Bridge)
	if err != nil {
		return false, err
	}
	games := unlisted(running, settings)
	for _, hc := range takeOutSandboxed(&games, running) {
		running.Warnings = append(running.Warnings, sandboxAdvice(hc))
	}
	for _, warning := range running.Warnings {
		fmt.Fprintln(w, warning)
	}
	for _, target := range settings.Supervisor.Targets() {
		fmt.Fprintf(w, "Already listed: %v.\n", target)
	}
	if len(games.Targets()) == 0 {
		return false, nil
	}
	file := settings.Source.Places.Config
	if games.HasSecrets() && file == config.SystemPlaces(settings.Source.Instance).Config {
		if err := keepPrivate(file); err != nil {
			return false, err
		}
		fmt.Fprintln(w, "The file gets a password, so only administrators and the service can read it.")
	}
	if err := settings.AddGames(games.Server, games.HCs); err != nil {
		return false, err
	}
	fmt.Fprintf(w, "Added to %s:%s\n", file, listCommands(games))
	return true, nil
}

// keepPrivate closes the service's file before a secret goes into it. One that is yet to be made is born private.
func keepPrivate(file string) error {
	if err := service.MakePrivate(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
