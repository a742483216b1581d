//go:build !windows

package service

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"

	"hcd/internal/config"
)

// SupervisorStarts says when the system starts an installed supervisor.
const SupervisorStarts = "from each boot"

// supervisorUnit has none of the agent's hardening, which the games would inherit.
const supervisorUnit = `# ` + "`hcd supervise install`" + ` writes this unit afresh each time. Keep changes of your
# own in a drop-in: systemctl edit %[1]s

[Unit]
Description=%[1]s: keeps the game server and its headless clients running
After=%[2]s.service
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=%[3]s
Restart=always
RestartSec=2
User=%[4]s
SupplementaryGroups=%[5]s
# The games outlive the supervisor, and it outlives one that runs out of memory.
KillMode=process
OOMPolicy=continue
# Lets it give a game a priority above normal.
LimitNICE=-10

[Install]
WantedBy=multi-user.target
`

func (s Supervisor) unitName() string { return s.Name() + ".service" }
func (s Supervisor) unitPath() string { return "/etc/systemd/system/" + s.unitName() }

// Advice says where to look if the supervisor does not come up.
func (s Supervisor) Advice() string { return "see `journalctl -u " + s.Name() + "`" }

var unitUser = regexp.MustCompile(`(?m)^User=(.*)`)

// Installation asks the system.
func (s Supervisor) Installation() (found Installation) {
	info, err := os.Stat(s.unitPath())
	unit, _ := os.ReadFile(s.unitPath())
	if match := unitUser.FindSubmatch(unit); err == nil && match != nil {
		found.User = string(match[1])
		found.Time = info.ModTime()
	}
	return found
}

func (s Supervisor) register(program, file string, login Login) (string, error) {
	name := cmp.Or(login.User, os.Getenv("SUDO_USER"))
	if name == "" {
		return "", errors.New("name the account that owns the games with --user")
	}
	owner, err := user.Lookup(name)
	if err != nil {
		return "", fmt.Errorf("--user: %w", err)
	}
	// The service's group may read the service's file, also once that holds a secret.
	group := ""
	if _, err := user.LookupGroup(account); err == nil && file == config.SystemPlaces(s.Instance).Config {
		group = account
	}
	quoted := strings.NewReplacer("%", "%%", "$", "$$").Replace(strconv.Quote(file))
	unit := fmt.Sprintf(supervisorUnit, s.Name(), Service(s).Name(), program+" "+s.arguments()+quoted, owner.Username, group)
	if err := os.WriteFile(s.unitPath(), []byte(unit), 0o644); err != nil {
		return "", err
	}
	return owner.Username, errors.Join(systemctl("daemon-reload"), systemctl("reenable", s.unitName()), systemctl("restart", s.unitName()))
}

// Uninstall stops and removes the supervisor, and leaves the games running.
func (s Supervisor) Uninstall() error {
	if _, err := os.Stat(s.unitPath()); err != nil {
		return s.notInstalled()
	}
	return errors.Join(systemctl("disable", "--now", s.unitName()), os.Remove(s.unitPath()), systemctl("daemon-reload"))
}
