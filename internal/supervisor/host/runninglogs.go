package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// RunningLogs returns the RPT logs of the game server that runs on this host, and then those that were archived.
func RunningLogs() ([]string, error) {
	servers, err := list(func(p Process) bool { return looksLikeServer(p.Command) })
	if err != nil {
		return nil, err
	}
	return logsOf(servers)
}

func logsOf(servers []Process) (logs []string, err error) {
	var folders []string
	for _, server := range servers {
		folder := server.logFolder()
		entries, _ := os.ReadDir(folder) // one that cannot be read has no log to offer
		var own []string
		for _, entry := range entries {
			if server.Command.IsLog(entry.Name()) {
				own = append(own, filepath.Join(folder, entry.Name()))
			}
		}
		own = append(own, archivedIn(archiveFolder(folder, server.port()))...)
		if len(own) > 0 && (len(logs) == 0 || own[0] != logs[0]) {
			logs = own
			folders = append(folders, folder)
		}
	}
	switch {
	case len(servers) == 0:
		return nil, errors.New("no game server runs on this host under this user")
	case len(folders) == 0:
		return nil, fmt.Errorf("the game server that runs here has no RPT log in %s", cmp.Or(servers[0].logFolder(), "a known place"))
	case len(folders) > 1:
		return nil, fmt.Errorf("several game servers run here, with their logs in %s", strings.Join(folders, " and in "))
	}
	return logs, nil
}

// logFolder goes by the process's own variables, since it may run as another user.
func (p Process) logFolder() string {
	localAppData := os.Getenv("LOCALAPPDATA")
	variables, _ := p.system().Environ()
	for _, variable := range variables {
		if name, value, _ := strings.Cut(variable, "="); strings.EqualFold(name, "LOCALAPPDATA") {
			localAppData = value
		}
	}
	folder, err := p.system().Cwd()
	if err != nil {
		folder = filepath.Dir(p.Command.Program)
	}
	return p.Command.LogFolder(folder, localAppData)
}
