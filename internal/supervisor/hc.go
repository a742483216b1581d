package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/game"
	"hcd/registry"
)

// lateRelay is how long after an HC's death the server may still pass on its last report.
const lateRelay = 5 * time.Second

// Record is what is remembered of one HC.
type Record struct {
	Process Process `json:"process,omitzero"`
	// Known is set once it has had a process or a start, and HasReported once any HC of its name has reported.
	Known       bool `json:"known,omitempty"`
	HasReported bool `json:"has_reported,omitempty"`
	// Match is the last that its process has seen, and Owner what it reported as in that match, or else 0.
	Match string `json:"match,omitempty"`
	Owner int    `json:"owner,omitempty"`
	// Used is set while its process is from an earlier match and FreshEachMatch wants it ended.
	Used bool `json:"used,omitempty"`
	// Ending is why its process is being ended.
	Ending string `json:"ending,omitempty"`

	// These are about its last process: when it was found gone, why, and its owner.
	GoneAt    time.Time `json:"gone_at,omitzero"`
	Cause     string    `json:"cause,omitempty"`
	GoneOwner int       `json:"gone_owner,omitempty"`
	DownSince time.Time `json:"down_since,omitzero"`

	// Trying is set from a start until the HC reports or the start has failed.
	Trying    bool      `json:"trying,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	Restarts  int       `json:"restarts,omitempty"`
	// Failures counts failed starts in a row. Failure and Output are the last one's.
	Failures  int       `json:"failures,omitempty"`
	Failure   string    `json:"failure,omitempty"`
	Output    string    `json:"output,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
	// GaveUp is why it needs a person. That holds through further tries, until it reports.
	GaveUp string `json:"gave_up,omitempty"`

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
	HC
	Record
	health Health
	local  Local

	// since is when, on the machine's clock, the wait to join or the present trouble began.
	since time.Duration
	// troubledAt is the wall time of the last sign of life before the present trouble.
	troubledAt time.Time
	tuned      bool
	// announced is the process whose renewal the node has been told of.
	announced Process

	state, reason string
}

func (h *hc) show(state, reason string) { h.state, h.reason = state, reason }

func (h *hc) restarting() bool { return h.health.Restart.ID != "" && !h.Restart.Done }

// finishRestart ends the restart in hand, if there is one.
func (h *hc) finishRestart(failure string) {
	if h.restarting() {
		h.Restart.Done, h.Restart.Failure = true, failure
	}
}

// leftAlone holds for an HC that an operator has drained, and may be working on.
func (h *hc) leftAlone() bool { return h.health.Drained && !h.restarting() }

// review brings one HC up to date, and reports whether it should be started.
func (m *Machine) review(h *hc) (start bool) {
	h.HasReported = h.HasReported || h.health.HasReported || h.health.Reported
	if id := h.health.Restart.ID; id != "" && id != h.Restart.ID {
		h.Restart, h.NotBefore = restart{ID: id, Ended: h.Process == Process{} && len(h.local.Processes) == 0}, time.Time{}
	}
	if h.Process != (Process{}) && !slices.Contains(h.local.Processes, h.Process) {
		m.lose(h)
	}
	if match := m.facts.Match; match != "" && match != h.Match {
		h.Used = m.config.FreshEachMatch && h.Match != "" && !h.Trying && h.Process != Process{}
		h.Match, h.Owner, h.GoneOwner, h.since, h.troubledAt = match, 0, 0, m.mark(), time.Time{}
	}
	switch found := h.local.Processes; len(found) {
	case 0:
		return m.reviewAbsent(h)
	case 1:
		m.reviewPresent(h)
	default:
		h.since, h.Ending = m.mark(), ""
		m.hold(h, fmt.Sprintf("processes %d and %d both have its name, so neither is touched: end one", found[0].PID, found[1].PID))
	}
	return false
}

// lose notes that the HC's process has gone.
func (m *Machine) lose(h *hc) {
	h.Cause = cmp.Or(h.Ending, "its process had ended")
	if h.Ending != "" {
		m.raise(h, registry.EventHCEnded, "was ended: "+h.Ending)
	} else {
		m.raise(h, registry.EventHCEnded, fmt.Sprintf("has ended: its process %d is gone", h.Process.PID))
	}
	if asked := h.restarting() && !h.Restart.Ended; h.Trying && !asked {
		m.fail(h, cmp.Or(h.Ending, m.earlyExit(h)))
	}
	// Also while the node is away, and cannot say that the request stands.
	h.Restart.Ended = h.Restart.ID != ""
	h.DownSince = cmp.Or(h.DownSince, h.troubledAt, m.now)
	h.GoneAt, h.GoneOwner = m.now, cmp.Or(h.Owner, h.health.Owner, h.GoneOwner)
	h.Process, h.Owner, h.Ending, h.troubledAt = Process{}, 0, "", time.Time{}
	h.Trying, h.Used = false, false
}

func (m *Machine) earlyExit(h *hc) string {
	if cause := h.local.Launch.Error; cause != "" && !h.HasLauncher() {
		return cause
	}
	return "its process ended before it reported"
}

// fail ends a start that did not work. It counts only if the server was there to be joined.
func (m *Machine) fail(h *hc, cause string) {
	if h.Trying = false; m.held() {
		return
	}
	h.Failures, h.Failure, h.Output = h.Failures+1, cause, h.local.Launch.Output
	wait := m.config.wait(h.Failures)
	h.NotBefore, h.DownSince = m.now.Add(wait), cmp.Or(h.DownSince, h.StartedAt)
	h.finishRestart(cause)
	if h.Failures >= m.config.GiveUpAfter {
		h.GaveUp = fmt.Sprintf("gave up after %d starts: %s", h.Failures, cause)
		h.GaveUp = strings.Replace(h.GaveUp, "after 1 starts", "after 1 start", 1)
	}
	m.raise(h, registry.EventHCFailed, fmt.Sprintf("did not start: %s; the next try is in %s", cause, span(wait)))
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
		reason := fmt.Sprintf("it reports, but no process here is %s with -name=%s: check `program`, and that it runs as this user", game.ProgramName(h.Game()), h.Name)
		if h.reason == reason || m.scanned(h) {
			h.Trying = false
			m.hold(h, reason)
		}
		return false
	}
	if h.Trying && m.awaitProcess(h) {
		h.showTrouble(Starting, h.awaitedProcess())
		return false
	}
	switch {
	case h.leftAlone():
		h.show(Held, "it is drained")
	case h.local.Launch.Running && !h.HasLauncher() && h.GoneAt.After(h.StartedAt):
		h.showTrouble(Waiting, "its last process is still ending")
	case h.local.Launch.Running && !h.HasLauncher():
		// Another start could only make a second copy.
		h.GaveUp = fmt.Sprintf("its command still runs, but not as %s with -name=%s: if that is a launcher, name the game in `program`", game.ProgramName(h.Game()), h.Name)
		h.show(GivenUp, h.GaveUp)
	case m.facts.Maintenance:
		h.showTrouble(Held, m.facts.Hold)
	case m.now.Before(h.NotBefore):
		h.showTrouble(BackingOff, h.Failure)
	case m.held():
		h.showTrouble(Waiting, m.facts.Hold)
	default:
		return true
	}
	return false
}

func (h *hc) awaitedProcess() string {
	if launch := h.local.Launch; launch.Exited {
		return "waiting for its process; " + cmp.Or(launch.Error, "its launcher has exited")
	}
	return "waiting for its process"
}

// awaitProcess reports whether a start may still bring a process, and ends it if not.
func (m *Machine) awaitProcess(h *hc) bool {
	switch launch := h.local.Launch; {
	case !m.scanned(h):
	case launch.NeverRan: // a launcher that only ended badly may have started the game all the same
		m.fail(h, launch.Error)
	case launch.Exited && !h.HasLauncher():
		m.fail(h, m.earlyExit(h))
	case !launch.Running && !h.HasLauncher():
		h.Trying = false // an earlier supervisor's start, which may never have been made
	case m.clock-h.since >= m.config.JoinWithin:
		m.fail(h, cmp.Or(launch.Error, fmt.Sprintf("no process of %s with -name=%s came within %s", game.ProgramName(h.Game()), h.Name, span(m.config.JoinWithin))))
	}
	return h.Trying
}

// hold leaves an HC to the operator, and says so once.
func (m *Machine) hold(h *hc, reason string) {
	if h.reason != reason {
		m.raise(h, registry.EventHCHeld, "is held: "+reason)
	}
	h.finishRestart(reason)
	h.show(Held, reason)
}

// showTrouble shows a state, unless the HC is given up.
func (h *hc) showTrouble(state, reason string) {
	if h.GaveUp != "" {
		state, reason = GivenUp, h.GaveUp
	}
	h.show(state, reason)
}
