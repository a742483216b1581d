package api

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"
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
	period, err := s.period(stretch, history.Outline)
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
	return s.sumUp(stretch)
}

func (s *Server) weekHTML(r *http.Request) ([]byte, error) {
	stretch, err := s.readWeek(r)
	if err != nil {
		return nil, err
	}
	summary, err := s.sumUp(stretch)
	if err != nil {
		return nil, err
	}
	period, err := s.period(stretch, history.Full)
	if err != nil {
		return nil, err
	}
	document := report.HTML{Week: &summary}
	for _, recording := range period.Matches {
		explained := report.New(recording)
		explained.Stuck = s.Stuck.Summary(recording.ID)
		document.Add(recording, explained)
	}
	return renderHTML(r, document, time.Now())
}

func (s *Server) sumUp(stretch history.Stretch) (report.WeekSummary, error) {
	period, err := s.period(stretch, history.Outline)
	week := report.Week{From: time.Unix(stretch.After+1, 0), Until: time.Unix(stretch.Before-1, 0)}
	week.AddPeriod(period)
	return week.Summary(), err
}

func (s *Server) period(stretch history.Stretch, detail history.Detail) (history.Period, error) {
	period, err := s.History.Period(stretch, detail)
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

// StretchQuery returns the query for a stretch of which both ends are part. A zero time leaves that end open.
func StretchQuery(since, until time.Time) url.Values {
	query := url.Values{}
	if !since.IsZero() {
		query.Set("after", strconv.FormatInt(max(1, since.Unix()-1), 10))
	}
	if !until.IsZero() {
		query.Set("before", strconv.FormatInt(until.Unix()+1, 10))
	}
	return query
}

// WeekHTML returns the summary of a stretch and its matches' reports as one file, in this machine's zone.
func (c Client) WeekHTML(ctx context.Context, stretch url.Values) ([]byte, error) {
	_, offset := time.Now().Zone()
	query := url.Values{"standalone": {"true"}, "offset": {strconv.Itoa(offset / 60)}}
	maps.Copy(query, stretch)
	var page bytes.Buffer
	err := c.Download(ctx, "/v1/week.html?"+query.Encode(), &page)
	return page.Bytes(), err
}
