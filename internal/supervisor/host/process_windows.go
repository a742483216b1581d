package host

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
	"unsafe"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"

	"hcd/internal/supervisor"
)

var (
	kernel32               = windows.NewLazySystemDLL("kernel32.dll")
	setProcessAffinityMask = kernel32.NewProc("SetProcessAffinityMask")
	getProcessAffinityMask = kernel32.NewProc("GetProcessAffinityMask")
	freeConsole            = kernel32.NewProc("FreeConsole")
)

var classes = map[string]uint32{
	"idle": windows.IDLE_PRIORITY_CLASS, "below-normal": windows.BELOW_NORMAL_PRIORITY_CLASS, "normal": windows.NORMAL_PRIORITY_CLASS,
	"above-normal": windows.ABOVE_NORMAL_PRIORITY_CLASS, "high": windows.HIGH_PRIORITY_CLASS,
}

// Session says why games cannot be started from this process's session, if they cannot.
func Session() error {
	var session uint32
	if windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session) == nil && session == 0 {
		return errors.New("this is session 0, as under SSH or a service, where a game has no desktop and no Steam")
	}
	return nil
}

// DropConsole lets a supervisor that the system has started run without a window, which someone would close.
func DropConsole() { _, _, _ = freeConsole.Call() }

func list(wanted func(program string) bool) (games []Game, err error) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if program := windows.UTF16ToString(entry.ExeFile[:]); wanted(program) {
			if game := inspect(int(entry.ProcessID), program); game.Name != "" {
				games = append(games, game)
			}
		}
	}
	if errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		err = nil
	}
	return games, err
}

func inspect(pid int, program string) (game Game) {
	// The open handle keeps the id from being reused meanwhile.
	handle, born, err := open(pid, 0)
	if err != nil {
		return game
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	arguments, _ := (&gopsutil.Process{Pid: int32(pid)}).CmdlineSlice()
	return Game{
		Process: supervisor.Process{PID: pid, Born: born}, Started: time.Unix(0, int64(born)),
		Name: supervisor.NameIn(arguments), arguments: arguments, programs: []string{program},
	}
}

var errEnded = errors.New("the process has ended")

func open(pid int, access uint32) (handle windows.Handle, born uint64, err error) {
	handle, err = windows.OpenProcess(access|windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.SYNCHRONIZE, false, uint32(pid))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return 0, 0, errEnded
	} else if err != nil {
		return 0, 0, err
	}
	var created, unused windows.Filetime
	err = windows.GetProcessTimes(handle, &created, &unused, &unused, &unused)
	if event, _ := windows.WaitForSingleObject(handle, 0); event == windows.WAIT_OBJECT_0 {
		err = errEnded
	}
	if err != nil {
		_ = windows.CloseHandle(handle)
	}
	return handle, uint64(created.Nanoseconds()), err
}

// with gives use that very process, or returns errEnded.
func with(process supervisor.Process, access uint32, use func(windows.Handle) error) error {
	handle, born, err := open(process.PID, access)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	if born != process.Born {
		return errEnded
	}
	return use(handle)
}

func alive(process supervisor.Process) bool {
	return with(process, 0, func(windows.Handle) error { return nil }) == nil
}

func end(process supervisor.Process) error {
	const exitPatience = 2000 // milliseconds
	err := with(process, windows.PROCESS_TERMINATE, func(handle windows.Handle) error {
		// A process that is already on its way out refuses too.
		err := windows.TerminateProcess(handle, 1)
		if event, _ := windows.WaitForSingleObject(handle, exitPatience); event == windows.WAIT_OBJECT_0 {
			return nil
		}
		return err
	})
	if errors.Is(err, errEnded) {
		return nil
	}
	return err
}

func tune(process supervisor.Process, cpus []int, priority string) error {
	var mask uintptr
	for _, cpu := range cpus {
		mask |= 1 << cpu
	}
	err := with(process, windows.PROCESS_SET_INFORMATION, func(handle windows.Handle) (err error) {
		if priority != "" {
			err = windows.SetPriorityClass(handle, classes[priority])
		}
		if mask != 0 {
			if done, _, cause := setProcessAffinityMask.Call(uintptr(handle), mask); done == 0 {
				err = cause
			}
		}
		return err
	})
	if err != nil && !errors.Is(err, errEnded) {
		return fmt.Errorf("its cpus or priority cannot be set: %w", err)
	}
	return nil
}

// startDetached starts a command apart from the supervisor's console and, where that is allowed, its job.
func startDetached(command func() *exec.Cmd) (cmd *exec.Cmd, err error) {
	for _, job := range []uint32{windows.CREATE_BREAKAWAY_FROM_JOB, 0} {
		cmd = command()
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: commandLine(cmd.Args), CreationFlags: job | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
		if err = cmd.Start(); !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			break
		}
	}
	return cmd, err
}

// commandLine passes on an argument with quotes of its own, such as -name="HC 1", as it was written.
func commandLine(arguments []string) string {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		if words[i] = argument; !strings.Contains(argument, `"`) {
			words[i] = windows.EscapeArg(argument)
		}
	}
	return strings.Join(words, " ")
}

// describe returns the entry that would start a process again.
func describe(game Game) supervisor.HC {
	process := &gopsutil.Process{Pid: int32(game.PID)}
	hc := supervisor.HC{Name: game.Name, Start: game.arguments}
	if file, err := process.Exe(); err == nil && file != "" {
		hc.Start[0] = file
	}
	hc.Dir, _ = process.Cwd()
	hc.Env, _ = process.Environ()
	_ = with(game.Process, 0, func(handle windows.Handle) error {
		var mask, all uintptr
		_, _, _ = getProcessAffinityMask.Call(uintptr(handle), uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&all)))
		for cpu := 0; mask != all && cpu <= supervisor.MaxCPU; cpu++ {
			if mask>>cpu&1 == 1 {
				hc.CPUs = append(hc.CPUs, cpu)
			}
		}
		class, err := windows.GetPriorityClass(handle)
		for name, value := range classes {
			if value == class && name != "normal" {
				hc.Priority = name
			}
		}
		return err
	})
	return hc
}
