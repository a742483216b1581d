package delegation

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/internal/game"
	"hcd/registry"
)

// ReceivedReport is a game process's report, with where it came from.
type ReceivedReport struct {
	Match string `json:"match"`
	Owner int    `json:"owner"`
	// BeatTo is the node that got it straight from the HC; empty for a relay.
	BeatTo string `json:"beat_to,omitempty"`
	registry.Report
}

// Hangup says that the connection which brought an HC's beats has closed.
type Hangup struct {
	Match string `json:"match"`
	Owner int    `json:"owner"`
	// Sequence is that of the last beat on it.
	Sequence int64 `json:"sequence"`
}

// Report takes a report, and says whether it counted. One that is stale, or
// for an unknown match or owner, does not, and is no error.
func (t *Tracker) Report(now time.Time, report ReceivedReport) (counted bool, err error) {
	t.Advance(now)
	if len(report.Groups) > t.config.MaxGroups {
		return false, fmt.Errorf("%w: the report has %d groups, and delegation.max_groups is %d",
			ErrLimit, len(report.Groups), t.config.MaxGroups)
	}
	if len(report.Receipts) > t.config.MaxGroups {
		return false, fmt.Errorf("%w: the report has %d ids, and delegation.max_groups is %d",
			ErrLimit, len(report.Receipts), t.config.MaxGroups)
	}
	counted = t.submit(Input{Report: &report})
	t.Advance(now)
	return counted, nil
}

func (t *Tracker) applyReport(report ReceivedReport, at time.Duration) (counted bool) {
	if report.Match != t.match.ID || t.match.ID == "" {
		return false
	}
	if report.Owner == game.ServerOwner && report.follows(t.match.Server) {
		t.replaceReport(&t.match.Server, report.Report)
		t.match.ServerAt = at
		return true
	}
	h := t.find(report.Owner)
	if h == nil || !report.follows(h.Report) {
		return false
	}
	t.hear(h, report, at)
	return true
}

// follows reports whether r counts after last has. A beat comes straight from its
// game, so it is current even if its sequence is not higher: a relay may have
// overtaken it, and a large sequence is printed with six digits.
func (r ReceivedReport) follows(last registry.Report) bool {
	return r.Supersedes(last) || r.BeatTo != "" && r.Groups != nil && r.Sequence == last.Sequence
}

func (t *Tracker) replaceReport(kept *registry.Report, report registry.Report) {
	if kept.Groups == nil || !maps.Equal(kept.Groups, report.Groups) {
		t.changed()
	}
	*kept = report
}

// hear takes an HC's latest report.
func (t *Tracker) hear(h *hc, report ReceivedReport, at time.Duration) {
	if names := t.match.Reporters; !slices.Contains(names, h.Name) {
		t.match.Reporters = append(slices.Clip(names[max(0, len(names)+1-2*t.config.MaxHCs):]), h.Name)
	}
	if h.Report.Groups == nil || at > h.HeardAt {
		h.HeardAt = at
	}
	t.settle(h, report.Report)
	t.replaceReport(&h.Report, report.Report)
	h.units = report.Units()
	h.BeatTo = report.BeatTo
	h.Silent = false
	if h.CutBefore == report.Sequence+1 {
		h.CutBefore-- // the same sequence, on a new connection
	}

	lagging := t.config.Lagging(report.Lag)
	turning := report.FPS < t.config.SlowBelowFPS || lagging
	if h.Slow {
		turning = report.FPS >= t.config.SlowUntilFPS && !lagging
	}
	if turning && !h.Turning {
		h.TurningAt = at
	}
	h.Turning = turning
}

// Hangup makes the HC suspect, unless a higher report has come since.
func (t *Tracker) Hangup(hangup Hangup) { t.submit(Input{Hangup: &hangup}) }

func (t *Tracker) applyHangup(hangup Hangup) {
	if h := t.find(hangup.Owner); h != nil && hangup.Match == t.match.ID {
		h.CutBefore = max(h.CutBefore, hangup.Sequence+1)
	}
}

// NodeLost makes each HC suspect whose highest report was a beat to that node.
func (t *Tracker) NodeLost(node string) {
	for _, h := range t.hcs {
		if h.BeatTo == node {
			t.Hangup(Hangup{t.match.ID, h.Owner, h.Report.Sequence})
		}
	}
}
