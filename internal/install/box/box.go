// Package box looks at what surrounds the games on this host: their accounts and desktops, Steam, and
// whatever else starts or ends them. It finds the hazards that set-up and the doctor name, and changes nothing.
package box

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hcd/bridge/extension"
	"hcd/internal/game"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

// Box is what Inspect found.
type Box struct {
	// Games has the server first, if it is there.
	Games  []Game
	Rivals []Rival
	// SteamElevated says that Steam runs as an administrator. A game that does not cannot reach it.
	SteamElevated bool
	// NeedsLogon says that after a reboot no desktop comes up by itself, and so no supervisor.
	NeedsLogon bool
}

// Game is one game that is supervised, or is about to be.
type Game struct {
	Target supervisor.Target
	// Command is that of its process or, if none runs, of its entry. Behind a launcher it may be unknown.
	Command game.Command
	// Folder holds its program, as far as can be told.
	Folder string
	// Library is the path of hcd's extension there, or "". OldLibrary says that it is of another release.
	Library    string
	OldLibrary bool
	// EndsByName is a program that its launcher or one of its hooks ends by name, or "".
	EndsByName string
	Process
}

// Process is how a game runs. It is the zero value if the game does not.
type Process struct {
	PID int
	// Account is empty unless it is one that the supervisor can run as.
	Account   string
	Elevated  bool
	Sandboxed bool
	// Disconnected says that it runs on a Windows desktop to which nobody is connected.
	Disconnected bool
}

// Inspect looks at the targets. What this user may not read is left out.
func Inspect(targets []supervisor.Target) Box {
	b := Box{SteamElevated: steamIsElevated(), NeedsLogon: needsLogon()}
	running, _ := host.Find(targets)
	for _, target := range targets {
		b.Games = append(b.Games, inspectGame(target, targets, running))
	}
	b.Rivals = rivalsAmong(append(autostarts(), loopsAround(running)...), targets)
	return b
}

func inspectGame(target supervisor.Target, all []supervisor.Target, running []host.Process) Game {
	g := Game{Target: target, Command: game.ReadCommand(target.Start), Folder: target.Dir}
	if i := slices.IndexFunc(running, func(p host.Process) bool { return p.Is(target) }); i >= 0 {
		g.Command = running[i].Command
		g.Process = Describe(running[i].PID)
	}
	if filepath.IsAbs(target.Game()) {
		g.Folder = filepath.Dir(target.Game())
	}
	g.Command.Game, _ = game.OfProgram(target.Game())
	g.findLibrary()
	for _, command := range [][]string{target.Start, target.BeforeStart, target.AfterStart} {
		line := `"` + strings.Join(command, `" "`) + `"`
		g.EndsByName = cmp.Or(g.EndsByName, readScripts(line, target.Dir).endsByName(all))
	}
	return g
}

func (g *Game) findLibrary() {
	for _, name := range g.Command.Game.Extensions() {
		path := filepath.Join(g.Folder, g.Command.Game.ExtensionFolder(), name)
		content, err := os.ReadFile(path)
		if err == nil && g.Folder != "" && !g.OldLibrary {
			g.Library = path
			g.OldLibrary = extension.VersionOf(content) != extension.Version
		}
	}
}

// Login returns who the supervisor should run as: the user who is asked for, or else the one of its installation,
// or else the games' own. It is elevated if it must be, to start a game that can reach Steam, or to
// see and end one that is elevated itself.
func (b Box) Login(asked string, installed service.Login) service.Login {
	login := service.Login{User: cmp.Or(asked, installed.User), Elevated: installed.Elevated || b.SteamElevated}
	// An HC's account goes before the server's, since it has the HC's Steam.
	for _, g := range slices.Backward(b.Games) {
		login.User = cmp.Or(login.User, g.Account)
		login.Elevated = login.Elevated || g.Elevated
	}
	return login
}
