package doctor

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"hcd/internal/api"
	"hcd/internal/install/box"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

// listedGames checks this host's games and what surrounds them, which needs no agent.
func (e *exam) listedGames() {
	targets := e.Settings.Supervisor.Targets()
	if len(targets) == 0 {
		return
	}
	if err := host.Session(); err != nil {
		e.warn("supervisor", err.Error(), "do not run `hcd supervise` from here: `hcd setup` starts it on the user's desktop")
	}
	for _, target := range targets {
		if _, err := host.Program(target.Entry); err != nil {
			e.problem("supervisor", fmt.Sprintf("%v cannot be started: %v", target, err), "correct its entry under supervisor, and run `hcd setup`")
		}
		if slices.ContainsFunc(target.CPUs, func(cpu int) bool { return cpu >= runtime.NumCPU() }) {
			e.warn("supervisor", fmt.Sprintf("%v has the cpus %v, but only %d cores can be used from here", target, target.CPUs, runtime.NumCPU()), "correct its cpus; the first core is 0")
		}
	}
	installed := service.Supervisor{Instance: e.Settings.Source.Instance}.Installation()
	for _, hazard := range box.Inspect(targets).Hazards(installed.Login) {
		if hazard.Grave {
			e.problem("box", hazard.Text, hazard.Fix)
		} else {
			e.warn("box", hazard.Text, hazard.Fix)
		}
	}
}

// unlistedGames names each old library once.
func (e *exam) unlistedGames() {
	if len(e.Unlisted) == 0 {
		return
	}
	named := map[string]bool{}
	for _, g := range box.Inspect(e.Unlisted).Games {
		if g.OldLibrary && !named[g.Library] {
			named[g.Library] = true
			hazard := g.LibraryHazard()
			e.warn("box", hazard.Text, hazard.Fix)
		}
	}
}

// supervisedServer says whether anything would bring the game server back. One that is down is an incident.
func (e *exam) supervisedServer(status api.Status) {
	switch server := status.SupervisedServer; {
	case server == nil && e.Settings.Supervisor.Server != nil:
		e.warn("supervisor", "the game server is listed, but no supervisor has reported it", "`hcd setup`")
	case server == nil:
		e.warn("supervisor", "nothing restarts the game server", "none if your own script does; else `hcd setup`, on its host and while it runs")
	case server.Stale: // an incident tells of its supervisor
	case server.State == supervisor.ServerHeld && status.Maintenance == 0:
		e.warn("server", "it would not be restarted: "+server.Reason, "do as it says; docs/operating.md has more")
	case server.State != supervisor.ServerRunning:
	case server.Reason != "":
		e.warn("server", server.Reason, "see that it runs a mission, and check its entry, supervisor.server")
	case server.Query == nil:
		e.warn("server", "it does not answer its Steam query, so if it freezes with people on it, hcd can only alert",
			"set supervisor.server.query to the address with the Steam Query Port that its .rpt log names, and run `hcd setup`")
	default:
		e.ok("server", fmt.Sprintf("node %s looks after it, as process %d, and it answers its Steam query", server.Node, server.PID))
	}
}

// supervisors compares the list with what the supervisors say.
func (e *exam) supervisors(status api.Status) {
	var listed, running []string
	for _, hc := range e.Settings.Supervisor.HCs {
		listed = append(listed, hc.Name)
	}
	nodeOf := map[string]string{}
	for _, hc := range status.Supervised {
		if other := nodeOf[hc.Name]; other != "" {
			e.problem("supervisor", fmt.Sprintf("%s is supervised on both %s and %s", hc.Name, other, hc.Node), "take it off one host's list")
		}
		nodeOf[hc.Name] = hc.Node
		if hc.Node == status.Node {
			running = append(running, hc.Name)
		}
		if hc.State == supervisor.Held && !hc.Stale && !status.Settings.Drained[hc.Name] && status.Maintenance == 0 {
			e.warn("supervisor", hc.Name+" would not be restarted: "+hc.Reason, "do as it says; docs/operating.md has more")
		}
	}
	for _, s := range status.Supervisors {
		if names := status.Settings.Supervisors[s.Node]; s.Running && len(names) > 0 {
			e.ok("supervisor", fmt.Sprintf("that of node %s looks after %s", s.Node, strings.Join(names, ", ")))
		}
	}
	switch left := unsupervised(status); {
	case listed != nil && running == nil && onThisHost(e.client.Address):
		e.warn("supervisor", "HCs are listed, but no supervisor has reported to node "+status.Node, "`hcd setup`")
	case listed != nil && !slices.Equal(listed, running) && onThisHost(e.client.Address):
		e.warn("supervisor", "the supervisor has another list than the file: "+strings.Join(running, ", "), "restart it: `hcd setup`")
	case len(nodeOf) > 0 && left != nil:
		e.warn("supervisor", "nothing restarts "+strings.Join(left, ", "), "`hcd setup`, on the host where it runs")
	}
}

// unsupervised goes by the owner too, since the game may show another name than an HC's entry has.
func unsupervised(status api.Status) (names []string) {
	for _, hc := range status.HCs {
		if !slices.ContainsFunc(status.Supervised, func(s supervisor.Supervised) bool { return s.Name == hc.Name || s.Owner == hc.Owner }) {
			names = append(names, hc.Name)
		}
	}
	return names
}
