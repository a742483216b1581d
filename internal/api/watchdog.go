package api

import (
	"net/http"

	"hcd/watchdog"
)

// Watchdog is the answer to GET /v1/watchdog.
type Watchdog struct {
	Sessions []watchdog.Diagnosis `json:"sessions"` // the latest caller first
}

func (s *Server) watchdog(*http.Request) (any, error) { return Watchdog{s.Watchdog.Sessions()}, nil }
