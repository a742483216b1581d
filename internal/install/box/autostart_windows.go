package box

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"hcd/internal/install/service"
)

func autostarts() []Autostart { return slices.Concat(services(), tasks(), startupScripts()) }

const servicesKey = `SYSTEM\CurrentControlSet\Services`

func services() (found []Autostart) {
	all, err := registry.OpenKey(registry.LOCAL_MACHINE, servicesKey, registry.ENUMERATE_SUB_KEYS)
	if err != nil {
		return nil
	}
	defer all.Close()
	names, _ := all.ReadSubKeyNames(-1)
	for _, name := range names {
		if isDisabled(all, name) {
			continue
		}
		// NSSM and srvany, which make a service of any program, keep it under Parameters.
		key := servicesKey + `\` + name
		wrapped := key + `\Parameters`
		found = append(found, Autostart{
			Kind:    "service",
			Name:    name,
			TurnOff: fmt.Sprintf("`sc.exe config \"%s\" start= disabled`, then `sc.exe stop \"%[1]s\"`", name) + endsItsGame,
			command: fmt.Sprintf("%s\n\"%s\" %s", setting(key, "ImagePath"), setting(wrapped, "Application"), setting(wrapped, "AppParameters")),
			dir:     setting(wrapped, "AppDirectory"),
		})
	}
	return found
}

func isDisabled(services registry.Key, name string) bool {
	key, err := registry.OpenKey(services, name, registry.QUERY_VALUE)
	if err != nil {
		return true
	}
	defer key.Close()
	start, _, _ := key.GetIntegerValue("Start")
	return start == windows.SERVICE_DISABLED
}

func tasks() (found []Autostart) {
	for _, task := range service.Tasks() {
		autostart := Autostart{Kind: "scheduled task", Name: task.Name, TurnOff: fmt.Sprintf("`schtasks /Change /TN \"%s\" /Disable`", task.Name) + keepsItsTime}
		for _, action := range task.Actions {
			autostart.command += expand(fmt.Sprintf("\"%s\" %s\n", strings.Trim(action.Command, `"`), action.Arguments))
			autostart.dir = expand(action.WorkingDirectory)
		}
		found = append(found, autostart)
	}
	return found
}

func startupScripts() (found []Autostart) {
	for _, id := range []*windows.KNOWNFOLDERID{windows.FOLDERID_Startup, windows.FOLDERID_CommonStartup} {
		folder, _ := windows.KnownFolderPath(id, 0)
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			found = append(found, Autostart{Kind: "start-up script", Name: path, TurnOff: "move it out of that folder", command: `"` + path + `"`})
		}
	}
	return found
}
