//go:build !linux && !windows

package host

import (
	"errors"
	"os/exec"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"

	"hcd/internal/supervisor"
)

var errPortInUse = errors.ErrUnsupported

var errSystem = errors.New("the supervisor runs on Windows and Linux only")

// Session says why games cannot be started from this process's session.
func Session() error { return errSystem }

// DropConsole has nothing to do on this system.
func DropConsole() {}

func identify(int) (supervisor.Process, time.Time, bool) {
	return supervisor.Process{}, time.Time{}, false
}
func commandLineOf(*gopsutil.Process) []string          { return nil }
func programsOf(Process) []string                       { return nil }
func windowTitles(supervisor.Process) []string          { return nil }
func end(supervisor.Process) error                      { return errSystem }
func tune(supervisor.Process, []int, string) error      { return errSystem }
func tuningOf(supervisor.Process) ([]int, string)       { return nil, "" }
func startDetached(func() *exec.Cmd) (*exec.Cmd, error) { return nil, errSystem }
