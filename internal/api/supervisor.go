package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"hcd/internal/protocol/literal"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// RestartWithin is how long a restart waits for an HC's AI to go, unless it is told otherwise.
const RestartWithin = 10 * time.Minute

// Restart is the body of POST /v1/restart.
type Restart struct {
	Name string `json:"name,omitempty"`
	All  bool   `json:"all,omitempty"`
	// Server stands for the game server, with all of its HCs.
	Server bool `json:"server,omitempty"`
	// Within is in seconds.
	Within *float64 `json:"within,omitempty"`
	Now    bool     `json:"now,omitempty"`
	Force  bool     `json:"force,omitempty"`
	Cancel bool     `json:"cancel,omitempty"`
}

func (s *Server) restart(r *http.Request) (any, error) {
	body, err := readBody[Restart](r)
	if err != nil {
		return nil, err
	}
	change, err := s.restartChange(body)
	if err != nil {
		return nil, failf(http.StatusBadRequest, "%v", err)
	}
	if body.Now {
		change.Within = 0
	} else if body.Within != nil {
		change.Within = time.Duration(max(-1e6, min(*body.Within, 1e6)) * float64(time.Second))
	}
	return s.Fleet.Change(r.Context(), change, body.Force || change.Action != registry.ActionRestart)
}

func (s *Server) restartChange(body Restart) (registry.Change, error) {
	name := literal.Name(body.Name)
	switch {
	case body.Server && !body.All && name == "":
		return s.Supervision.ServerOrder(body.Cancel)
	case body.Server || body.All == (name != ""):
		return registry.Change{}, errors.New("give either an HC's name, or all, or server")
	case body.Cancel:
		names, err := s.Supervision.Cancellable(name)
		return registry.Change{Action: registry.ActionRestartCancelled, Name: name, Names: names}, err
	}
	names, err := s.Supervision.Restartable(name)
	return registry.Change{Action: registry.ActionRestart, Names: names, Within: RestartWithin, Force: body.Force}, err
}

// Supervise sends a supervisor's report, and returns the node's answer.
func (c Client) Supervise(ctx context.Context, report supervisor.Report) (facts supervisor.Facts, err error) {
	err = c.Post(ctx, "/v1/supervisor", report, &facts)
	return facts, err
}

func (s *Server) supervisorReport(r *http.Request) (any, error) {
	report, err := readBody[supervisor.Report](r)
	if err != nil {
		return nil, err
	}
	facts, err := s.Supervision.Answer(report)
	if err != nil {
		return nil, failf(http.StatusBadRequest, "%v", err)
	}
	return facts, nil
}

// forgetSupervisor takes a node's name, or none for this node. It does nothing if that has no supervisor.
func (s *Server) forgetSupervisor(r *http.Request) (any, error) {
	write, err := readBody[Write](r)
	if err != nil {
		return nil, err
	}
	settings := s.Snapshot().Settings
	node := cmp.Or(write.Name, s.Name)
	if settings.Supervisors[node] != nil {
		return s.Fleet.Change(r.Context(), registry.Change{Action: registry.ActionSupervise, Name: node}, true)
	} else if write.Name != "" {
		return nil, failf(http.StatusBadRequest, "no node named %.80q has a supervisor; `hcd status` lists them", node)
	}
	return settings, nil
}
