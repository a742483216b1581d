package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"hcd/internal/config"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/install/service"
)

// Job is one run of `hcd setup`.
type Job struct {
	// Flags are those of `hcd init`.
	Flags   *pflag.FlagSet
	Webhook string
	// Port chooses among several game servers, unless it is 0.
	Port int
	// User overrules the account that the games run as.
	User   string
	Yes    bool
	DryRun bool
	In     *bufio.Reader
	Out    io.Writer
}

// Run shows the plan, carries it out once the operator agrees, and ends with what is left to do.
func (j *Job) Run(ctx context.Context) error {
	if err := service.Allowed(); err != nil {
		return err
	}
	if j.Flags.Changed("config") {
		return errors.New("the service has one place for its settings, which --dry-run shows: copy your file there, and leave out --config")
	}
	config.ForgetVariables()
	facts, err := j.gather(ctx)
	if err != nil {
		return err
	}
	plan := NewPlan(facts)
	if len(plan.Steps) == 0 {
		fmt.Fprintln(j.Out, "This box is already set up, so nothing was changed.")
		plan.printLeftToDo(j.Out)
		return nil
	}
	plan.printSteps(j.Out)
	if j.DryRun {
		plan.printLeftToDo(j.Out)
		fmt.Fprintln(j.Out, "\nDry run: nothing was changed.")
		return nil
	}
	if !j.Yes && !strings.HasPrefix(strings.ToLower(j.ask("\nGo ahead? Type yes or no:")), "y") {
		return errors.New("nothing was changed; to go ahead with no questions, add --yes")
	}
	fmt.Fprintln(j.Out)
	for _, step := range plan.Steps {
		if err := plan.carryOut(ctx, j.Out, step); err != nil {
			return err
		}
	}
	status, _ := clientOf(plan.Init.Config).Status(ctx)
	plan.Scripted = plan.Scripted || status.Match != ""
	fmt.Fprintln(j.Out, plan.forInstance("This box is set up. `hcd status` shows it, and `hcd doctor` checks it."))
	plan.printLeftToDo(j.Out)
	return nil
}

// ask returns the operator's answer. It is "" if there is nobody to ask.
func (j *Job) ask(question string) string {
	if j.Yes || j.DryRun {
		return ""
	}
	fmt.Fprint(j.Out, question, " ")
	line, _ := j.In.ReadString('\n')
	return unquote(line)
}

// unquote drops what comes along with a pasted path or URL.
func unquote(text string) string { return strings.Trim(text, " \t\r\n\"'<>") }

func (p Plan) carryOut(ctx context.Context, w io.Writer, step Step) error {
	file := p.Init.Source.Places.Config
	instance := p.Init.Source.Instance
	switch step {
	case TestWebhook:
		return p.testWebhook(ctx, w)
	case WriteSettings:
		return p.Init.Write()
	case StoreWebhook:
		if err := keepPrivate(file); err != nil {
			return err
		}
		return p.Init.SetWebhook(p.Webhook)
	case AddGames:
		if err := keepPrivate(file); err != nil {
			return err
		}
		return p.Init.AddGames(p.Unlisted.Server, p.Unlisted.HCs)
	case InstallService:
		if err := RegisterService(w, service.Service{Instance: instance}); err != nil {
			return err
		}
		return StartService(w, service.Service{Instance: instance})
	}
	settings, err := config.Load(config.ServiceFlags(instance), config.ForSupervisor)
	if err != nil {
		return err
	}
	return startSupervisor(ctx, w, settings, p.Login)
}

func (p Plan) testWebhook(ctx context.Context, w io.Writer) error {
	webhook := notify.Routes(health.Config{Webhook: p.Webhook, Format: p.Init.Alerts.Format})[0]
	if err := webhook.Send(ctx, notify.TestAlert(p.Init.Name, "this is a test from hcd setup: alerts will arrive here")); err != nil {
		return fmt.Errorf("the test alert failed, so nothing was changed: %w; correct the URL, or leave it out for now", err)
	}
	fmt.Fprintln(w, "The webhook took a test alert.")
	return nil
}
