package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
	"unsafe"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"

	"hcd/internal/game"
	"hcd/internal/supervisor"
)

var (
	kernel32               = windows.NewLazySystemDLL("kernel32.dll")
	setProcessAffinityMask = kernel32.NewProc("SetProcessAffinityMask")
	getProcessAffinityMask = kernel32.NewProc("GetProcessAffinityMask")
	freeConsole            = kernel32.NewProc("FreeConsole")

	user32        = windows.NewLazySystemDLL("user32.dll")
	findWindowEx  = user32.NewProc("FindWindowExW")
	getWindowText = user32.NewProc("GetWindowTextW")
)

const errPortInUse = windows.WSAEADDRINUSE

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

func identify(pid int) (identity supervisor.Process, started time.Time, running bool) {
	handle, born, err := open(pid, 0)
	if err != nil {
		return identity, started, false
	}
	_ = windows.CloseHandle(handle)
	return supervisor.Process{PID: pid, Born: born}, time.Unix(0, int64(born)), true
}

func commandLineOf(p *gopsutil.Process) []string {
	line, _ := p.Cmdline()
	return game.SplitCommand(line)
}

func programsOf(p Process) []string {
	file, _ := p.system().Exe()
	return []string{cmp.Or(file, p.arguments[0])}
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

// ownConsole is the null handle, for which Windows gives a new process the input of its own console.
// With NUL as its input, a batch file's `timeout` would not wait.
var ownConsole = os.NewFile(0, "console")

// startDetached starts a command apart from the supervisor's console and, where that is allowed, its job.
func startDetached(command func() *exec.Cmd) (cmd *exec.Cmd, err error) {
	for _, job := range []uint32{windows.CREATE_BREAKAWAY_FROM_JOB, 0} {
		cmd = command()
		cmd.Stdin = ownConsole
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: commandLine(cmd.Args), CreationFlags: job | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
		err = cmd.Start()
		if !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			break
		}
	}
	return cmd, err
}

// commandLine passes on an argument with quotes of its own, such as -name="HC 1", as it was written.
func commandLine(arguments []string) string {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = argument
		if !strings.Contains(argument, `"`) {
			words[i] = windows.EscapeArg(argument)
		}
	}
	return strings.Join(words, " ")
}

// tuningOf returns a process's cores and priority, where they are not the usual ones.
func tuningOf(process supervisor.Process) (cpus []int, priority string) {
	_ = with(process, 0, func(handle windows.Handle) error {
		var mask, all uintptr
		_, _, _ = getProcessAffinityMask.Call(uintptr(handle), uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&all)))
		for cpu := 0; mask != all && cpu <= supervisor.MaxCPU; cpu++ {
			if mask>>cpu&1 == 1 {
				cpus = append(cpus, cpu)
			}
		}
		class, err := windows.GetPriorityClass(handle)
		for name, value := range classes {
			if value == class && name != "normal" {
				priority = name
			}
		}
		return err
	})
	return cpus, priority
}

// windowTitles returns the titles of a process's visible windows, among which may be a dialog that holds it up.
func windowTitles(process supervisor.Process) (titles []string) {
	const mostWindows = 10_000 // the list can change while it is walked
	var window uintptr
	for range mostWindows {
		window, _, _ = findWindowEx.Call(0, window, 0, 0)
		if window == 0 {
			break
		}
		var owner uint32
		_, _ = windows.GetWindowThreadProcessId(windows.HWND(window), &owner)
		if int(owner) != process.PID || !windows.IsWindowVisible(windows.HWND(window)) {
			continue
		}
		var title [256]uint16
		if length, _, _ := getWindowText.Call(window, uintptr(unsafe.Pointer(&title)), uintptr(len(title))); length > 0 {
			titles = append(titles, windows.UTF16ToString(title[:]))
		}
	}
	return titles
}
