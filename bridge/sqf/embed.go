// Package sqf holds the scripts that a mission loads to use hcd.
//
// The folder core suits any mission. Its watch.sqf loads the part that only
// watches, and its load.sqf all of it. The folder wasp adapts it to WASP Warfare,
// and the folder arma3 makes a server addon of it.
package sqf

import (
	"embed"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
)

// Version is what these scripts send as the roster's fact "scripts". Version 1 sent none.
const Version = 3

// Files holds every script, as the source tree has them.
//
//go:embed init.sqf any arma3 core wasp
var Files embed.FS

// Each of these is the tree for a mission's hcd folder. Its entry point is init.sqf.
var (
	// WASP places WASP Warfare's work, and runs the players' watchdog.
	WASP = tree("init.sqf", "init.sqf", "core/", "wasp/")
	// AnyMission only watches.
	AnyMission = tree("init.sqf", "any/init.sqf", "core/")
)

// Addon is the tree for Arma 3's hcd.pbo, whose prefix must be "hcd".
var Addon = tree("config.cpp", "arma3/config.cpp", "arma3/", "core/")

// PublicVariables are the names that the scripts send between machines, sorted.
// BattlEye's filter publicvariable.txt must let them through.
var PublicVariables = publicVariables()

// scripts maps each script's path to its text.
var scripts = readScripts()

func readScripts() map[string][]byte {
	texts := map[string][]byte{}
	err := fs.WalkDir(Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			texts[name], err = Files.ReadFile(name)
		}
		return err
	})
	if err != nil {
		panic(err) // The files are part of the program.
	}
	return texts
}

// tree returns the folders, with the entry point at the top under the name that the game looks for.
func tree(top, entryPoint string, folders ...string) fs.FS {
	files := fstest.MapFS{top: {Data: scripts[entryPoint]}}
	for name, text := range scripts {
		if name != entryPoint && slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder) }) {
			files[name] = &fstest.MapFile{Data: text}
		}
	}
	return files
}

func publicVariables() []string {
	sending := regexp.MustCompile(`publicVariable\w* "(\w+)"`)
	names := map[string]bool{}
	for _, text := range scripts {
		for _, match := range sending.FindAllSubmatch(text, -1) {
			names[string(match[1])] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
