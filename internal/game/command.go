package game

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// DefaultPort is the game port of a command line that gives none.
const DefaultPort = 2302

// Role is what a game's process does.
type Role string

// The roles. A program that is not known has none, unless its arguments tell.
const (
	Server Role = "server"
	HC     Role = "hc"
	Player Role = "player"
)

// Command is what a game's command line says. It holds no password.
type Command struct {
	// Program is the first argument, as it was given.
	Program string
	// Game is empty if the program is not known.
	Game Game
	Role Role
	Name string
	// Port is the server's own port, or the one that an HC connects to. It is 0 if none is given.
	Port int
	// IP is the one address that a server listens on, or "" for all of them.
	IP string
	// Connect is the host that an HC connects to.
	Connect string
	// Profiles and Config may be relative to the game's folder.
	Profiles string
	Config   string
	AutoInit bool
	// ServerMods are the folders of -serverMod=.
	ServerMods []string
}

// ReadCommand reads a command line that starts with the program. As in the game, the case of an option
// does not matter, and quotes may surround a whole argument or only its value.
func ReadCommand(arguments []string) Command {
	if len(arguments) == 0 {
		return Command{}
	}
	options := map[string]string{}
	for _, argument := range arguments[1:] {
		key, value, _ := strings.Cut(unquote(argument), "=")
		options[strings.ToLower(key)] = unquote(value)
	}
	has := func(key string) bool {
		_, found := options[key]
		return found
	}

	c := Command{
		Program:  unquote(arguments[0]),
		Name:     options["-name"],
		IP:       options["-ip"],
		Connect:  options["-connect"],
		Profiles: options["-profiles"],
		Config:   options["-config"],
		AutoInit: has("-autoinit"),
	}
	c.Game, _ = OfProgram(c.Program)
	if port, err := strconv.ParseUint(options["-port"], 10, 16); err == nil {
		c.Port = int(port)
	}
	if mods := options["-servermod"]; mods != "" {
		c.ServerMods = strings.Split(mods, ";")
	}
	switch {
	case has("-client"):
		c.Role = HC
	case has("-server"), c.Game != "" && strings.Contains(ProgramName(c.Program), "server"):
		c.Role = Server
	case c.Game != "":
		c.Role = Player
	}
	return c
}

// SplitCommand splits a command line that is one text, as Windows keeps it and a log's header shows it.
// Quotes group, and are dropped. A backslash is never an escape, so a quoted folder may end in one.
func SplitCommand(line string) []string {
	quoted := false
	arguments := strings.FieldsFunc(line, func(r rune) bool {
		if r == '"' {
			quoted = !quoted
		}
		return !quoted && strings.ContainsRune(" \t\r\n", r)
	})
	for i, argument := range arguments {
		arguments[i] = strings.ReplaceAll(argument, `"`, "")
	}
	return arguments
}

func unquote(text string) string { return strings.Trim(text, `"'`) }

// LogFolder returns the folder of the game's RPT log, or "" if that cannot be told. gameFolder is where
// the game runs, and localAppData is %LOCALAPPDATA% of the user who runs it.
func (c Command) LogFolder(gameFolder, localAppData string) string {
	switch {
	case filepath.IsAbs(c.Profiles):
		return filepath.Clean(c.Profiles)
	case c.Profiles != "":
		return filepath.Join(gameFolder, c.Profiles)
	case localAppData != "":
		return filepath.Join(localAppData, c.Game.dataFolder())
	}
	return ""
}

// IsLog reports whether a file name is that of this program's RPT log. Arma 2 OA appends to PROGRAM.RPT.
// Arma 3 begins PROGRAM_2026-01-31_18-00-00.rpt at each start, also for an HC that runs the server's program.
// A server for Linux writes no such file, but prints its log.
func (c Command) IsLog(fileName string) bool {
	rest, found := strings.CutPrefix(strings.ToLower(fileName), ProgramName(c.Program))
	if !found {
		return false
	}
	_, err := time.Parse("_2006-01-02_15-04-05.rpt", rest)
	return rest == ".rpt" || err == nil
}
