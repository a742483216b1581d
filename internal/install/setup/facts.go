package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/install/box"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
	"hcd/internal/version"
)

// gather looks at the box, and asks what it cannot see. It changes nothing.
func (j *Job) gather(ctx context.Context) (f Facts, err error) {
	f.User, err = accountName(j.User)
	if err != nil {
		return f, err
	}
	f.Init, err = config.PlanInit(j.Flags)
	if err != nil {
		return f, err
	}
	if f.Init.Role == config.RoleClient {
		return f, errors.New("a player's machine has no games to look after: run `hcd service install --role client`")
	}
	client := api.ClientOf(f.Init.Config)
	var status api.Status
	if !f.Init.Created { // or its address may be another node's
		status, _ = client.Status(ctx)
	}
	if err := j.findGames(ctx, &f, status); err != nil {
		return f, err
	}
	if err := j.findWebhook(ctx, &f); err != nil {
		return f, err
	}
	f.Scripted = status.Match != ""

	installation := service.Supervisor{Instance: f.Init.Source.Instance}.Installation()
	f.Installed = installation.Login
	if program := service.PlacedProgram(); program != "" && status.Node != "" {
		f.ServiceCurrent = serviceIsCurrent(ctx, f.Init.Config, client, status)
		f.SupervisorCurrent = hasReported(status, time.Minute) && !changedSince(installation.Time, program, f.Init.Source.File)
	}
	return f, nil
}

// accountName returns an account's name as the system spells it, which on Windows is HOST\name.
func accountName(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	account, err := user.Lookup(typed)
	if err != nil {
		return "", fmt.Errorf("--user: cannot find the account %q: %w", typed, err)
	}
	return account.Username, nil
}

func (j *Job) findGames(ctx context.Context, f *Facts, status api.Status) error {
	listed := f.Init.Supervisor
	running, err := j.chooseServer(ctx, f.Init.Config, status)
	switch {
	case err != nil && (len(listed.Targets()) == 0 || j.Port != 0):
		return err
	case err != nil: // The listed games are down, and the supervisor will start them.
	case running.Host != "" && len(f.Init.Join) == 0 && len(listed.Targets()) == 0:
		return fmt.Errorf("the HCs here play on %s: run `hcd setup` on that host first, then `hcd init --advertise ITS-IP` there, "+
			"and here the command that it prints, with setup in place of init", running.Host)
	}
	f.LeftOut = running.Warnings
	f.Unlisted = unlisted(running, f.Init.Config)
	for _, hc := range takeOutSandboxed(&f.Unlisted, running) {
		script, err := j.askForScript(ctx, hc)
		switch {
		case err != nil:
			return err
		case script == "":
			f.LeftOut = append(f.LeftOut, sandboxAdvice(hc))
		default:
			f.Unlisted.HCs = append(f.Unlisted.HCs, launchedBy(script, hc, running.Port))
		}
	}
	all := supervisor.Config{Server: cmp.Or(listed.Server, f.Unlisted.Server), HCs: slices.Concat(listed.HCs, f.Unlisted.HCs)}
	if len(all.Targets()) == 0 {
		return fmt.Errorf("no game that runs here can be supervised. %s", strings.Join(f.LeftOut, " "))
	}
	f.Box = box.Inspect(all.Targets())
	return nil
}

func (j *Job) chooseServer(ctx context.Context, settings config.Config, status api.Status) (host.Group, error) {
	groups, err := discover(settings, status)
	if err != nil {
		return host.Group{}, err
	}
	running, err := host.Choose(groups, j.Port, settings.Supervisor, settings.Bridge)
	if err == nil || len(groups) < 2 || j.Port != 0 || len(settings.Supervisor.Targets()) > 0 {
		return running, err
	}
	var ports []string
	for _, group := range groups {
		ports = append(ports, strconv.Itoa(group.Port))
	}
	port, _ := strconv.Atoi(j.ask(ctx, "The games of several servers run here, on the ports "+strings.Join(ports, ", ")+". Which port is this one's?"))
	return host.Choose(groups, port, settings.Supervisor, settings.Bridge)
}

func (j *Job) askForScript(ctx context.Context, hc supervisor.HC) (string, error) {
	script := j.ask(ctx, hc.Name+" runs in a Sandboxie box. Which script starts it there? Give its path, or press Enter to leave it out:")
	if script == "" {
		return "", nil
	}
	if info, err := os.Stat(script); err != nil || info.IsDir() {
		return "", fmt.Errorf("%s is no file, so nothing was changed", script)
	}
	return filepath.Abs(script)
}

func (j *Job) findWebhook(ctx context.Context, f *Facts) error {
	f.Webhook = unquote(j.Webhook)
	if f.Webhook == "" && !f.Init.Alerts.Sends() && f.Init.Role == config.RoleServer {
		f.Webhook = j.ask(ctx, "Where should alerts go? Paste the URL of a Discord webhook, or press Enter for none:")
	}
	alerts := f.Init.Alerts
	alerts.Webhook = f.Webhook
	return alerts.Validate()
}

func serviceIsCurrent(ctx context.Context, settings config.Config, client api.Client, status api.Status) bool {
	system, err := service.Service{Instance: settings.Source.Instance}.Status()
	if err != nil || system.State != service.Running || status.Version != version.String() {
		return false
	}
	comparison, err := client.Compare(ctx)
	return err == nil && len(comparison.Unapplied()) == 0
}

// hasReported reports whether the node has heard its own supervisor within that time.
func hasReported(status api.Status, within time.Duration) bool {
	return slices.ContainsFunc(status.Supervisors, func(s supervisor.Supervisor) bool {
		return s.Node == status.Node && s.Running && s.Age != nil && *s.Age < within.Seconds()
	})
}

func changedSince(then time.Time, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.ModTime().After(then)
	})
}
