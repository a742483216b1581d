package box

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hcd/internal/game"
	"hcd/internal/install/service"
)

// Hazard is something on this host that may keep the games from coming back by themselves.
type Hazard struct {
	Text string
	Fix  string
	// Grave says that it will do harm, where another only may.
	Grave bool
}

// Hazards returns those of a supervisor with that login. It does no I/O.
func (b Box) Hazards(login service.Login) (hazards []Hazard) {
	for _, rival := range b.Rivals {
		hazards = append(hazards, rival.hazard())
	}
	if b.SteamElevated && !login.Elevated {
		hazards = append(hazards, Hazard{
			Text:  "Steam runs as an administrator and the supervisor does not, so a game that it starts cannot reach Steam",
			Fix:   "run `hcd setup`, which gives the supervisor the same rights",
			Grave: true,
		})
	}
	for _, g := range b.Games {
		for _, hazard := range g.hazards(login) {
			if !slices.Contains(hazards, hazard) {
				hazards = append(hazards, hazard)
			}
		}
	}
	if b.NeedsLogon {
		hazards = append(hazards, Hazard{
			Text: "after a reboot nothing starts until " + cmp.Or(login.User, "the games' user") + " logs on",
			Fix:  "have Windows log that user on by itself, for example with Microsoft's Autologon",
		})
	}
	return hazards
}

func (r Rival) hazard() Hazard {
	does := "also starts " + r.Starts
	if r.Starts == "" {
		does = "ends every " + r.EndsByName
	}
	return Hazard{Text: fmt.Sprintf("the %s %s %s, so it would race the supervisor", r.Kind, r.Name, does), Fix: "turn it off: " + r.TurnOff}
}

func (g Game) hazards(login service.Login) (hazards []Hazard) {
	add := func(present bool, hazard Hazard) {
		if present {
			hazards = append(hazards, hazard)
		}
	}
	add(g.EndsByName != "", Hazard{
		Text:  fmt.Sprintf("a script that starts %v ends every %s by name, so it also ends games that are well", g.Target, g.EndsByName),
		Fix:   "take that line out of the script: the supervisor ends the right process itself",
		Grave: true,
	})
	add(g.Sandboxed && !g.Target.HasLauncher(), Hazard{
		Text:  fmt.Sprintf("%v runs in a Sandboxie box, but the supervisor would start it outside", g.Target),
		Fix:   fmt.Sprintf("in its entry, make `start` the script that launches it, and add `program: %s`", g.Target.Game()),
		Grave: true,
	})
	add(g.OldLibrary, g.LibraryHazard())
	add(g.Account != "" && login.User != "" && login.User != "root" && !login.Elevated && !strings.EqualFold(g.Account, login.User), Hazard{
		Text: fmt.Sprintf("%v runs as %s and the supervisor as %s, which may not be allowed to end it", g.Target, g.Account, login.User),
		Fix:  "end it once, and the supervisor starts it as " + login.User + "; see that this user may write to its folders",
	})
	add(g.Disconnected, Hazard{
		Text: "the games run on a remote desktop that is disconnected, where a start may fail for want of a screen",
		Fix:  "do not close the remote desktop's window, but leave it with `tscon ID /dest:console`, as an administrator; `query session` shows the ID",
	})
	isServer := g.Target.IsServer() && g.Command.Role == game.Server
	add(isServer && !g.Command.AutoInit, Hazard{
		Text: "the game server starts without -autoInit, so after a restart it runs no mission until somebody joins",
		Fix:  "add -autoInit to supervisor.server.start, put `persistent = 1;` in its server.cfg, and run `hcd setup`",
	})
	add(isServer && g.Command.Game == game.Arma3 && g.Library != "" && !g.Command.LoadsAddon(), Hazard{
		Text: "the game server does not load hcd's addon",
		Fix:  "add " + g.Command.AddonOption() + " to supervisor.server.start, in place of any other -serverMod=, and run `hcd setup`",
	})
	return hazards
}

// LibraryHazard is that of an old library. Unlike the others, it holds for a game that nothing supervises.
func (g Game) LibraryHazard() Hazard {
	return Hazard{Text: g.Library + " is of another release, and may lack what the scripts need", Fix: "run `hcd maintenance 20m`, stop the games, and run " + g.InstallCommand()}
}

// InstallCommand returns the command, in backquotes, that gives this game hcd's scripts and extension.
func (g Game) InstallCommand() string {
	folder := cmp.Or(g.Folder, "GAMEDIR")
	if g.Command.Game == game.Arma3 {
		return "`hcd addon install \"" + folder + "\"`"
	}
	return "`hcd mission install MISSION --game \"" + folder + "\"`"
}
