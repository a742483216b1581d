package api

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/protocol/literal"
	"hcd/internal/version"
	"hcd/registry"
)

// Status is the answer to GET /v1/status.
type Status struct {
	health.Snapshot
	Role    string `json:"role"`
	Version string `json:"version"`
	Bridge  string `json:"bridge"`
	// DataDir is a full path, or empty on a client node.
	DataDir string `json:"data_dir"`
	// Time is the agent's clock, in Unix seconds; 0 on a client node.
	Time int64 `json:"time"`
}

func (s *Server) status(*http.Request) (any, error) {
	status := Status{Role: s.Role, Version: version.String(), Bridge: s.Bridge}
	if s.Fleet == nil {
		status.Snapshot = clientSnapshot(s.Name)
		return status, nil
	}
	status.Snapshot = s.Snapshot()
	status.DataDir = s.DataDir
	status.Time = status.Now.Unix()
	return status, nil
}

// clientSnapshot has empty lists, not nulls, as any other has.
func clientSnapshot(name string) health.Snapshot {
	return health.Snapshot{
		Observation: health.Observation{
			View:   delegation.View{HCs: []delegation.HC{}},
			Status: cluster.Status{Node: name, Nodes: []cluster.Member{}, Problems: []string{}},
		},
		Incidents: health.Incidents{},
		Expected:  []health.ExpectedHC{},
		Summary:   health.Summary{Level: health.Unknown, Text: "A client node follows no match."},
	}
}

// Units is the answer to GET /v1/units.
type Units struct {
	Groups []delegation.Group `json:"groups"`
	// Stale has the age in seconds of each owner's last report, if that is old.
	Stale map[int]float64 `json:"stale,omitempty"`
	// Work counts the match's groups by kind.
	Work []delegation.Tally `json:"work,omitempty"`
}

func (s *Server) units(*http.Request) (any, error) {
	status := s.Snapshot()
	units := Units{Groups: s.Fleet.Groups(), Stale: map[int]float64{}, Work: status.Work}
	if status.Server.Stale {
		units.Stale[game.ServerOwner] = status.Server.ReportAge
	}
	for _, hc := range status.HCs {
		if hc.Stale {
			units.Stale[hc.Owner] = hc.ReportAge
		}
	}
	return units, nil
}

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
	name := literal.Name(query.Get("name"))
	kind := strings.ToLower(query.Get("kind"))
	latest := limit
	if name != "" || kind != "" {
		latest = 0 // the filter comes first
	}
	all, err := s.eventsIn(r, latest)
	if err != nil {
		return nil, err
	}
	if err := checkFilter(all, name, kind); err != nil {
		return nil, err
	}
	events := []registry.Event{}
	for _, event := range all {
		if (name == "" || name == event.Name) && (kind == "" || kind == string(event.Kind)) {
			event.Source = ""
			event.Number = 0
			events = append(events, event)
		}
	}
	// They are kept in the order in which they were committed, and a supervisor or another node may be late with its own.
	slices.SortStableFunc(events, func(a, b registry.Event) int { return a.Time.Compare(b.Time) })
	if limit > 0 {
		events = events[max(0, len(events)-limit):]
	}
	return Events{Events: events}, nil
}

// EventKinds lists every kind of event.
func EventKinds() (names []string) {
	for _, kind := range registry.EventKinds {
		names = append(names, string(kind))
	}
	return append(names, notify.EventKinds()...)
}

// checkFilter refuses a typo, whose empty answer would pass for "nothing happened".
func checkFilter(events []registry.Event, name, kind string) error {
	// A newer node of the fleet may know more kinds.
	if kind != "" && !slices.Contains(EventKinds(), kind) && !slices.ContainsFunc(events, func(e registry.Event) bool { return string(e.Kind) == kind }) {
		return failf(http.StatusBadRequest, "%.40q is not a kind of event; the kinds are %s", kind, strings.Join(EventKinds(), ", "))
	}
	if name == "" {
		return nil
	}
	names := map[string]bool{}
	for _, event := range events {
		names[event.Name] = true
	}
	return checkSpelling(name, slices.Sorted(maps.Keys(names)), "")
}

// Pick is the answer to GET /v1/pick: a decision, and the HCs that it was made from.
type Pick struct {
	delegation.Decision
	Kind string          `json:"kind"`
	HCs  []delegation.HC `json:"hcs"`
}

func (s *Server) pick(r *http.Request) (any, error) {
	query := r.URL.Query()
	status := s.Snapshot()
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
	return Pick{Decision: decision, Kind: request.Kind, HCs: status.HCs}, nil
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
