package mission

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hcd/internal/game"
)

var libraryName = game.Arma2OA.Extensions()[0]

// stopAdvice names maintenance, since the supervisor would start a stopped game again at once.
const stopAdvice = "stop the games first; if hcd looks after them, run `hcd maintenance 20m` before that"

const libraryHint = " (if a running game or HC holds it open, " + stopAdvice + ")"

// LibraryDirs returns where releases put the DLL: beside the program, or the Debian package's folder.
func LibraryDirs() []string {
	var dirs []string
	if program, err := os.Executable(); err == nil {
		if target, err := filepath.EvalSymlinks(program); err == nil {
			program = target
		}
		dirs = append(dirs, filepath.Dir(program))
	}
	if runtime.GOOS != "windows" {
		dirs = append(dirs, "/usr/lib/hcd")
	}
	return dirs
}

// locateFolder finds the game's folder that the operator typed.
func locateFolder(typed string) (string, error) {
	dir, info, err := locate(typed)
	if err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is a file: give the folder that holds the game's .exe", dir)
	}
	return dir, err
}

// gameLibrary returns a change that removes the DLL from the game's folder.
func (j Job) gameLibrary() (change, error) {
	dir, err := locateFolder(j.Game)
	if err != nil {
		return change{}, fmt.Errorf("--game: %w", err)
	}
	path, err := spelt(filepath.Join(dir, libraryName))
	if err != nil {
		return change{}, err
	}
	old, err := readIfExists(path)
	if old == nil {
		return change{name: path, reason: "missing"}, err
	}
	return change{name: path, before: old, reason: "not this release's", hint: libraryHint}, err
}

func (j Job) addLibrary(p *plan) error {
	if j.Game == "" {
		return nil
	}
	c, err := j.gameLibrary()
	if err != nil {
		return err
	}
	c.after, err = releaseLibrary(j.LibraryDirs, libraryName)
	if err != nil {
		return fmt.Errorf("--game: %w", err)
	}
	if !bytes.Equal(c.before, c.after) {
		p.inGame = append(p.inGame, c)
	}
	entries, err := os.ReadDir(filepath.Dir(c.name))
	if !holdsGame(entries, game.Arma2OA) {
		p.notef("%s has no arma2oa*.exe; the game loads %s only from its own folder", filepath.Dir(c.name), libraryName)
	}
	return err
}

func holdsGame(entries []fs.DirEntry, wanted game.Game) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		g, _ := game.OfProgram(entry.Name())
		return g == wanted && !entry.IsDir()
	})
}

func releaseLibrary(dirs []string, name string) ([]byte, error) {
	for _, dir := range dirs {
		if content, err := readIfExists(filepath.Join(dir, name)); content != nil {
			return content, err
		}
	}
	return nil, fmt.Errorf("there is no %s in %s; unpack the whole release, or build it there with scripts/build-extension.sh",
		name, strings.Join(dirs, " or "))
}

func (j Job) removeLibrary(p *plan) error {
	if j.Game == "" {
		return nil
	}
	c, err := j.gameLibrary()
	if err != nil || c.before == nil {
		return err
	}
	if slices.ContainsFunc(j.LibraryDirs, func(dir string) bool { return sameFolder(dir, filepath.Dir(c.name)) }) {
		p.notef("%s is kept, since it is the release's own copy", c.name)
		return nil
	}
	p.inGame = append(p.inGame, c)
	return nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
