// Package setup hands a whole box to hcd: the settings, the service, the supervisor and the alerts.
//
// A Job gathers Facts, asking the operator what it cannot know. NewPlan turns them into steps, with no I/O.
// The job then carries those out. It changes only hcd's own files, so the rest is left to the operator.
package setup

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"hcd/internal/config"
	"hcd/internal/game"
	"hcd/internal/install/box"
	"hcd/internal/install/service"
	"hcd/internal/supervisor"
)

// Facts are all that a plan depends on.
type Facts struct {
	// Init has the settings as they are, or as `hcd init` would make them.
	Init config.Setup
	// Unlisted are the games that run here and are not in the settings yet.
	Unlisted supervisor.Config
	// LeftOut are sentences about games that run, but cannot be supervised as they are.
	LeftOut []string
	// Box covers the games of the settings and the unlisted ones.
	Box box.Box
	// Webhook and User are what the operator asked for, or "".
	Webhook string
	User    string

	// ServiceCurrent says that the service runs this release, with the settings of its file.
	ServiceCurrent bool
	// SupervisorCurrent says the same of the supervisor. Installed is its login, if it is installed.
	SupervisorCurrent bool
	Installed         service.Login
	// Scripted says that a mission's scripts have called the node.
	Scripted bool
}

// Step is one change of the box.
type Step int

// The steps, in their order. The test alert is first, so that a mistyped webhook changes nothing.
const (
	TestWebhook Step = iota
	WriteSettings
	StoreWebhook
	AddGames
	InstallService
	InstallSupervisor
)

// Plan is what a set-up will do, and what it leaves to the operator.
type Plan struct {
	Facts
	Steps []Step
	Login service.Login
}

// NewPlan has no step for what is already as it should be.
func NewPlan(f Facts) Plan {
	p := Plan{Facts: f, Login: f.Box.Login(f.User, f.Installed)}
	add := func(step Step, needed bool) {
		if needed {
			p.Steps = append(p.Steps, step)
		}
	}
	newWebhook := f.Webhook != "" && f.Webhook != f.Init.Alerts.Webhook
	add(TestWebhook, newWebhook)
	add(WriteSettings, f.Init.Created || f.Init.Changed || f.Init.WroteKey || f.Init.NewFleet)
	add(StoreWebhook, newWebhook)
	add(AddGames, len(f.Unlisted.Targets()) > 0)
	settingsChange := len(p.Steps) > 0
	sameLogin := p.Login.Elevated == f.Installed.Elevated && strings.EqualFold(p.Login.User, f.Installed.User)
	add(InstallService, settingsChange || !f.ServiceCurrent)
	add(InstallSupervisor, settingsChange || !f.SupervisorCurrent || !sameLogin)
	return p
}

// gaps are the parts of a whole set-up that only the operator can add.
func (p Plan) gaps() (gaps []box.Hazard) {
	if p.Init.Role != config.RoleServer || len(p.Box.Games) == 0 {
		return nil // the server's host sees to them
	}
	first := p.Box.Games[0]
	if !first.Target.IsServer() {
		gaps = append(gaps, box.Hazard{
			Text: fmt.Sprintf("no game server was found on port %d, so nothing brings it back", first.Target.Port),
			Fix:  "start it as you always do, and run `hcd setup`",
		})
	}
	if p.Webhook == "" && !p.Init.Alerts.Sends() {
		gaps = append(gaps, box.Hazard{Text: "nobody is told when something fails", Fix: "run `hcd setup --webhook URL`, with the URL of a Discord webhook"})
	}
	if p.Scripted {
		return gaps
	}
	if first.Library == "" {
		fix := "run " + first.InstallCommand() + ", where MISSION is the mission's folder or .pbo"
		if first.Command.Game == game.Arma3 {
			fix = "run " + first.InstallCommand() + ", and do as it says"
		}
		gaps = append(gaps, box.Hazard{Text: "without its scripts in the game, hcd brings back a game that has ended, but cannot see one that is frozen", Fix: fix})
	}
	if p.Init.Bridge != config.Default().Bridge {
		gaps = append(gaps, box.Hazard{
			Text: "the games must call " + p.Init.Bridge + ", which they learn only when the supervisor starts them",
			Fix:  "once hcd's scripts are in place, run `hcd restart --server`",
		})
	}
	return gaps
}

func (p Plan) describe(step Step) string {
	file := p.Init.Source.Places.Config
	instance := p.Init.Source.Instance
	switch step {
	case TestWebhook:
		return "Send a test alert to the webhook."
	case WriteSettings:
		return "Write the settings to " + file + "."
	case StoreWebhook:
		return "Store the webhook in " + file + ", which other users cannot read."
	case AddGames:
		return "Have the supervisor look after these, as they run now:" + listCommands(p.Unlisted)
	case InstallService:
		return "Install and start the service " + service.Service{Instance: instance}.Name() + "."
	}
	text := fmt.Sprintf("Install and start %s, which runs as %s %s.", service.Supervisor{Instance: instance}.Name(), cmp.Or(p.Login.User, "you"), service.SupervisorStarts)
	switch {
	case p.Box.SteamElevated:
		text += " It runs as an administrator, since Steam does."
	case p.Login.Elevated:
		text += " It runs as an administrator, since the games do."
	}
	return text
}

// listCommands gives each game a line of its own, with no password.
func listCommands(games supervisor.Config) (lines string) {
	for _, target := range games.Targets() {
		lines += fmt.Sprintf("\n       %v: %s", target, target.Command())
	}
	return lines
}

func (p Plan) printSteps(w io.Writer) {
	fmt.Fprintln(w, "The plan. It stops no game, and changes none of your own files:")
	for i, step := range p.Steps {
		fmt.Fprintf(w, "  %d. %s\n", i+1, p.describe(step))
	}
}

func (p Plan) printLeftToDo(w io.Writer) {
	hazards := slices.Concat(p.Box.Hazards(p.Login), p.gaps())
	if len(p.LeftOut)+len(hazards) == 0 {
		fmt.Fprintln(w, "\nNothing is left for you to do.")
		return
	}
	fmt.Fprintln(w, "\nLeft for you to do:")
	for _, sentence := range p.LeftOut {
		fmt.Fprintln(w, "  -", p.forInstance(sentence))
	}
	for _, hazard := range hazards {
		fmt.Fprintf(w, "  - %s\n    Fix: %s\n", hazard.Text, p.forInstance(hazard.Fix))
	}
}

func (p Plan) forInstance(text string) string {
	return config.ForInstance(text, p.Init.Source.Instance)
}
