package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/internal/game"
)

// Life is what is remembered of any game, whether server or HC.
type Life struct {
	Process Process `json:"process,omitzero"`
	// Prepared is set from the run of before_start until the start.
	Prepared bool `json:"prepared,omitempty"`
	// Awaited is set from a start until its process appears, and Trying until the game works or the start has failed.
	Awaited bool `json:"awaited,omitempty"`
	Trying  bool `json:"trying,omitempty"`
	// Ending is why its process is being ended, and Planned says that this is not for a fault.
	Ending  string `json:"ending,omitempty"`
	Planned bool   `json:"planned,omitempty"`
	RestartTracker
}

// instance is one game under supervision. This file holds what the server and the HCs have in common.
type instance struct {
	Target
	*Life
	local Local
	tuned bool
}

// clamp brings back the times that lie ahead because the host's clock was set back.
func (l *Life) clamp(config Config, now time.Time) {
	l.StartedAt = earlier(l.StartedAt, now)
	l.NotBefore = earlier(l.NotBefore, now.Add(config.wait(l.Failures)))
}

func (l *Life) hasProcess() bool { return l.Process != Process{} }

func (l *Life) forgetProcess() {
	l.Process = Process{}
	l.Trying = false
	l.Ending = ""
	l.Planned = false
}

func (g *instance) hasLostProcess() bool {
	return g.hasProcess() && !slices.Contains(g.local.Processes, g.Process)
}

// duplicates returns the ids of the processes that match, if there are several.
func (g *instance) duplicates() (pids []int) {
	if len(g.local.Processes) < 2 {
		return nil
	}
	for _, process := range g.local.Processes {
		pids = append(pids, process.PID)
	}
	return pids
}

func (m *Machine) act(verb Verb, g *instance) {
	if !m.DryRun || verb == Scan {
		m.actions = append(m.actions, Action{Verb: verb, Target: g.Target, Process: g.Process})
	}
}

// scanned reports whether it is certain which processes the game has, and asks for a scan if not.
func (m *Machine) scanned(g *instance) bool {
	if !g.local.Scanned {
		m.act(Scan, g)
	}
	return g.local.Scanned
}

// adopt takes the one process that matches, whoever started it.
func (m *Machine) adopt(g *instance) {
	g.Process = g.local.Processes[0]
	if g.Awaited && len(g.AfterStart) > 0 {
		m.act(AfterStart, g)
	}
	g.Known = true
	g.Awaited = false
	g.Prepared = false
	g.tuned = false
}

func (m *Machine) tune(g *instance) {
	if !g.tuned && (len(g.CPUs) > 0 || g.Priority != "") {
		m.act(Tune, g)
	}
	g.tuned = true
}

// prepare runs before_start, and reports whether the game can be started now. A hook that
// fails does not keep the game down, and the host ends one that hangs.
func (m *Machine) prepare(g *instance) (ready bool) {
	if g.local.Hook.Running || !m.scanned(g) {
		return false
	}
	if len(g.BeforeStart) == 0 || g.Prepared {
		return true
	}
	g.Prepared = true
	m.act(BeforeStart, g)
	return false
}

// start returns the words for the start's event.
func (m *Machine) start(g *instance) string {
	m.act(Start, g)
	g.Prepared = false
	g.Awaited = true
	g.Trying = true
	text := g.recordStart(m.now)
	if fault := g.hookFault(); fault != "" {
		text += ", although " + fault
	}
	return text
}

func (g *instance) hookFault() string {
	if g.local.Hook.Error == "" {
		return ""
	}
	return "before_start failed: " + g.local.Hook.Error
}

// awaitProcess says why a start will bring no process, or "" while it still may.
func (m *Machine) awaitProcess(g *instance, overdue bool) (fault string) {
	launch := g.local.Launch
	switch {
	case !m.scanned(g):
	case launch.NeverRan: // a launcher that only ended badly may have started the game all the same
		return launch.Error
	case launch.Exited && !g.HasLauncher():
		return g.exitReason("its process ended at once")
	case !launch.Running && !g.HasLauncher():
		g.Trying = false // an earlier supervisor's start, which may never have been made
	case overdue:
		return cmp.Or(launch.Error, fmt.Sprintf("no process of %s came within %s", g.description(), english.Duration(m.config.StartLimit(g.Target))))
	}
	return ""
}

// exitReason prefers the exit code, which is known of a game that this supervisor started directly.
func (g *instance) exitReason(otherwise string) string {
	if g.HasLauncher() {
		return otherwise
	}
	return cmp.Or(g.local.Launch.Error, otherwise)
}

// pendingCommand says why another start could only make a second copy, or "".
func (g *instance) pendingCommand() string {
	switch {
	case !g.local.Launch.Running || !g.Awaited:
		return ""
	case g.HasLauncher():
		return "its launcher still runs and has started no game, so no other is started: look at its output and at Steam, or end it"
	}
	return fmt.Sprintf("its command still runs, but not as %s: if that is a launcher, name the game in `program`", g.description())
}

func (g *instance) isStillEnding() bool { return g.local.Launch.Running && !g.HasLauncher() }

// description says how the game's process is known.
func (g *instance) description() string {
	if g.IsServer() {
		return fmt.Sprintf("%s on port %d", game.ProgramName(g.Game()), g.Port)
	}
	return fmt.Sprintf("%s with -name=%s", game.ProgramName(g.Game()), g.Name)
}

// windows quotes the process's windows, since a dialog may be what holds a start up.
func (g *instance) windows() string {
	if len(g.local.Windows) == 0 {
		return ""
	}
	return fmt.Sprintf("; its windows are titled %q", g.local.Windows)
}
