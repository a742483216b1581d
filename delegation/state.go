package delegation

import (
	"fmt"
	"time"
)

const (
	stateSilent   = "silent"
	stateDraining = "draining"
	stateStalled  = "stalled"
	stateSuspect  = "suspect"
	stateSlow     = "slow"
	stateLive     = "live"
)

// preference lists the states that can be picked, best first.
var preference = []string{stateLive, stateSlow, stateSuspect, stateStalled}

// review brings an HC's state up to the present.
func (t *Tracker) review(h *hc) {
	if !h.Silent && t.since(h.HeardAt) >= t.config.SilentAfter {
		h.Silent, h.Turning = true, false
		h.Unconfirmed = h.BeatTo == "" || h.BeatTo == t.match.Stamp.Writer
	}
	h.Unconfirmed = h.Unconfirmed && h.Silent && !t.writing
	if h.Turning && t.since(h.TurningAt) >= t.config.SlowAfter {
		h.Slow, h.Turning = !h.Slow, false
		t.changed()
	}
	if state := t.state(h); state != h.State {
		h.State = state
		t.raise(h.event(state, "is %s: %s", state, t.reason(h)))
	}
}

func (t *Tracker) state(h *hc) string {
	switch {
	case h.Silent:
		return stateSilent
	case t.settings.Drained[h.Name]:
		return stateDraining
	case t.stalled(h):
		return stateStalled
	case t.suspect(h):
		return stateSuspect
	case h.Slow:
		return stateSlow
	default:
		return stateLive
	}
}

func (t *Tracker) stalled(h *hc) bool { return h.Strikes >= t.config.StallPicks }

func (t *Tracker) suspect(h *hc) bool {
	return h.BeatTo != "" && (h.cut() || t.since(h.HeardAt) >= t.config.SuspectAfter)
}

func (h *hc) cut() bool { return h.Report.Sequence < h.CutBefore }

// reason says why an HC is in its state.
func (t *Tracker) reason(h *hc) string {
	quiet := t.since(h.HeardAt).Truncate(time.Second)
	reported := h.Report.Groups != nil
	switch {
	case h.State == stateSilent && !reported:
		return fmt.Sprintf("no report in the %v since it joined", quiet)
	case h.State == stateSilent:
		return fmt.Sprintf("no report for %v", quiet)
	case h.State == stateDraining:
		return "an operator drained it"
	case h.State == stateStalled:
		return fmt.Sprintf("it reports, but created nothing for %d picks", h.Strikes)
	case h.State == stateSuspect && h.cut():
		return "its link to node " + h.BeatTo + " is lost"
	case h.State == stateSuspect:
		return fmt.Sprintf("no beat for %v", quiet)
	case h.State == stateSlow:
		return fmt.Sprintf("it fell under %v fps, and needs %v at %v or more",
			t.config.SlowBelowFPS, t.config.SlowAfter, t.config.SlowUntilFPS)
	case !reported:
		return "just joined, no report yet"
	case h.BeatTo != "":
		return "beats to node " + h.BeatTo
	default:
		return "reports through the game server"
	}
}
