package delegation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

// preference lists the states that can be picked, best first.
var preference = []registry.HCState{registry.StateLive, registry.StateSlow, registry.StateSuspect, registry.StateStalled}

// review brings an HC's state up to the present.
func (t *Tracker) review(h *hc) {
	if t.listenedSince(h.HeardAt) >= t.config.SilentAfter {
		h.Silent = true
		h.Turning = false
	}
	if h.Turning && t.listenedSince(h.TurningAt) >= t.config.SlowAfter {
		h.Slow = !h.Slow
		h.Turning = false
		t.changed()
	}
	if state := t.state(h); state != h.State {
		h.State = state
		t.raise(h.event(registry.EventKind(state), "is %s: %s", state, t.reason(h)))
	}
}

func (t *Tracker) state(h *hc) registry.HCState {
	switch {
	case h.Silent:
		return registry.StateSilent
	case t.settings.Draining(h.Name):
		return registry.StateDraining
	case t.stalled(h):
		return registry.StateStalled
	case t.suspect(h):
		return registry.StateSuspect
	case h.Slow:
		return registry.StateSlow
	default:
		return registry.StateLive
	}
}

func (t *Tracker) stalled(h *hc) bool { return h.Strikes >= t.config.StallPicks }

func (t *Tracker) suspect(h *hc) bool {
	// An HC is overdue, and not yet silent, only after hcd itself was down.
	overdue := t.since(h.HeardAt) >= t.config.SilentAfter
	return overdue || h.cut() || h.BeatTo != "" && t.since(h.HeardAt) >= t.config.SuspectAfter
}

// Workers names the HCs of which a drain must leave one, unless it is forced:
// those that work, or would if they were not drained. If there is none, it names
// those that may yet: the doubtful, and failing those the silent.
func (t *Tracker) Workers(now time.Time) []string {
	t.Advance(now)
	var working, doubtful, silent []string
	for _, h := range t.hcs {
		switch {
		case h.Silent:
			silent = append(silent, h.Name)
		case t.stalled(h) || t.suspect(h):
			doubtful = append(doubtful, h.Name)
		default:
			working = append(working, h.Name)
		}
	}
	var workers []string
	for _, names := range [][]string{working, doubtful, silent} {
		workers = append(workers, names...)
		if slices.ContainsFunc(names, func(name string) bool { return !t.settings.Draining(name) }) {
			break
		}
	}
	return workers
}

func (h *hc) cut() bool { return h.Report.Sequence < h.CutBefore }

// reason says why an HC is in its state.
func (t *Tracker) reason(h *hc) string {
	if kinds := t.ignoredKinds(h); len(kinds) > 0 {
		return t.stateReason(h) + "; it ignores " + strings.Join(kinds, " and ") + " work"
	}
	return t.stateReason(h)
}

func (t *Tracker) stateReason(h *hc) string {
	quiet := func() string { return english.Duration(t.since(h.HeardAt).Truncate(time.Second)) }
	reported := h.Report.Groups != nil
	switch {
	case h.State == registry.StateSilent && !reported:
		return "no report in the " + quiet() + " since it joined"
	case h.State == registry.StateSilent:
		return "no report for " + quiet()
	case h.State == registry.StateDraining && !t.settings.Drained[h.Name]:
		return "it is about to be restarted"
	case h.State == registry.StateDraining:
		return "an operator drained it"
	case h.State == registry.StateStalled:
		return fmt.Sprintf("it reports, but created nothing for %d picks", h.Strikes)
	case h.State == registry.StateSuspect && h.cut():
		return "its link to node " + cmp.Or(h.BeatTo, "on its host") + " is lost"
	case h.State == registry.StateSuspect && h.BeatTo == "":
		return "no report for " + quiet() + ", in part of which hcd was down"
	case h.State == registry.StateSuspect:
		return "no beat for " + quiet()
	case h.State == registry.StateSlow && t.config.Lagging(h.Report.Lag):
		return fmt.Sprintf("its scripts run %.0f s late, and the limit is %s", h.Report.Lag, english.Duration(t.config.SlowAboveLag))
	case h.State == registry.StateSlow && h.Turning:
		return "it is recovering, and must keep up for " + english.Duration(t.config.SlowAfter)
	case h.State == registry.StateSlow:
		return fmt.Sprintf("it fell under %v fps, and needs %v at %v or more",
			t.config.SlowBelowFPS, english.Duration(t.config.SlowAfter), t.config.SlowUntilFPS)
	case !reported:
		return "just joined, no report yet"
	case h.BeatTo != "":
		return "reports to node " + h.BeatTo
	default:
		return "reports through the game server"
	}
}
