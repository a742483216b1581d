package setup

import (
	"context"
	"fmt"
	"io"
	"time"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/install/box"
	"hcd/internal/install/service"
)

// RegisterService registers the service, or brings it up to this program, and leaves it stopped.
func RegisterService(w io.Writer, s service.Service) error {
	settings, err := config.Load(config.ServiceFlags(s.Instance), config.ForAgent)
	if err != nil {
		return err
	}
	program, err := s.Install(settings)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "Service %s is installed, and runs %s at each boot.\n", s.Name(), program)
	return nil
}

// StartService returns once the service answers.
func StartService(w io.Writer, s service.Service) error {
	settings, err := s.Settings()
	if err != nil {
		return err
	}
	for _, warning := range settings.Source.Warnings {
		fmt.Fprintln(w, "Warning:", warning)
	}
	if err := s.Start(settings.Log.File); err != nil {
		return err
	}
	fmt.Fprintf(w, "Service %s is running. Its page is http://%s, and its log is %s\n", s.Name(), config.Dialable(settings.HTTP), settings.Log.File)
	return nil
}

// RestartService checks the settings first, so that a slip in the file does not cost a running service.
func RestartService(w io.Writer, s service.Service) error {
	if _, err := config.Load(config.ServiceFlags(s.Instance), config.ForAgent); err != nil {
		return err
	}
	if err := s.Interrupt(); err != nil {
		return err
	}
	return StartService(w, s)
}

// StartSupervisor installs the supervisor and waits for its first report. user may be "" for the games' own account.
func StartSupervisor(ctx context.Context, w io.Writer, settings config.Config, user string) error {
	installed := service.Supervisor{Instance: settings.Source.Instance}.Installation()
	return startSupervisor(ctx, w, settings, box.Inspect(settings.Supervisor.Targets()).Login(user, installed.Login))
}

func startSupervisor(ctx context.Context, w io.Writer, settings config.Config, login service.Login) error {
	const patience = 15 * time.Second
	autostart := service.Supervisor{Instance: settings.Source.Instance}
	account, err := autostart.Install(settings, login)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s is installed, and runs as %s %s.\n", autostart.Name(), account, service.SupervisorStarts)
	client := api.ClientOf(settings)
	for began := time.Now(); time.Since(began) < patience && ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		waited := time.Since(began)
		status, err := client.Status(ctx)
		if err != nil {
			fmt.Fprintln(w, "It waits for its node, which does not answer:", err)
			return nil
		}
		if hasReported(status, waited) {
			fmt.Fprintln(w, "It is running.")
			return nil
		}
	}
	return fmt.Errorf("the supervisor has not reported to its node within %v: %s", patience, autostart.Advice())
}
