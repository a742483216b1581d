package supervisor

import (
	"cmp"
	"fmt"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

// lateRelay is how long after an HC's death the server may still pass on its last report.
const lateRelay = 5 * time.Second

// Record is what is remembered of one HC.
type Record struct {
	Life
	hcMemory
}

type hcMemory struct {
	// HasReported is set once any HC of its name has reported.
	HasReported bool `json:"has_reported,omitempty"`
	// Match is the last that its process has seen, and Owner what it reported as in that match, or else 0.
	Match string `json:"match,omitempty"`
	Owner int    `json:"owner,omitempty"`
	// Used is set while its process is from an earlier match and FreshEachMatch wants it ended.
	Used bool `json:"used,omitempty"`
	// Round is the ServerStatus.Round that its process belongs to, or 0 if that is not known.
	Round int `json:"round,omitempty"`

	// These are about its last process: when it was found gone, why, and its owner.
	GoneAt    time.Time `json:"gone_at,omitzero"`
	Cause     string    `json:"cause,omitempty"`
	GoneOwner int       `json:"gone_owner,omitempty"`
	DownSince time.Time `json:"down_since,omitzero"`

	Restart restart `json:"restart,omitzero"`
}

// restart is the progress of the latest Request.
type restart struct {
	ID string `json:"id"`
	// Ended is set once the process that the request was about has gone.
	Ended   bool   `json:"ended,omitempty"`
	Done    bool   `json:"done,omitempty"`
	Failure string `json:"failure,omitempty"`
}

type hc struct {
	instance
	*hcMemory
	health Health

	// since is when, on the machine's clock, the wait to join or the present trouble began.
	since time.Duration
	// troubledAt is the wall time of the last sign of life before the present trouble.
	troubledAt time.Time
	// announced is the process whose renewal the node has been told of.
	announced Process

	state  HCState
	reason string
}

func newHC(config Config, target Target, record *Record, now time.Time) *hc {
	record.clamp(config, now)
	record.GoneAt = earlier(record.GoneAt, now)
	record.DownSince = earlier(record.DownSince, now)
	return &hc{instance: instance{Target: target, Life: &record.Life}, hcMemory: &record.hcMemory, state: Waiting}
}

func (m *Machine) hcStatus(h *hc) Supervised {
	status := Supervised{
		Name: h.Name, PID: h.Process.PID, Owner: h.Owner, Restarts: h.Restarts,
		State: h.state, Reason: h.reason, Output: h.Output, Duplicates: h.duplicates(),
	}
	switch {
	case h.health.Restart.ID == "":
	case h.Restart.Ended:
		status.RestartStep = RestartStarting
		if h.Trying {
			status.RestartDeadline = h.StartedAt.Add(m.config.JoinWithin)
		}
	case h.Ending != "":
		status.RestartStep = RestartEnding
	}
	return status
}

func (h *hc) show(state HCState, reason string) {
	h.state = state
	h.reason = reason
}

// showUnlessGivenUp keeps an HC given up through further tries, so that its incident stays one.
func (h *hc) showUnlessGivenUp(state HCState, reason string) {
	if h.GaveUp != "" {
		h.show(GivenUp, h.GaveUp)
		return
	}
	h.show(state, reason)
}

func (h *hc) restarting() bool { return h.health.Restart.ID != "" && !h.Restart.Done }

// finishRestart ends the restart in hand, if there is one.
func (h *hc) finishRestart(failure string) {
	if h.restarting() {
		h.Restart.Done = true
		h.Restart.Failure = failure
	}
}

// leftAlone holds for an HC that an operator has drained, and may be working on.
func (h *hc) leftAlone() bool { return h.health.Drained && !h.restarting() }

func (m *Machine) tell(h *hc, kind registry.EventKind, text string) {
	m.raise(&h.instance, registry.Event{Kind: kind, Text: text})
}

// reviewHC brings one HC up to date, and reports whether it should be started.
func (m *Machine) reviewHC(h *hc) (start bool) {
	m.takeHealth(h)
	if h.hasLostProcess() {
		m.loseHC(h)
	}
	if match := m.facts.Match; match != "" && match != h.Match {
		h.Used = m.config.FreshEachMatch && h.Match != "" && !h.Trying && h.hasProcess()
		h.Match = match
		h.Owner = 0
		h.GoneOwner = 0
		h.since = m.mark()
		h.troubledAt = time.Time{}
	}
	switch found := h.local.Processes; len(found) {
	case 0:
		return m.reviewAbsent(h)
	case 1:
		m.reviewPresent(h)
	default:
		h.since = m.mark()
		h.Ending = ""
		m.hold(h, fmt.Sprintf("processes %d and %d both have its name, so neither is touched: end one", found[0].PID, found[1].PID))
	}
	return false
}

func (m *Machine) takeHealth(h *hc) {
	h.health = m.facts.HCs[h.Name]
	h.HasReported = h.HasReported || h.health.HasReported || h.health.Reported
	if m.unscripted() { // the roster says nothing about this process
		h.health = Health{Drained: h.health.Drained, Restart: h.health.Restart}
		h.Owner = 0
	}
	if id := h.health.Restart.ID; id != "" && id != h.Restart.ID {
		h.Restart = restart{ID: id, Ended: !h.hasProcess() && len(h.local.Processes) == 0}
		h.NotBefore = time.Time{}
	}
}

// loseHC notes that the HC's process has gone.
func (m *Machine) loseHC(h *hc) {
	ended := registry.Event{Kind: registry.EventHCEnded, Text: "was ended: " + h.Ending, Planned: h.Planned}
	if h.Ending == "" {
		ended.Text = fmt.Sprintf("has ended: its process %d is gone", h.Process.PID)
	}
	m.raise(&h.instance, ended)
	switch {
	case h.Planned || h.leftAlone() || h.restarting() && !h.Restart.Ended:
	case h.Trying:
		m.failHC(h, cmp.Or(h.Ending, h.exitReason("its process ended before it reported")))
	case !h.hasLasted(m.config, m.now):
		m.failHC(h, cmp.Or(h.Ending, h.exitReason("its process ended"))+", only "+english.Duration(m.now.Sub(h.StartedAt))+" after its start")
	}
	// Also while the node is away, and cannot say that the request stands.
	h.Restart.Ended = h.Restart.ID != ""
	h.Cause = cmp.Or(h.Ending, "its process had ended")
	h.DownSince = cmp.Or(h.DownSince, h.troubledAt, m.now)
	h.GoneAt = m.now
	h.GoneOwner = cmp.Or(h.Owner, h.health.Owner, h.GoneOwner)
	h.Owner = 0
	h.Round = 0
	h.Used = false
	h.troubledAt = time.Time{}
	h.forgetProcess()
}

// failHC ends a start that did not work. It counts only if the server was there to be joined.
func (m *Machine) failHC(h *hc, cause string) {
	if h.Trying && !m.held() {
		h.DownSince = cmp.Or(h.DownSince, h.StartedAt)
	}
	h.Trying = false
	if m.held() {
		return
	}
	h.recordFailure(m.config, m.now, cause, h.local.Launch.Output)
	h.finishRestart(cause)
	m.tell(h, registry.EventHCFailed, fmt.Sprintf("did not start: %s; the next try is in %s", cause, english.Duration(h.NotBefore.Sub(m.now))))
}

// reportedWithin tells a report that is younger than age from one of an earlier process.
func (m *Machine) reportedWithin(h *hc, age time.Duration) bool {
	if h.health.Owner == h.GoneOwner {
		age = min(age, m.now.Sub(h.GoneAt)-min(lateRelay, m.config.JoinWithin/10))
	}
	return h.health.Reported && h.health.ReportAge < age
}

func (m *Machine) reviewAbsent(h *hc) (start bool) {
	if h.health.State != registry.StateSuspect && h.health.State != registry.StateSilent && m.reportedWithin(h, m.now.Sub(h.GoneAt)) {
		reason := fmt.Sprintf("it reports, but no process here is %s: check `program` and `port`, and that it runs as this user", h.description())
		if h.reason == reason || m.scanned(&h.instance) {
			h.Trying = false
			m.hold(h, reason)
		}
		return false
	}
	if h.Trying {
		if fault := m.awaitProcess(&h.instance, m.clock-h.since >= m.config.JoinWithin); fault != "" {
			m.failHC(h, fault)
		}
	}
	switch {
	case h.Trying && h.local.Launch.Exited:
		h.showUnlessGivenUp(Starting, "waiting for its process; "+cmp.Or(h.local.Launch.Error, "its launcher has exited"))
	case h.Trying:
		h.showUnlessGivenUp(Starting, "waiting for its process")
	case h.leftAlone():
		h.show(Held, "it is drained")
	case h.pendingCommand() != "":
		h.GaveUp = h.pendingCommand()
		h.finishRestart(h.GaveUp)
		h.show(GivenUp, h.GaveUp)
	case h.isStillEnding():
		h.showUnlessGivenUp(Waiting, "its last process is still ending")
	case m.facts.Maintenance:
		h.showUnlessGivenUp(Held, m.facts.Hold)
	case m.now.Before(h.NotBefore):
		h.showUnlessGivenUp(BackingOff, h.Failure)
	case m.held():
		h.showUnlessGivenUp(Waiting, m.facts.Hold)
	default:
		return true
	}
	return false
}

func (m *Machine) startHC(h *hc) {
	switch {
	case m.DryRun:
		h.show(Waiting, "would start it: "+h.Command())
		return
	case m.now.Sub(m.memory.LastStart) < m.config.Stagger:
		h.showUnlessGivenUp(Waiting, fmt.Sprintf("starts are %s apart", english.Duration(m.config.Stagger)))
		return
	case !m.prepare(&h.instance):
		if h.Prepared {
			h.showUnlessGivenUp(Waiting, "before_start runs")
		}
		return
	}
	text := m.start(&h.instance)
	if h.Failures == 0 && h.Cause != "" {
		text += ": " + h.Cause
	}
	m.memory.LastStart = m.now
	h.since = m.mark()
	h.Match = m.facts.Match
	if server := m.facts.Server; server != nil {
		h.Round = server.Round
	}
	m.tell(h, registry.EventHCStarted, text)
	h.showUnlessGivenUp(Starting, "waiting for its process")
}

// hold leaves an HC to the operator, and says so once.
func (m *Machine) hold(h *hc, reason string) {
	if h.reason != reason {
		m.tell(h, registry.EventHCHeld, "is held: "+reason)
	}
	h.finishRestart(reason)
	h.show(Held, reason)
}
