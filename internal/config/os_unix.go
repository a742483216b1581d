//go:build !windows

package config

import (
	"fmt"
	"os"
)

// Privileged reports whether this process may write to the system's places.
func Privileged() bool { return os.Geteuid() == 0 }

// createPrivate makes a new file that only its owner can read.
func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// checkPrivate says what to do if every user of this host can read the file.
func checkPrivate(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&0o006 != 0 {
		return fmt.Errorf("every user of this host can read %s: run `chmod o= %[1]s`", path)
	}
	return nil
}

func systemPlaces(name string) Places {
	return Places{"/etc/" + name + "/hcd.yaml", "/var/lib/" + name, "/var/log/" + name + "/hcd.log"}
}
