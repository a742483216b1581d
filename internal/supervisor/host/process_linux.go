package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"hcd/internal/supervisor"
)

// clockTick is the unit of times in /proc.
const clockTick = 10 * time.Millisecond

var niceness = map[string]int{"idle": 19, "below-normal": 5, "normal": 0, "above-normal": -5, "high": -10}

// Session says why games cannot be started from this process's session, if they cannot.
func Session() error { return nil }

// DropConsole lets a supervisor that the system has started run without a window.
func DropConsole() {}

// unchangedMapping matches a read-only mapping of a file in which no page differs from that file.
var unchangedMapping = regexp.MustCompile(`(?m)^([0-9a-f]+)-([0-9a-f]+) r-.p .* /.*\n(?:[A-Z]\w*: .*\n)*?Anonymous: +0 kB`)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readProc returns "" for a process that has gone. It makes a third of the system calls of os.ReadFile, which counts in a scan.
func readProc(pid int, name string) (text string) {
	file, err := unix.Open(procPath(pid, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(file)
	for buffer := make([]byte, 4096); ; {
		size, _ := unix.Read(file, buffer)
		if text += string(buffer[:max(0, size)]); size < len(buffer) {
			return text
		}
	}
}

// readList reads a file of /proc whose items end in a zero.
func readList(pid int, name string) []string {
	return strings.Split(strings.TrimRight(readProc(pid, name), "\x00"), "\x00")
}

func list(wanted func(program string) bool) (games []Game, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		arguments := readList(pid, "cmdline")
		game := Game{Name: supervisor.NameIn(arguments), arguments: arguments, programs: arguments[:1:1]}
		if game.Name == "" {
			continue
		}
		born, running := readStat(pid)
		if file, err := os.Readlink(procPath(pid, "exe")); err == nil {
			game.programs = append(game.programs, strings.TrimSuffix(file, " (deleted)"))
		}
		if len(arguments) > 1 && isScript(pid, arguments[1]) {
			game.programs = append(game.programs, arguments[1])
		}
		if running && slices.ContainsFunc(game.programs, wanted) {
			game.Process, game.Started = supervisor.Process{PID: pid, Born: born}, time.Now().Add(time.Duration(born)*clockTick-uptime())
			games = append(games, game)
		}
	}
	return games, err
}

// isScript reports whether a process's argument is a script, which follows its interpreter.
func isScript(pid int, path string) bool {
	if !filepath.IsAbs(path) {
		path = procPath(pid, "cwd/"+path)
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

func uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return time.Duration(now.Nano())
}

// readStat gives a start time in ticks since the boot, which no change of the clock can move.
func readStat(pid int) (born uint64, running bool) {
	stat := readProc(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	const state, startTime = 0, 19
	if len(fields) <= startTime {
		return 0, false
	}
	born, _ = strconv.ParseUint(fields[startTime], 10, 64)
	return born, fields[state] != "Z" && fields[state] != "X"
}

func alive(process supervisor.Process) bool {
	born, running := readStat(process.PID)
	return running && born == process.Born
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
	threads, _ := os.ReadDir(procPath(process.PID, "task"))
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

// startDetached starts a command in a session of its own, out of reach of the supervisor's terminal.
func startDetached(command func() *exec.Cmd) (*exec.Cmd, error) {
	cmd := command()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}

// describe returns the entry that would start a process again.
func describe(game Game) supervisor.HC {
	hc := supervisor.HC{Name: game.Name, Start: game.arguments, Env: readList(game.PID, "environ")}
	hc.Dir, _ = os.Readlink(procPath(game.PID, "cwd"))
	if file, _ := os.Readlink(procPath(game.PID, "exe")); strings.HasPrefix(filepath.Base(file), "wine") {
		hc.Start, hc.Program = append([]string{"wine"}, game.arguments...), game.arguments[0]
	}
	var own, its unix.CPUSet
	if unix.SchedGetaffinity(0, &own) == nil && unix.SchedGetaffinity(game.PID, &its) == nil && own != its {
		for cpu := range supervisor.MaxCPU + 1 {
			if its.IsSet(cpu) {
				hc.CPUs = append(hc.CPUs, cpu)
			}
		}
	}
	// The system call gives 20 less the niceness.
	if value, err := unix.Getpriority(unix.PRIO_PROCESS, game.PID); err == nil {
		for name, nice := range niceness {
			if nice != 0 && nice == 20-value {
				hc.Priority = name
			}
		}
	}
	return hc
}
