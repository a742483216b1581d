package mission

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// open reads the mission that the operator named, or says what to give instead.
func open(typed string) (store, tree, error) {
	path, info, err := locate(typed)
	var s store
	switch {
	case err != nil:
		return nil, nil, err
	case info.IsDir() && !holds(path, editorFile) && !holds(path, waspInit):
		return nil, nil, fmt.Errorf("%s is no mission, since it has no %s: %s", path, editorFile, adviceFor(path))
	case info.IsDir() && isPartOfWASP(path):
		return nil, nil, fmt.Errorf("%s has no %s: %s", path, waspInit, adviceForPartial)
	case info.IsDir():
		s = folder(path)
	case !hasExtension(path, ".pbo"):
		return nil, nil, fmt.Errorf("%s is a file, but no .pbo: %s", path, adviceForOthers)
	case info.Size() > maxPBO:
		return nil, nil, fmt.Errorf("%s is larger than %d MiB: run this on the mission's folder, then pack it again", path, maxPBO>>20)
	default:
		s = &packed{path: path}
	}
	files, err := s.read()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if !files.has(editorFile) && !files.has(waspInit) {
		return nil, nil, fmt.Errorf("%s is no mission, since it has no %s: give a .pbo from the server's MPMissions folder", path, editorFile)
	}
	return s, files, nil
}

// locate finds a path that the operator typed.
func locate(typed string) (string, fs.FileInfo, error) {
	// Windows turns "C:\My Mission\", as tab completion writes it, into C:\My Mission".
	typed = strings.TrimSuffix(typed, `"`)
	if typed == "" {
		return "", nil, errors.New("the name is empty; write . for the current folder")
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

func holds(dir, name string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
}

const (
	adviceForOthers  = "give the mission's .pbo, or its folder, which holds " + editorFile
	adviceForPartial = "it holds only a part of WASP Warfare, and cannot run by itself. " +
		"Install into the full mission, such as the Chernarus folder, and then make this terrain's mission from that"
)

// adviceFor guesses what the operator meant by a folder that is no mission.
func adviceFor(dir string) string {
	// No deeper than a repository's Missions/NAME: the folder may be a whole drive.
	var missions []string
	for _, pattern := range []string{"*", "*/*", "*/*/*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			path := filepath.Join(dir, name)
			switch base := filepath.Base(key(name)); {
			case base == editorFile || base == key(waspInit):
				missions = append(missions, filepath.Dir(path))
			case hasExtension(name, ".pbo") && strings.EqualFold(filepath.Base(filepath.Dir(path)), "MPMissions"):
				missions = append(missions, path)
			}
		}
	}
	switch {
	case len(missions) > 0:
		return "give one mission:\n  " + strings.Join(slices.Compact(missions), "\n  ")
	case isPartOfWASP(dir):
		return adviceForPartial
	}
	return adviceForOthers
}

// isPartOfWASP recognises a terrain folder that holds only the files in which it differs from the full mission.
func isPartOfWASP(dir string) bool {
	if holds(dir, waspInit) || holds(dir, usualInit) || holds(dir, "init.sqs") {
		return false
	}
	folders := 0
	for _, name := range []string{"Client", "Common", "Server", "Headless", "WASP"} {
		if holds(dir, name) {
			folders++
		}
	}
	return strings.Contains(key(filepath.Base(dir)), "warfare") && folders > 0 || folders > 3
}
