package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hcd/internal/game"
	"hcd/internal/supervisor"
)

// Group is one game server's processes on this host, as the entries that would start them again.
type Group struct {
	Port int
	// Host is where the HCs connect to, if that is not this host.
	Host string
	// Server is nil if the server runs elsewhere, or not at all.
	Server *supervisor.Server
	HCs    []supervisor.HC
	// Processes has each game's own process, by its target's name.
	Processes map[string]Process
	// Warnings are whole sentences about processes that cannot be supervised as they are.
	Warnings []string
}

// ErrNoGames says that Choose has nothing to choose from.
var ErrNoGames = errors.New("no game server and no HC runs on this host: start them as you always do, and run this again")

// Discover finds the game servers that run on this host and the HCs, and groups them by server, in the order of
// their ports. An HC is a process with the argument -client, or with one of the names.
func Discover(names []string) ([]Group, error) {
	isHC := func(p Process) bool {
		return p.Command.Role == game.HC || p.Command.Role != game.Server && slices.Contains(names, p.name())
	}
	processes, err := list(func(p Process) bool { return isHC(p) || looksLikeServer(p.Command) })
	return groupByServer(processes, isHC), err
}

func groupByServer(processes []Process, isHC func(Process) bool) (groups []Group) {
	groupOf := func(p Process) *Group {
		host := otherHost(p.Command.Connect)
		i := slices.IndexFunc(groups, func(g Group) bool {
			serverIP := ownIP(g.Processes[supervisor.ServerName].Command.IP)
			return g.Port == p.port() && g.Host == host && !areApart(serverIP, cmp.Or(p.Command.Connect, p.Command.IP))
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, Group{Port: p.port(), Host: host, Processes: map[string]Process{}})
		}
		return &groups[i]
	}
	// The servers come first, since their -ip= may be all that tells two groups apart.
	for _, p := range processes {
		if !isHC(p) {
			groupOf(p).addServer(p)
		}
	}
	for _, p := range processes {
		if isHC(p) {
			groupOf(p).addHC(p)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return a.Port - b.Port })
	return groups
}

// looksLikeServer also knows a server whose program has been renamed, and Arma 2 OA's for Linux.
func looksLikeServer(c game.Command) bool {
	return c.Role == game.Server || c.Role == "" && (c.AutoInit || c.Config != "" && game.ProgramName(c.Program) == "server")
}

func (g *Group) addServer(p Process) {
	if g.Server != nil {
		g.addYounger(supervisor.ServerName, &g.Server.Entry, p)
		return
	}
	g.Server = supervisor.NewServer(describe(p))
	g.Processes[supervisor.ServerName] = p
}

func (g *Group) addHC(p Process) {
	if p.name() == "" {
		g.warn("Process %d is an HC with no -name= argument, so it cannot be told from others. Give each HC a -name= of its own.", p.PID)
		return
	}
	i, listed := slices.BinarySearchFunc(g.HCs, p.name(), func(hc supervisor.HC, name string) int { return strings.Compare(hc.Name, name) })
	if listed {
		g.addYounger(p.name(), &g.HCs[i].Entry, p)
		return
	}
	g.HCs = slices.Insert(g.HCs, i, supervisor.HC{Name: p.name(), Entry: describe(p)})
	g.Processes[p.name()] = p
}

// addYounger takes a second process with an entry's arguments. If its program is another, the first is its launcher.
func (g *Group) addYounger(name string, entry *supervisor.Entry, p Process) {
	younger := describe(p)
	if entry.IsGame(younger.Game()) {
		g.warn("Processes %d and %d both look like %v, and neither is touched while both run. End one, or give each HC a -name= of its own.",
			g.Processes[name].PID, p.PID, supervisor.Target{Name: name})
		return
	}
	entry.Program = younger.Game()
	entry.CPUs = younger.CPUs
	entry.Priority = younger.Priority
	g.Processes[name] = p
}

func (g *Group) warn(format string, values ...any) {
	g.Warnings = append(g.Warnings, fmt.Sprintf(format, values...))
}

// neededVariables are those of a running game that a start would miss.
var neededVariables = []string{"STEAMAPPID", "STEAMGAMEID", "WINEPREFIX", "DISPLAY", "LD_LIBRARY_PATH", "HCD_BRIDGE", "HCD_EXTENSION_TIMEOUT_MS"}

// describe returns the entry that would start a process again.
func describe(p Process) supervisor.Entry {
	entry := supervisor.Entry{Start: slices.Clone(p.arguments)}
	entry.Dir, _ = p.system().Cwd()
	entry.CPUs, entry.Priority = tuningOf(p.Process)
	variables, _ := p.system().Environ()
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if value != "" && slices.Contains(neededVariables, strings.ToUpper(name)) {
			entry.Env = append(entry.Env, variable)
		}
	}
	file, _ := p.system().Exe()
	switch _, err := os.Stat(file); {
	case strings.HasPrefix(filepath.Base(file), "wine"):
		entry.Program = entry.Start[0]
		entry.Start = slices.Insert(entry.Start, 0, "wine")
	case err == nil && entry.IsGame(file):
		entry.Start[0] = file
	}
	return entry
}

// Choose returns the group of this node's server. That is the one with the port, if that is not 0; else the one
// that the settings already name; else the only one whose games do not call another node's bridge than this one.
func Choose(groups []Group, port int, listed supervisor.Config, bridge string) (Group, error) {
	if len(groups) == 0 {
		return Group{}, ErrNoGames
	}
	targets := listed.Targets()
	lacksPort := len(targets) > 0 && listed.LacksPort(targets[0].Name)
	if len(targets) > 0 && !lacksPort && port != 0 && port != targets[0].Port {
		return Group{}, fmt.Errorf("the settings are those of the server on port %d: give a second server an --instance of its own", targets[0].Port)
	}
	candidates := slices.DeleteFunc(slices.Clone(groups), func(g Group) bool {
		switch {
		case lacksPort && port == 0:
			return !slices.ContainsFunc(g.HCs, func(hc supervisor.HC) bool { return hc.Name == targets[0].Name }) || g.callsAnother(bridge)
		case len(targets) > 0 && !lacksPort:
			connect := game.ReadCommand(targets[0].Start).Connect
			return g.Port != targets[0].Port || (targets[0].IsServer() || connect != "") && g.Host != otherHost(connect)
		case port != 0:
			return g.Port != port
		}
		return g.callsAnother(bridge)
	})
	switch len(candidates) {
	case 1:
		return candidates[0], nil
	case 0:
		return Group{}, fmt.Errorf("the games that run here belong to another server (%s): start this one's, or name its port with --port", listGroups(groups))
	}
	if candidates[0].Port == candidates[1].Port {
		return Group{}, fmt.Errorf("several servers use port %d: stop the games of all but one while you run this", candidates[0].Port)
	}
	return Group{}, fmt.Errorf("the games of several servers run here (%s): choose one with --port, and give each further one an --instance of its own", listGroups(candidates))
}

func (g Group) callsAnother(bridge string) bool {
	port := bridge[strings.LastIndex(bridge, ":")+1:]
	return slices.ContainsFunc(supervisor.Config{Server: g.Server, HCs: g.HCs}.Targets(), func(t supervisor.Target) bool {
		return slices.ContainsFunc(t.Env, func(variable string) bool {
			return strings.HasPrefix(strings.ToUpper(variable), "HCD_BRIDGE=") && !strings.HasSuffix(variable, ":"+port)
		})
	})
}

func listGroups(groups []Group) string {
	var places []string
	for _, g := range groups {
		places = append(places, fmt.Sprintf("port %d on %s", g.Port, cmp.Or(g.Host, "this host")))
	}
	return strings.Join(places, ", ")
}

// Unlisted returns the group without the entries that the settings already have.
func (g Group) Unlisted(listed supervisor.Config) Group {
	if listed.Server != nil {
		g.Server = nil
	}
	g.HCs = slices.DeleteFunc(slices.Clone(g.HCs), func(hc supervisor.HC) bool {
		return slices.ContainsFunc(listed.HCs, func(other supervisor.HC) bool { return other.Name == hc.Name })
	})
	return g
}
