package service

import (
	"fmt"

	"hcd/internal/config"
)

// Supervisor is what starts an instance's `hcd supervise` by itself, whether installed or not.
// It is no part of the service, since a game needs its user's session and must outlive the agent.
type Supervisor struct{ Instance string }

// Name is the name by which the system knows it.
func (s Supervisor) Name() string { return config.InstanceName(s.Instance) + "-supervisor" }

// Install registers the supervisor, or brings it up to this program, and starts it anew.
// It runs as user, or else as whoever asks. Install returns that account's name.
func (s Supervisor) Install(settings config.Config, user string) (account string, err error) {
	program, err := placeProgram()
	if err != nil {
		return "", fmt.Errorf("cannot copy the program: %w", err)
	}
	return s.register(program, settings.Source.File, user)
}

// arguments are those of the command, up to the configuration file.
func (s Supervisor) arguments() string {
	return "supervise --background" + Service(s).flag() + " --config "
}

func (s Supervisor) notInstalled() error {
	return fmt.Errorf("%s is not installed; after you stop a supervisor that you started yourself, run `hcd supervise forget%s`", s.Name(), Service(s).flag())
}
