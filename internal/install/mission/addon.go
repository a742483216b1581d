package mission

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hcd/internal/game"
	"hcd/internal/game/pbo"
)

// addonPrefix is the path at which the game mounts the addon's files.
const addonPrefix = "hcd"

// An Addon is one run of install, uninstall or check of Arma 3's server addon, which serves every mission.
type Addon struct {
	// Files are those of the addon's PBO.
	Files fs.FS
	// Variables are the public variables that HCs send to the server.
	Variables   []string
	LibraryDirs []string
	Game        string // The game's folder.
	DryRun      bool
	Out         io.Writer
}

// Install writes the addon's folder, or brings it up to date.
func (a Addon) Install() error {
	changes, err := a.plan(true)
	if err != nil {
		return err
	}
	return a.carryOut(changes, "hcd's addon is already installed and up to date.",
		"Installed. Add -serverMod="+game.AddonFolder+" to the server's command line, and restart it.\n"+
			"If hcd looks after the server, that line is supervisor.server.start in hcd.yaml: run hcd setup after the change, then hcd restart --server.")
}

// Uninstall removes what Install wrote, and keeps any other file, such as hcd.ini.
func (a Addon) Uninstall() error {
	changes, err := a.plan(false)
	if err != nil {
		return err
	}
	return a.carryOut(changes, "hcd's addon is not installed; nothing to remove.", "Uninstalled. Take "+game.AddonFolder+" out of the server's -serverMod=.")
}

// Check fails unless Install would change nothing.
func (a Addon) Check() error {
	changes, err := a.plan(true)
	if err != nil {
		return err
	}
	for _, c := range changes {
		fmt.Fprintf(a.Out, "%s: %s\n", c.name, c.reason)
	}
	if len(changes) > 0 {
		return errors.New("hcd's addon is not installed, or not up to date; run hcd addon install")
	}
	fmt.Fprintln(a.Out, "hcd's addon is installed and up to date.")
	return nil
}

// plan returns the changes that make the addon present, or absent.
func (a Addon) plan(present bool) (changes []change, err error) {
	dir, err := a.gameFolder(present)
	if err != nil {
		return nil, err
	}
	for _, name := range append(game.Arma3.Extensions(), filepath.Join("addons", "hcd.pbo")) {
		c := change{root: dir, reason: "not this release's", hint: libraryHint}
		c.name, err = spelt(filepath.Join(dir, game.AddonFolder, name))
		if err == nil {
			c.before, err = readIfExists(c.name)
		}
		if err == nil && present {
			c.after, err = a.content(name)
		}
		if err != nil {
			return nil, err
		}
		if c.before == nil {
			c.reason = "missing"
		}
		if !bytes.Equal(c.before, c.after) || c.before != nil && !present {
			changes = append(changes, c)
		}
	}
	filters := Job{Release: Release{Variables: a.Variables}, Game: dir, engine: game.Arma3}
	editFilters := filters.restoreFilters
	if present {
		editFilters = filters.openFilters
	}
	p := &plan{inGame: changes}
	err = editFilters(p)
	return p.inGame, err
}

func (a Addon) gameFolder(needsGame bool) (string, error) {
	dir, info, err := locate(a.Game)
	if err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(dir)
	switch {
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file: give the folder that holds the server's program", dir)
	case !needsGame || holdsGame(entries, game.Arma3):
		return dir, nil
	case holdsGame(entries, game.Arma2OA):
		return "", fmt.Errorf("%s holds Arma 2 OA, where hcd goes into the mission: run hcd mission install", dir)
	}
	return "", fmt.Errorf("%s holds no Arma 3 server: give the folder of arma3server_x64", dir)
}

func (a Addon) content(name string) ([]byte, error) {
	if !hasExtension(name, ".pbo") {
		return releaseLibrary(a.LibraryDirs, name)
	}
	archive := pbo.New(addonPrefix)
	err := fs.WalkDir(a.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(a.Files, name)
		archive.Set(strings.ReplaceAll(name, "/", `\`), content)
		return err
	})
	return archive.Bytes(), err
}

func (a Addon) carryOut(changes []change, idle, done string) error {
	for _, c := range changes {
		if inUse(c.name) {
			return errInUse(c.name)
		}
	}
	switch {
	case len(changes) == 0:
		done = idle
	case a.DryRun:
		done = "Dry run: nothing was changed."
	default:
		if err := applyAll(changes, change.apply); err != nil {
			return err
		}
	}
	for _, c := range changes {
		fmt.Fprintln(a.Out, c)
	}
	fmt.Fprintln(a.Out, done)
	return nil
}
