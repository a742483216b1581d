// Package service installs the agent as a Windows service or a systemd unit, and runs it as one.
package service

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"hcd/internal/config"
)

// The states of a service.
const (
	NotInstalled = "not installed"
	Stopped      = "stopped"
	Starting     = "starting"
	Running      = "running"
	Stopping     = "stopping"
	Failed       = "failed"
)

// Status is what the system knows of a service.
type Status struct {
	Name  string `json:"name"`
	State string `json:"state"`
	PID   int    `json:"pid,omitempty"`
}

// Agent runs an agent until ctx ends. Once it answers calls it calls ready, with
// a probe that hangs or fails if it no longer does.
type Agent func(ctx context.Context, ready func(probe func() error)) error

// Service is the service of one instance, whether installed or not.
type Service struct{ Instance string }

// Name is the name by which the system knows it.
func (s Service) Name() string { return config.InstanceName(s.Instance) }

func (s Service) flag() string { return config.InstanceFlag(s.Instance) }

// Install registers the service to start at boot, or brings it up to these
// settings and this program, and leaves it stopped. It returns where the program now is.
func (s Service) Install(settings config.Config) (program string, err error) {
	program, err = placeProgram()
	if err != nil {
		return "", fmt.Errorf("cannot copy the program: %w", err)
	}
	err = s.register(program, settings)
	if err == nil {
		err = s.stop()
	}
	return program, err
}

// Settings returns those that the service starts with. If a secret has been added to their file, it
// first closes the file to other users, and says so in a warning.
func (s Service) Settings() (config.Config, error) {
	if err := s.mustExist(); err != nil {
		return config.Config{}, err
	}
	settings, err := config.Load(config.ServiceFlags(s.Instance), config.ForAgent)
	if err != nil {
		return settings, err
	}
	if err := settings.PublishAddresses(); err != nil {
		return settings, err
	}
	if settings.CheckSecrets() == nil {
		return settings, nil
	}
	if err := MakePrivate(settings.Source.File); err != nil {
		return settings, err
	}
	settings, err = config.Load(config.ServiceFlags(s.Instance), config.ForAgent)
	settings.Source.Warnings = append(settings.Source.Warnings,
		settings.Source.File+" holds a secret, so from now on only administrators and the service can read it.")
	return settings, err
}

// Uninstall stops and removes the service. Settings, key, data and logs stay.
func (s Service) Uninstall() error {
	if err := s.Interrupt(); err != nil {
		return err
	}
	return s.unregister()
}

// Start returns once the agent answers calls. If it does not, the error ends with its log.
func (s Service) Start(log string) error {
	old, _ := os.ReadFile(log)
	if err := s.start(); err != nil {
		_ = s.stayStopped() // or it would be restarted for ever
		text, _ := os.ReadFile(log)
		lines := strings.Split(strings.TrimSpace(string(bytes.TrimPrefix(text, old))), "\n")
		if lines[0] != "" {
			err = fmt.Errorf("the end of %s:\n%s", log, strings.Join(lines[max(0, len(lines)-5):], "\n"))
		}
		return fmt.Errorf("service %s did not start; %w", s.Name(), err)
	}
	return nil
}

// Stop returns once the agent has ended, and will not be restarted.
func (s Service) Stop() error {
	if err := s.mustExist(); err != nil {
		return err
	}
	return s.stayStopped()
}

// Interrupt is a quicker Stop, for a service that is about to be started or removed.
func (s Service) Interrupt() error {
	if err := s.mustExist(); err != nil {
		return err
	}
	return s.stop()
}

func (s Service) mustExist() error {
	status, err := s.Status()
	if err == nil && status.State == NotInstalled {
		return fmt.Errorf("service %s is not installed: `hcd service install%s` installs it", s.Name(), s.flag())
	}
	return err
}

func command(program string, arguments ...string) (string, error) {
	output, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, strings.Join(arguments, " "), err, strings.TrimSpace(string(output)))
	}
	return string(output), nil
}
