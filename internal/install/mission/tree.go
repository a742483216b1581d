package mission

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	scriptFolder = "hcd"
	editorFile   = "mission.sqm"
	// The game runs each of these at a mission's start, if it is there.
	usualInit = "init.sqf"
	waspInit  = "initJIPCompatible.sqf"
)

// A tree holds the files of a mission that matter here, by key, wherever they are stored.
type tree map[string]file

type file struct {
	name    string // From the mission's top, with slashes.
	content []byte // Never nil.
}

// key makes names equal that the game takes for one.
func key(name string) string { return strings.ToLower(name) }

func isScriptOfHcd(name string) bool { return strings.HasPrefix(key(name), scriptFolder+"/") }

func isInit(name string) bool { return key(name) == usualInit || key(name) == key(waspInit) }

// add reads the file, if it matters.
func (t tree) add(name string, read func() ([]byte, error)) error {
	if key(name) == scriptFolder {
		return fmt.Errorf("%s is a file or a link, and hcd needs that name for its folder: move it away", name)
	}
	if !isScriptOfHcd(name) && path.Ext(key(name)) != ".sqf" && key(name) != editorFile {
		return nil
	}
	if twin, exists := t[key(name)]; exists && (isInit(name) || isScriptOfHcd(name)) {
		return fmt.Errorf("it has both %s and %s, which the game takes for one: remove one", twin.name, name)
	}
	content, err := read()
	t[key(name)] = file{name: name, content: notNil(content)}
	return err
}

// addFolder adds the files of root, as if they were in the named folder.
func (t tree) addFolder(root fs.FS, folder string) error {
	return fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return t.add(path.Join(folder, name), func() ([]byte, error) { return fs.ReadFile(root, name) })
	})
}

func (t tree) has(name string) bool { return t[key(name)].content != nil }

func (t tree) keys() []string { return slices.Sorted(maps.Keys(t)) }

// using returns the first of the mission's own scripts that holds each word. Unused words are left out.
func (t tree) using(words ...string) map[string]string {
	users := map[string]string{}
	for _, name := range t.keys() {
		if isScriptOfHcd(name) {
			continue
		}
		text := bytes.ToLower(decode(t[name].content).ascii)
		for _, word := range words {
			if users[word] == "" && bytes.Contains(text, []byte(strings.ToLower(word))) {
				users[word] = t[name].name
			}
		}
	}
	return users
}

// arma3Sign matches an addon that only Arma 3 has, or the format of its 3D editor.
var arma3Sign = regexp.MustCompile(`(?i)\ba3_(characters|map|modules)_|\Aversion\s*=\s*[5-9]\d\s*;`)

func (t tree) isForArma3() bool { return arma3Sign.Match(decode(t[editorFile].content).ascii) }

// waspHooks are the names in WASP Warfare that the adapter attaches to.
var waspHooks = []string{
	"WFBE_CO_FNC_PickLeastLoadedHC", "WFBE_CO_FNC_SendToClient", "WFBE_CO_FNC_DelegateAITownHeadless",
	"WFBE_HEADLESSCLIENTS_ID", "Player_AI_Watchdog_Running", "WFBE_CL_FNC_AddPlayerAIActions",
}

// coreLoader is what a mission with an adapter of its own runs.
const coreLoader = scriptFolder + `\core\load.sqf`

// A kind says how hcd fits into a mission.
type kind struct {
	wasp         bool
	missingHooks []string
	// initFile gets the line that starts hcd. It may not exist yet.
	initFile string
	// ownAdapter is the mission's script that loads hcd's core, if one does. Then hcd adds no line.
	ownAdapter string
}

func (t tree) kind() kind {
	users := t.using(append([]string{coreLoader}, waspHooks...)...)
	missing := slices.DeleteFunc(slices.Clone(waspHooks), func(hook string) bool { return users[hook] != "" })
	_, detectsHCs := decode(t[key(waspInit)].content).detection()
	switch {
	case detectsHCs && len(missing) < len(waspHooks):
		return kind{wasp: true, missingHooks: missing, initFile: waspInit}
	case t.has(waspInit) && !t.has(usualInit):
		return kind{initFile: waspInit, ownAdapter: users[coreLoader]}
	}
	return kind{initFile: usualInit, ownAdapter: users[coreLoader]}
}
