package game

import (
	"path"
	"slices"
	"strings"
)

// programs lists each game's programs, as ProgramName gives them. Arma 2 OA's server for Linux is
// called "server", which says nothing, so it is not listed.
var programs = map[Game][]string{
	Arma2OA: {"arma2oaserver", "arma2oa"},
	Arma3:   {"arma3server_x64", "arma3server", "arma3serverprofiling_x64", "arma3serverprofiling", "arma3_x64", "arma3"},
}

// ProgramName returns a program's file name in lower case, without ".exe".
// It takes both kinds of slash on any system, since a game under Wine has a Windows path.
func ProgramName(program string) string {
	name := path.Base(strings.ReplaceAll(unquote(program), `\`, "/"))
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}

// OfProgram returns the game that a program belongs to. It also knows a copy that was renamed
// by adding to the name, such as arma2oaserver_2402.exe.
func OfProgram(program string) (g Game, known bool) {
	name := ProgramName(program)
	for g, names := range programs {
		if slices.Contains(names, name) || strings.HasPrefix(name, string(g)+"server") {
			return g, true
		}
	}
	return "", false
}

// Extensions returns the file names under which the game looks for hcd's extension.
func (g Game) Extensions() []string {
	if g == Arma3 {
		return []string{"hcd_x64.dll", "hcd_x64.so"}
	}
	return []string{"hcd.dll"}
}

// AddonFolder is the folder of hcd's addon, within Arma 3's.
const AddonFolder = "@hcd"

// ExtensionFolder returns the folder of hcd's extension, within the game's.
func (g Game) ExtensionFolder() string {
	if g == Arma3 {
		return AddonFolder
	}
	return "."
}

// LoadsAddon reports whether the command has -serverMod= with hcd's addon.
func (c Command) LoadsAddon() bool {
	return slices.ContainsFunc(c.ServerMods, func(folder string) bool { return ProgramName(folder) == AddonFolder })
}

// AddonOption returns the -serverMod= that loads hcd's addon after the command's own mods.
func (c Command) AddonOption() string {
	return "-serverMod=" + strings.Join(append(slices.Clone(c.ServerMods), AddonFolder), ";")
}

// dataFolder returns the game's folder within %LOCALAPPDATA%.
func (g Game) dataFolder() string {
	if g == Arma3 {
		return "Arma 3"
	}
	return "ArmA 2 OA"
}
