package api

import (
	"cmp"
	"net/http"
	"strconv"

	"hcd/internal/monitor/metrics"
)

// History is the answer to GET /v1/history.
type History struct {
	// Step is the seconds between two samples.
	Step    float64          `json:"step"`
	Samples []metrics.Sample `json:"samples"`
}

func (s *Server) history(r *http.Request) (any, error) {
	text := cmp.Or(r.URL.Query().Get("after"), "0")
	after, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, failf(http.StatusBadRequest, "after must be a time in Unix seconds, not %q", text)
	}
	return History{metrics.Step.Seconds(), s.History.After(after)}, nil
}
