package api

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"hcd/internal/health"
	"hcd/internal/protocol/literal"
	"hcd/registry"
)

// Write is the body of every POST. Each route reads the fields that it needs.
type Write struct {
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight,omitempty"`
	Mode   string  `json:"mode,omitempty"`
	Force  bool    `json:"force,omitempty"`
	// Seconds is how long a maintenance lasts; 0 ends it.
	Seconds *float64 `json:"seconds,omitempty"`
}

// maxMaintenance keeps a typo from silencing the alerts for good.
const maxMaintenance = 7 * 24 * time.Hour

func (s *Server) change(action registry.Action) route {
	return func(r *http.Request) (any, error) {
		write, err := readBody[Write](r)
		if err != nil {
			return nil, err
		}
		change := registry.Change{Action: action, Name: literal.Name(write.Name), Weight: write.Weight, Mode: write.Mode}
		switch {
		case action == registry.ActionMaintenance:
			change.Until, err = s.maintenanceEnd(write.Seconds)
		case action != registry.ActionMode && !write.Force:
			err = checkSpelling(change.Name, s.knownNames(action), " To use the name as it is, add --force")
		}
		if err != nil {
			return nil, err
		}
		return s.Fleet.Change(r.Context(), change, write.Force)
	}
}

func (s *Server) maintenanceEnd(seconds *float64) (time.Time, error) {
	switch {
	case seconds == nil || *seconds < 0:
		return time.Time{}, failf(http.StatusBadRequest, "give the seconds that the maintenance lasts, or 0 to end it")
	case *seconds > maxMaintenance.Seconds():
		return time.Time{}, failf(http.StatusBadRequest, "a maintenance lasts 7 days at most (168h)")
	case *seconds == 0:
		return time.Time{}, nil
	default:
		return s.Snapshot().Now.Add(time.Duration(*seconds * float64(time.Second))), nil
	}
}

// knownNames lists the names that an action is likely to be about. A setting on a misspelt name can always be undone.
func (s *Server) knownNames(action registry.Action) (names []string) {
	status := s.Snapshot()
	for _, hc := range status.HCs {
		names = append(names, hc.Name)
	}
	for _, hc := range status.Expected {
		names = append(names, hc.Name)
	}
	for _, incident := range status.Incidents {
		if incident.Kind == health.Gone || incident.Kind == health.Missing {
			names = append(names, incident.Name)
		}
	}
	switch action {
	case registry.ActionUndrain:
		names = append(names, slices.Sorted(maps.Keys(status.Settings.Drained))...)
	case registry.ActionWeight:
		names = append(names, slices.Sorted(maps.Keys(status.Settings.Weights))...)
	}
	return names
}

func (s *Server) leave(r *http.Request) (any, error) {
	write, err := readBody[Write](r)
	if err == nil {
		err = s.Fleet.Node().Leave(r.Context(), write.Force)
	}
	return struct{}{}, err
}

func (s *Server) remove(r *http.Request) (any, error) {
	write, err := readBody[Write](r)
	if err == nil {
		err = s.Fleet.Node().Remove(r.Context(), write.Name)
	}
	return struct{}{}, err
}
