package mission

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	initName = "initJIPCompatible.sqf"

	adviceForPacked  = "run this on the mission's source folder (unpack the .pbo if you have no other), then pack it again"
	adviceForOthers  = "this command knows only WASP Warfare; docs/mission.md shows how another mission uses hcd's scripts"
	adviceForPartial = "it holds only a part of WASP Warfare, and cannot run by itself. " +
		"Install into the full mission, such as the Chernarus folder, and then make this terrain's mission from that"
)

// hooks are the mission's names that the scripts attach to.
var hooks = []string{
	"WFBE_CO_FNC_PickLeastLoadedHC", "WFBE_CO_FNC_SendToClient", "WFBE_CO_FNC_DelegateAITownHeadless",
	"WFBE_HEADLESSCLIENTS_ID", "Player_AI_Watchdog_Running", "WFBE_CL_FNC_AddPlayerAIActions",
}

// A source is a mission's source folder. Its paths are spelt as on disk.
type source struct {
	dir, initFile, scriptDir string
}

func open(dir string) (source, error) {
	dir, info, err := locate(dir)
	switch {
	case err != nil:
		return source{}, err
	case !info.IsDir() && hasExtension(dir, ".pbo"):
		return source{}, fmt.Errorf("%s is a packed mission: %s", dir, adviceForPacked)
	case !info.IsDir():
		return source{}, fmt.Errorf("%s is a file: give the mission's source folder, which holds %s", dir, initName)
	}
	s := source{dir: dir}
	if s.initFile, err = spelt(filepath.Join(dir, initName)); err != nil {
		return source{}, err
	}
	if _, err := os.Stat(s.initFile); errors.Is(err, fs.ErrNotExist) {
		return source{}, fmt.Errorf("%s has no %s: %s", dir, initName, adviceFor(dir))
	}
	s.scriptDir, err = spelt(filepath.Join(dir, scriptFolder))
	return s, err
}

// locate finds a path that the operator typed.
func locate(typed string) (string, fs.FileInfo, error) {
	// Windows turns "C:\My Mission\", as tab completion writes it, into C:\My Mission".
	typed = strings.TrimSuffix(typed, `"`)
	if typed == "" {
		return "", nil, errors.New("the folder's name is empty; write . for the current folder")
	}
	path, err := spelt(filepath.Clean(typed))
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist", typed)
	}
	return path, info, err
}

// spelt returns path in the letter case that it has on disk, as far as it exists. The game
// ignores case and its tools change it, but Linux does neither.
func spelt(path string) (string, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return path, nil
	}
	dir, err := spelt(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	name := filepath.Base(path)
	entries, _ := os.ReadDir(dir) // Whoever uses the path meets the same error.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.EqualFold(e.Name(), name) })
	if len(entries) > 1 {
		return "", fmt.Errorf("%s has both %s and %s, which the game takes for one: remove one", dir, entries[0].Name(), entries[1].Name())
	}
	if len(entries) == 1 {
		name = entries[0].Name()
	}
	return filepath.Join(dir, name), nil
}

func hasExtension(name, extension string) bool {
	return strings.EqualFold(filepath.Ext(name), extension)
}

// adviceFor guesses what the operator meant by a folder that is no known mission.
func adviceFor(dir string) string {
	// No deeper than a repository's Missions/NAME: the folder may be a whole drive.
	var missions []string
	packed := false
	for _, pattern := range []string{"*", "*/*", "*/*/*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			packed = packed || hasExtension(name, ".pbo")
			if strings.EqualFold(filepath.Base(name), initName) {
				missions = append(missions, filepath.Join(dir, filepath.Dir(name)))
			}
		}
	}
	switch {
	case len(missions) > 0:
		return "give one mission's own folder:\n  " + strings.Join(missions, "\n  ")
	case isPartOfWASP(dir):
		return adviceForPartial
	case packed:
		return "it holds packed files; " + adviceForPacked
	}
	return adviceForOthers
}

// isPartOfWASP recognises a terrain folder that holds only the files in which it differs from the full mission.
func isPartOfWASP(dir string) bool {
	folders := 0
	for _, name := range []string{"Client", "Common", "Server", "Headless", "WASP"} {
		path, _ := spelt(filepath.Join(dir, name))
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			folders++
		}
	}
	return strings.Contains(strings.ToLower(filepath.Base(dir)), "warfare") && folders > 0 || folders > 3
}

// noteMissingHooks warns of a mission that has moved on from the scripts. That is no reason to
// refuse, since the scripts leave alone what they do not find.
func (s source) noteMissingHooks(p *plan) error {
	missing := slices.Clone(hooks)
	files := os.DirFS(s.dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case len(missing) == 0:
			return fs.SkipAll
		case err != nil:
			return err
		case entry.IsDir() && strings.EqualFold(name, scriptFolder):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !hasExtension(name, ".sqf"):
			return nil
		}
		content, err := fs.ReadFile(files, name)
		text := bytes.ToLower(decode(content).text)
		missing = slices.DeleteFunc(missing, func(hook string) bool { return bytes.Contains(text, []byte(strings.ToLower(hook))) })
		return err
	})
	if err != nil {
		return fmt.Errorf("reading %s: %w", s.dir, err)
	}
	if len(missing) > 0 {
		p.notef("this mission has no %s; hcd cannot take over the work that passes there", strings.Join(missing, ", "))
	}
	return nil
}
