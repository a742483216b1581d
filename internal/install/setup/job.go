package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"hcd/internal/api"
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
	if !j.Yes && !strings.HasPrefix(strings.ToLower(j.ask(ctx, "\nGo ahead? Type yes or no:")), "y") {
		return errors.New("nothing was changed; to go ahead with no questions, add --yes")
	}
	fmt.Fprintln(j.Out)
	if err := plan.carryOutAll(ctx, j.Out); err != nil {
		return err
	}
	status, _ := api.ClientOf(plan.Init.Config).Status(ctx)
	plan.Scripted = plan.Scripted || status.Match != ""
	fmt.Fprintln(j.Out, plan.forInstance("This box is set up. `hcd status` shows it, and `hcd doctor` checks it."))
	plan.printLeftToDo(j.Out)
	return nil
}

// ask returns the operator's answer. It is "" if there is nobody to ask, and after Ctrl+C.
func (j *Job) ask(ctx context.Context, question string) string {
	if j.Yes || j.DryRun || ctx.Err() != nil {
		return ""
	}
	fmt.Fprint(j.Out, question, " ")
	answer := make(chan string, 1)
	go func() {
		line, _ := j.In.ReadString('\n')
		answer <- unquote(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}

// unquote drops what comes along with a pasted path or URL.
func unquote(text string) string { return strings.Trim(text, " \t\r\n\"'<>") }

// carryOutAll undoes nothing after a failure, since the next run plans only what is still missing.
func (p Plan) carryOutAll(ctx context.Context, w io.Writer) error {
	for i, step := range p.Steps {
		err := p.carryOut(ctx, w, step)
		switch {
		case err == nil:
		case step == TestWebhook:
			return fmt.Errorf("the test alert failed, so nothing was changed: %w; correct the URL, or leave it out for now", err)
		default:
			next := p.forInstance("Mend the cause and run `hcd setup` again: it goes on from there.")
			return fmt.Errorf("step %d failed: %w\nThe box is only partly set up, and no game was stopped. %s", i+1, err, next)
		}
	}
	return nil
}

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
		return err
	}
	fmt.Fprintln(w, "The webhook took a test alert.")
	return nil
}
