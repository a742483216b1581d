// Package doctor examines a node from outside, running or not, and gives the fix for each fault.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

// Level says how bad a finding is.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is the outcome of one check.
type Finding struct {
	Check string `json:"check"`
	Level Level  `json:"level"`
	Text  string `json:"text"`
	// Fix is empty only when the level is OK.
	Fix string `json:"fix,omitempty"`
}

// Diagnosis is all the findings.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
}

// Healthy reports whether nothing worse than a warning was found.
func (d Diagnosis) Healthy() bool {
	return !slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Level == Problem })
}

// Target is the node to examine.
type Target struct {
	// Settings are as far as they could be read, and Fault is why an agent would refuse them.
	Settings config.Config
	Fault    error
	// Unlisted are the node's games that run on this host, if its settings list none.
	Unlisted []supervisor.Target
	// TestAlert has an alert of the kind "test" sent.
	TestAlert bool
}

// Find returns the node that an agent's flags name.
func Find(flags *pflag.FlagSet) Target {
	settings, fault := config.Load(flags, config.ForReview)
	// An agent elsewhere may go by a host's name or a URL, which is no fault of the settings.
	if fault != nil && strings.HasPrefix(fault.Error(), "--http:") && !strings.Contains(fault.Error(), "\n") {
		settings, fault = config.Load(flags, config.ForCommand)
	}
	target := Target{Settings: settings, Fault: fault}
	if len(settings.Supervisor.Targets()) == 0 {
		groups, _ := host.Discover(nil)
		running, _ := host.Choose(groups, 0, settings.Supervisor, settings.Bridge)
		target.Unlisted = supervisor.Config{Server: running.Server, HCs: running.HCs}.Targets()
	}
	return target
}

// exam is one run of the checks.
type exam struct {
	Target
	Diagnosis
	ctx    context.Context
	client api.Client
	// peerAnswers says that a node which counts as down takes connections all the same.
	peerAnswers bool
}

// Examine runs every check that applies. It calls only the addresses that the
// settings or the agent name, and changes nothing.
func Examine(ctx context.Context, target Target) Diagnosis {
	settings := target.Settings
	e := &exam{Target: target, ctx: ctx, client: api.ClientOf(settings)}
	e.settings()
	e.listedGames()
	e.unlistedGames()
	if settings.HTTP == "" {
		return e.Diagnosis // the file could not be read, so there is no address to try
	}
	switch status, err := e.client.Status(ctx); {
	case err == nil:
		e.running(status)
	case api.Refused(err):
		e.problem("agent", fmt.Sprintf("the agent at %s refuses: %v", e.client.Address, err),
			"use the token of the agent's configuration: run this as an administrator, or set HCD_TOKEN; if you changed it in the file, run `hcd config reload`")
	default:
		e.stopped()
	}
	if target.TestAlert {
		e.testAlert()
	}
	for i, finding := range e.Findings {
		e.Findings[i].Fix = config.ForInstance(finding.Fix, settings.Source.Instance)
	}
	return e.Diagnosis
}

func (e *exam) running(status api.Status) {
	e.inForce()
	e.ok("agent", fmt.Sprintf("node %s (role %s) answers at %s", status.Node, status.Role, e.client.Address))
	// Only on the agent's own host do its loopback and its folders mean anything.
	local := onThisHost(e.client.Address)
	if local {
		e.bridge(status.Bridge)
	}
	e.versions(status)
	if status.Role == config.RoleClient {
		e.player(status)
		return
	}
	if local {
		e.space(status.DataDir)
	}
	e.key(status.Nodes)
	e.peers(status)
	e.games(status)
	e.supervisedServer(status)
	e.supervisors(status)
	e.alerts(status)
	e.incidents(status)
}

func (e *exam) stopped() {
	fix := "start it with `hcd service start` or `hcd agent`; if it runs elsewhere, give its address with --http"
	if log := e.logFile(); log != "" {
		fix += "; its last words are in " + log
	}
	e.problem("agent", "no agent answers at "+e.client.Address+", so the mission plays without hcd", fix)
	if !onThisHost(e.client.Address) && slices.Contains(e.Settings.Values(), config.Value{Key: "http", Value: e.Settings.HTTP, Origin: "--http"}) {
		return // the question was about another host
	}
	e.ports()
	if e.Settings.Role != config.RoleClient {
		e.writable(e.Settings.DataDir)
		e.space(e.Settings.DataDir)
		e.key(nil)
		e.joins()
	}
}

func (e *exam) ok(check, text string) { e.Findings = append(e.Findings, Finding{check, OK, text, ""}) }

func (e *exam) warn(check, text, fix string) {
	e.Findings = append(e.Findings, Finding{check, Warning, text, fix})
}

func (e *exam) problem(check, text, fix string) {
	e.Findings = append(e.Findings, Finding{check, Problem, text, fix})
}
