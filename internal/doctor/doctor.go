// Package doctor examines a node from outside, running or not, and gives the fix for each fault.
package doctor

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hcd/internal/api"
	"hcd/internal/config"
)

// The levels of a finding.
const (
	OK      = "ok"
	Warning = "warning"
	Problem = "problem"
)

// Finding is the outcome of one check.
type Finding struct {
	Check string `json:"check"`
	Level string `json:"level"`
	Text  string `json:"text"`
	// Fix is empty only when the level is OK.
	Fix string `json:"fix,omitempty"`
}

// Report is all the findings.
type Report struct {
	Findings []Finding `json:"findings"`
}

// Healthy reports whether nothing worse than a warning was found.
func (r Report) Healthy() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Level == Problem })
}

// Patient is the node to examine.
type Patient struct {
	// Settings are as far as they could be read, and Fault is why an agent would refuse them.
	Settings config.Config
	Fault    error
	// TestAlert has an alert of the kind "test" sent.
	TestAlert bool
}

// exam is one run of the checks.
type exam struct {
	Patient
	Report
	ctx    context.Context
	client api.Client
	// peerAnswers says that a node which counts as down takes connections all the same.
	peerAnswers bool
}

// Examine runs every check that applies. It calls only the addresses that the
// settings or the agent name, and changes nothing.
func Examine(ctx context.Context, patient Patient) Report {
	settings := patient.Settings
	e := &exam{Patient: patient, ctx: ctx, client: api.Client{Address: config.Dialable(settings.HTTP), Token: settings.Token}}
	e.settings()
	e.hcList()
	if settings.HTTP == "" {
		return e.Report // the file could not be read, so there is no address to try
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
	if patient.TestAlert {
		e.testAlert()
	}
	if instance := settings.Source.Instance; instance != "" {
		for i, finding := range e.Findings {
			if !strings.Contains(finding.Fix, "--instance") {
				e.Findings[i].Fix = fleetCommand.ReplaceAllString(finding.Fix, "$1 --instance "+instance+"`")
			}
		}
	}
	return e.Report
}

// fleetCommand finds a command in a fix that, as it stands, would act on the host's first fleet.
var fleetCommand = regexp.MustCompile("(`hcd (?:agent|config|doctor|drain|init|maintenance|mode|recover|remove|restart|service|supervise|undrain|wait|weight)[^`]*)`")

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
