package supervisor

import (
	"cmp"
	"fmt"
	"time"

	"hcd/registry"
)

const newMatch = "a new match has begun"

// reviewPresent looks after an HC that has exactly one process.
func (m *Machine) reviewPresent(h *hc) {
	if h.Process == (Process{}) {
		h.Process, h.Known, h.tuned = h.local.Processes[0], true, false
		if !h.Trying {
			h.since = m.mark()
		}
	}
	if m.reportedWithin(h, h.local.Age) {
		m.join(h)
	}
	if !h.tuned && !m.DryRun && (len(h.CPUs) > 0 || h.Priority != "") {
		m.actions, h.tuned = append(m.actions, Action{Tune, h.HC, h.Process}), true
	}
	trouble := m.watch(h)
	verdict := m.verdict(h, trouble)
	if verdict != newMatch || m.DryRun {
		h.announced = Process{}
	} else if h.announced != h.Process {
		// The node hears of it a step ahead, so that it takes the HC's leaving for no crash.
		m.raise(h, registry.EventHCRenewed, "is restarted on purpose: "+verdict)
		m.events[len(m.events)-1].Owner, h.announced, verdict = h.health.Owner, h.Process, ""
	}
	if h.Ending = ""; verdict != "" && !m.DryRun && m.scanned(h) {
		m.actions, h.Ending = append(m.actions, Action{End, h.HC, h.Process}), verdict
	}
	switch {
	case verdict != "" && m.DryRun:
		h.show(Running, fmt.Sprintf("would end process %d: %s", h.Process.PID, verdict))
	case verdict != "" && h.local.EndError != "":
		h.finishRestart("its process cannot be ended: " + h.local.EndError)
		h.show(GivenUp, fmt.Sprintf("%s, but process %d cannot be ended: %s", verdict, h.Process.PID, h.local.EndError))
	case h.leftAlone() && (h.Owner == 0 || trouble != ""):
		h.show(Held, "it is drained")
	case h.Owner == 0:
		h.showTrouble(Starting, cmp.Or(m.facts.Hold, "waiting for its first report"))
	case h.restarting():
		h.show(Running, "its restart waits: "+cmp.Or(m.facts.Hold, "it still holds AI"))
	case trouble != "":
		h.show(Running, "it is "+trouble)
	default:
		h.show(Running, h.local.TuneError)
	}
}

// join notes that the HC's present process has reported in this match.
func (m *Machine) join(h *hc) {
	first := h.Owner == 0
	if h.Owner = h.health.Owner; !first {
		return
	}
	if !h.DownSince.IsZero() {
		m.raise(h, registry.EventHCBack, "is back after "+span(m.now.Sub(h.DownSince)))
	}
	if h.Restart.Ended {
		h.finishRestart("")
	}
	h.Trying, h.Failures, h.Failure, h.Output, h.GaveUp, h.Cause = false, 0, "", "", "", ""
	h.DownSince, h.NotBefore = time.Time{}, time.Time{}
	h.tuned = false // the game may have chosen its own cores while it loaded
}

// watch times the trouble of an HC that has joined, and names it.
func (m *Machine) watch(h *hc) (trouble string) {
	if h.leftAlone() {
		h.since, h.Used = m.mark(), false
	}
	switch state := h.health.State; {
	case h.Owner == 0:
		return ""
	case m.facts.Match == "":
		return "" // nothing is known
	case h.health.Owner == 0:
		trouble = "out of the roster"
	case state == registry.StateSilent || state == registry.StateStalled:
		trouble = state
	}
	if trouble == "" {
		h.troubledAt = time.Time{}
	} else if h.troubledAt.IsZero() {
		h.troubledAt, h.since = m.now.Add(-h.health.ReportAge), m.mark()
	}
	return trouble
}

// verdict says why the HC's process must be ended now, or "".
func (m *Machine) verdict(h *hc, trouble string) string {
	waited, request := m.clock-h.since, h.health.Restart
	asked := h.restarting() && !h.Restart.Ended && (request.Due || !h.health.HoldsAI)
	late := "it did not report within " + span(m.config.JoinWithin)
	switch {
	case m.held() || h.leftAlone():
	case asked && request.Needed && h.Owner != 0 && trouble == "":
		h.finishRestart("it has become the last HC that can take work")
	case asked:
		return "an operator asked for a restart"
	case h.Owner == 0 && waited >= m.config.JoinWithin && !h.HasReported:
		h.GaveUp = late + ". No HC of this name ever has, so hcd does not end it: look at its window, and check the name"
		h.Trying, h.Output, h.DownSince = false, h.local.Launch.Output, cmp.Or(h.DownSince, m.now.Add(-waited))
		h.finishRestart(late)
	case !h.HasReported:
	case h.Used && m.facts.MatchAge < m.config.JoinWithin: // any later, it would take AI with it
		return newMatch
	case h.Owner == 0 && waited >= m.config.JoinWithin:
		return late
	case trouble != "" && waited >= m.config.KillAfter:
		return fmt.Sprintf("it was %s for %s", trouble, span(m.config.KillAfter))
	}
	return ""
}
