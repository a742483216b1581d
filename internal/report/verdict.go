package report

import (
	"fmt"
	"maps"
	"slices"

	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/registry"
)

// Verdict says what a match in observe mode has shown.
type Verdict struct {
	history.Observed
	// Timeouts counts, by call, those that the scripts got no answer to.
	Timeouts map[string]int `json:"timeouts,omitempty"`
	// Hooks says which of the adapter's hooks were attached.
	Hooks map[string]bool `json:"hooks,omitempty"`
	// Ready says that every self-check passed, and that nothing else spoke against switching on.
	Ready bool `json:"ready"`
	// Reasons says why not.
	Reasons []string `json:"reasons"`
}

// verdict does not weigh how often the two agreed: hcd is there to choose differently.
func (m *match) verdict(hcs []HCFigures) *Verdict {
	if m.Observed.Groups == 0 && !m.ObserveMode {
		return nil
	}
	v := &Verdict{Observed: m.Observed, Timeouts: m.Timeouts, Hooks: m.Hooks, Reasons: []string{}}
	v.weighChecks(m.Checks)
	v.weighPicks(m.ReadyAfterGroups)
	v.weighHCs(hcs)
	v.Ready = len(v.Reasons) == 0
	return v
}

func (v *Verdict) because(format string, values ...any) {
	v.Reasons = append(v.Reasons, fmt.Sprintf(format, values...))
}

// weighChecks asks for the only evidence of observe mode that work would arrive and be confirmed.
func (v *Verdict) weighChecks(checks []registry.Check) {
	for _, hook := range slices.Sorted(maps.Keys(v.Hooks)) {
		if !v.Hooks[hook] {
			v.because("the hook %s was not attached, so the mission's work may pass hcd by", hook)
		}
	}
	if len(checks) == 0 {
		v.because("the scripts told of no self-check, so nothing shows that work would reach an HC: run `hcd mission install` again")
	}
	for _, check := range checks {
		switch check.State {
		case registry.CheckFailed:
			v.because("the check %s failed (%s)", check.Name, check.Detail)
		case registry.CheckWaiting:
			v.because("the check %s had not passed yet (%s)", check.Name, check.Detail)
		case registry.CheckPassed:
		}
	}
}

func (v *Verdict) weighPicks(groupsNeeded int) {
	if v.Groups == 0 {
		v.because("the scripts told of no group: they may be old (run `hcd mission install` again), or the mission sent none")
	} else if v.Groups < groupsNeeded {
		v.because("only %s went by, and a verdict needs %d: let it watch for longer", english.Count(v.Groups, "group"), groupsNeeded)
	}
	late := v.Timeouts["pick"] + v.Timeouts["peek"]
	if late*100 > v.Groups {
		v.because("%s timed out, which is over 1 for each 100 groups: `hcd doctor` may say why", english.Count(late, "pick"))
	}
	if v.Unplaced*10 > v.Groups {
		v.because("hcd had no HC for %d of the %d groups, though the mission had one", v.Unplaced, v.Groups)
	}
}

func (v *Verdict) weighHCs(hcs []HCFigures) {
	if len(hcs) == 0 {
		v.because("hcd saw no HC")
	}
	for _, hc := range hcs {
		if hc.FPSMin == nil {
			v.because("%s never reported, so hcd would send it nothing", hcName(hc.Name))
		}
	}
}
