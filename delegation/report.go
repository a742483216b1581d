package delegation

import (
	"fmt"
	"maps"
	"time"

	"hcd/registry"
)

// Report is a game process's report, with where it came from.
type Report struct {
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
func (t *Tracker) Report(now time.Time, report Report) (counted bool, err error) {
	t.Advance(now)
	if len(report.Groups) > t.config.MaxGroups {
		return false, fmt.Errorf("%w: the report has %d groups, and delegation.max_groups is %d",
			ErrLimit, len(report.Groups), t.config.MaxGroups)
	}
	if report.Match != t.match.ID || t.match.ID == "" {
		return false, nil
	}
	if report.Owner == serverOwner && report.Supersedes(t.match.Server) {
		t.replaceReport(&t.match.Server, report.Report)
		return true, nil
	}
	h := t.find(report.Owner)
	if h == nil || !report.Supersedes(h.Report) {
		return false, nil
	}
	t.hear(h, report.Report, report.BeatTo, t.match.Clock)
	t.review(h)
	return true, nil
}

func (t *Tracker) replaceReport(kept *registry.Report, report registry.Report) {
	if kept.Groups == nil || !maps.Equal(kept.Groups, report.Groups) {
		t.changed()
	}
	*kept = report
}

// hear takes an HC's highest report yet.
func (t *Tracker) hear(h *hc, report registry.Report, beatTo string, at time.Duration) {
	t.settle(h, report)
	t.replaceReport(&h.Report, report)
	h.units, h.HeardAt, h.BeatTo, h.Silent = report.Units(), at, beatTo, false

	turning := report.FPS < t.config.SlowBelowFPS
	if h.Slow {
		turning = report.FPS >= t.config.SlowUntilFPS
	}
	if turning && !h.Turning {
		h.TurningAt = at
	}
	h.Turning = turning
}

// Hangup makes the HC suspect, unless a higher report has come since.
func (t *Tracker) Hangup(hangup Hangup) {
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
