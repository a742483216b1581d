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
	p, err := a.plan(true)
	if err != nil {
		return err
	}
	return a.carryOut(p, "hcd's addon is already installed and up to date.",
		"Installed. Add -serverMod="+game.AddonFolder+" to the server's command line, or ;"+game.AddonFolder+" to the -serverMod= that it has, and restart it.\n"+
			"If hcd looks after the server, that line is supervisor.server.start in hcd.yaml: run hcd setup after the change, then hcd restart --server.")
}

// Uninstall removes what Install wrote, and keeps any other file, such as hcd.ini.
func (a Addon) Uninstall() error {
	p, err := a.plan(false)
	if err != nil {
		return err
	}
	return a.carryOut(p, "hcd's addon is not installed; nothing to remove.", "Uninstalled. Take "+game.AddonFolder+" out of the server's -serverMod=.")
}

// Check fails unless Install would change nothing.
func (a Addon) Check() error {
	p, err := a.plan(true)
	if err != nil {
		return err
	}
	p.printReasons(a.Out)
	if len(p.inGame) > 0 {
		return errors.New("hcd's addon is not installed, or not up to date; run hcd addon install")
	}
	fmt.Fprintln(a.Out, "hcd's addon is installed and up to date.")
	return nil
}

// plan returns the changes that make the addon present, or absent.
func (a Addon) plan(present bool) (*plan, error) {
	dir, err := a.gameFolder(present)
	if err != nil {
		return nil, err
	}
	p := &plan{}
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
			p.inGame = append(p.inGame, c)
		}
	}
	filters := battlEye{game: game.Arma3, gameFolder: dir, variables: a.Variables}
	if present {
		return p, filters.open(p)
	}
	return p, filters.restore(p)
}

func (a Addon) gameFolder(needsGame bool) (string, error) {
	dir, err := locateFolder(a.Game)
	if err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(dir)
	switch {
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

func (a Addon) carryOut(p *plan, idle, done string) error {
	for _, c := range p.inGame {
		if inUse(c.name) {
			return errInUse(c.name)
		}
	}
	return p.carryOut(a.Out, a.DryRun, idle, done)
}
