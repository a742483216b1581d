//go:build !linux && !windows

package host

import (
	"errors"
	"os/exec"

	"hcd/internal/supervisor"
)

var errSystem = errors.New("the supervisor runs on Windows and Linux only")

// Session says why games cannot be started from this process's session.
func Session() error { return errSystem }

// DropConsole has nothing to do on this system.
func DropConsole() {}

func list(func(string) bool) ([]Game, error)            { return nil, errSystem }
func alive(supervisor.Process) bool                     { return false }
func end(supervisor.Process) error                      { return errSystem }
func tune(supervisor.Process, []int, string) error      { return errSystem }
func startDetached(func() *exec.Cmd) (*exec.Cmd, error) { return nil, errSystem }
func describe(game Game) supervisor.HC                  { return supervisor.HC{Name: game.Name} }
