package api

import (
	"cmp"
	"math"
	"net/http"
	"strconv"

	"hcd/internal/history"
	"hcd/registry"
)

// History is the answer to GET /v1/history.
type History struct {
	// Step is the seconds between two samples.
	Step    float64          `json:"step"`
	Samples []history.Sample `json:"samples"`
}

// historyRoutes adds the routes of this file, week.go, report.go and backup.go.
func (s *Server) historyRoutes(get func(path string, handler http.Handler)) {
	get("/v1/history", s.fleetRoute(s.history))
	get("/v1/timeline", s.fleetRoute(s.timeline))
	get("/v1/week", s.fleetRoute(s.week))
	get("/v1/week.html", s.fileRoute(htmlType, s.weekHTML))
	get("/v1/matches", s.fleetRoute(s.matches))
	get("/v1/report", s.fleetRoute(s.report))
	get("/v1/report.html", s.fileRoute(htmlType, s.reportHTML))
	get("/v1/backup", s.fileRoute("application/zip", s.backup))
}

func (s *Server) history(r *http.Request) (any, error) {
	const hour = 3600
	stretch, err := readStretch(r)
	if err != nil {
		return nil, err
	}
	points, err := count("points", cmp.Or(r.URL.Query().Get("points"), "0"))
	if err != nil {
		return nil, err
	}
	now := s.Snapshot().Now.Unix()
	if stretch.Before == math.MaxInt64 && stretch.After <= 0 {
		stretch = history.Stretch{After: now - hour, Before: now + 1}
	} else if r.URL.Query().Get("after") == "" {
		stretch.After = max(hour, min(stretch.Before, now+1)) - hour - 1
	}
	samples, step, err := s.History.Samples(stretch, points)
	return History{Step: float64(step), Samples: samples}, err
}

// eventsIn returns the fleet's events or, if the request names a stretch, those of that stretch however old.
// If latest is above zero, it may leave out all but so many.
func (s *Server) eventsIn(r *http.Request, latest int) ([]registry.Event, error) {
	stretch, err := readStretch(r)
	if err != nil || stretch == (history.Stretch{Before: math.MaxInt64}) {
		return s.Fleet.Events(), err
	}
	if latest > 0 {
		stretch, err = s.History.Narrow(stretch, latest)
	}
	if err != nil {
		return nil, err
	}
	return s.History.Events(stretch, s.Fleet.Events())
}

func readStretch(r *http.Request) (stretch history.Stretch, err error) {
	stretch.After, err = unixTime(r, "after", 0)
	if err != nil {
		return stretch, err
	}
	stretch.Before, err = unixTime(r, "before", math.MaxInt64)
	return stretch, err
}

func unixTime(r *http.Request, name string, unset int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return unset, nil
	}
	unix, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, failf(http.StatusBadRequest, "%s must be a time in Unix seconds, not %q", name, text)
	}
	return unix, nil
}
