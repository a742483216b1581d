package supervisor

import (
	"cmp"
	"fmt"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

// verdict is why an HC's process must be ended. The zero value lets it run.
type verdict struct {
	reason  string
	planned bool
}

var (
	serverRestarts = verdict{reason: "the game server is restarted", planned: true}
	operatorAsked  = verdict{reason: "an operator asked for a restart", planned: true}
	newMatch       = verdict{reason: "a new match has begun", planned: true}
)

// reviewPresent looks after an HC that has exactly one process.
func (m *Machine) reviewPresent(h *hc) {
	if !h.hasProcess() {
		if !h.Awaited {
			h.Round = 0
		}
		if !h.Trying {
			h.since = m.mark()
		}
		m.adopt(&h.instance)
	}
	if m.unscripted() || m.reportedWithin(h, h.local.Age) {
		m.join(h)
	}
	m.tune(&h.instance)
	trouble := m.watch(h)
	end := m.announce(h, m.judge(h, trouble))
	// A process that was told to end may take a while to go, and the reason must last until then.
	if end.reason != "" && !m.DryRun && m.scanned(&h.instance) {
		m.act(End, &h.instance)
		h.Ending = end.reason
		h.Planned = end.planned
	} else if end.reason == "" {
		h.Ending = ""
		h.Planned = false
	}
	m.showPresent(h, end, trouble)
}

func (m *Machine) showPresent(h *hc, end verdict, trouble string) {
	joined := h.Owner != 0 || m.unscripted()
	switch {
	case end.reason != "" && m.DryRun:
		h.show(Running, fmt.Sprintf("would end process %d: %s", h.Process.PID, end.reason))
	case end.reason != "" && h.local.EndError != "":
		h.finishRestart("its process cannot be ended: " + h.local.EndError)
		h.show(GivenUp, fmt.Sprintf("%s, but process %d cannot be ended: %s", end.reason, h.Process.PID, h.local.EndError))
	case end == serverRestarts:
		h.show(Waiting, end.reason)
	case h.leftAlone() && (!joined || trouble != "" || m.serverIsDown()):
		h.show(Held, "it is drained")
	case !joined:
		h.showUnlessGivenUp(Starting, cmp.Or(m.facts.Hold, "waiting for its first report"))
	case h.restarting() && end.reason == "":
		h.show(Running, "its restart waits: "+cmp.Or(m.facts.Hold, "it still holds AI"))
	case trouble != "":
		h.show(Running, "it is "+trouble)
	default:
		h.show(Running, h.local.TuneError)
	}
}

// announce tells the node of a renewal a step ahead, so that it takes the HC's leaving for no crash.
func (m *Machine) announce(h *hc, end verdict) verdict {
	if end != newMatch || m.DryRun {
		h.announced = Process{}
		return end
	}
	if h.announced == h.Process {
		return end
	}
	h.announced = h.Process
	m.raise(&h.instance, registry.Event{Kind: registry.EventHCRenewed, Owner: h.health.Owner, Text: "is restarted on purpose: " + end.reason})
	return verdict{}
}

// join notes that the HC's present process has reported in this match, or merely runs if it cannot report.
func (m *Machine) join(h *hc) {
	if h.Owner == 0 && h.health.Owner != 0 {
		h.tuned = false // the game may have chosen its own cores while it loaded
	}
	if !h.DownSince.IsZero() {
		m.tell(h, registry.EventHCBack, "is back after "+english.Duration(m.now.Sub(h.DownSince)))
	}
	if h.Restart.Ended {
		h.finishRestart("")
	}
	h.Owner = h.health.Owner
	h.Trying = false
	h.Cause = ""
	h.DownSince = time.Time{}
	if h.troubledAt.IsZero() {
		h.recordWorking(m.config, m.now)
	}
}

// watch times the trouble of an HC that has joined, and names it.
func (m *Machine) watch(h *hc) (trouble string) {
	if h.leftAlone() || m.unscripted() {
		h.since = m.mark()
		h.Used = false
	}
	switch state := h.health.State; {
	case h.Owner == 0 || m.facts.Match == "":
		return ""
	case h.health.Owner == 0:
		trouble = "out of the roster"
	case state == registry.StateSilent || state == registry.StateStalled:
		trouble = string(state)
	}
	if trouble == "" {
		h.troubledAt = time.Time{}
	} else if h.troubledAt.IsZero() {
		h.troubledAt = m.now.Add(-h.health.ReportAge)
		h.since = m.mark()
	}
	return trouble
}

func (m *Machine) judge(h *hc, trouble string) verdict {
	waited := m.clock - h.since
	request := h.health.Restart
	asked := h.restarting() && !h.Restart.Ended && (request.Due || !h.health.HoldsAI)
	isLate := h.Owner == 0 && waited >= m.config.JoinWithin
	switch {
	case m.isLeftOver(h):
		return serverRestarts
	case m.held() || h.leftAlone():
	case asked && request.Needed && h.Owner != 0 && trouble == "":
		h.finishRestart("it has become the last HC that can take work")
	case asked:
		return operatorAsked
	case m.unscripted():
	case isLate && !h.HasReported:
		h.GaveUp = m.lateness() + ". No HC of this name ever has, so hcd does not end it: look at its window, and check the name" + h.windows()
		h.Trying = false
		h.Output = h.local.Launch.Output
		h.DownSince = cmp.Or(h.DownSince, m.now.Add(-waited))
		h.finishRestart(m.lateness())
	case !h.HasReported:
	case h.Used && m.facts.MatchAge < m.config.JoinWithin: // any later, it would take AI with it
		return newMatch
	case isLate:
		return verdict{reason: m.lateness() + h.windows()}
	case trouble != "" && waited >= m.config.KillAfter:
		return verdict{reason: fmt.Sprintf("it was %s for %s", trouble, english.Duration(m.config.KillAfter))}
	}
	return verdict{}
}

func (m *Machine) lateness() string {
	return "it did not report within " + english.Duration(m.config.JoinWithin)
}

// isLeftOver reports whether a restart of the server takes the HC's process with it. A supervisor
// that has missed the restart sees from the round that the process is of an earlier server.
func (m *Machine) isLeftOver(h *hc) bool {
	server := m.facts.Server
	switch {
	case server == nil:
		return false
	case m.server != nil && m.server.toldRound != server.Round:
		return false // the node must hear of the restart first, or it would take the HC's leaving for a crash
	case server.State == ServerEndingHCs:
		return !m.facts.Maintenance && !h.leftAlone()
	case h.Round == 0 || h.Round >= server.Round || !m.held() && h.health.Owner != 0: // it has joined the new one
		h.Round = server.Round
		return false
	case m.facts.Maintenance || h.leftAlone():
		return false
	}
	return m.serverIsDown() || !m.held()
}

// serverIsDown reports whether a supervised server has no process, or is about to lose it.
func (m *Machine) serverIsDown() bool {
	server := m.facts.Server
	return server != nil && (server.State == ServerEndingHCs || server.State == ServerEnding || server.PID == 0 && !server.Ready)
}
