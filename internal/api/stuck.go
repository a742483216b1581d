package api

import (
	"net/http"
	"strings"
)

func (s *Server) stuck(r *http.Request) (any, error) {
	report, err := s.Stuck.Report(strings.TrimSpace(r.URL.Query().Get("world")))
	if err != nil {
		return nil, failf(http.StatusNotFound, "%v", err)
	}
	return report, nil
}
