//go:build !windows

package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"hcd/configs"
	"hcd/internal/config"
)

const (
	account = "hcd"
	// The Debian package's files.
	packagedProgram = "/usr/bin/hcd"
	packagedUnit    = "/lib/systemd/system/hcd.service"
)

// Allowed says why this process cannot change services, if it cannot.
func Allowed() error {
	if err := hasSystemd(); err != nil || config.Privileged() {
		return err
	}
	return errors.New("only root can change services: run this with sudo")
}

func hasSystemd() error {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return errors.New("this system does not run systemd: have your own supervisor run `hcd agent`")
	}
	return nil
}

// Run runs the agent, telling systemd when it is ready and that it still answers.
func (s Service) Run(ctx context.Context, agent Agent) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return agent(ctx, func(probe func() error) {
		_, _ = daemon.SdNotify(false, daemon.SdNotifyReady)
		if limit, _ := daemon.SdWatchdogEnabled(false); limit > 0 {
			go feedWatchdog(ctx, limit/4, probe)
		}
	})
}

func feedWatchdog(ctx context.Context, every time.Duration, probe func() error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
		if probe() == nil {
			_, _ = daemon.SdNotify(false, daemon.SdNotifyWatchdog)
		}
	}
}

func programPlaces(self string) (program, libraries string) {
	if self != packagedProgram {
		self = "/usr/local/bin/hcd"
	}
	return self, "/usr/lib/hcd"
}

func (s Service) unitName() string { return s.Name() + ".service" }
func (s Service) unitPath() string { return "/etc/systemd/system/" + s.unitName() }

func (s Service) register(program string, settings config.Config) error {
	if settings.Key != nil && hidden.MatchString(settings.KeyFile) {
		return fmt.Errorf("the service cannot see %s, since home and temporary folders are hidden from it: move it to %s, and name it with --key-file",
			settings.KeyFile, filepath.Dir(settings.Source.File))
	}
	uid, gid, err := findAccount()
	if err != nil {
		return err
	}
	dirs := s.ownFolders(settings)
	for _, dir := range dirs {
		if err := claim(dir, uid, gid); err != nil {
			return err
		}
	}
	// By group, so that the file may be closed to other users, and only root can change it.
	for _, path := range []string{filepath.Dir(settings.Source.File), settings.Source.File} {
		info, err := os.Stat(path)
		if err == nil {
			err = errors.Join(os.Chown(path, -1, gid), os.Chmod(path, info.Mode()|info.Mode()&0o500>>3))
		}
		if err != nil {
			return err
		}
	}
	if settings.Key != nil {
		if err := errors.Join(os.Chown(settings.KeyFile, uid, gid), os.Chmod(settings.KeyFile, 0o600)); err != nil {
			return err
		}
	}
	if err := s.writeUnit(s.unit(program, dirs)); err != nil {
		return err
	}
	return errors.Join(systemctl("daemon-reload"), systemctl("reenable", s.unitName()))
}

// MakePrivate leaves a file to root, and to the service to read.
func MakePrivate(path string) error {
	_, gid, err := findAccount()
	if err == nil {
		err = os.Chown(path, -1, gid)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, 0o640)
}

// findAccount makes the service's group and user, of which either may exist without the other.
func findAccount() (uid, gid int, err error) {
	group, err := user.LookupGroup(account)
	if err != nil {
		_, err = command("groupadd", "--system", account)
		if err == nil {
			group, err = user.LookupGroup(account)
		}
	}
	if err != nil {
		return 0, 0, fmt.Errorf("cannot create the group %s: %w", account, err)
	}
	found, err := user.Lookup(account)
	if err != nil {
		_, err = command("useradd", "--system", "--gid", account, "--home-dir", "/nonexistent", "--shell", "/usr/sbin/nologin", account)
		if err == nil {
			found, err = user.Lookup(account)
		}
	}
	if err != nil {
		return 0, 0, fmt.Errorf("cannot create the user %s: %w", account, err)
	}
	uid, _ = strconv.Atoi(found.Uid)
	gid, _ = strconv.Atoi(group.Gid)
	return uid, gid, nil
}

// ownFolders lists those that the agent writes to, besides the two that systemd provides.
func (s Service) ownFolders(settings config.Config) (dirs []string) {
	usual := config.SystemPlaces(s.Instance)
	if settings.DataDir != usual.Data && settings.Role != config.RoleClient {
		dirs = append(dirs, settings.DataDir)
	}
	if dir := filepath.Dir(cmp.Or(settings.Log.File, usual.Log)); dir != filepath.Dir(usual.Log) {
		dirs = append(dirs, dir)
	}
	return dirs
}

var hidden = regexp.MustCompile(`^/(home|root|tmp|var/tmp|run/user)(/|$)`)

// claim makes a folder for the service, but takes none over: it could be /srv.
func claim(dir string, uid, gid int) error {
	if hidden.MatchString(dir) {
		return fmt.Errorf("the service cannot see %s, since home and temporary folders are hidden from it: choose another folder", dir)
	}
	info, err := os.Stat(dir)
	if err != nil {
		return errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o750), os.Chown(dir, uid, gid))
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != uid {
		return fmt.Errorf("the service must own %s: if that folder is for hcd alone, run `chown -R hcd: %[1]s` and try again", dir)
	}
	return nil
}

// unit returns the shipped unit, fitted to this instance.
func (s Service) unit(program string, dirs []string) string {
	shipped, _ := configs.Files.ReadFile("hcd.service")
	var more, writable string
	for _, dir := range dirs {
		more += " " + strings.ReplaceAll(strconv.Quote(dir), "%", "%%")
		writable = "\nReadWritePaths=" + more[1:]
	}
	return strings.NewReplacer(
		packagedProgram+" agent --service", program+" agent --service"+s.flag(),
		"/var/lib/hcd /var/log/hcd", "/var/lib/"+s.Name()+" /var/log/"+s.Name()+strings.ReplaceAll(more, "$", "$$"),
		"Directory=hcd", "Directory="+s.Name(),
		"Description=hcd", "Description="+s.Name(),
		"edit hcd", "edit "+s.Name(),
		"ProtectSystem=strict", "ProtectSystem=strict"+writable,
	).Replace(string(shipped))
}

func (s Service) writeUnit(unit string) error {
	// A copy of the package's unit would hide its upgrades.
	if packaged, _ := os.ReadFile(packagedUnit); string(packaged) == unit {
		return os.RemoveAll(s.unitPath())
	}
	return os.WriteFile(s.unitPath(), []byte(unit), 0o644)
}

func (s Service) unregister() error {
	_ = systemctl("reset-failed", s.unitName())
	return errors.Join(systemctl("disable", s.unitName()), os.RemoveAll(s.unitPath()), systemctl("daemon-reload"))
}

func (s Service) start() error { return systemctl("start", s.unitName()) }
func (s Service) stop() error  { return systemctl("stop", s.unitName()) }

// stayStopped needs nothing more: systemd drops a restart that it has queued.
func (s Service) stayStopped() error { return s.stop() }

// Status asks the system.
func (s Service) Status() (Status, error) {
	status := Status{Name: s.Name()}
	if err := hasSystemd(); err != nil {
		return status, err
	}
	output, err := command("systemctl", "show", "--property=ActiveState,SubState,UnitFileState,MainPID", s.unitName())
	shown := map[string]string{}
	for line := range strings.Lines(output) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		shown[name] = value
	}
	status.PID, _ = strconv.Atoi(shown["MainPID"])
	status.State = map[string]string{"active": Running, "activating": Starting, "deactivating": Stopping, "failed": Failed}[shown["ActiveState"]]
	_, unwritten := os.Stat(s.unitPath())
	switch {
	case shown["SubState"] == "auto-restart":
		status.State = Failed
	case status.State == "" && unwritten != nil && shown["UnitFileState"] != "enabled":
		status.State = NotInstalled
	case status.State == "":
		status.State = Stopped
	}
	return status, err
}

func systemctl(arguments ...string) error {
	_, err := command("systemctl", arguments...)
	return err
}
