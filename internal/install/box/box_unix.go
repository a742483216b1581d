//go:build !windows

package box

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Describe says how a process runs.
func Describe(pid int) Process {
	account, _ := (&process.Process{Pid: int32(pid)}).Username()
	return Process{PID: pid, Account: account}
}

func steamIsElevated() bool { return false }

func needsLogon() bool { return false }

func autostarts() []Autostart { return append(units(), cronFiles()...) }

// units returns systemd's services that run, or would at boot or by a timer.
func units() (found []Autostart) {
	output, _ := exec.Command("systemctl", "show", "--all", "*.service",
		"--property=Id,ActiveState,UnitFileState,TriggeredBy,ExecStartPre,ExecStart,WorkingDirectory").Output()
	for block := range strings.SplitSeq(string(output), "\n\n") {
		unit := map[string]string{}
		for line := range strings.Lines(block) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			unit[key] += value
		}
		if strings.HasPrefix(unit["ActiveState"], "activ") || unit["UnitFileState"] == "enabled" || unit["TriggeredBy"] != "" {
			found = append(found, Autostart{
				Kind:    "service",
				Name:    unit["Id"],
				TurnOff: "`systemctl disable --now " + cmp.Or(unit["TriggeredBy"], unit["Id"]) + "`" + endsItsGame,
				command: unit["ExecStartPre"] + "\n" + unit["ExecStart"],
				dir:     unit["WorkingDirectory"],
			})
		}
	}
	return found
}

func cronFiles() (found []Autostart) {
	for _, pattern := range []string{"/etc/crontab", "/etc/cron.d/*", "/var/spool/cron/*", "/var/spool/cron/crontabs/*"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if content, err := os.ReadFile(path); err == nil {
				found = append(found, Autostart{Kind: "cron table", Name: path, TurnOff: "put a # before that job's line" + keepsItsTime, command: string(content)})
			}
		}
	}
	return found
}
