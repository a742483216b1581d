package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"hcd/internal/report"
	"hcd/internal/when"
)

// Explanation is what `hcd report` shows of an agent's history.
type Explanation struct {
	// Week is nil if a match was named, or if nothing is known of the last seven days.
	Week *report.WeekSummary
	// Reports has the one match. Beside a Week it may have none.
	report.Reports
	// HTML is the same as one file. With a Week, it has each of that week's matches.
	HTML []byte
}

// Explain reports on a match, which is named by its id, by a time as people type it, or as "last".
// With no name it is the last, and the week comes with it.
func (c Client) Explain(ctx context.Context, name string, withHTML bool) (e Explanation, err error) {
	query := url.Values{"match": {cmp.Or(name, "last")}}
	if at, err := when.Start(name, time.Now()); err == nil {
		query.Set("at", strconv.FormatInt(at.Unix(), 10))
	}
	if name == "" {
		e.Week, err = c.weekWithEvidence(ctx)
		if err != nil {
			return e, err
		}
	}
	e.Matches = []report.Report{}
	err = c.Download(ctx, "/v1/report?"+query.Encode(), &e.Reports)
	if failed, _ := errors.AsType[failure](err); failed.status == http.StatusNotFound && e.Week != nil {
		err = nil // a mission without hcd's scripts has no matches, but its server has a week
	}
	switch {
	case err != nil || !withHTML:
	case len(e.Matches) == 0 || e.Week != nil && e.Week.Matches > 0:
		e.HTML, err = c.WeekHTML(ctx, nil)
	default:
		query.Set("match", e.Matches[0].ID)
		e.HTML, err = c.document(ctx, "/v1/report.html", query, e.Matches[0].Started)
	}
	return e, err
}

// weekWithEvidence returns nil if nothing is known of the last seven days.
func (c Client) weekWithEvidence(ctx context.Context) (*report.WeekSummary, error) {
	var week report.WeekSummary
	if err := c.Download(ctx, "/v1/week", &week); err != nil || week.Matches+week.WorkingSeconds+week.TroubleSeconds == 0 {
		return nil, err
	}
	return &week, nil
}

// WeekHTML returns the summary of a stretch and its matches' reports as one file.
func (c Client) WeekHTML(ctx context.Context, stretch url.Values) ([]byte, error) {
	return c.document(ctx, "/v1/week.html", stretch, time.Now())
}

// document returns a whole HTML file, in the zone that this machine has at the time that it is about.
func (c Client) document(ctx context.Context, path string, query url.Values, about time.Time) ([]byte, error) {
	_, offset := about.Local().Zone()
	full := url.Values{"standalone": {"true"}, "offset": {strconv.Itoa(offset / 60)}}
	maps.Copy(full, query)
	var page bytes.Buffer
	err := c.Download(ctx, path+"?"+full.Encode(), &page)
	return page.Bytes(), err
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
