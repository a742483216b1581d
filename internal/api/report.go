package api

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // Windows has no zones by name

	"hcd/internal/history"
	"hcd/internal/history/hindsight"
	"hcd/internal/report"
)

// Matches is the answer to GET /v1/matches.
type Matches struct {
	Matches []report.Summary `json:"matches"`
}

func (s *Server) matches(*http.Request) (any, error) {
	s.Snapshot()
	period, err := s.period(history.Stretch{After: math.MinInt64, Before: math.MaxInt64})
	answer := Matches{Matches: []report.Summary{}}
	for _, recording := range period.Matches {
		answer.Matches = append(answer.Matches, report.New(recording).Summary())
	}
	return answer, err
}

func (s *Server) report(r *http.Request) (any, error) {
	_, explained, err := s.explain(r)
	return report.Reports{Matches: []report.Report{explained}}, err
}

const htmlType = "text/html; charset=utf-8"

func (s *Server) reportHTML(r *http.Request) ([]byte, error) {
	recording, explained, err := s.explain(r)
	if err != nil {
		return nil, err
	}
	var document report.HTML
	document.Add(recording, explained)
	return renderHTML(r, document, recording.Started)
}

// renderHTML writes a document in the reader's zone. about is the time for which the request's offset holds.
func renderHTML(r *http.Request, document report.HTML, about time.Time) ([]byte, error) {
	zone, err := readZone(r, about)
	if err != nil {
		return nil, err
	}
	document.Zone = zone
	// The Content-Security-Policy allows no styles within a page.
	if r.URL.Query().Get("standalone") != "true" {
		document.StylesheetURL = "../report.css"
	}
	var page bytes.Buffer
	err = document.Write(&page)
	return page.Bytes(), err
}

// readZone prefers a whole zone to an offset, which is wrong on the other side of a change of summer time.
func readZone(r *http.Request, about time.Time) (*time.Location, error) {
	if name := r.URL.Query().Get("zone"); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
		if !r.URL.Query().Has("offset") {
			return nil, failf(http.StatusBadRequest, "zone must be a name such as Europe/Berlin, not %.80q", name)
		}
	}
	text := r.URL.Query().Get("offset")
	if text == "" {
		return time.Local, nil
	}
	minutes, err := strconv.Atoi(text)
	if err != nil || minutes < -24*60 || minutes > 24*60 {
		return nil, failf(http.StatusBadRequest, "offset must be the minutes east of UTC, not %q", text)
	}
	if _, own := about.Local().Zone(); own == minutes*60 {
		return time.Local, nil
	}
	return time.FixedZone("", minutes*60), nil
}

func reportStylesheet(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	_, _ = io.WriteString(w, report.Stylesheet)
}

// explain reports on the match that a request names: by its id or, failing that, by a time.
func (s *Server) explain(r *http.Request) (recording history.Recording, explained report.Report, err error) {
	at, err := unixTime(r, "at", 0)
	if err != nil {
		return recording, explained, err
	}
	s.Snapshot()
	var moment history.Sample
	if at > 0 {
		minute := at - at%60
		if samples, _, _ := s.History.Samples(history.Stretch{After: minute - 1, Before: minute + 60}, 0); len(samples) > 0 {
			moment = history.Worst(samples)
		}
	}
	id, err := chooseMatch(s.History.Matches(), r.URL.Query().Get("match"), at, moment.Match)
	if err != nil {
		return recording, explained, err
	}
	recording, explained, err = s.explainMatch(id)
	if moment.Match == id {
		explained.Moment = &moment
	}
	return recording, explained, err
}

func (s *Server) explainMatch(id string) (history.Recording, report.Report, error) {
	recording, err := s.History.Recording(id)
	if err != nil {
		return recording, report.Report{}, err
	}
	hindsight.Complete(&recording)
	explained := report.New(recording)
	explained.Stuck = s.Stuck.Summary(id)
	return recording, explained, nil
}

// chooseMatch returns the id of the match that is meant. sampled is the one that had samples at the time.
func chooseMatch(matches []history.Match, id string, at int64, sampled string) (string, error) {
	const hint = "`hcd matches` lists those that this node remembers"
	switch {
	case slices.ContainsFunc(matches, func(m history.Match) bool { return m.ID == id }):
		return id, nil
	case sampled != "":
		return sampled, nil
	case at > 0:
		for _, m := range slices.Backward(matches) {
			if start := m.Started.Unix(); start <= at && at <= start+int64(m.Seconds) {
				return m.ID, nil
			}
		}
		return "", failf(http.StatusNotFound, "no match was recorded at %s: %s", time.Unix(at, 0).Format("2006-01-02 15:04 MST"), hint)
	case cmp.Or(id, "last") != "last":
		return "", failf(http.StatusNotFound, "there is no match %.80q: %s", id, hint)
	case len(matches) == 0:
		return "", failf(http.StatusNotFound, "no match has been recorded yet: `hcd report FILE` explains those in a server's RPT log")
	default:
		return matches[len(matches)-1].ID, nil
	}
}

// fileRoute is a fleet's route whose answer is not JSON. The whole body is made first, so a slow client holds up nobody.
func (s *Server) fileRoute(kind string, makeBody func(*http.Request) ([]byte, error)) http.Handler {
	answer := s.fleetRoute(func(r *http.Request) (any, error) { return makeBody(r) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value, err := answer(r)
		if err != nil {
			fail(w, err)
			return
		}
		body, _ := value.([]byte)
		w.Header().Set("Content-Type", kind)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	})
}
