package service

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hcd/internal/game"
)

// releaseFiles maps the place of this program, and of each extension that lies beside it, to its source.
// The places are where only an administrator can change them, and where they outlive a Downloads folder.
func releaseFiles() (program string, sources map[string]string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	program, libraries := programPlaces(self)
	sources = map[string]string{program: self}
	for _, name := range append(game.Arma2OA.Extensions(), game.Arma3.Extensions()...) {
		source := filepath.Join(filepath.Dir(self), name)
		if _, err := os.Stat(source); err == nil {
			sources[filepath.Join(libraries, name)] = source
		}
	}
	return program, sources, nil
}

// placeProgram copies this release to its place, and returns the program's path there.
func placeProgram() (string, error) {
	program, sources, err := releaseFiles()
	for place, source := range sources {
		err = errors.Join(err, copyFile(source, place))
	}
	return program, err
}

// PlacedProgram returns the path of the installed program if that is this very release, or else "".
func PlacedProgram() string {
	program, sources, _ := releaseFiles()
	for place, source := range sources {
		placed, _ := os.ReadFile(place)
		own, err := os.ReadFile(source)
		if err != nil || !bytes.Equal(placed, own) {
			return ""
		}
	}
	return program
}

// copyFile can replace a running program, which Windows lets be renamed but not written.
func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if old, _ := os.ReadFile(to); bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	// Chmod, since an administrator's umask may shut the service's user out.
	if err := errors.Join(os.WriteFile(to+".new", data, 0o755), os.Chmod(to+".new", 0o755)); err != nil {
		return err
	}
	aside := fmt.Sprint(to, ".old", os.Getpid())
	_ = os.Rename(to, aside)
	if err := os.Rename(to+".new", to); err != nil {
		_ = os.Rename(aside, to) // A virus scanner may hold the new file, and the service must still have a program.
		return err
	}
	replaced, _ := filepath.Glob(to + ".old*")
	for _, path := range replaced {
		_ = os.Remove(path) // one that still runs goes next time
	}
	return nil
}
