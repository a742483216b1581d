package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
)

// SupervisorDir returns the usual folder for a supervisor's state. It is the user's own, even in an administrator's prompt.
func SupervisorDir(instance string) string {
	return filepath.Join(filepath.Dir(userPlaces(instance).Data), "supervisor")
}

// LoadSupervisor returns the settings of `hcd supervise`, which needs its file but not the fleet key.
func LoadSupervisor(flags *pflag.FlagSet) (Config, error) {
	source, err := find(flags)
	if err != nil {
		return Config{}, err
	}
	return loadSupervisor(source, flags)
}

// LoadSupervisorToEdit is LoadSupervisor for a file that need not exist yet.
func LoadSupervisorToEdit(flags *pflag.FlagSet) (Config, error) {
	source, err := find(flags)
	if err != nil {
		return Config{}, err
	}
	if _, err := os.Stat(source.File); errors.Is(err, fs.ErrNotExist) {
		source.File = ""
	}
	return loadSupervisor(source, flags)
}

func loadSupervisor(source Source, flags *pflag.FlagSet) (Config, error) {
	c, err := layer(source, flags)
	if errors.Is(err, fs.ErrPermission) {
		return c, errors.Join(err, errors.New("`hcd supervise install`, run as an administrator, lets the supervisor's user read it"))
	} else if err == nil {
		err = c.Source.blame(errors.Join(c.Supervisor.Validate(), c.Log.Validate()))
	}
	c.HTTP = clientAddress(c.HTTP)
	return c, err
}
