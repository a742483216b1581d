package service

import (
	"fmt"
	"time"

	"hcd/internal/config"
)

// Supervisor is what starts an instance's `hcd supervise` by itself, whether installed or not.
// It is no part of the service, since a game needs its user's session and must outlive the agent.
type Supervisor struct{ Instance string }

// Name is the name by which the system knows it.
func (s Supervisor) Name() string { return config.InstanceName(s.Instance) + "-supervisor" }

// Login is who the supervisor runs as, and with it every game that it starts.
type Login struct {
	// User is empty for whoever asks.
	User string
	// Elevated gives it the rights of "Run as administrator". It means nothing on Linux.
	Elevated bool
}

// Installation is a supervisor as the system has it.
type Installation struct {
	Login
	// Time is when it was last installed. It is zero if it is not installed.
	Time time.Time
}

// Install registers the supervisor, or brings it up to this program, and starts it anew.
// It returns the name of the account.
func (s Supervisor) Install(settings config.Config, login Login) (account string, err error) {
	program, err := placeProgram()
	if err != nil {
		return "", fmt.Errorf("cannot copy the program: %w", err)
	}
	return s.register(program, settings.Source.File, login)
}

// arguments are those of the command, up to the configuration file.
func (s Supervisor) arguments() string {
	return "supervise --background" + Service(s).flag() + " --config "
}

func (s Supervisor) notInstalled() error {
	return fmt.Errorf("%s is not installed; after you stop a supervisor that you started yourself, run `hcd supervise forget%s`", s.Name(), Service(s).flag())
}
