package rpt

import "bytes"

// reading is what one line says of one game. Each count is unknown unless the line has it.
type reading struct {
	game gameKind
	// name is an HC's.
	name []byte
	fps  int
	// units are the game's own, and ai those of all games.
	units, ai, players int
}

const unknown = -1

type gameKind int

const (
	serverGame gameKind = iota
	hcGame
	playerGame
)

// dialect adds the readings of a line to a list, if the line is in its shape. Each is tried
// on nearly every line of a log, so it must turn down a line at a glance.
type dialect func(line []byte, readings []reading) []reading

// dialects are the ways in which servers, missions and mods log their fps. WASP Warfare says much more, and has wasp.go.
var dialects = []dialect{serverLoad, dayZ, asu, antistasi, liberation, zhcWords, zhcTable}

// labels are the words before each figure in a line about the server alone.
type labels struct{ fps, players, ai string }

func (l labels) read(text []byte, readings []reading) []reading {
	fps, hasFPS := rounded(after(text, l.fps))
	players, hasPlayers := rounded(after(text, l.players))
	if !hasFPS || !hasPlayers {
		return readings
	}
	r := reading{fps: fps, players: players, ai: unknown}
	if l.ai != "" {
		if ai, found := rounded(after(text, l.ai)); found {
			r.ai = ai
		}
	}
	return append(readings, r)
}

// serverLoad reads the engine's own line in a console log, which the admin's command #monitords starts:
//
//	Server load: FPS 48, memory used: 2335 MB, out: 16675 Kbps, ..., Players: 72 (L:3, R:0, B:0, G:69, D:0)
func serverLoad(line []byte, readings []reading) []reading {
	if !hasPrefix(line, "Server load: ") {
		return readings
	}
	return labels{fps: "FPS ", players: "Players: "}.read(line, readings)
}

// dayZ reads the line of the DayZ mods:
//
//	SERVER FPS: 52  PLAYERS: 1
func dayZ(line []byte, readings []reading) []reading {
	if !hasPrefix(line, "SERVER FPS: ") {
		return readings
	}
	return labels{fps: "FPS: ", players: "PLAYERS: "}.read(line, readings)
}

// asu reads a line that some Arma 2 missions share:
//
//	[ASU] Perf-profiling : FPS=48.6 nbPlayers=3 nbAIs=120
func asu(line []byte, readings []reading) []reading {
	if !hasPrefix(line, "[ASU] Perf-profiling ") {
		return readings
	}
	return labels{fps: "FPS=", players: "nbPlayers=", ai: "nbAIs="}.read(line, readings)
}

// antistasi reads that mission's line. Older versions have colons and commas, and any may have a few words before the figures.
//
//	2026-01-31 18:00:00:611 | Antistasi | Info | File=A3A_fnc_logPerformance |  ServerFPS=47.4 Players=7 DeadUnits=49 AllUnits=176 ...
func antistasi(line []byte, readings []reading) []reading {
	const longestLead = 120
	if !isDigit(line[0]) && !hasPrefix(line, "[Antistasi]") {
		return readings
	}
	at := bytes.Index(line[:min(len(line), longestLead)], []byte("_logPerformance"))
	switch {
	case at < 0:
		return readings
	case hasPrefix(after(line[at:], "ServerFPS"), "="):
		return labels{fps: "ServerFPS=", players: "Players=", ai: "AllUnits="}.read(line[at:], readings)
	default:
		return labels{fps: "ServerFPS:", players: "Players:", ai: "AllUnits:"}.read(line[at:], readings)
	}
}

// liberation reads KP Liberation's line. Its HCs are HC1, HC2 and so on, and all other names are players'.
//
//	[KPLIB] [STATS] HC1 - FPS: 45.07 - Local groups: 5 - Local units: 19 - ...
func liberation(line []byte, readings []reading) []reading {
	rest, found := cutPrefix(line, "[KPLIB] [STATS] ")
	if !found {
		rest, found = cutPrefix(line, "[KP LIBERATION] [STATS] ")
	}
	if !found {
		return readings
	}
	name, rest, _ := cutLast(rest, " - FPS: ")
	number, isHC := cutPrefix(name, "HC")
	_, more, numbered := leadingNumber(number)
	if string(name) != "Server" && (!isHC || !numbered || len(more) > 0) {
		return append(readings, reading{game: playerGame})
	}
	return addGame(readings, name, rest, after(rest, "Local units: "))
}

// zhcWords reads the first form of the mod Zulu Headless Client's line:
//
//	Server: 47.2 fps, 3 local groups, 9 local units|| HC1: 45 fps, 5 local groups, 19 local units
func zhcWords(line []byte, readings []reading) []reading {
	if !hasSuffix(line, " local units") {
		return readings
	}
	for part := range bytes.SplitSeq(line, []byte("|| ")) {
		name, rest, _ := cutLast(part, ": ")
		readings = addGame(readings, name, rest, after(rest, " local groups, "))
	}
	return readings
}

// zhcTable reads its second form, which has the name, fps, groups and units of each game:
//
//	[ZHC];Server;47.2;3;9;HC1;45;5;19;
func zhcTable(line []byte, readings []reading) []reading {
	rest, found := cutPrefix(line, "[ZHC];")
	for found {
		var cells [4][]byte
		for i := range cells {
			cells[i], rest, found = bytes.Cut(rest, []byte(";"))
		}
		if found {
			readings = addGame(readings, cells[0], cells[1], cells[3])
		}
	}
	return readings
}

// addGame adds the reading of the server or an HC, from texts that start with its fps and its units.
func addGame(readings []reading, name, fpsText, unitsText []byte) []reading {
	fps, hasFPS := rounded(fpsText)
	units, hasUnits := rounded(unitsText)
	if !hasFPS || !hasUnits || len(name) == 0 {
		return readings
	}
	r := reading{game: hcGame, name: name, fps: fps, units: units, ai: unknown, players: unknown}
	if bytes.EqualFold(name, []byte("Server")) || hasSuffix(name, "] Server") {
		r.game = serverGame
	}
	return append(readings, r)
}
