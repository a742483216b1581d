package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Places are the usual paths of one instance's files.
type Places struct {
	Config, Data, Log string
}

// InstanceName names an instance's service and folders: "hcd", or "hcd-second".
func InstanceName(instance string) string {
	if instance == "" {
		return "hcd"
	}
	return "hcd-" + instance
}

// InstanceFlag is what a command needs to mean an instance. It starts with a space, unless it is empty.
func InstanceFlag(instance string) string {
	if instance == "" {
		return ""
	}
	return " --instance " + instance
}

// fleetCommand finds a command in backquotes that, as it stands, would act on the host's first fleet.
var fleetCommand = regexp.MustCompile("(`hcd (?:agent|config|doctor|drain|init|maintenance|mode|recover|remove|restart|service|setup|status|supervise|undrain|wait|weight)[^`]*)`")

// ForInstance makes the commands in a piece of advice act on an instance, unless the advice names one.
func ForInstance(advice, instance string) string {
	if strings.Contains(advice, "--instance") {
		return advice
	}
	return fleetCommand.ReplaceAllString(advice, "${1}"+InstanceFlag(instance)+"`")
}

// SystemPlaces are those of an administrator, and of the service.
func SystemPlaces(instance string) Places { return host.system(InstanceName(instance)) }

// host is what tests replace, to keep out of the system's folders.
var host = struct {
	privileged bool
	system     func(name string) Places
}{Privileged(), systemPlaces}

// OwnPlaces are those that the present user can write to.
func OwnPlaces(instance string) Places {
	if host.privileged {
		return SystemPlaces(instance)
	}
	return userPlaces(instance)
}

// SupervisorDir returns the usual folder for a supervisor's state. It is the user's own, even in an administrator's prompt.
func SupervisorDir(instance string) string {
	return filepath.Join(filepath.Dir(userPlaces(instance).Data), "supervisor")
}

// userPlaces are those of a user who is no administrator.
func userPlaces(instance string) Places {
	name := InstanceName(instance)
	home, err := os.UserHomeDir()
	if runtime.GOOS == "windows" {
		return within(filepath.Join(cmp.Or(os.Getenv("LocalAppData"), home), name))
	}
	if err != nil {
		home = "." // as in a container
	}
	settings := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	state := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state"))
	return Places{filepath.Join(settings, name, "hcd.yaml"), filepath.Join(state, name, "data"), filepath.Join(state, name, "hcd.log")}
}

// addressFile is where the addresses of a private configuration file are published to every user.
func addressFile(config string) string { return filepath.Join(filepath.Dir(config), "address.yaml") }

func within(dir string) Places {
	return Places{filepath.Join(dir, "hcd.yaml"), filepath.Join(dir, "data"), filepath.Join(dir, "logs", "hcd.log")}
}

var instancePattern = regexp.MustCompile(`^([a-z0-9][a-z0-9_-]{0,31})?$`)

// locate returns the places in force, and whether their configuration file is to be read.
func locate(file, instance string) (places Places, present bool, err error) {
	system := SystemPlaces(instance)
	own := OwnPlaces(instance)
	if file != "" {
		file, err = filepath.Abs(file)
		if file == system.Config {
			own = system
		}
		own.Config = file
		return own, true, err
	}
	for _, places := range []Places{own, system} {
		_, err := os.Stat(places.Config)
		// A home folder that is not this user's, as after su, holds nothing of theirs.
		if err == nil || places == system && errors.Is(err, fs.ErrPermission) {
			return places, true, nil
		}
		for _, stray := range []string{places.Config + ".txt", strings.TrimSuffix(places.Config, ".yaml") + ".yml"} {
			if _, err := os.Stat(stray); err == nil {
				return places, false, fmt.Errorf("%s would be ignored: rename it to hcd.yaml", stray)
			}
		}
	}
	return own, false, nil
}
