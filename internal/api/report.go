package api

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"hcd/internal/history"
	"hcd/internal/report"
)

// Matches is the answer to GET /v1/matches.
type Matches struct {
	Matches []report.Summary `json:"matches"`
}

func (s *Server) matches(*http.Request) (any, error) {
	s.History.Update()
	answer := Matches{[]report.Summary{}}
	for _, match := range s.History.Matches() {
		// One that has just expired is no fault.
		if recording, err := s.History.Recording(match.ID); err == nil {
			answer.Matches = append(answer.Matches, report.New(recording).Summary())
		}
	}
	return answer, nil
}

func (s *Server) report(r *http.Request) (any, error) {
	_, explained, err := s.explain(r)
	return report.Reports{Matches: []report.Report{explained}}, err
}

func (s *Server) reportHTML(r *http.Request) (func(io.Writer) error, error) {
	html := report.HTML{Zone: time.Local}
	if text := r.URL.Query().Get("offset"); text != "" {
		minutes, err := strconv.Atoi(text)
		if err != nil || minutes < -24*60 || minutes > 24*60 {
			return nil, failf(http.StatusBadRequest, "offset must be the minutes east of UTC, not %q", text)
		}
		html.Zone = time.FixedZone("", minutes*60)
	}
	// The Content-Security-Policy allows no styles within a page.
	if r.URL.Query().Get("standalone") != "true" {
		html.StylesheetURL = "../report.css"
	}
	recording, explained, err := s.explain(r)
	if err != nil {
		return nil, err
	}
	html.Add(recording, explained)
	return html.Write, nil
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
	s.History.Update()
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
	if recording, err = s.History.Recording(id); err != nil {
		return recording, explained, err
	}
	explained = report.New(recording)
	if explained.Stuck = s.Stuck.Summary(id); moment.Match == id {
		explained.Moment = &moment
	}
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

// fileRoute is a fleet's route whose answer is not JSON. prepare does all that may fail, and returns what writes the body.
func (s *Server) fileRoute(kind string, prepare func(*http.Request) (func(io.Writer) error, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var write func(io.Writer) error
		_, err := s.fleetRoute(func(r *http.Request) (_ any, err error) {
			write, err = prepare(r)
			return nil, err
		})(r)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", kind)
		if write(w) != nil {
			panic(http.ErrAbortHandler) // cuts the connection, so that a part is not taken for the whole
		}
	})
}
