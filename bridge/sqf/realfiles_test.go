package sqf_test

import (
	"flag"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hcd/bridge/sqf"
	installer "hcd/internal/install/mission"
)

var (
	missionFolder = flag.String("mission", "", "WASP Warfare's mission folder, or the checkout that holds it, for TestRealMission")
	missionSeed   = flag.Uint64("mission-seed", 1, "the seed of the mission's random numbers, for TestRealMission")
)

// The mission's build tool writes version.sqf, so a checkout has none. These are the settings for Chernarus.
const versionFile = `
#define COMBINEDOPS 1
#define IS_CHERNARUS_MAP_DEPENDENT
#define STARTING_DISTANCE 7500
#define WF_MAXPLAYERS 55
#define WF_MISSIONNAME "Test"
#define WF_RESPAWNDELAY 2
`

// realMission returns the files of the mission that -mission names, as they are after hcd mission install.
// It installs into a copy. The mission is not open source, so without the flag the test skips, even in CI.
func realMission(t *testing.T) fstest.MapFS {
	if *missionFolder == "" {
		t.Skip("give -mission DIR to play WASP Warfare's own files")
	}
	installed := t.TempDir()
	if err := os.CopyFS(installed, readScripts(t, findMission(t, *missionFolder))); err != nil {
		t.Fatal(err)
	}
	job := installer.Job{Release: installer.Release{WASP: sqf.WASP}, Mission: installed, Force: true, Out: io.Discard}
	if err := job.Install(); err != nil {
		t.Fatal(err)
	}
	files := readScripts(t, installed)
	if files["version.sqf"] == nil {
		files["version.sqf"] = &fstest.MapFile{Data: []byte(versionFile)}
	}
	// This is the game's own script, which sets out the props of a building site.
	files["ca/modules/dyno/data/scripts/objectmapper.sqf"] = &fstest.MapFile{Data: []byte("[]")}
	return files
}

// findMission takes the mission's folder, or one that holds it alone or in Missions.
func findMission(t *testing.T, named string) string {
	// go test runs in the package's folder, but the user typed the path in the module's.
	if _, err := os.Stat(named); err != nil && !filepath.IsAbs(named) {
		named = filepath.Join("..", "..", named)
	}
	if _, err := os.Stat(named); err != nil {
		t.Fatalf("-mission: %v", err)
	}
	for _, pattern := range []string{"mission.sqm", "*/mission.sqm", "Missions/*/mission.sqm"} {
		// The folder is kept out of the pattern, since its name has brackets.
		found, _ := fs.Glob(os.DirFS(named), pattern)
		if len(found) > 1 {
			t.Fatalf("-mission: %s holds %d missions; name the folder of one", named, len(found))
		}
		if len(found) == 1 {
			return filepath.Join(named, path.Dir(found[0]))
		}
	}
	t.Fatalf("-mission: %s has no mission.sqm; name the mission's unpacked folder, or the checkout that holds it", named)
	return ""
}

// readScripts reads a mission's scripts and configs, with paths in lower case as in a packed one.
func readScripts(t *testing.T, folder string) fstest.MapFS {
	files := fstest.MapFS{}
	tree := os.DirFS(folder)
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		lower := strings.ToLower(name)
		if err != nil || !slices.Contains([]string{".sqf", ".sqm", ".ext", ".hpp"}, path.Ext(lower)) {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files[lower] = &fstest.MapFile{Data: data}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
