package setup

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"hcd/internal/config"
	"hcd/internal/game"
	"hcd/internal/install/box"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

const webhook = "https://hooks.test/secret"

func group(port string) host.Group {
	server := supervisor.NewServer(supervisor.Entry{Start: []string{"arma2oaserver.exe", "-port=" + port, "-autoInit"}})
	hc := supervisor.HC{Name: "HC-1", Entry: supervisor.Entry{Start: []string{"ArmA2OA.exe", "-client", "-name=HC-1", "-port=" + port, "-password=sesame"}}}
	return host.Group{Port: game.ReadCommand(server.Start).Port, Server: server, HCs: []supervisor.HC{hc}}
}

func listing(g host.Group) supervisor.Config { return supervisor.Config{Server: g.Server, HCs: g.HCs} }

// settled is a box that needs nothing.
func settled() Facts {
	f := Facts{ServiceCurrent: true, SupervisorCurrent: true, Installed: service.Login{User: "gamer"}, Scripted: true, Webhook: webhook}
	f.Init.Config = config.Default()
	f.Init.Alerts.Webhook = webhook
	for _, target := range listing(group("2302")).Targets() {
		f.Box.Games = append(f.Box.Games, box.Game{Target: target, Command: game.ReadCommand(target.Start), Process: box.Process{Account: "gamer"}})
	}
	return f
}

func printed(p Plan) string {
	var text strings.Builder
	p.printSteps(&text)
	p.printLeftToDo(&text)
	return text.String()
}

func TestPlanDoesOnlyWhatIsNeeded(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Facts)
		steps  []Step
		says   string
	}{
		"run again":      {func(*Facts) {}, nil, "Nothing is left"},
		"with no flag":   {func(f *Facts) { f.Webhook = "" }, nil, "Nothing is left"},
		"games are down": {func(f *Facts) { f.Box.Games[1].Process = box.Process{} }, nil, "Nothing is left"},
		"new webhook":    {func(f *Facts) { f.Webhook += "2" }, []Step{TestWebhook, StoreWebhook, InstallService, InstallSupervisor}, "other users cannot read"},
		"new games":      {func(f *Facts) { f.Unlisted = listing(group("2302")) }, []Step{AddGames, InstallService, InstallSupervisor}, "HC-1: ArmA2OA.exe -client"},
		"new box":        {func(f *Facts) { f.Init.Created = true }, []Step{WriteSettings, InstallService, InstallSupervisor}, "runs as gamer"},
		"stopped":        {func(f *Facts) { f.ServiceCurrent = false }, []Step{InstallService}, "the service hcd"},
		"edited":         {func(f *Facts) { f.SupervisorCurrent = false }, []Step{InstallSupervisor}, "hcd-supervisor"},
		"another user":   {func(f *Facts) { f.User = "other" }, []Step{InstallSupervisor}, "runs as other"},
		"elevated Steam": {func(f *Facts) { f.Box.SteamElevated = true }, []Step{InstallSupervisor}, "since Steam does.\n\nNothing is left"},
		"elevated game":  {func(f *Facts) { f.Box.Games[0].Elevated = true }, []Step{InstallSupervisor}, "since the games do"},
		"no server":      {func(f *Facts) { f.Box.Games = f.Box.Games[1:] }, nil, "no game server was found on port 2302"},
		"no scripts":     {func(f *Facts) { f.Scripted = false }, nil, "hcd mission install MISSION --game"},
		"second instance": {func(f *Facts) {
			f.Scripted = false
			f.Init.Bridge = "127.0.0.1:7470"
		}, nil, "must call 127.0.0.1:7470"},
		"no addon": {func(f *Facts) {
			f.Scripted = false
			f.Box.Games[0].Command.Game = game.Arma3
		}, nil, "hcd addon install"},
		"no alerts": {func(f *Facts) {
			f.Webhook = ""
			f.Init.Alerts.Webhook = ""
			f.Init.Source.Instance = "second"
		}, nil, "`hcd setup --webhook URL --instance second`"},
	} {
		facts := settled()
		c.change(&facts)
		plan := NewPlan(facts)
		text := printed(plan)
		if !slices.Equal(plan.Steps, c.steps) || !strings.Contains(text, c.says) || strings.Contains(text, "secret") || strings.Contains(text, "sesame") {
			t.Errorf("%s: want the steps %v, %q and no secret; got %v:\n%s", name, c.steps, c.says, plan.Steps, text)
		}
	}
}

func TestAnotherInstancesGamesAreNeverTaken(t *testing.T) {
	first := config.Config{Supervisor: listing(group("2302")), Source: config.Source{File: "first.yaml"}}
	instances := []config.Config{first, {Source: config.Source{Instance: "empty"}}}
	if left, err := unclaimed([]host.Group{group("2302"), group("2402")}, "second", instances); err != nil || len(left) != 1 || left[0].Port != 2402 {
		t.Errorf("the second instance may choose from %v, %v", left, err)
	}
	if left, err := unclaimed([]host.Group{group("2302")}, "", instances); err != nil || len(left) != 1 {
		t.Errorf("the first instance may choose from %v, %v", left, err)
	}
	if _, err := unclaimed([]host.Group{group("2302")}, "second", instances); !errors.Is(err, host.ErrNoGames) || !strings.Contains(err.Error(), "first.yaml") {
		t.Errorf("got %v, want the owner's file", err)
	}
}

func TestAFurtherInstancesGamesCallItsOwnNode(t *testing.T) {
	settings := config.Default()
	if games := unlisted(group("2302"), settings); games.Server.Env != nil {
		t.Errorf("the usual bridge needs no variable, but got %v", games.Server.Env)
	}
	settings.Bridge = "127.0.0.1:7470"
	running := group("2402")
	running.HCs[0].Env = []string{"hcd_bridge=127.0.0.1:7460"}
	for _, target := range unlisted(running, settings).Targets() {
		if !slices.Equal(target.Env, []string{"HCD_BRIDGE=127.0.0.1:7470"}) {
			t.Errorf("%v has the variables %v", target, target.Env)
		}
	}
}

func TestSandboxedHCIsStartedByTheScriptThatIsNamed(t *testing.T) {
	hc := group("2402").HCs[0]
	job := Job{In: bufio.NewReader(strings.NewReader("\"plan.go\"\r\nno such.cmd\n\n")), Out: io.Discard}
	script, err := job.askForScript(t.Context(), hc)
	entry := launchedBy(script, hc, 2402)
	if err != nil || !entry.HasLauncher() || entry.Game() != "ArmA2OA.exe" || len(entry.Faults()) > 0 {
		t.Errorf("got %+v with the faults %v, %v", entry.Entry, entry.Faults(), err)
	}
	if _, err := job.askForScript(t.Context(), hc); err == nil {
		t.Error("a script that does not exist was taken")
	}
	if script, err := job.askForScript(t.Context(), hc); script != "" || err != nil {
		t.Errorf("Enter gave %q, %v", script, err)
	}
}

func TestCtrlCEndsAQuestion(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	keyboard, typing := io.Pipe()
	defer typing.Close()
	go func() {
		_, _ = io.WriteString(typing, "ye")
		interrupt()
	}()
	job := Job{In: bufio.NewReader(keyboard), Out: io.Discard}
	if answer := job.ask(ctx, "Go ahead?"); answer != "" {
		t.Errorf("got %q", answer)
	}
}

func TestUnknownAccountIsRefusedBeforeAnyStep(t *testing.T) {
	job := Job{User: "no-such-account"}
	if _, err := job.gather(t.Context()); err == nil || !strings.Contains(err.Error(), `cannot find the account "no-such-account"`) {
		t.Errorf("got %v", err)
	}
}

func TestFailedStepSaysHowToGoOn(t *testing.T) {
	plan := Plan{Facts: settled(), Steps: []Step{StoreWebhook}}
	plan.Init.Source.Instance = "second"
	plan.Init.Source.Places.Config = "plan.go/hcd.yaml"
	err := plan.carryOutAll(t.Context(), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "step 1 failed") || !strings.Contains(err.Error(), "run `hcd setup --instance second` again") {
		t.Errorf("got %v", err)
	}
}
