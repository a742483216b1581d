package box

import (
	"os/user"
	"slices"
	"strings"
	"unsafe"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// Describe says how a process runs.
func Describe(pid int) Process {
	p := Process{PID: pid, Sandboxed: hasModule(pid, "SbieDll.dll"), Disconnected: isDisconnected(pid)}
	token, err := tokenOf(pid)
	if err != nil {
		return p
	}
	defer token.Close()
	p.Elevated = token.IsElevated()
	// Only people's accounts start like this. A service's, or a sandbox's, has no desktop to log on to.
	if owner, err := token.GetTokenUser(); err == nil && strings.HasPrefix(owner.User.Sid.String(), "S-1-5-21-") {
		if account, err := user.LookupId(owner.User.Sid.String()); err == nil {
			p.Account = account.Username
		}
	}
	return p
}

func tokenOf(pid int) (token windows.Token, err error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	err = windows.OpenProcessToken(handle, windows.TOKEN_QUERY, &token)
	return token, err
}

// hasModule reports whether a process has loaded a DLL. Sandboxie puts its own into each process in a box.
func hasModule(pid int, name string) bool {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPMODULE|windows.TH32CS_SNAPMODULE32, uint32(pid))
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	module := windows.ModuleEntry32{Size: uint32(windows.SizeofModuleEntry32)}
	for err := windows.Module32First(snapshot, &module); err == nil; err = windows.Module32Next(snapshot, &module) {
		if strings.EqualFold(windows.UTF16ToString(module.Module[:]), name) {
			return true
		}
	}
	return false
}

// isDisconnected leaves out session 0, that of the services, which is always so.
func isDisconnected(pid int) bool {
	var session uint32
	err := windows.ProcessIdToSessionId(uint32(pid), &session)
	if err != nil || session == 0 {
		return false
	}
	var sessions *windows.WTS_SESSION_INFO
	var count uint32
	if err := windows.WTSEnumerateSessions(0, 0, 1, &sessions, &count); err != nil {
		return false
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(sessions)))
	return slices.ContainsFunc(unsafe.Slice(sessions, count), func(s windows.WTS_SESSION_INFO) bool {
		return s.SessionID == session && s.State == windows.WTSDisconnected
	})
}

func steamIsElevated() bool {
	processes, _ := process.Processes()
	return slices.ContainsFunc(processes, func(p *process.Process) bool {
		if name, _ := p.Name(); !strings.EqualFold(name, "steam.exe") {
			return false
		}
		steam := Describe(int(p.Pid))
		return steam.Elevated && !steam.Sandboxed
	})
}

func needsLogon() bool {
	return setting(`SOFTWARE\Microsoft\Windows NT\CurrentVersion\Winlogon`, "AutoAdminLogon") != "1"
}

// setting returns a text from the machine's registry with its variables filled in, or "".
func setting(path, name string) string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE|registry.WOW64_64KEY)
	if err != nil {
		return ""
	}
	defer key.Close()
	value, _, _ := key.GetStringValue(name)
	return expand(value)
}

func expand(text string) string {
	expanded, _ := registry.ExpandString(text)
	return expanded
}
