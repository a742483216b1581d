package api

import (
	"net/http"

	"hcd/internal/protocol/literal"
)

func (s *Server) stuck(r *http.Request) (any, error) {
	return s.Stuck.Report(literal.Name(r.URL.Query().Get("world"))), nil
}
