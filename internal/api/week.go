package api

import (
	"net/http"
	"time"

	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/internal/history/hindsight"
	"hcd/internal/report"
)

// Timeline is the answer to GET /v1/timeline. Each list has the oldest first.
type Timeline struct {
	Incidents []health.Incident `json:"incidents"`
	Restarts  []history.Restart `json:"restarts"`
	Matches   []TimelineMatch   `json:"matches"`
}

// TimelineMatch is the time that a match took, so far.
type TimelineMatch struct {
	ID    string        `json:"id"`
	World string        `json:"world,omitempty"`
	State history.State `json:"state"`
	Since time.Time     `json:"since"`
	Until time.Time     `json:"until"`
}

func (s *Server) timeline(r *http.Request) (any, error) {
	stretch, err := s.readWeek(r)
	if err != nil {
		return nil, err
	}
	period, err := s.History.Timeline(stretch)
	hindsight.CompletePeriod(&period)
	answer := Timeline{
		Incidents: append([]health.Incident{}, period.Incidents...),
		Restarts:  append([]history.Restart{}, period.Restarts...),
		Matches:   []TimelineMatch{},
	}
	for _, m := range period.Matches {
		answer.Matches = append(answer.Matches, TimelineMatch{ID: m.ID, World: m.World, State: m.State, Since: m.Started, Until: m.At(m.Seconds)})
	}
	return answer, err
}

func (s *Server) week(r *http.Request) (any, error) {
	stretch, err := s.readWeek(r)
	if err != nil {
		return nil, err
	}
	period, err := s.period(stretch)
	return s.sumUp(stretch, period), err
}

func (s *Server) weekHTML(r *http.Request) ([]byte, error) {
	stretch, err := s.readWeek(r)
	if err != nil {
		return nil, err
	}
	period, err := s.period(stretch)
	if err != nil {
		return nil, err
	}
	document := report.HTML{Week: new(s.sumUp(stretch, period)), LeftOut: max(0, len(period.Matches)-report.MostShown)}
	// One at a time, since all the figures of months would take much memory, and keep the history from others.
	for _, match := range period.Matches[document.LeftOut:] {
		recording, explained, err := s.explainMatch(match.ID)
		if err != nil {
			return nil, err
		}
		document.Add(recording, explained)
	}
	return renderHTML(r, document, time.Now())
}

func (s *Server) sumUp(stretch history.Stretch, period history.Period) report.WeekSummary {
	week := report.Week{From: time.Unix(stretch.After+1, 0), Until: time.Unix(stretch.Before-1, 0)}
	week.AddPeriod(period)
	summary := week.Summary()
	summary.Unsupervised = s.Snapshot().SupervisedServer == nil && len(period.Runs)+len(period.SignsOfLife) == 0
	return summary
}

func (s *Server) period(stretch history.Stretch) (history.Period, error) {
	period, err := s.History.Period(stretch)
	hindsight.CompletePeriod(&period)
	return period, err
}

// readWeek reads a stretch that ends now at the latest. Without a start, it is seven days long.
func (s *Server) readWeek(r *http.Request) (history.Stretch, error) {
	const week = 7 * 24 * 3600
	stretch, err := readStretch(r)
	stretch.Before = max(0, min(stretch.Before, s.Snapshot().Now.Unix()+2)) // the present second is part of it
	if r.URL.Query().Get("after") == "" {
		stretch.After = stretch.Before - week - 2
	}
	stretch.After = min(max(0, stretch.After), stretch.Before-2)
	return stretch, err
}
