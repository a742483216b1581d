// Package mission puts hcd's scripts into a mission's source folder, and takes them out again.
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
)

// A Job is one run of install, uninstall or check.
type Job struct {
	Dir     string // The mission's source folder.
	Game    string // The game's folder, or "" to leave the extension alone.
	DryRun  bool
	Force   bool // Replace or remove scripts that someone edited.
	Scripts fs.FS
	// LibraryDirs are the places where the release's DLL may be.
	LibraryDirs []string
	Out         io.Writer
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
	return j.carryOut(p, "hcd is already installed and up to date.", "Installed. Pack the mission as usual, and restart it.")
}

// Uninstall removes what Install added, and keeps whatever was edited or added since.
func (j Job) Uninstall() error {
	p, err := j.planUninstall()
	if err != nil {
		return err
	}
	return j.carryOut(p, "hcd is not installed; nothing to remove.", "Uninstalled. Pack the mission as usual, and restart it.")
}

// Check fails unless Install would change nothing.
func (j Job) Check() error {
	p, err := j.planInstall()
	if err != nil {
		return err
	}
	for _, c := range p.changes {
		fmt.Fprintf(j.Out, "%s: %s\n", c.name, c.reason)
	}
	p.printNotes(j.Out)
	switch {
	case len(p.edited) > 0:
		return errors.New("hcd's scripts were edited; to replace them, run hcd mission install --force")
	case len(p.changes) > 0:
		return errors.New("hcd is not installed, or not up to date; run hcd mission install")
	}
	fmt.Fprintln(j.Out, "hcd is installed and up to date.")
	return nil
}

func (j Job) planInstall() (*plan, error) {
	m, err := open(j.Dir)
	if err != nil {
		return nil, err
	}
	p := &plan{}
	// The DLL is first as the likeliest to fail. The line is last, so that even a power cut
	// leaves no call to scripts that are not there.
	if err := j.addLibrary(p); err != nil {
		return nil, err
	}
	if err := m.addScripts(p, j.Scripts); err != nil {
		return nil, err
	}
	if err := m.addLine(p); err != nil {
		return nil, err
	}
	return p, m.noteMissingHooks(p)
}

func (j Job) planUninstall() (*plan, error) {
	m, err := open(j.Dir)
	if err != nil {
		return nil, err
	}
	p := &plan{}
	if err := j.removeLibrary(p); err != nil {
		return nil, err
	}
	if err := m.removeLine(p); err != nil {
		return nil, err
	}
	return p, m.removeScripts(p, j.Scripts, j.Force)
}

func (j Job) carryOut(p *plan, idle, done string) error {
	switch {
	case len(p.changes) == 0:
		done = idle
	case j.DryRun:
		done = "Dry run: nothing was changed."
	default:
		if err := p.apply(change.apply); err != nil {
			return err
		}
	}
	for _, c := range p.changes {
		fmt.Fprintln(j.Out, c)
	}
	p.printNotes(j.Out)
	fmt.Fprintln(j.Out, done)
	return nil
}
