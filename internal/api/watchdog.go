package api

import (
	"net/http"

	"hcd/internal/protocol/literal"
	"hcd/watchdog"
)

// Watchdog is the answer to GET /v1/watchdog.
type Watchdog struct {
	Sessions []watchdog.Diagnosis `json:"sessions"` // the latest caller first
	// Refused counts the calls since the start for whose session there was no room.
	Refused uint64 `json:"refused,omitempty"`
	// Observing is true if the fleet is in observe mode, where the server passes no player's calls on.
	Observing bool `json:"observing,omitempty"`
}

func (s *Server) watchdog(*http.Request) (any, error) {
	return Watchdog{
		Sessions: s.Watchdog.Sessions(), Refused: s.Watchdog.Counters().Refused,
		Observing: s.Fleet != nil && s.Snapshot().Settings.Observe,
	}, nil
}

func (s *Server) stuck(r *http.Request) (any, error) {
	return s.Stuck.Status(literal.Name(r.URL.Query().Get("world"))), nil
}
