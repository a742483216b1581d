package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/monitor/alert"
	"hcd/internal/protocol/literal"
	"hcd/internal/replica"
	"hcd/internal/version"
	"hcd/registry"
)

// Status is the answer to GET /v1/status.
type Status struct {
	replica.Status
	Role    string `json:"role"`
	Version string `json:"version"`
	Bridge  string `json:"bridge"`
	// DataDir is a full path, or empty on a client node.
	DataDir string `json:"data_dir"`
	// Incidents lists what needs a person.
	Incidents []alert.Incident `json:"incidents"`
}

func (s *Server) status(*http.Request) (any, error) {
	status := Status{Role: s.Role, Version: version.String(), Bridge: s.Bridge, Incidents: []alert.Incident{}}
	if s.Fleet != nil {
		status.Status, status.Incidents = s.Monitor.Status()
		status.DataDir = s.DataDir
	} else {
		status.Node, status.HCs, status.Nodes, status.Problems = s.Name, []delegation.HC{}, []cluster.Member{}, []string{}
	}
	return status, nil
}

// Units is the answer to GET /v1/units.
type Units struct {
	Groups []delegation.Group `json:"groups"`
}

func (s *Server) units(*http.Request) (any, error) { return Units{s.Fleet.Groups()}, nil }

// Events is the answer to GET /v1/events.
type Events struct {
	Events []registry.Event `json:"events"`
}

func (s *Server) events(r *http.Request) (any, error) {
	query := r.URL.Query()
	limit, err := count("limit", cmp.Or(query.Get("limit"), "0"))
	if err != nil {
		return nil, err
	}
	name, kind := literal.Name(query.Get("name")), query.Get("kind")
	events := []registry.Event{}
	for _, event := range slices.Backward(s.Fleet.Events()) {
		if (name == "" || name == event.Name) && (kind == "" || kind == event.Kind) {
			event.Source, event.Number = "", 0
			if events = append(events, event); len(events) == limit {
				break
			}
		}
	}
	slices.Reverse(events)
	return Events{events}, nil
}

// Pick is the answer to GET /v1/pick: a decision, and the HCs that it was made from.
type Pick struct {
	delegation.Decision
	Kind string          `json:"kind"`
	HCs  []delegation.HC `json:"hcs"`
}

func (s *Server) pick(r *http.Request) (any, error) {
	query, status := r.URL.Query(), s.Fleet.Status()
	request := delegation.Request{Match: status.Match, Kind: cmp.Or(literal.Name(query.Get("kind")), "other")}
	for text := range strings.SplitSeq(strings.Join(query["size"], ","), ",") {
		size, err := count("size", cmp.Or(text, "0"))
		if err != nil {
			return nil, err
		}
		request.Sizes = append(request.Sizes, size)
	}
	decision, err := s.Fleet.Peek(request)
	if err != nil {
		return nil, failf(http.StatusConflict, "%v", err)
	}
	return Pick{decision, request.Kind, status.HCs}, nil
}

func count(name, text string) (int, error) {
	const most = 100_000
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 || number > most {
		return 0, failf(http.StatusBadRequest, "%s must be a whole number from 0 to %d, not %q", name, most, text)
	}
	return number, nil
}

func (s *Server) settings(r *http.Request) (any, error) { return s.Fleet.Settings(r.Context()) }
