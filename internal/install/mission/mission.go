// Package mission puts hcd's scripts into an Arma 2 OA mission, a folder or a PBO, and takes them out again.
// For Arma 3 it writes a server addon instead, which serves every mission.
//
// Each command first works out every change without touching anything. A dry run and a check
// print that plan; install and uninstall apply it, all or nothing.
package mission

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"hcd/internal/game"
)

// A Release is what a release of hcd has to install.
type Release struct {
	// WASP and AnyMission are the scripts for WASP Warfare, and for every other mission.
	WASP, AnyMission fs.FS
	// Variables are the public variables that the scripts send.
	Variables []string
	// LibraryDirs are the places where the DLL may be.
	LibraryDirs []string
}

// A Job is one run of install, uninstall or check.
type Job struct {
	Release
	Mission  string // The mission's folder or .pbo.
	Game     string // The game's folder, or "" to leave the DLL alone.
	BattlEye string // BattlEye's folder, or "" to look for it in Game.
	DryRun   bool
	Force    bool // Replace or remove scripts that someone edited.
	Out      io.Writer
}

// Install adds the scripts and the line that starts them, or brings them up to date.
func (j Job) Install() error {
	p, err := j.planInstall()
	if err != nil {
		return err
	}
	if len(p.edited) > 0 && !j.Force {
		return fmt.Errorf("%s: not as hcd installed it, so nothing was changed; save what you want to keep, then run again with --force",
			strings.Join(p.edited, ", "))
	}
	if j.Game == "" && len(p.inMission) > 0 {
		p.notef("the games also need this release's %s beside their .exe; --game GAMEDIR sees to that", libraryName)
	}
	return p.carryOut(j.Out, j.DryRun, "hcd is already installed and up to date.", "Installed. "+p.store.nextStep())
}

// Uninstall removes what Install added, and keeps whatever was edited or added since.
func (j Job) Uninstall() error {
	p, err := j.planUninstall()
	if err != nil {
		return err
	}
	return p.carryOut(j.Out, j.DryRun, "hcd is not installed; nothing to remove.", "Uninstalled. "+p.store.nextStep())
}

// Check fails unless Install would change nothing.
func (j Job) Check() error {
	p, err := j.planInstall()
	if err != nil {
		return err
	}
	p.printReasons(j.Out)
	switch {
	case len(p.edited) > 0:
		return errors.New("hcd's scripts were edited; to replace them, run hcd mission install --force")
	case len(p.changes()) > 0:
		return errors.New("hcd is not installed, or not up to date; run hcd mission install")
	}
	fmt.Fprintln(j.Out, "hcd is installed and up to date.")
	return nil
}

func (j Job) planInstall() (*plan, error) {
	p, err := j.newPlan()
	if err != nil {
		return nil, err
	}
	if p.files.isForArma3() {
		return nil, fmt.Errorf("%s is a mission for Arma 3, where hcd is a server addon: run hcd addon install GAMEDIR", j.Mission)
	}
	if err := j.addLibrary(p); err != nil {
		return nil, err
	}
	if err := j.battlEye().open(p); err != nil {
		return nil, err
	}
	// The line is last, so that even a power cut leaves no call to scripts that are not there.
	p.addScripts()
	return p, p.addLine()
}

func (j Job) planUninstall() (*plan, error) {
	p, err := j.newPlan()
	if err != nil {
		return nil, err
	}
	if err := j.removeLibrary(p); err != nil {
		return nil, err
	}
	if err := j.battlEye().restore(p); err != nil {
		return nil, err
	}
	if err := p.removeLine(); err != nil {
		return nil, err
	}
	p.removeScripts(j.Force)
	return p, nil
}

func (j Job) newPlan() (*plan, error) {
	store, files, err := open(j.Mission)
	if err != nil {
		return nil, err
	}
	p := &plan{store: store, files: files, kind: files.kind()}
	scripts := j.AnyMission
	if p.kind.wasp {
		scripts = j.WASP
	}
	p.release, err = readScripts(scripts)
	return p, err
}

func (j Job) battlEye() battlEye {
	return battlEye{folder: j.BattlEye, game: game.Arma2OA, gameFolder: j.Game, variables: j.Variables}
}
