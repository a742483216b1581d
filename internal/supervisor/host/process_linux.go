package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"hcd/internal/supervisor"
)

const errPortInUse = unix.EADDRINUSE

var niceness = map[string]int{"idle": 19, "below-normal": 5, "normal": 0, "above-normal": -5, "high": -10}

// Session says why games cannot be started from this process's session, if they cannot.
func Session() error { return nil }

// DropConsole lets a supervisor that the system has started run without a window.
func DropConsole() {}

func windowTitles(supervisor.Process) []string { return nil }

// identify goes by the start time in ticks since the boot. gopsutil's start time moves when the
// clock is set, which would make a running game look like a new one.
func identify(pid int) (identity supervisor.Process, started time.Time, running bool) {
	const tick = 10 * time.Millisecond
	const stateField, startField = 0, 19
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startField || fields[stateField] == "Z" || fields[stateField] == "X" {
		return identity, started, false
	}
	born, _ := strconv.ParseUint(fields[startField], 10, 64)
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime)
	age := time.Duration(uptime.Nano()) - time.Duration(born)*tick
	return supervisor.Process{PID: pid, Born: born}, time.Now().Add(-age), true
}

func commandLineOf(p *gopsutil.Process) []string {
	arguments, _ := p.CmdlineSlice()
	return arguments
}

func programsOf(p Process) []string {
	programs := []string{p.arguments[0]}
	if file, err := p.system().Exe(); err == nil {
		programs = append(programs, strings.TrimSuffix(file, " (deleted)"))
	}
	if len(p.arguments) > 1 && isScript(p.PID, p.arguments[1]) {
		programs = append(programs, p.arguments[1])
	}
	return programs
}

// isScript reports whether a process's argument is a script, which follows its interpreter.
func isScript(pid int, path string) bool {
	if !filepath.IsAbs(path) {
		path = fmt.Sprintf("/proc/%d/cwd/%s", pid, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [2]byte
	_, _ = file.Read(head[:])
	return string(head[:]) == "#!"
}

func end(process supervisor.Process) error {
	// The handle stays with this process, even if its id is reused after the check.
	handle, err := os.FindProcess(process.PID)
	if err != nil {
		return err
	}
	defer func() { _ = handle.Release() }()
	if !alive(process) {
		return nil
	}
	if err := handle.Kill(); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

// tune sets each thread, since Linux has neither setting for a whole process.
func tune(process supervisor.Process, cpus []int, priority string) (fault error) {
	if !alive(process) {
		return nil
	}
	var set unix.CPUSet
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	note := func(what string, err error) {
		if err != nil && !errors.Is(err, unix.ESRCH) {
			fault = cmp.Or(fault, fmt.Errorf("its %s cannot be set: %w", what, err))
		}
	}
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", process.PID))
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if len(cpus) > 0 {
			note("cpus", unix.SchedSetaffinity(id, &set))
		}
		if priority != "" {
			note("priority", unix.Setpriority(unix.PRIO_PROCESS, id, niceness[priority]))
		}
	}
	return fault
}

// tuningOf returns a process's cores and priority, where they are not the usual ones.
func tuningOf(process supervisor.Process) (cpus []int, priority string) {
	var own, its unix.CPUSet
	if unix.SchedGetaffinity(0, &own) == nil && unix.SchedGetaffinity(process.PID, &its) == nil && own != its {
		for cpu := range supervisor.MaxCPU + 1 {
			if its.IsSet(cpu) {
				cpus = append(cpus, cpu)
			}
		}
	}
	// The system call gives 20 less the niceness.
	value, err := unix.Getpriority(unix.PRIO_PROCESS, process.PID)
	for name, nice := range niceness {
		if err == nil && nice != 0 && nice == 20-value {
			priority = name
		}
	}
	return cpus, priority
}

// startDetached starts a command in a session of its own, out of reach of the supervisor's terminal.
func startDetached(command func() *exec.Cmd) (*exec.Cmd, error) {
	cmd := command()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}
